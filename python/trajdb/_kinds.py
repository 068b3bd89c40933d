"""Tells from a DataFrame's columns which method it came from, whatever the user has done to its rows."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ._errors import ArgumentError
from ._options import ids_of


@dataclass(frozen=True)
class Kind:
    role: str
    """That of a row's feature on a map."""
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    """The other columns that are the result's own, and so no attributes."""
    id_column: str = "id"

    @property
    def own(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)


_PROFILE = "points keywords first_time last_time min_lat max_lat min_lon max_lon radius_m length_m duration_s"

POINTS = Kind("track", ("trajectory_id", "lat", "lon"), ("time", "keywords", "text"), id_column="trajectory_id")
MEETINGS = Kind("meeting", ("a", "b", "start", "end", "min_distance_m", "lat", "lon"), ("duration_s", "closest_time"))
PAIRS = Kind("pair", ("a", "b", "score"), ("direction",))
PASSES = Kind("pass", ("query", "id", "enter_time", "exit_time", "from_index", "to_index"), ("duration_s", "direction"))
MATCHES = Kind("match", ("query", "rank", "id", "score"), ("direction", "from_index", "to_index"))
HITS = Kind("hit", ("rank", "id", "score", "stops"))
MEMBERS = Kind("member", ("id", "cluster", "medoid"), ("size",))
CLUSTERS = Kind("member", ("cluster", "size", "medoid"), ("words",), id_column="medoid")
LABELLED = Kind("labelled", ("id", "label", "confidence"))
OUTLIERS = Kind("outlier", ("rank", "id", "score"))
PROFILES = Kind("track", ("id", "min_lat", "radius_m"), tuple(_PROFILE.split()))
IDS = Kind("track", ("id",))

# Of two kinds that fit equally well, the first is taken.
_KINDS = (POINTS, MEETINGS, PAIRS, PASSES, MATCHES, HITS, MEMBERS, CLUSTERS, LABELLED, OUTLIERS, PROFILES, IDS)


def frame_of_result(result: Any) -> pd.DataFrame:
    """Ids become a frame, and an index that has a name becomes a column again."""
    if not isinstance(result, pd.DataFrame):
        return pd.DataFrame({"id": pd.Series(ids_of(result), dtype=object)})
    levels = [name for name in result.index.names if name is not None and name not in result.columns]
    return result.reset_index(level=levels) if levels else result


def kind_of(frame: pd.DataFrame) -> Kind:
    """Attributes may be named as another kind's columns, but they come after the result's own columns."""
    names = list(frame.columns)
    fitting = [kind for kind in _KINDS if set(kind.required) <= set(names)]
    fullest = [kind for kind in fitting if not any(set(kind.required) < set(other.required) for other in fitting)]
    if not fullest:
        raise ArgumentError("this is no result that has trajectories: it lacks the column id, or others of its own")
    return min(fullest, key=lambda kind: max(map(names.index, kind.required)))


def id_text(value: Any) -> str | None:
    """pandas turns whole numbers into floats where one is missing."""
    if pd.isna(value) or value == "":
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def ids_in(frame: pd.DataFrame, column: str) -> list[str]:
    ids = [id_text(value) for value in frame[column].tolist()]
    if None in ids:
        raise ArgumentError(f"the column {column} has a row with no id")
    return [one for one in ids if one is not None]
