"""A result's rows as the features of a page, which src/map/features.js describes."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _kinds, _native
from ._kinds import Kind, id_text, ids_in
from ._options import FilePath
from ._tracks import NO_TIME, Track, stored_tracks, stretch_of, tracks_in, tracks_of_a, tracks_of_rows

if TYPE_CHECKING:
    from ._database import Database

Feature = dict[str, Any]


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _plain(value: Any) -> Any:
    """A value as JSON can hold it. Times are spelled as the command line spells them."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        time = value if value.tz is None else value.tz_convert(None)
        return time.isoformat(timespec="milliseconds").removesuffix(".000") + "Z"
    if isinstance(value, numbers.Integral) and _is_number(value):
        return int(value)
    return float(value) if _is_number(value) and math.isfinite(value) else str(value)


def _attribute_cells(name: str, values: pd.Series[Any]) -> list[list[Any]]:
    """The numbers of a categorical column are names, and get no ramp."""
    is_categorical = isinstance(values.dtype, pd.CategoricalDtype)
    plain = map(_plain, values.tolist())
    return [[name, "" if value is None else str(value), _is_number(value) and not is_categorical] for value in plain]


def _rows(frame: pd.DataFrame, kind: Kind, attributes: list[str]) -> list[Feature]:
    """Each row as a feature that has no points yet."""
    own = [name for name in kind.own if name in frame.columns]
    own = own if kind.role != "track" else ["id"]
    columns: dict[str, list[Any]] = {name: list(map(_plain, frame[name].tolist())) for name in own}
    columns |= {name: ids_in(frame, name) for name in ("id", "query", "a", "b") if name in own}
    if "medoid" in own:
        columns["medoid"] = list(map(id_text, frame["medoid"].tolist()))
    if kind is _kinds.CLUSTERS:
        columns |= {"id": ids_in(frame, "medoid"), "standsFor": columns["size"]}
    if attributes:
        columns["attributes"] = list(
            zip(*(_attribute_cells(str(name), frame[name]) for name in attributes), strict=True)
        )
    return [{"role": kind.role, **dict(zip(columns, row, strict=True))} for row in zip(*columns.values(), strict=True)]


def _packed(track: Track) -> Feature:
    packed: Feature = {
        "packedLat": _native.pack_degrees(track.lat.tobytes()),
        "packedLon": _native.pack_degrees(track.lon.tobytes()),
    }
    if (track.time_us != NO_TIME).any():
        packed["packedTimes"] = _native.pack_times(track.time_us.tobytes())
    for name, words in (("coordKeywords", track.keywords.tolist()), ("coordText", track.text.tolist())):
        if any(words):
            packed[name] = words
    return packed


class _Shapes:
    """Gives features their points, but only the first of each role and id."""

    def __init__(self, tracks: dict[str, Track]) -> None:
        self.tracks = tracks
        self._given: set[tuple[str, str]] = set()

    def add_to(self, feature: Feature) -> Feature:
        key = feature["role"], feature["id"]
        if key in self._given or feature["id"] not in self.tracks:
            return feature
        self._given.add(key)
        return feature | _packed(self.tracks[feature["id"]])


def _of_pairs(rows: list[Feature], of_a: _Shapes, of_b: _Shapes) -> Iterator[Feature]:
    for row in rows:
        yield of_a.add_to({"role": "party_a", "id": row["a"]})
        yield of_b.add_to({"role": "party_b", "id": row["b"]})
        yield row


def _of_queries(rows: list[Feature], queries: _Shapes, answers: _Shapes) -> Iterator[Feature]:
    by_query: dict[str, list[Feature]] = {}
    for row in rows:
        by_query.setdefault(row["query"], []).append(row)
    for query, its_rows in by_query.items():
        yield queries.add_to({"role": "route" if rows[0]["role"] == "pass" else "query", "id": query})
        for row in its_rows:
            track = answers.tracks[row["id"]]
            stretch = stretch_of(track, row) if "from_index" in row and "to_index" in row else track
            if row["role"] == "pass":
                yield answers.add_to({"role": "passer", "id": row["id"]})
                yield row | _packed(stretch)
            else:
                yield answers.add_to(row)


def _of_trajectories(rows: list[Feature], shapes: _Shapes) -> Iterator[Feature]:
    for row in rows:
        yield shapes.add_to(row)
        for stop, index in enumerate(row["stops"].split() if row["role"] == "hit" else [], start=1):
            if index != "none":
                shapes.tracks[row["id"]].part(int(index), int(index))  # refuses a point that has gone
                yield {"role": "matched", "id": row["id"], "stop": stop, "index": int(index)}


def features_of(
    db: Database,
    frame: pd.DataFrame,
    kind: Kind,
    attributes: list[str],
    outside: dict[str, Track] | None,
    with_: Database | FilePath | None,
) -> Iterator[Feature]:
    """`attributes` are columns of the frame. `outside` has the queries, if they are not stored."""
    if kind is _kinds.POINTS:
        firsts = frame.drop_duplicates("trajectory_id")
        rows = _rows(firsts.assign(id=firsts["trajectory_id"]), kind, attributes)
        return _of_trajectories(rows, _Shapes(tracks_in(frame, may_be_shuffled=True)))
    rows = _rows(frame, kind, attributes)
    if "a" in kind.required:
        of_a = outside or tracks_of_a(db, frame, [row["a"] for row in rows], with_, may_lack=kind is _kinds.MEETINGS)
        return _of_pairs(rows, _Shapes(of_a), _Shapes(stored_tracks(db, (row["b"] for row in rows))))
    ids = [row["id"] for row in rows]
    shapes = _Shapes(tracks_of_rows(db, kind, ids, outside))
    if "query" not in kind.required:
        return _of_trajectories(rows, shapes)
    queries = outside or stored_tracks(db, (row["query"] for row in rows), may_lack=True)
    return _of_queries(rows, _Shapes(queries), shapes)
