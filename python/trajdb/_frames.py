"""DataFrames to the library's columns, and back."""

import json
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd


class Kind(IntEnum):
    """trajdb_column_type"""

    TEXT = 0
    INTEGER = 1
    REAL = 2
    TIME = 3


Column = tuple[str, Kind, object]


def _shape_text(shape: Any) -> str:
    """Spelled out here, since WKT writers round."""
    import shapely

    if shape.is_empty or shape.geom_type not in ("Point", "LineString", "MultiLineString"):
        return "" if shape.is_empty else str(shape.geom_type)
    vertices = shapely.get_coordinates(shape).tolist()
    return json.dumps(vertices[0] if shape.geom_type == "Point" else vertices)


def _cell(value: Any) -> str | bytes | None:
    """A cell of a mixed column, as a file would have it."""
    if value is None or isinstance(value, str | bytes):
        return value
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | dict | np.ndarray):
        return _listed(value)
    return _shape_text(value) if hasattr(value, "geom_type") else str(value)


def _listed(value: Any) -> str:
    """Keywords, perhaps with weights, or coordinates. Unlike JSON it has no escapes, which would join words."""
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}": {weight}' for key, weight in value.items() if weight is not None) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(_listed(item) for item in value if item is not None) + "]"
    return str(value)


def _column(name: str, values: "pd.Series[Any]") -> Column:
    kind = values.dtype.kind
    if kind == "M":
        times = pd.to_datetime(values, utc=True).dt.tz_localize(None)
        return name, Kind.TIME, times.to_numpy("datetime64[us]").tobytes()
    if kind == "f":
        return name, Kind.REAL, values.to_numpy(np.float64, na_value=np.nan).tobytes()
    if kind == "i" and not values.hasnans:
        return name, Kind.INTEGER, values.to_numpy(np.int64).tobytes()
    cells = np.where(values.isna(), None, values.astype(object))  # type: ignore[call-overload]
    is_text = pd.api.types.infer_dtype(cells) in ("string", "bytes", "empty")
    return name, Kind.TEXT, tuple(cells.tolist() if is_text else map(_cell, cells))


def _with_positions(frame: Any, options: dict[str, object]) -> pd.DataFrame:
    """A GeoDataFrame as a plain one in WGS 84. Its geometry gives the position, unless the options say otherwise."""
    name = options.get("geometry", frame.active_geometry_name)
    others = [column for column, dtype in frame.dtypes.items() if str(dtype) == "geometry"]
    plain = pd.DataFrame(frame.drop(columns=others))
    if name not in others or options.keys() & {"lat", "lon", "position"}:
        return plain
    shapes = frame[name].to_crs(4326) if frame[name].crs else frame[name]
    if (shapes.geom_type.dropna() == "Point").all():
        options.pop("geometry", None)
        options.update(lat=f"{name}.y", lon=f"{name}.x")
        return plain.assign(**{f"{name}.y": shapes.y.to_numpy(), f"{name}.x": shapes.x.to_numpy()})
    options["geometry"] = str(name)
    return plain.assign(**{str(name): shapes.to_numpy()})


def columns_of(frame: pd.DataFrame, options: dict[str, object]) -> tuple[Column, ...]:
    """Index levels count as columns if they have names or hold times. This may add to the options."""
    if hasattr(type(frame), "active_geometry_name"):
        frame = _with_positions(frame, options)
    columns = [_column(str(name), values) for name, values in frame.items()]
    for number, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        if name not in frame.columns and (name is not None or level.dtype.kind == "M"):
            columns.append(_column("index_time" if name is None else str(name), pd.Series(level)))
    return tuple(columns)


def _values(kind: int, data: bytearray) -> Any:
    if kind == Kind.TEXT:
        return pd.Series(data.decode().split("\0")[:-1], dtype=str)
    if kind == Kind.TIME:
        return pd.Series(np.frombuffer(data, "datetime64[us]")).dt.tz_localize("UTC")
    return np.frombuffer(data, np.int64 if kind == Kind.INTEGER else np.float64)


def frame_of(columns: list[tuple[str, int, bytearray]]) -> pd.DataFrame:
    return pd.DataFrame({name: _values(kind, data) for name, kind, data in columns}, copy=False)


def time_of(microseconds: int) -> pd.Timestamp | None:
    time = np.datetime64(microseconds, "us")
    return None if np.isnat(time) else pd.Timestamp(time, tz="UTC")
