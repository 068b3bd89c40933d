"""The Python objects in a DataFrame's cells, spelled as a file would have them."""

import datetime
import decimal
import json
import numbers
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

_BAD_CELL = b"\xff"  # TRAJDB_BAD_CELL
_NUMBER_CELL = b"\xfe"  # TRAJDB_NUMBER_CELL
_SHORTEST_WKB = 9  # bytes, of which the first is 0 or 1

# The types whose str() is their value.
_PLAIN = str | numbers.Number | np.bool_ | datetime.date | datetime.time | np.datetime64 | pd.Period | uuid.UUID


class _Unreadable(Exception):
    """Its message is the reason why the cell is bad."""


def _is_missing(value: object) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _is_weighted_word(item: object) -> bool:
    return (
        isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str) and not isinstance(item[1], str)
    )


def _shape_text(shape: Any) -> str:
    """Spelled out here, since WKT writers round."""
    import shapely

    if shape.is_empty or shape.geom_type not in ("Point", "LineString", "MultiPoint", "MultiLineString"):
        return "" if shape.is_empty else str(shape.geom_type)
    measures = {"include_m": True} if getattr(shape, "has_m", False) else {}
    vertices = shapely.get_coordinates(shape, include_z=shape.has_z, **measures).tolist()
    return json.dumps(vertices[0] if shape.geom_type == "Point" else vertices)


def _sparse_weights(row: Any) -> list[tuple[int, float]]:
    if sum(length > 1 for length in row.shape) > 1:
        raise _Unreadable(f"a sparse matrix of shape {row.shape} is not one row of weights")
    entries = row.reshape((1, -1)).tocsr(copy=True)
    entries.sum_duplicates()
    return list(zip(entries.indices.tolist(), entries.data.astype(float).tolist(), strict=True))


def _weights(value: Any) -> list[Any] | None:
    """The words and their weights, if that is what the value holds."""
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, pd.Series) and value.dtype.kind in "biuf":
        return list(value.astype(float).items())
    if hasattr(value, "tocsr"):
        return _sparse_weights(value)
    is_pairs = isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_weighted_word, value))
    return list(value) if is_pairs else None


def _spell(value: Any, is_prose: bool) -> str:
    """Keywords, perhaps with weights, or coordinates. Unlike JSON it has no escapes, which would join words."""
    if isinstance(value, _PLAIN):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, set | frozenset):
        return "[" + ", ".join(sorted(_spell(item, is_prose) for item in value if not _is_missing(item))) + "]"
    weights = _weights(value)
    if weights is not None:
        if is_prose and any(isinstance(weight, numbers.Number) for _, weight in weights):
            raise _Unreadable("it holds weights, which text cannot have; give the column as keywords")
        pairs = (f'"{word}": {_spell(weight, is_prose)}' for word, weight in weights if not _is_missing(weight))
        return "{" + ", ".join(pairs) + "}"
    if not isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index):
        raise _Unreadable(
            f"the type {type(value).__name__} is not text, a number, a list of words or a dict of weights"
        )
    if getattr(value, "ndim", 1) == 0:
        return _spell(np.asarray(value).item(), is_prose)
    present = [item for item in value if not _is_missing(item)]
    if len(value) < 2 or not present or not all(isinstance(item, numbers.Real | np.bool_) for item in present):
        return "[" + ", ".join(_spell(item, is_prose) for item in present) + "]"
    if is_prose:
        raise _Unreadable("a list of numbers is not text")
    # With decimal points the numbers are still coordinates, but the library refuses them as keywords.
    return (
        "["
        + ", ".join("nan" if _is_missing(item) else np.format_float_positional(float(item), trim="0") for item in value)
        + "]"
    )


def cell_of(value: Any, is_prose: bool) -> str | bytes | None:
    """A value that has no such spelling becomes a bad cell, which is an error only if its column is used."""
    if isinstance(value, bytes) and len(value) >= _SHORTEST_WKB and value[0] <= 1:
        return value.hex()
    if value is None or isinstance(value, str | bytes):
        return value
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return _NUMBER_CELL + b"%d" % int(value)
    if isinstance(value, numbers.Real | np.bool_ | decimal.Decimal):
        return _NUMBER_CELL + str(value).encode()
    try:
        return _shape_text(value) if hasattr(type(value), "geom_type") else _spell(value, is_prose)
    except _Unreadable as reason:
        return _BAD_CELL + str(reason).encode()
