"""The results that are not tables."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class IngestReport:
    trajectories_added: int
    trajectories_replaced: int
    trajectories_extended: int
    points_added: int
    trajectories_unchanged: int
    rows_without_fix: int
    rows_bad: int
    rows_at_zero: int
    trajectories_too_short: int
    files_skipped: int
    notes: tuple[str, ...]
    """The columns that were used and ignored, and anything doubtful."""
    files_broken: int = 0
    trajectories_reordered: int = 0
    attributes_changed: int = 0
    """The trajectories of which some attribute got another value."""
    points_stray: int = 0
    points_in_stops: int = 0
    trajectories_below_length: int = 0
    points_resampled: int = 0
    """The points that resampling has replaced."""
    trajectories_renamed: int = 0
    """The stored trips that an append has joined to an earlier trip, or given an earlier start."""


@dataclass(frozen=True)
class DeleteReport:
    trajectories: int
    points: int


@dataclass(frozen=True)
class Info:
    trajectories: int
    points: int
    words: int
    first_time: pd.Timestamp | None
    last_time: pd.Timestamp | None
    alpha: float
    max_dist_m: float
    format_version: int
    attributes: str = "source"
    """The names of all attributes, as `show` takes them."""


@dataclass(frozen=True)
class Defaults:
    measure: str
    alpha: float
    max_dist_m: float
    eps_m: float
    stored: str
    """The options whose defaults are stored, as in "measure,max_dist". The others are automatic."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """A score and the links between points that explain it. What the measure lacks is None."""

    score: float
    spatial: float | None
    textual: float | None
    alpha: float | None
    max_dist_m: float | None
    eps_m: float | None
    deciding_link: int | None
    """For hausdorff and frechet, the first row of `links` whose distance is the score."""
    links: pd.DataFrame
    direction: str = "same"
    """Whether the score is that of a as it is, or "opposite" for a reversed."""
