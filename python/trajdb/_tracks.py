"""The points of the trajectories that a result names, for maps and geometries."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import ArgumentError, NotFoundError
from ._kinds import LABELLED, Kind, id_text
from ._options import FilePath
from ._sources import Source

if TYPE_CHECKING:
    from ._database import Database

NO_TIME = np.iinfo(np.int64).min


def _along_great_circle(lat: NDArray[np.float64], lon: NDArray[np.float64], share: float) -> tuple[float, float]:
    """The position at this share of the way from the first of two points to the second."""
    north, east = np.radians(lat), np.radians(lon)
    start, end = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    half_turns = math.atan2(np.linalg.norm(np.cross(start, end)), start @ end) / math.pi
    x, y, z = (1 - share) * np.sinc((1 - share) * half_turns) * start + share * np.sinc(share * half_turns) * end
    return math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x))


@dataclass(frozen=True)
class Track:
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    time_us: NDArray[np.int64]
    keywords: NDArray[Any]
    text: NDArray[Any]

    def rows(self, which: slice | NDArray[np.intp]) -> Track:
        return Track(self.lat[which], self.lon[which], self.time_us[which], self.keywords[which], self.text[which])

    def part(self, from_index: int, to_index: int) -> Track:
        if not 0 <= from_index <= to_index < len(self.lat):
            raise ArgumentError(
                f"a trajectory has no points {from_index} to {to_index}; it has changed since the query"
            )
        return self.rows(slice(from_index, to_index + 1))

    def cut_to(self, start: Any, end: Any) -> Track:
        """Moves the two ends to where the track was at these times. Without times it stays as it is."""
        if pd.isna(start) or pd.isna(end) or (self.time_us == NO_TIME).any():
            return self
        lat, lon, time_us = self.lat.copy(), self.lon.copy(), self.time_us.copy()
        for side, time in zip((0, -1), _microseconds(pd.Series([start, end])), strict=True):
            step = slice(0, 2) if side == 0 else slice(-2, None)
            before, after = self.time_us[step][[0, -1]]
            if before < time < after:
                share = (time - before) / (after - before)
                lat[side], lon[side] = _along_great_circle(self.lat[step], self.lon[step], share)
                time_us[side] = time
        return Track(lat, lon, time_us, self.keywords, self.text)


def stretch_of(track: Track, row: Mapping[Any, Any]) -> Track:
    """The part that a row of `passes` or of `topk(part=True)` is about."""
    part = track.part(int(row["from_index"]), int(row["to_index"]))
    return part.cut_to(row.get("enter_time"), row.get("exit_time"))


def _microseconds(times: pd.Series[Any]) -> NDArray[np.int64]:
    return pd.to_datetime(times, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]").view(np.int64)


def track_through(lat: Any, lon: Any) -> Track:
    blank = np.full(len(lat), "", dtype=object)
    return Track(np.asarray(lat, np.float64), np.asarray(lon, np.float64), np.full(len(lat), NO_TIME), blank, blank)


def _words(points: pd.DataFrame, column: str) -> NDArray[Any]:
    if column not in points:
        return np.full(len(points), "", dtype=object)
    codes, distinct = pd.factorize(points[column])
    return np.array([*map(str, distinct), ""], dtype=object)[codes]


def tracks_in(points: pd.DataFrame, *, may_be_shuffled: bool = False) -> dict[str, Track]:
    """The tracks of a frame that `export` gave. Shuffled rows go back in order by their times, and else their index."""
    codes, ids = pd.factorize(points["trajectory_id"])
    lat, lon = (points[name].to_numpy(np.float64, na_value=np.nan) for name in ("lat", "lon"))
    if (codes < 0).any() or not ((np.abs(lat) <= 90) & (np.abs(lon) <= 360)).all():
        raise ArgumentError("a point has no trajectory_id, or no position in degrees")
    time_us = _microseconds(points["time"]) if "time" in points else np.full(len(points), NO_TIME)
    keys: list[Any] = [codes]
    if may_be_shuffled:
        lacks_a_time = np.isin(codes, codes[time_us == NO_TIME])
        keys = [points.index.to_numpy()] * (points.index.dtype.kind in "iu") + [
            np.where(lacks_a_time, 0, time_us),
            codes,
        ]
    whole = Track(lat, lon, time_us, _words(points, "keywords"), _words(points, "text")).rows(np.lexsort(keys))
    ends = np.cumsum(np.bincount(codes)).tolist()
    return {
        str(id_text(one)): whole.rows(slice(start, end)) for one, start, end in zip(ids, [0, *ends], ends, strict=False)
    }


def stored_tracks(db: Database, ids: Iterable[str], *, may_lack: bool = False) -> dict[str, Track]:
    wanted = dict.fromkeys(ids)
    tracks = tracks_in(db.export(among=wanted))
    missing = [one for one in wanted if one not in tracks]
    if missing and not may_lack:
        raise NotFoundError(f"{db.path} has no trajectory {missing[0]!r}")
    return tracks


def read_tracks(db: Database, source: Source) -> dict[str, Track]:
    """Reads it as a query is read, by way of a database of its own."""
    with tempfile.TemporaryDirectory() as folder, type(db)(Path(folder, "queries.db")) as scratch:
        scratch.ingest(source)
        return tracks_in(scratch.export())


def tracks_of_rows(db: Database, kind: Kind, ids: list[str], queries: dict[str, Track] | None) -> dict[str, Track]:
    """The rows of `classify` are about its queries, which need not be stored. Other rows are about stored tracks."""
    if kind is not LABELLED:
        return stored_tracks(db, ids)
    if queries and queries.keys() >= set(ids):
        return queries
    try:
        return stored_tracks(db, ids)
    except NotFoundError as error:
        raise NotFoundError(f"{error}; give the points that were classified as `query`") from None


def tracks_of_a(
    db: Database, frame: pd.DataFrame, ids: list[str], with_: Database | FilePath | None, *, may_lack: bool = False
) -> dict[str, Track]:
    """The tracks in the column a of `join` or `meet`, which may be those of another database."""
    if with_ is None and frame.attrs.get("stats", {}).get("with_state"):
        raise ArgumentError("each a of this result is from another database, so give the same with_ here")
    if with_ is None or isinstance(with_, type(db)):
        return stored_tracks(db if with_ is None else with_, ids, may_lack=may_lack)
    with type(db)(with_) as other:  # type: ignore[arg-type]
        return stored_tracks(other, ids)
