"""Opens Parquet files for the library. It stands outside the package, so that the command need not import pandas."""

import os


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
        return pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches()).__arrow_c_stream__()
    except (pa.ArrowException, OSError, UnicodeError) as failure:
        return str(failure).partition("\n")[0].encode(errors="replace")
