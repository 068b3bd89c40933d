"""The commands, as methods."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._errors import ArgumentError
from ._frames import ResultColumn, frame_of, record_of
from ._options import Call, Count, FilePath, Id, Ids, Length, Options, Positions, convert, ids_of
from ._results import Comparison, Defaults, DeleteReport, Info, IngestReport
from ._session import Session
from ._sources import NO_INPUT, ArrowTable, Points, Source, are_points, attributes_of, input_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from . import _option_types as typed


def _queries(source: Source | None, options: Options) -> tuple[object, ...] | None:
    return None if source is None else (*input_of(source, options), None)


def _with_stats(frame: pd.DataFrame, stats: list[ResultColumn]) -> pd.DataFrame:
    frame.attrs["stats"] = record_of(stats)
    return frame


class Database:
    """One database file. Its data stays loaded between queries, on the GPU too, until it changes or this is closed.

    Options are those of the command line, with underscores: `max_dist="500m"`, `device="gpu"`, `no_idf=True`.
    Threads may share a Database, and take turns.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = os.fspath(path)
        self._session = Session(self.path)

    def __repr__(self) -> str:
        return f"trajdb.open({self.path!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the loaded data. Changes are already on the disk."""
        self._session.close()

    def ingest(
        self,
        source: Source | None = None,
        *,
        attributes: pd.DataFrame | ArrowTable | FilePath | None = None,
        **options: Unpack[typed.Ingest],
    ) -> IngestReport:
        """Add files and folders, a file object, or a table of pandas, Polars, Arrow or DuckDB, all or nothing.

        If an id is stored with other content, `replace=True` or `append=True` says what to do. `keep` names the
        columns to store as attributes, and `attributes` is a table of more, with an id column.
        """
        if source is None and attributes is None:
            raise TypeError("ingest needs a source, or attributes")
        given = convert(options, Call.INGEST)
        points = (*(NO_INPUT if source is None else input_of(source, given)), attributes_of(attributes, given))
        notes: list[str] = []
        counts = self._session.call("ingest", given, more=points, notes=notes)
        fields: list[Any] = [*counts[:10], tuple(notes), *counts[10:]]
        return IngestReport(*fields)

    def delete(self, ids: Ids | None = None, **options: Unpack[typed.Delete]) -> DeleteReport:
        """Remove the trajectories that have these ids and pass these filters. If an id is unknown, none is removed."""
        return DeleteReport(
            *self._session.call("delete", convert(options, Call.DELETE), None if ids is None else ids_of(ids))
        )

    def _ask(
        self, name: str, call: Call, query: Any, query_file: Source | None, options: Mapping[str, object]
    ) -> pd.DataFrame:
        """Makes a call whose queries may be ids, points in memory, or a file."""
        ids, query_file = (None, query) if are_points(query) else (query, query_file)
        given = convert(options, call if query_file is None else call | Call.QUERY_FILE)
        source = _queries(query_file, given)
        columns, stats = self._session.call(name, given, None if ids is None else ids_of(ids), source)
        return _with_stats(frame_of(columns), stats)

    def _ask_with(self, name: str, options: Options, with_: Database | FilePath | None) -> pd.DataFrame:
        """Makes a call whose queries may be the trajectories of another database."""
        if with_ is not None and not isinstance(with_, Database):
            with Database(with_) as other:
                return self._ask_with(name, options, other)
        columns, stats = self._session.call(name, options, more=None if with_ is None else with_._session)
        return _with_stats(frame_of(columns), stats)

    def topk(
        self,
        query: Ids | Points | None = None,
        k: Count | None = None,
        *,
        all: bool = False,
        query_file: Source | None = None,
        threshold: Length | None = None,
        **options: Unpack[typed.Topk],
    ) -> pd.DataFrame:
        """The best matches, as query, rank, id and score: `k` of them, or 10, or all that reach `threshold`.

        The queries are stored ids; or `all`; or a table, a Shapely line or a `query_file`, which is read as by ingest.
        """
        if (query is not None) + (query_file is not None) + bool(all) != 1:
            raise ArgumentError("topk needs a query; or else all=True; or else query_file")
        return self._ask("topk", Call.TOPK, query, query_file, {**options, "k": k, "threshold": threshold})

    def join(
        self,
        threshold: Length | None = None,
        *,
        k: Count | None = None,
        with_: Database | FilePath | None = None,
        **options: Unpack[typed.Join],
    ) -> pd.DataFrame:
        """Every pair that reaches `threshold`, or the `k` best, as a, b and score. Each a may come from `with_`."""
        return self._ask_with("join", convert({**options, "k": k, "threshold": threshold}, Call.JOIN), with_)

    def passes(
        self,
        route: Positions | Points | None = None,
        within: Length | None = None,
        *,
        query: Ids | Points | None = None,
        query_file: Source | None = None,
        **options: Unpack[typed.Passes],
    ) -> pd.DataFrame:
        """Who went along a route, and when. There is a row for each time that a line stays `within` reach of it.

        The route is a list of (lat, lon), one such pair, a table or a Shapely line; or else a stored `query`, or a
        `query_file`.
        """
        if (route is not None) + (query is not None) + (query_file is not None) != 1:
            raise ArgumentError("passes needs a route; or else a query; or else query_file")
        positions, queries = (None, route) if are_points(route) else (route, query)
        return self._ask("passes", Call.PASSES, queries, query_file, {**options, "route": positions, "within": within})

    def meet(
        self,
        within: Length | None = None,
        *,
        query: Ids | Points | None = None,
        query_file: Source | None = None,
        with_: Database | FilePath | None = None,
        **options: Unpack[typed.Meet],
    ) -> pd.DataFrame:
        """Who was near whom at the same time. There is a row for each span in which two stay `within` reach.

        Each a comes from `query`, `query_file` or `with_`. With none of them, all pairs are tried. `for_` keeps only
        the meetings that last so long.
        """
        if (query is not None) + (query_file is not None) + (with_ is not None) > 1:
            raise ArgumentError("meet takes only one of query, query_file and with_")
        if with_ is not None:
            return self._ask_with("meet", convert({**options, "within": within}, Call.MEET), with_)
        return self._ask("meet", Call.MEET, query, query_file, {**options, "within": within})

    def search(
        self,
        stops: str | Iterable[str],
        *more_stops: str,
        k: Count | None = None,
        threshold: Length | None = None,
        **options: Unpack[typed.Search],
    ) -> pd.DataFrame:
        """Who made these stops, as rank, id, score and stops. A stop is "cafe", "@48.2,16.37" or "cafe @48.2,16.37"."""
        listed = [*([stops] if isinstance(stops, str) else stops), *more_stops]
        for stop in listed:
            if not isinstance(stop, str):
                raise TypeError(f'a stop is a str such as "cafe @48.2,16.37", not {type(stop).__name__}')
        given = {**options, "stop": json.dumps(listed), "k": k, "threshold": threshold}
        return self._ask("search", Call.SEARCH, None, None, given)

    def matrix(self, ids: Ids | None = None, **options: Unpack[typed.Matrix]) -> pd.DataFrame:
        """All scores as float32, with the ids in order as both index and columns.

        By a distance it suits scikit-learn's metric="precomputed". sts is a similarity: subtract it from 2.
        """
        (names, data), stats = self._session.call(
            "matrix", convert(options, Call.MATRIX), None if ids is None else ids_of(ids)
        )
        scores = np.frombuffer(data, np.float32).reshape(len(names), len(names))
        return _with_stats(pd.DataFrame(scores, pd.Index(names, name="id"), names, copy=False), stats)

    def _ask_about_pair(
        self, name: str, a: Any, b: Id | None, query_file: Source | None, options: Mapping[str, object]
    ) -> Any:
        ids = [one for one in (a, b) if one is not None and not are_points(one)]
        if are_points(a) and query_file is None:
            query_file = a
        elif are_points(a) or (b is None and query_file is None):
            ids = []
        if not ids:
            raise TypeError(f"{name} needs two ids, a DataFrame and an id, or an id and a query_file")
        given = convert(options, Call.COMPARE if query_file is None else Call.COMPARE | Call.QUERY_FILE)
        source = _queries(query_file, given)
        return self._session.call(name, given, (None, *ids_of(ids))[-2:], source)

    def score(
        self,
        a: Id | Points,
        b: Id | None = None,
        *,
        query_file: Source | None = None,
        **options: Unpack[typed.Compare],
    ) -> float:
        """The score of two trajectories, which are given as for `compare`."""
        return float(self._ask_about_pair("score", a, b, query_file, options))

    def compare(
        self,
        a: Id | Points,
        b: Id | None = None,
        *,
        query_file: Source | None = None,
        **options: Unpack[typed.Compare],
    ) -> Comparison:
        """The score of two trajectories, and which of their points were matched.

        The first need not be stored: write `compare(frame, "t17")` or `compare("t17", query_file="today.gpx")`.
        """
        columns, direction, deciding_link, numbers = self._ask_about_pair("compare", a, b, query_file, options)
        summary: list[Any] = [None if math.isnan(number) else number for number in numbers]
        summary += [None if deciding_link < 0 else deciding_link, frame_of(columns), direction]
        return Comparison(*summary)

    def info(self) -> Info:
        """The totals, and the default parameters."""
        return Info(**record_of(self._session.call("info", {})))

    def defaults(self, **options: Unpack[typed.Defaults]) -> Defaults:
        """Store any defaults that are given, and return those that queries now take."""
        return Defaults(**record_of(self._session.call("defaults", convert(options, Call.DEFAULTS))))

    def state(self) -> int:
        """A number that every change to the trajectories alters."""
        return int(self._session.call("state", {}))

    def upgrade(self) -> bool:
        """Bring a file of an earlier release to this format, as its first change would. Tells whether it was old."""
        return bool(self._session.call("upgrade", {}))

    def check(self) -> pd.DataFrame:
        """Verify the whole file. The result has id, lost and problem for whatever is damaged, and else no rows."""
        return frame_of(self._session.call("check", {}))

    def _select(self, name: str, ids: Ids | None, options: Options) -> pd.DataFrame:
        return frame_of(self._session.call(name, options, None if ids is None else ids_of(ids)))

    def export(self, ids: Ids | None = None, **options: Unpack[typed.Export]) -> pd.DataFrame:
        """A row for each point, which ingests again to the same database."""
        return self._select("export", ids, convert(options, Call.EXPORT))

    def list(self, ids: Ids | None = None, **options: Unpack[typed.List]) -> pd.DataFrame:
        """A row for each trajectory: its counts, time span, box, radius and length."""
        return self._select("list", ids, convert(options, Call.LIST))
