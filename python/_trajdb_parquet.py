"""Opens Parquet files for the library. It stands outside the package, so that the command need not import pandas."""

import os
import re
from pathlib import Path
from urllib.parse import unquote


def _partitions(path: bytes) -> dict[str, object]:
    """A table that is split into folders such as year=2024/ship=7 has those columns only in their names."""
    columns: dict[str, object] = {}
    for folder in Path(os.fsdecode(path)).parents:
        key, has_value, value = (unquote(part) for part in folder.name.partition("="))
        if not has_value:
            break
        is_number = re.fullmatch("0|-?[1-9][0-9]{0,17}", value)
        columns[key] = None if value == "__HIVE_DEFAULT_PARTITION__" else int(value) if is_number else value
    return columns


def open_stream(path: bytes | None, content: bytes | None) -> object:
    """The capsule of a stream of the file or the content; or the reason why there is none; or None without pyarrow."""
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        return None
    try:
        # Given a path, pyarrow would take some names for addresses.
        source = pa.BufferReader(content) if path is None else pa.OSFile(os.fsdecode(path))
        file = pq.ParquetFile(source, page_checksum_verification=True)
        schema, constants = file.schema_arrow, []
        for key, value in _partitions(path or b"").items():
            if key not in schema.names:
                constants.append(pa.scalar(value))
                schema = schema.append(pa.field(key, constants[-1].type))
        batches = (
            pa.record_batch([*batch.columns, *(pa.repeat(value, len(batch)) for value in constants)], schema=schema)
            for batch in file.iter_batches()
        )
        return pa.RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__()
    except (pa.ArrowException, OSError, UnicodeError) as failure:
        return str(failure).partition("\n")[0].encode(errors="replace")
