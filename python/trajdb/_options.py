"""The command line's options as keywords, and the one form in which the C module takes each."""

import datetime
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict

import numpy as np
import pandas as pd

from ._errors import ArgumentError

FilePath = str | os.PathLike[str]
Id = str | SupportsIndex
Ids = Id | Iterable[Id]
Number = SupportsFloat
Count = SupportsIndex
Length = Number | str
Duration = str | datetime.timedelta | np.timedelta64
Moment = str | datetime.date | np.datetime64
Names = str | int | Iterable[str | int]
Shard = str | tuple[int, int]


class Threads(TypedDict, total=False):
    threads: Count | None


class Reading(Threads, total=False):
    id: Names | None
    lat: str | None
    lon: str | None
    position: str | None
    geometry: str | None
    hemisphere: Names | None
    time: Names | None
    interval: Duration | None
    order: str | None
    keywords: Names | None
    text: Names | None
    columns: Names | None
    time_format: str | None
    timezone: str | None
    encoding: str | None
    split_gap: Duration | None
    split_every: Literal["day", "week", "month", "year"] | None
    min_points: Count | None
    skip_bad: bool
    skip_zero: bool


class Filters(TypedDict, total=False):
    bbox: str | Iterable[Number] | None
    since: Moment | None
    until: Moment | None
    keyword: Names | None


class Scoring(Threads, total=False):
    measure: str | None
    alpha: Number | None
    max_dist: Length | None
    no_idf: bool
    eps: Length | None


class Querying(Scoring, Filters, total=False):
    device: str | None
    gpu_memory: int | str | None
    no_prune: bool
    kernel: Literal["fused", "pairwise", "staged", "sparse"] | None


class QueryingAndReading(Querying, Reading):
    pass


def ids_of(ids: Ids) -> tuple[str, ...]:
    """A whole number stands for its digits, as it does in a file."""
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]
    try:
        return tuple(one if isinstance(one, str) else str(operator.index(one)) for one in several)  # type: ignore[arg-type]
    except TypeError as error:
        raise TypeError(f"an id is a str or an int, but {error}") from None


def _count(value: int, most: int = 2**63) -> int:
    if operator.index(value) < 1:
        raise ValueError("it takes a whole number from 1 up")
    return min(operator.index(value), most)


def _box(edges: str | Iterable[Number]) -> tuple[float, ...]:
    box = tuple(map(float, edges.split(",") if isinstance(edges, str) else edges))
    if len(box) != 4:
        raise ValueError("it takes four numbers: west, south, east, north")
    return box


def _names(names: Names) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


def _duration(value: str | datetime.timedelta) -> str:
    return (
        f"{pd.Timedelta(value).total_seconds()}s"
        if isinstance(value, datetime.timedelta | np.timedelta64)
        else str(value)
    )


_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(["id", "time", "keywords", "text", "columns", "hemisphere"], lambda names: ",".join(_names(names))),
    **dict.fromkeys(["no_idf", "no_prune", "skip_bad", "skip_zero"], bool),
    **dict.fromkeys(["k", "min_points"], _count),
    "threads": lambda count: _count(count, 2**31),
    "alpha": float,
    **dict.fromkeys(
        ["threshold", "max_dist", "eps"], lambda value: value if isinstance(value, str) else repr(float(value))
    ),
    "bbox": _box,
    "keyword": _names,
    "shard": lambda shard: shard if isinstance(shard, str) else "/".join(map(str, shard)),
    **dict.fromkeys(["split_gap", "interval"], _duration),
}


def convert(options: Mapping[str, object], allowed: type[Any], **more: object) -> dict[str, object]:
    """Whatever has no conversion goes as text, for the library to read as the command line's."""
    for name in options.keys() - allowed.__annotations__.keys():
        raise TypeError(f"unexpected option {name!r}; there are {', '.join(allowed.__annotations__)}")
    converted = {}
    for name, value in {**options, **more}.items():
        try:
            if value is not None:
                converted[name] = _CONVERSIONS.get(name, str)(value)
        except (TypeError, ValueError) as error:
            raise ArgumentError(f"{name}={value!r}: {error}") from None
    return converted
