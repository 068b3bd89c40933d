"""The library's options as keywords. Each value becomes text, which the library reads as it does the command line's."""

import datetime
import json
import keyword
import math
import numbers
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum, IntFlag
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
import pandas as pd

from . import _native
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
Stop = str | tuple[Length, Duration]
Params = Iterable[object] | Mapping[str, object]
Positions = str | Iterable[Number] | Iterable[Iterable[Number]]


# An option has a text, or several if it may be repeated.
Options = dict[str, str | tuple[str, ...]]


class Call(IntFlag):
    """trajdb_call, as far as Python has the calls."""

    INGEST = 1 << 0
    DELETE = 1 << 1
    LIST = 1 << 4
    EXPORT = 1 << 5
    TOPK = 1 << 6
    QUERY_FILE = 1 << 7
    JOIN = 1 << 8
    MATRIX = 1 << 9
    COMPARE = 1 << 10
    DEFAULTS = 1 << 13
    PASSES = 1 << 14
    MEET = 1 << 15
    SEARCH = 1 << 16
    CLUSTER = 1 << 17
    OUTLIERS = 1 << 18
    CLASSIFY = 1 << 19
    EVALUATE = 1 << 20


class ValueKind(IntEnum):
    """trajdb_value_kind"""

    FLAG = 0
    TEXT = 1
    NAMES = 2
    WORD = 3
    WHOLE = 4
    NUMBER = 5
    QUANTITY = 6
    DURATION = 7
    TIME = 8
    BOX = 9
    SIZE = 10
    SHARD = 11
    ATTRIBUTES = 12
    IDS = 13
    PARAMS = 14
    STOP = 15
    STEP = 16
    POSITIONS = 17


def ids_of(ids: Ids) -> tuple[str, ...]:
    """A whole number stands for its digits, as it does in a file."""
    if isinstance(ids, pd.DataFrame):
        raise TypeError('a DataFrame is not a list of ids; pass one of its columns, such as frame["id"]')
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]
    try:
        return tuple(one if isinstance(one, str) else str(operator.index(one)) for one in several)  # type: ignore[arg-type]
    except TypeError as error:
        raise TypeError(f"an id is a str or an int, but {error}") from None


def _number(value: Number | str) -> str:
    return repr(float(value))


def _names(names: Names) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


def _duration(value: str | datetime.timedelta) -> str:
    return (
        f"{pd.Timedelta(value).total_seconds()}s"
        if isinstance(value, datetime.timedelta | np.timedelta64)
        else str(value)
    )


def _attributes(names: Names) -> str | tuple[()]:
    """A string is a list as the command line takes it. In any other list, each name stands for itself."""
    if isinstance(names, str):
        return names
    return ",".join('"' + name.replace('"', '""') + '"' for name in _names(names)) or ()


def _positions(positions: Any) -> str:
    """One pair of a latitude and a longitude, or a list of such pairs."""
    if isinstance(positions, str):
        return positions
    pairs = np.array(list(positions), dtype=float)
    if pairs.size > 0 and (pairs.ndim > 2 or pairs.shape[-1] != 2):
        raise ValueError("a position is a pair (lat, lon)")
    return " ".join(",".join(map(_number, pair)) for pair in pairs.reshape(-1, 2))


def _param(value: object) -> object:
    """A time becomes the text that the columns first_time and last_time have."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, numbers.Integral | np.bool_):
        return int(value)
    if isinstance(value, numbers.Real):
        return None if math.isnan(value) else float(value)
    if isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        return value.isoformat()
    if isinstance(value, datetime.datetime | np.datetime64):
        time = pd.to_datetime(value, utc=True).tz_localize(None)
        return (
            None
            if pd.isna(time)
            else time.isoformat(timespec="microseconds").removesuffix("000").removesuffix(".000") + "Z"
        )
    raise TypeError(f"a parameter is a number, a str, a time or None, not {type(value).__name__}")


def _params(params: Params) -> str:
    if isinstance(params, str | bytes):
        raise TypeError("it takes a list or a dict of values")
    if isinstance(params, Mapping):
        return json.dumps({name: _param(value) for name, value in params.items()}, allow_nan=False)
    return json.dumps([_param(value) for value in params], allow_nan=False)


_TO_TEXT: dict[int, Callable[[Any], str | tuple[str, ...]]] = {
    ValueKind.FLAG: lambda value: str(bool(value)),
    ValueKind.TEXT: str,
    ValueKind.NAMES: lambda names: ",".join(_names(names)),
    ValueKind.WORD: _names,
    ValueKind.WHOLE: lambda value: str(int(operator.index(value))),
    ValueKind.NUMBER: _number,
    ValueKind.QUANTITY: lambda value: value if isinstance(value, str) else _number(value),
    ValueKind.DURATION: _duration,
    ValueKind.TIME: str,
    ValueKind.BOX: lambda edges: ",".join(map(_number, edges.split(",") if isinstance(edges, str) else edges)),
    ValueKind.SIZE: str,
    ValueKind.SHARD: lambda shard: shard if isinstance(shard, str) else "/".join(map(str, shard)),
    ValueKind.ATTRIBUTES: _attributes,
    ValueKind.IDS: lambda ids: json.dumps(ids_of(ids)),
    ValueKind.PARAMS: _params,
    ValueKind.STOP: lambda stop: stop if isinstance(stop, str) else ",".join(map(_duration, stop)),
    ValueKind.STEP: _duration,
    ValueKind.POSITIONS: _positions,
}

_DECLARED = _native.options()


def convert(options: Mapping[str, object], calls: Call) -> Options:
    """Turns the options into text, and leaves out those that are None. An option of no such call is a TypeError."""
    kinds = {name + "_" * keyword.iskeyword(name): kind for name, its_calls, kind in _DECLARED if its_calls & calls}
    converted: Options = {}
    for given, value in options.items():
        name = given + "_" * keyword.iskeyword(given)
        if name not in kinds:
            raise TypeError(f"unexpected option {name!r}; there are {', '.join(kinds)}")
        try:
            if value is not None:
                texts = converted[name.removesuffix("_")] = _TO_TEXT[kinds[name]](value)
                if b"\0" in "".join(texts).encode():
                    raise ValueError("it has a NUL character")
        except (TypeError, ValueError) as error:
            raise ArgumentError(f"{name}={value!r:.200}: {error}") from None
    return converted


def pairs_of(options: Options) -> tuple[tuple[str, str], ...]:
    """The options as the C module takes them: a pair of a name and a text for each value."""
    return tuple((name, text) for name, texts in options.items() for text in _names(texts))
