"""Results as GeoDataFrames. GeoPandas is optional, so it is imported only here, and only when it is asked for."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _kinds
from ._kinds import frame_of_result, ids_in, kind_of
from ._options import FilePath, Ids
from ._sources import Source
from ._tracks import Track, read_tracks, stored_tracks, stretch_of, tracks_of_a, tracks_of_rows

if TYPE_CHECKING:
    from ._database import Database


def _pieces(track: Track) -> list[NDArray[np.float64]]:
    """Its line as rows of (lon, lat), cut at added vertices wherever it crosses 180°."""
    points = np.column_stack([track.lon, track.lat])
    crossings = np.flatnonzero(np.abs(np.diff(track.lon)) > 180)
    pieces = np.split(points, crossings + 1)
    for number, before in enumerate(crossings):
        (lon, lat), (next_lon, next_lat) = points[before : before + 2]
        edge = np.copysign(180, lon)
        width = next_lon + 2 * edge - lon
        crossed_at = lat + (next_lat - lat) * ((edge - lon) / width if width else 0)
        pieces[number] = np.vstack([pieces[number], [edge, crossed_at]])
        pieces[number + 1] = np.vstack([[-edge, crossed_at], pieces[number + 1]])
    return pieces


def _shape(*tracks: Track) -> Any:
    import shapely

    pieces = list(itertools.chain.from_iterable(map(_pieces, tracks)))
    shapes = [shapely.Point(piece[0]) if len(piece) == 1 else shapely.LineString(piece) for piece in pieces]
    if len(shapes) == 1:
        return shapes[0]
    return shapely.MultiLineString(shapes) if min(map(len, pieces)) > 1 else shapely.GeometryCollection(shapes)


def _lines(
    db: Database, frame: pd.DataFrame, kind: _kinds.Kind, query: Source | None, with_: Database | FilePath | None
) -> list[Any]:
    if kind is _kinds.PAIRS:
        a_ids, b_ids = ids_in(frame, "a"), ids_in(frame, "b")
        of_a, of_b = tracks_of_a(db, frame, a_ids, with_), stored_tracks(db, b_ids)
        return [_shape(of_a[a], of_b[b]) for a, b in zip(a_ids, b_ids, strict=True)]
    ids = ids_in(frame, kind.id_column)
    tracks = tracks_of_rows(db, kind, ids, None if query is None else read_tracks(db, query))
    if "query" in kind.required and "from_index" in frame and "to_index" in frame:
        return [_shape(stretch_of(tracks[one], row)) for one, row in zip(ids, frame.to_dict("records"), strict=True)]
    shapes = {one: _shape(track) for one, track in tracks.items()}
    return [shapes[one] for one in ids]


def geo_frame_of(
    db: Database, result: pd.DataFrame | Ids | None, query: Source | None, with_: Database | FilePath | None
) -> Any:
    try:
        import geopandas
    except ImportError as error:
        raise ImportError("geo needs GeoPandas; install it with: pip install geopandas", name="geopandas") from error
    given = db.list() if result is None else result
    frame = frame_of_result(given)
    kind = kind_of(frame)
    if "lat" in kind.required:
        shapes = geopandas.points_from_xy(frame["lon"], frame["lat"])
    else:
        shapes = _lines(db, frame, kind, query, with_)
    kept = given if isinstance(given, pd.DataFrame) else frame
    if "geometry" in kept and str(kept["geometry"].dtype) != "geometry":
        kept = kept.rename(columns={"geometry": "attribute_geometry"})
    geometry = geopandas.GeoSeries(shapes, crs="EPSG:4326").array
    geo_frame = geopandas.GeoDataFrame(pd.DataFrame(kept).assign(geometry=geometry), geometry="geometry")
    geo_frame.attrs = dict(kept.attrs)
    return geo_frame
