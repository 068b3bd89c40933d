"""DataFrames to the library's columns, and back."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from ._cells import cell_of
from ._options import Options


class Kind(IntEnum):
    """trajdb_column_type"""

    TEXT = 0
    INTEGER = 1
    REAL = 2
    TIME = 3
    LOCAL_TIME = 4
    ARROW = 5


class CellType(IntEnum):
    """trajdb_cell_type"""

    TEXT = 0
    OPTIONAL_TEXT = 1
    INTEGER = 2
    INDEX = 3
    BOOLEAN = 4
    CODE = 5
    TIME = 6
    REAL = 7
    DATUM = 8


_ID_COLUMNS = {"id", "query", "a", "b", "medoid", "trajectory_id"}
_INTEGER = re.compile("0|-?[1-9][0-9]{0,18}")

ResultColumn = tuple[str, int, Any]  # a list for an attribute, and otherwise a bytearray
Column = tuple[str, Kind, object]
Table = tuple[str, object, str | None]  # its name; its columns, or a stream; and the name of its usual time


def _is_arrows_text_or_geometry(values: "pd.Series[Any]") -> bool:
    if not isinstance(values.array, pd.arrays.ArrowExtensionArray):
        return False
    arrow_type = str(getattr(values.dtype, "pyarrow_dtype", "string"))
    return arrow_type.removeprefix("large_").startswith(("string", "binary", "extension<geoarrow"))


def _numbers(array: "np.ndarray[Any, Any]") -> tuple[int, int, object]:
    """Their address and their count, and the array, which this keeps alive."""
    array = np.require(array, requirements=["C_CONTIGUOUS", "ALIGNED"])
    return array.ctypes.data, len(array), array


def _column(name: str, values: "pd.Series[Any]", is_prose: bool) -> Column:
    kind = values.dtype.kind
    if kind == "M":
        times = pd.to_datetime(values, utc=True).dt.tz_localize(None)
        has_zone = getattr(getattr(values.dtype, "pyarrow_dtype", values.dtype), "tz", None) is not None
        return name, Kind.TIME if has_zone else Kind.LOCAL_TIME, _numbers(times.to_numpy("datetime64[us]"))
    if kind == "f":
        return name, Kind.REAL, _numbers(values.to_numpy(np.float64, na_value=np.nan))
    if kind == "i" and not values.hasnans:
        return name, Kind.INTEGER, _numbers(values.to_numpy(np.int64))
    if _is_arrows_text_or_geometry(values):
        chunks: Any = values.array.__arrow_array__()
        whole = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        if hasattr(whole, "__arrow_c_array__"):
            return name, Kind.ARROW, whole.__arrow_c_array__()
    cells = np.where(values.isna(), None, values.astype(object))  # type: ignore[call-overload]
    if pd.api.types.infer_dtype(cells) in ("string", "empty"):
        return name, Kind.TEXT, tuple(cells.tolist())
    return name, Kind.TEXT, tuple(cell_of(value, is_prose) for value in cells)


def _with_index(frame: pd.DataFrame) -> tuple[dict[str, Any], list[str]]:
    """The columns, with the index's levels that have names or hold times; and the names of the latter."""
    columns: dict[str, Any] = {}
    for label, values in frame.items():
        columns.setdefault(str(label), values)
    time_levels = []
    for number, label in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        level = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        holds_times = level.dtype.kind == "M" or level.inferred_type in ("date", "datetime", "datetime64")
        name = "index" if label is None else str(label)
        if name not in columns and (label is not None or holds_times):
            columns[name] = pd.Series(level)
            time_levels += [name] * holds_times
    return columns, time_levels


def _usual_time(columns: dict[str, Any], time_levels: list[str]) -> str | None:
    """A type says more than a name, unless the name is unmistakable or goes with a column of times of day."""
    typed = time_levels or [name for name, values in columns.items() if values.dtype.kind == "M"]
    is_named = {"time", "timestamp", "datetime"} & {name.lower() for name in columns}
    return typed[0] if len(typed) == 1 and not is_named else None


