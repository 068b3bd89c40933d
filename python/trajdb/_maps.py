"""The command line's web page, for a result in memory."""

from __future__ import annotations

import html
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _kinds, _native
from ._errors import ArgumentError, FileError
from ._features import features_of
from ._kinds import Kind, frame_of_result, ids_in, kind_of
from ._options import Call, FilePath, Ids, Names, Positions, convert
from ._sources import Points, Source, are_points
from ._tracks import Track, read_tracks, track_through

if TYPE_CHECKING:
    from ._database import Database

# The page offers these as colours without their being attributes.
_OWN_COLOURS = ("cluster", "label", "confidence", "score")


class Map:
    """A web page with a map. A notebook shows it inline, and `html` is its text."""

    def __init__(self, page: str, height: int) -> None:
        self.html = page
        self._height = height

    def __repr__(self) -> str:
        return f"<trajdb.Map of {len(self.html):,} characters; save(path) writes it>"

    def _repr_html_(self) -> str:
        """The sandbox keeps the page away from the notebook and its server."""
        return (
            f'<iframe title="trajdb map" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            f'style="box-sizing: border-box; width: 100%; height: {self._height}px; border: 1px solid #ccc"></iframe>'
        )

    def save(self, path: FilePath) -> None:
        """Write the page as one file, which needs nothing else."""
        try:
            Path(path).write_text(self.html, encoding="utf-8")
        except OSError as error:
            raise FileError(f"cannot write {path}: {error.strerror}") from None


def _json(value: object) -> str:
    """With no "<" it cannot end the element that holds it."""
    return json.dumps(value, allow_nan=False).replace("<", "\\u003c")


def _measure(frame: pd.DataFrame) -> Any:
    stats = frame.attrs.get("stats", {})
    parameters = (stats.get(name, math.nan) for name in ("alpha", "max_dist_m", "eps_m"))
    return json.loads(_native.measure_json(stats.get("measure", ""), *parameters))


def _outside_queries(db: Database, route: Any, query: Source | None) -> dict[str, Track] | None:
    if route is not None and query is not None:
        raise ArgumentError("map takes only one of route and query")
    if route is None:
        return None if query is None else read_tracks(db, query)
    return read_tracks(db, route) if are_points(route) else {"route": _route(route)}


def _route(positions: Positions) -> Track:
    text = str(convert({"route": positions}, Call.PASSES)["route"])
    try:
        lat, lon = np.array([pair.split(",") for pair in text.replace(";", " ").split()], dtype=float).T
    except ValueError:
        raise ArgumentError(f"route={positions!r:.200}: a position is a pair (lat, lon)") from None
    if not ((np.abs(lat) <= 90) & (np.abs(lon) <= 360)).all():
        raise ArgumentError(f"route={positions!r:.200}: a position is out of range")
    return track_through(lat, lon)


def _with_stored(
    db: Database, frame: pd.DataFrame, kind: Kind, show: Names, with_: Database | FilePath | None
) -> tuple[pd.DataFrame, list[str]]:
    """The frame with these stored attributes as columns, and their names."""
    added: dict[str, Any] = {}
    is_of_pairs = "a" in kind.required
    if is_of_pairs and with_ is not None:
        raise ArgumentError("with two databases, give show to the query, and its column as the colour")
    for column in ("a", "b") if is_of_pairs else (kind.id_column,):
        ids = ids_in(frame, column)
        stored = db.list(among=dict.fromkeys(ids), show=show).set_index("id")
        for heading in stored.columns.drop(list(_kinds.PROFILES.optional)):
            name = heading.removeprefix("attribute_") if heading.removeprefix("attribute_") in stored else heading
            name = f"{column}_{name}" if is_of_pairs else name
            name = f"attribute_{name}" if name in kind.own and kind is not _kinds.PROFILES else name
            added[name] = stored[heading].astype(object).reindex(ids).to_numpy()
    return frame.assign(**added), list(added)


def map_of(
    db: Database,
    result: pd.DataFrame | Ids | None,
    *,
    colour: str | None,
    show: Names | None,
    tiles: str | None,
    route: Positions | Points | None,
    query: Source | None,
    with_: Database | FilePath | None,
    height: int,
) -> Map:
    if tiles is not None and not _native.names_tiles(tiles):
        raise ArgumentError(f"tiles takes 'none' or a URL with {{z}}, {{x}} and {{y}}, not {tiles!r}")
    frame = frame_of_result(db.list() if result is None else result)
    kind, measure = kind_of(frame), _measure(frame)
    attributes = [name for name, dtype in frame.dtypes.items() if name not in kind.own and str(dtype) != "geometry"]
    if show is not None:
        frame, added = _with_stored(db, frame, kind, show, with_)
        attributes += added
    if colour in frame.columns:
        attributes += [colour] * (colour not in _OWN_COLOURS or colour not in kind.own)
    elif colour is not None and f"a_{colour}" not in frame.columns:
        try:
            frame, added = _with_stored(db, frame, kind, [colour], with_)
        except ArgumentError as error:
            raise ArgumentError(str(error).replace("`show`", "`colour`", 1)) from None
        attributes += added
    names: list[Any] = list(dict.fromkeys(attributes))
    features = features_of(db, frame, kind, names, _outside_queries(db, route, query), with_)
    settings = {"role": "settings", "colour": colour, "tiles": tiles, "measure": measure}
    start, end = _native.page_halves()
    return Map(start + "".join(f"{_json(feature)},\n" for feature in features) + _json(settings) + end, int(height))
