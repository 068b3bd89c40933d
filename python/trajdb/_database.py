"""The commands, as methods."""

from __future__ import annotations

import json
import math
import operator
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._distances import distances_of, graph_of
from ._errors import ArgumentError, NotFoundError
from ._frames import ResultColumn, frame_of, record_of, with_integers
from ._geo import geo_frame_of
from ._maps import Map, map_of
from ._options import Call, Count, FilePath, Id, Ids, Length, Names, Options, Positions, convert, ids_of
from ._results import Comparison, Defaults, DeleteReport, Info, IngestReport
from ._session import Session
from ._sources import NO_INPUT, ArrowTable, Points, Source, are_points, attributes_of, input_of

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix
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

    def __init__(self, path: FilePath, *, read_only: bool = False, timeout: float = 60, int_ids: bool = False) -> None:
        self.path = os.fspath(path)
        self._int_ids = int_ids
        self._session = Session(self.path, read_only, timeout)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle has the path and the way of opening it, and none of the data."""
        read_only, timeout = self._session.terms
        opener = partial(type(self), read_only=read_only, timeout=timeout, int_ids=self._int_ids)
        return opener, (self._session.full_path,)

    def __len__(self) -> int:
        try:
            return int(self._session.call("count", {}))
        except NotFoundError:
            return 0

    def __bool__(self) -> bool:
        """Even an empty database is true, so that `if db:` tells a database from None."""
        return True

    def __contains__(self, id: object) -> bool:
        if not isinstance(id, str | int | np.integer):
            return False
        (text,) = ids_of(id)
        try:
            return "\0" not in text and bool(self._session.call("has", {}, (text,)))
        except (NotFoundError, UnicodeEncodeError):
            return False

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
        return _with_stats(frame_of(columns, self._int_ids), stats)

    def _ask_with(self, name: str, options: Options, with_: Database | FilePath | None) -> pd.DataFrame:
        """Makes a call whose queries may be the trajectories of another database."""
        if with_ is not None and not isinstance(with_, Database):
            with Database(with_, timeout=self._session.terms[1]) as other:
                return self._ask_with(name, options, other)
        columns, stats = self._session.call(name, options, more=None if with_ is None else with_._session)
        return _with_stats(frame_of(columns, self._int_ids), stats)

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

    def cluster(
        self, min_size: Count | None = None, *, threshold: Length | None = None, **options: Unpack[typed.Cluster]
    ) -> pd.DataFrame:
        """Groups of similar trajectories, as id, cluster, size and medoid. Noise is the cluster -1.

        The method is HDBSCAN, or DBSCAN if there is a `threshold`. `summary=True` gives a row for each cluster.
        """
        return self._ask("cluster", Call.CLUSTER, None, None, {**options, "min_size": min_size, "threshold": threshold})

    def outliers(self, k: Count | None = None, **options: Unpack[typed.Outliers]) -> pd.DataFrame:
        """The `k` most isolated trajectories, or all, as rank, id and the score of their last neighbour."""
        return self._ask("outliers", Call.OUTLIERS, None, None, {**options, "k": k})

    def classify(
        self,
        label: str,
        query: Ids | Points | None = None,
        *,
        k: Count | None = None,
        query_file: Source | None = None,
        **options: Unpack[typed.Classify],
    ) -> pd.DataFrame:
        """Guess the attribute `label` from the `k` nearest trajectories that have it, as id, label and confidence.

        With no query, it guesses for the stored trajectories that lack the attribute. `evaluate=True` gives the
        accuracy instead, and `tune=True` gives the accuracy of many settings, best first.
        """
        evaluates = bool(options.get("evaluate") or options.get("tune"))
        if (query is not None) + (query_file is not None) + evaluates > 1:
            raise ArgumentError("classify takes only one of query, query_file and an evaluation")
        calls = Call.EVALUATE if evaluates else Call.CLASSIFY | Call.EVALUATE
        return self._ask("classify", calls, query, query_file, {**options, "label": label, "k": k})

    def graph(self, k: Count, **options: Unpack[typed.Matrix]) -> csr_matrix:
        """Each trajectory's distances to itself and to its `k` nearest neighbours, as a sparse matrix of SciPy's.

        It suits scikit-learn's and UMAP's metric="precomputed". The attribute `ids` names its rows and columns.
        """
        given = convert(options, Call.MATRIX)
        columns, stats = self._session.call("topk", {**given, **convert({"k": operator.index(k)}, Call.TOPK)})
        matches = _with_stats(frame_of(columns), stats)
        # A lone trajectory has no match to name it.
        ids = list(matches["query"].unique()) or self._session.call("matrix", given)[0][0]
        graph = graph_of(pd.Index(ids), matches)
        graph.ids = self._index(ids)
        return graph

    def _index(self, ids: Iterable[str]) -> pd.Index[Any]:
        return pd.Index(with_integers(ids) if self._int_ids else ids, name="id")

    def matrix(
        self, ids: Ids | None = None, *, distance: bool = False, **options: Unpack[typed.Matrix]
    ) -> pd.DataFrame:
        """All scores as float32, with the ids in order as both index and columns.

        With `distance`, it suits scikit-learn's metric="precomputed": sts becomes 2 - score, and the diagonal is 0.
        """
        (names, data), stats = self._session.call(
            "matrix", convert(options, Call.MATRIX), None if ids is None else ids_of(ids)
        )
        scores = np.frombuffer(data, np.float32).reshape(len(names), len(names))
        if distance:
            np.fill_diagonal(distances_of(scores, record_of(stats)["measure"]), 0)
        index = self._index(names)
        return _with_stats(pd.DataFrame(scores, index, index.rename(None), copy=False), stats)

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

    def words(self) -> pd.DataFrame:
        """Each word, with the number of points that have it and its idf. The most common word comes first."""
        words = frame_of(self._session.call("words", {}))
        return words.sort_values("points", ascending=False, kind="stable", ignore_index=True)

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
        return frame_of(self._session.call(name, options, None if ids is None else ids_of(ids)), self._int_ids)

    def export(self, ids: Ids | None = None, **options: Unpack[typed.Export]) -> pd.DataFrame:
        """A row for each point, which ingests again to the same database."""
        return self._select("export", ids, convert(options, Call.EXPORT))

    def list(self, ids: Ids | None = None, **options: Unpack[typed.List]) -> pd.DataFrame:
        """A row for each trajectory: its counts, time span, box, radius and length."""
        return self._select("list", ids, convert(options, Call.LIST))

    def map(
        self,
        result: pd.DataFrame | Ids | None = None,
        *,
        colour: str | None = None,
        color: str | None = None,
        show: Names | None = None,
        tiles: str | None = None,
        route: Positions | Points | None = None,
        query: Source | None = None,
        with_: Database | FilePath | None = None,
        height: int = 560,
    ) -> Map:
        """A map of a result, of some ids, or of every trajectory. A notebook shows it, and `save(path)` writes it.

        `colour`, or `color`, is a column of the result or a stored attribute. A result holds only ids, so give
        again any `route`, `with_`, or `query` of points that it was asked with.
        """
        return map_of(
            self,
            result,
            colour=colour or color,
            show=show,
            tiles=tiles,
            route=route,
            query=query,
            with_=with_,
            height=height,
        )

    def geo(
        self,
        result: pd.DataFrame | Ids | None = None,
        *,
        query: Source | None = None,
        with_: Database | FilePath | None = None,
    ) -> Any:
        """A result as a GeoDataFrame in EPSG:4326, with each row's line, stretch or point. It needs GeoPandas.

        If `classify` labelled points that are not stored, give them again as `query`.
        """
        return geo_frame_of(self, result, query, with_)
