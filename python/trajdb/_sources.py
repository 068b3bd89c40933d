"""What can be ingested or be a query, as the C module takes it."""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any, Protocol

import pandas as pd

from ._errors import ArgumentError
from ._frames import Table, attribute_table_of, table_of
from ._options import FilePath, Options


class ArrowTable(Protocol):
    """A table of Polars, Arrow, DuckDB or any other library that offers Arrow's stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Shape(Protocol):
    """A geometry of Shapely."""

    @property
    def geom_type(self) -> Any: ...


class MovingPoints(Protocol):
    """A Trajectory or a TrajectoryCollection of MovingPandas."""

    def to_point_gdf(self) -> Any: ...


Points = pd.DataFrame | ArrowTable | MovingPoints | Shape | list[Shape]
Source = Points | FilePath | Iterable[FilePath] | IO[bytes] | IO[str]
Input = tuple[tuple[bytes, ...] | None, Table | None, tuple[bytes, Callable[[int], bytes]] | None]

NO_INPUT: Input = (None, None, None)


def _offers(value: object, name: str) -> bool:
    """It asks the type, since a table's own attributes may be its columns."""
    return hasattr(type(value), name)


def _is_an_arrow_table(value: object) -> bool:
    """A single column offers a stream too, and is a list of ids or of paths."""
    return _offers(value, "__arrow_c_stream__") and not _offers(value, "dtype") and not _offers(value, "chunks")


def _are_shapes(value: Any) -> bool:
    if isinstance(value, pd.Series) or _offers(value, "__array_interface__"):
        return len(value) > 0 and any(_offers(item, "geom_type") for item in value[:1])
    return _offers(value[0] if isinstance(value, list | tuple) and value else value, "geom_type")


def are_points(value: object) -> bool:
    """Tells points in memory from ids."""
    return (
        isinstance(value, pd.DataFrame)
        or _is_an_arrow_table(value)
        or _offers(value, "to_point_gdf")
        or _are_shapes(value)
    )


def _frame_of_moving_points(source: Any) -> pd.DataFrame:
    """MovingPandas keeps the times as its zone's clock shows them, and the zone on the side."""
    frames = [
        trajectory.to_point_gdf(return_orig_tz=True).assign(trajectory_id=trajectory.id)
        for trajectory in getattr(source, "trajectories", [source])
    ]
    frame: pd.DataFrame = pd.concat(frames) if frames else pd.DataFrame()
    return frame


def _table(source: Any, options: Options) -> Table:
    if isinstance(source, pd.DataFrame):
        return table_of(source, options)
    if _is_an_arrow_table(source):
        return type(source).__name__, source.__arrow_c_stream__(), None
    if _offers(source, "to_point_gdf"):
        return table_of(_frame_of_moving_points(source), options, type(source).__name__)
    shapes = (
        source if isinstance(source, pd.Series) else pd.Series([source] if not _offers(source, "__len__") else source)
    )
    return table_of(shapes.to_frame("geometry"), options, "shape")


def _reader(file: Any) -> Callable[[int], bytes]:
    """Text gives more bytes than characters, and those that are too many wait for the next call."""
    rest = b""

    def read(count: int) -> bytes:
        nonlocal rest
        data = rest or file.read(count)
        data = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
        rest = data[count:]
        return data[:count]

    return read


def input_of(source: Any, options: Options) -> Input:
    """For a GeoDataFrame this may add to the options."""
    if are_points(source):
        return None, _table(source, options), None
    if hasattr(source, "read"):
        if "encoding" in options and isinstance(source, io.TextIOBase):
            raise ArgumentError("a file that is open as text has been decoded already; leave out encoding")
        name = getattr(source, "name", None)
        name = os.path.basename(os.fsencode(name)) if isinstance(name, str | bytes | os.PathLike) else b""
        return (b"-",), None, (name or b"file", _reader(source))
    paths = list(source) if isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping) else [source]
    for path in paths:
        if not isinstance(path, str | bytes | os.PathLike):
            raise TypeError(
                "a source is a path or a list of paths, a file object, a table of pandas, Polars, Arrow or DuckDB, "
                f"a collection of MovingPandas, or Shapely's lines; not {type(source).__name__}"
                + (f" of {type(path).__name__}" if path is not source else "")
            )
    if not paths:
        raise ArgumentError("the list of files is empty")
    return tuple(map(os.fsencode, paths)), None, None


def attributes_of(source: Any, options: Options) -> Table | None:
    """A path is added to the options instead."""
    if isinstance(source, pd.DataFrame):
        return attribute_table_of(source)
    if _is_an_arrow_table(source):
        return _table(source, options)
    if source is not None:
        options["attributes"] = os.fspath(source)
    return None
