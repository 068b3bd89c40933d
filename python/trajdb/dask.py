"""All-pairs searches on a dask.distributed cluster whose workers see the database on a shared disk.

Each shard of the job is a task. The partitions of the result, in order, are the result of one machine.
"""

from __future__ import annotations

import operator
import os
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, cast

import dask
import dask.dataframe as dd
import pandas as pd
from dask.delayed import delayed
from distributed import Client, Worker, get_worker

from . import _native
from ._database import Database
from ._errors import ArgumentError, ConflictError
from ._frames import CellType, frame_of
from ._options import Call, FilePath, Length, convert, pairs_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _option_types as typed

__all__ = ["join", "meet", "topk_all"]

# Enough that workers which finish early find more to do, and that a lost one loses little.
# Each shard of meet partitions the tracks anew, so it has fewer.
_SHARDS_A_WORKER = {"topk": 8, "join": 8, "meet": 2}

# The call of each command, and its trajdb_result.
_COMMANDS = {"topk": (Call.TOPK, 0), "join": (Call.JOIN, 1), "meet": (Call.MEET, 10)}
_Command = Literal["topk", "join", "meet"]


@dataclass(frozen=True)
class _Job:
    command: _Command
    states: dict[str, int]  # by path
    path: str
    with_path: str | None
    options: dict[str, Any]
    shards: int
    seats: dict[object, int]  # by a worker's name
    attribute_columns: list[str]  # whose types could otherwise differ from shard to shard


# ---- On a worker ----

_open_databases: dict[str, Database] = {}
_turn = threading.Lock()  # a shard takes all of the worker's threads


def _keep_open(paths: set[str]) -> None:
    for path in _open_databases.keys() - paths:
        _open_databases.pop(path).close()
    for path in paths - _open_databases.keys():
        _open_databases[path] = Database(path)


def _require_state(job: _Job, path: str, state: int) -> None:
    if state != job.states[path]:
        raise ConflictError(
            f"{path} has changed since the run began, or is another file on {socket.gethostname()}; run again"
        )


def _device_for(asked: str | None, seat: int) -> str:
    device = asked or "auto"
    return f"{device}:{seat % max(_native.gpu_count(), 1)}" if device in ("auto", "gpu") and seat > 0 else device


def _run_shard(shard: int, job: _Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that come before those of later shards, and the rows that come after them."""
    worker = get_worker()
    options = {**job.options, "shard": (shard, job.shards)}
    options["device"] = _device_for(options.get("device"), job.seats.get(worker.name, 0))
    options["threads"] = options.get("threads") or worker.state.nthreads
    with _turn:
        _keep_open(set(job.states))
        for path, database in _open_databases.items():
            _require_state(job, path, database.state())
        if job.command == "topk":
            options["all"] = True
        if job.with_path:
            options["with_"] = _open_databases[job.with_path]
        found: pd.DataFrame = getattr(_open_databases[job.path], job.command)(**options)
    # It may have changed between that look and the loading.
    stats = found.attrs.pop("stats")
    _require_state(job, job.path, stats["state"])
    if job.with_path:
        _require_state(job, job.with_path, stats["with_state"])
    found = found.astype(dict.fromkeys(job.attribute_columns, object))
    return found.iloc[: stats["front_matches"]], found.iloc[stats["front_matches"] :]


def _describe(dask_worker: Worker) -> tuple[object, tuple[str, str | None]]:
    return dask_worker.name, (socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES"))


# ---- On the client ----


def _seats(workers: dict[object, tuple[str, str | None]]) -> dict[object, int]:
    """Numbers the workers that see the same GPUs, so that each takes another."""
    taken: Counter[object] = Counter()
    seats = {}
    for name in sorted(workers, key=str):
        seats[name] = taken[workers[name]]
        taken[workers[name]] += 1
    return seats


def _state_of(path: str) -> int:
    with Database(path) as database:
        return database.state()


def _submit(
    client: Client,
    command: _Command,
    path: FilePath,
    with_: FilePath | None,
    shards: int | None,
    options: dict[str, Any],
) -> dd.DataFrame:
    if shards is not None and shards < 1:
        raise ArgumentError(f"shards={shards}: it takes a whole number from 1 up")
    for name in options.keys() & ({"shard", "k"} if command == "join" else {"shard"}):
        raise TypeError(f"unexpected option {name!r} for {command} on a cluster")
    call, result = _COMMANDS[command]
    # An iterator can be read only once, and cannot travel.
    options = {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
    columns = _native.empty_result(result, pairs_of(convert(options, call)))
    attribute_columns = [name for name, kind, _ in columns if kind == CellType.DATUM]
    own_path = os.path.abspath(path)
    with_path = None if with_ is None else os.path.abspath(with_)
    states = {each: _state_of(each) for each in (own_path, with_path) if each}
    client.wait_for_workers(1)
    seats = _seats(dict(client.run(_describe).values()))
    shards = shards or _SHARDS_A_WORKER[command] * len(seats)
    job = _Job(command, states, own_path, with_path, options, shards, seats, attribute_columns)
    done = client.map(_run_shard, range(job.shards), job=job, key=f"trajdb-{command}", pure=False)
    take = delayed(operator.getitem)
    parts = [take(shard, 0) for shard in done]
    if command != "topk" and with_ is None:
        parts += [take(shard, 1) for shard in reversed(done)]
    with dask.config.set({"dataframe.convert-string": False}):
        return cast(dd.DataFrame, dd.from_delayed(parts, meta=frame_of(columns)))


def topk_all(
    client: Client,
    path: FilePath,
    k: int | None = None,
    *,
    threshold: Length | None = None,
    shards: int | None = None,
    **options: Unpack[typed.TopkOnACluster],
) -> dd.DataFrame:
    """Start `Database.topk(all=True)` on the cluster. By default there are eight shards for each worker."""
    return _submit(client, "topk", path, None, shards, {**options, "k": k, "threshold": threshold})


def join(
    client: Client,
    path: FilePath,
    threshold: Length,
    *,
    with_: FilePath | None = None,
    shards: int | None = None,
    **options: Unpack[typed.OnACluster],
) -> dd.DataFrame:
    """Start `Database.join` on the cluster. By default there are eight shards for each worker."""
    return _submit(client, "join", path, with_, shards, {**options, "threshold": threshold})


def meet(
    client: Client,
    path: FilePath,
    within: Length,
    *,
    with_: FilePath | None = None,
    shards: int | None = None,
    **options: Unpack[typed.MeetOnACluster],
) -> dd.DataFrame:
    """Start `Database.meet` on the cluster. By default there are two shards for each worker."""
    return _submit(client, "meet", path, with_, shards, {**options, "within": within})