def _take_shapes(columns: dict[str, Any], name: str, options: Options) -> None:
    shapes = columns.pop(name)
    if set(pd.Series(shapes.array.geom_type).dropna()) <= {"Point"}:
        options.pop("geometry", None)
        options.update(lat=f"{name}.y", lon=f"{name}.x")
        columns.update({f"{name}.y": pd.Series(shapes.array.y), f"{name}.x": pd.Series(shapes.array.x)})
    else:
        options["geometry"] = name
        columns[name] = shapes


def attribute_table_of(frame: pd.DataFrame) -> Table:
    columns, _ = _with_index(frame)
    converted = (_column(name, values, False) for name, values in columns.items() if str(values.dtype) != "geometry")
    return "DataFrame", tuple(converted), None


def table_of(frame: pd.DataFrame, options: Options, table_name: str = "DataFrame") -> Table:
    """This may add to the options. A GeoDataFrame's geometry gives the position, unless they say otherwise."""
    columns, time_levels = _with_index(frame)
    geometries = [name for name, values in columns.items() if str(values.dtype) == "geometry"]
    for name in geometries:
        if columns[name].array.crs:
            columns[name] = pd.Series(columns[name].array.to_crs(4326))
    active = frame.geometry.name if hasattr(type(frame), "geometry") and hasattr(frame, "geometry") else None
    chosen = options.get("geometry", active)
    if chosen in geometries and not options.keys() & {"lat", "lon", "position"}:
        _take_shapes(columns, str(chosen), options)
    prose = str(options.get("text", "text,category")).lower().split(",")
    converted = tuple(_column(name, values, name.lower() in prose) for name, values in columns.items())
    return table_name, converted, _usual_time(columns, time_levels)


def _attribute(values: list[Any]) -> "pd.Series[Any]":
    """Whole numbers stay whole beside missing values, and text stays apart from numbers."""
    types = set(map(type, values))
    if types == {int, type(None)}:
        return pd.Series(values, dtype="Int64")
    return pd.Series(values, dtype=object if str in types and types & {int, float} or not values else None)


def _values(kind: int, data: Any) -> Any:
    if kind == CellType.DATUM:
        return _attribute(data)
    if kind in (CellType.TEXT, CellType.OPTIONAL_TEXT):
        return pd.Series(data.decode().split("\0")[:-1], dtype=str)
    if kind == CellType.TIME:
        return pd.Series(np.frombuffer(data, "datetime64[us]")).dt.tz_localize("UTC")
    if kind == CellType.REAL:
        return np.frombuffer(data, np.float64)
    integers = np.frombuffer(data, np.int64)
    if kind == CellType.INDEX:
        return pd.arrays.IntegerArray(integers, integers < 0)
    return integers.astype(bool) if kind == CellType.BOOLEAN else integers


def with_integers(ids: Iterable[Any]) -> "pd.Series[Any]":
    """Turns each id that spells a 64-bit integer into that integer. "007" stays text, since 7 is another id."""
    codes, distinct = pd.factorize(pd.Series(ids, dtype=object), use_na_sentinel=False)
    typed = [None if pd.isna(one) else int(one) if _INTEGER.fullmatch(one) else one for one in distinct]
    typed = [str(one) if isinstance(one, int) and not -(2**63) <= one < 2**63 else one for one in typed]
    return (_attribute(typed) if typed else pd.Series([], dtype=np.int64)).take(codes).reset_index(drop=True)


def frame_of(columns: list[ResultColumn], int_ids: bool = False) -> pd.DataFrame:
    frame = {}
    for name, kind, data in columns:
        values = _values(kind, data)
        if name in _ID_COLUMNS and kind != CellType.DATUM:
            values = values.where(values != "") if name == "medoid" else values
            values = with_integers(values) if int_ids else values
        frame[name] = values
    return pd.DataFrame(frame, copy=False)


def _only_value(kind: int, data: bytearray) -> object:
    if kind in (CellType.TEXT, CellType.OPTIONAL_TEXT):
        return data[:-1].decode()
    if kind == CellType.TIME:
        time = np.frombuffer(data, "datetime64[us]")[0]
        return None if np.isnat(time) else pd.Timestamp(time, tz="UTC")
    return np.frombuffer(data, np.float64 if kind == CellType.REAL else np.uint64).item()


def record_of(columns: list[ResultColumn]) -> dict[str, Any]:
    """A result of one row, whose integers are never negative, as plain Python values."""
    return {name: _only_value(kind, data) for name, kind, data in columns}
