#!/usr/bin/env python3
"""Check trajdb's answers on seeded workloads, then time it beside the other ways to get them."""

import argparse
import importlib.util
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import dataset
import numba
import numba_scan
import plot
from dataset import Dataset, Matches
from program import Answer, Trajdb, bench_parser, first_queries
from report import figure, print_head, print_row, require
from workload import SIZES, make_workload

K = 10
JOIN_THRESHOLD = 1.1
YARDSTICK_QUERIES = 20  # for the GPU's other scans
FLOAT32_TOLERANCE = 1e-4
# On checkins these leave the coarse bound so loose that pruning is tried and given up.
LOOSE_OPTIONS = ["--alpha=0", "--max-dist=500km", "-k200"]


def ingest(program: Path, folder: Path, path: Path) -> Trajdb:
    trajdb = Trajdb(program, folder / f"{path.stem}.db")
    trajdb.database.unlink(missing_ok=True)
    trajdb.run("ingest", str(path))
    return trajdb


@dataclass
class Race:
    """One workload. Each answer must equal every earlier answer to the same query."""

    kind: str
    trajdb: Trajdb
    data: Dataset
    args: argparse.Namespace
    known: dict[str, Matches] = field(default_factory=dict)
    rates: list[plot.Rate] = field(default_factory=list)

    def check(self, label: str, matches: dict[str, Matches]) -> None:
        for query, found in matches.items():
            require(self.known.setdefault(query, found) == found, f"{label} disagrees on {query}: {found}")

    def report(
        self, label: str, queries: object, times_ms: list[float], answer: Answer, *, own: bool, plotted: bool
    ) -> None:
        median = statistics.median(times_ms)
        rate = answer.point_pairs / median * 1e3
        spread = f" ({figure(min(times_ms))} to {figure(max(times_ms))})" if len(times_ms) > 1 else ""
        scored = f"{100 * answer.point_pairs_scored / answer.point_pairs:.3g}%" if own else "100%"
        print_row(
            label, queries, figure(answer.load_ms) if own else "", figure(median) + spread, figure(rate / 1e9), scored
        )
        if plotted:
            self.rates.append(plot.Rate(self.kind, label, label.startswith("trajdb"), rate))

    def time_trajdb(self, label: str, queries: int | str, *options: str, plotted: bool = True) -> Answer:
        command = first_queries(queries) if isinstance(queries, int) else queries.split()
        answers = [self.trajdb.ask(*command, *options) for _ in range(self.args.repeats)]
        require(all(answer.output == answers[0].output for answer in answers), f"{label} is not repeatable")
        if command[0] == "topk":
            self.check(label, answers[0].matches())
        answers[0].load_ms = statistics.median(answer.load_ms for answer in answers)
        self.report(label, queries, [answer.query_ms for answer in answers], answers[0], own=True, plotted=plotted)
        return answers[0]

    def time_numba(self) -> float:
        """Seconds for the scan of t0, when warm."""
        expected = self.trajdb.ask(*first_queries(1), "--device=cpu")
        self.check("trajdb", expected.matches())
        numba.set_num_threads(self.args.threads)
        numba_scan.compile_scan(self.data)
        times_ms = []
        for _ in range(1 if self.kind == "gps" else self.args.repeats):
            start = time.perf_counter()
            matches = numba_scan.top_k(self.data, "t0", K, expected.alpha, expected.max_dist_m)
            times_ms.append((time.perf_counter() - start) * 1e3)
            self.check("Numba", {"t0": matches})
        self.report(f"Numba, {self.args.threads} threads", 1, times_ms, expected, own=False, plotted=True)
        return statistics.median(times_ms) / 1e3

    def time_torch(self) -> None:
        from torch_scan import TorchScan  # only machines with a GPU have PyTorch

        expected = self.trajdb.ask(*first_queries(YARDSTICK_QUERIES), "--device=gpu")
        scan = TorchScan(self.data, expected.alpha, expected.max_dist_m, "cuda")
        queries = list(expected.matches())
        for query in queries:  # which also compiles it
            scores = zip(scan.top_k(query, K), self.known[query], strict=True)
            require(all(abs(a[1] - b[1]) <= FLOAT32_TOLERANCE for a, b in scores), f"PyTorch disagrees on {query}")
        times_ms = []
        for _ in range(self.args.repeats):
            start = time.perf_counter()
            for query in queries:
                scan.top_k(query, K)
            times_ms.append((time.perf_counter() - start) * 1e3)
        self.report("PyTorch, compiled, GPU", len(queries), times_ms, expected, own=False, plotted=True)

    def check_join(self, join: Answer) -> None:
        """Against `topk --all`."""
        partners = defaultdict(list)
        for a, matches in join.matches().items():
            for b, score in matches:
                partners[a].append((b, score))
                partners[b].append((a, score))
        for query, matches in self.known.items():
            best = sorted(partners[query], key=lambda match: (-match[1], match[0]))[:K]
            require(
                best == [match for match in matches if match[1] >= JOIN_THRESHOLD], f"the join disagrees on {query}"
            )

    def run_on_gpu(self) -> None:
        self.time_trajdb("trajdb, GPU", 1, "--device=gpu", plotted=False)
        self.time_trajdb("trajdb, GPU", YARDSTICK_QUERIES, "--device=gpu", plotted=False)
        self.time_trajdb("trajdb, GPU", 1000, "--device=gpu")
        self.time_trajdb("trajdb --no-prune, GPU", 1000, "--device=gpu", "--no-prune")
        # Without words, the three are one.
        for kernel in ("pairwise", "staged", "sparse") if self.data.word.size else ("pairwise",):
            self.time_trajdb(f"--kernel {kernel}, GPU", YARDSTICK_QUERIES, f"--kernel={kernel}")
        if importlib.util.find_spec("torch"):
            self.time_torch()
        else:
            print_row("PyTorch is not installed", *[""] * 5)
        self.time_trajdb("trajdb, GPU", "topk --all", "--device=gpu", plotted=False)
        if self.kind == "checkins":
            self.check_join(
                self.time_trajdb("trajdb, GPU", f"join --threshold {JOIN_THRESHOLD}", "--device=gpu", plotted=False)
            )

    def run(self, has_gpu: bool) -> None:
        print_head(self.kind, "Scan", "Queries", "load_ms", "query_ms", "10⁹ point pairs/s", "Scored")
        threads = self.args.threads
        on_cpu = ("--device=cpu", f"--threads={threads}")
        numba_seconds = self.time_numba()
        self.time_trajdb(f"trajdb, {threads} threads", 1, *on_cpu, plotted=False)
        self.time_trajdb(f"trajdb, {threads} threads", 100, *on_cpu)
        self.time_trajdb(
            f"trajdb --no-prune, {threads} threads", 10 if self.kind == "gps" else 100, *on_cpu, "--no-prune"
        )
        if (cpus := numba.config.NUMBA_DEFAULT_NUM_THREADS) > threads:
            self.time_trajdb(f"trajdb, {cpus} threads", 100, "--device=cpu")
        if has_gpu:
            self.run_on_gpu()
        watched = [self.trajdb.watch(*first_queries(1), *on_cpu) for _ in range(self.args.repeats)]
        seconds = statistics.median(seconds for seconds, _ in watched)
        print(
            f"\nThe whole process of one query on {threads} threads: {seconds * 1e3:.0f} ms, "
            f"{numba_seconds / seconds:.1f} times as fast as the Numba scan, "
            f"in {max(peak for _, peak in watched) / self.trajdb.points():.0f} bytes a point."
        )


def compare_pruning(name: str, trajdb: Trajdb, device: str, command: list[str], args: argparse.Namespace) -> None:
    command = [*command, f"--device={device}", *([f"--threads={args.threads}"] if device == "cpu" else [])]
    runs = [(trajdb.ask(*command), trajdb.ask(*command, "--no-prune")) for _ in range(args.repeats)]
    require(
        all(pruned.output == unpruned.output for pruned, unpruned in runs), f"pruning changes the answers on {name}"
    )
    pruned_ms, unpruned_ms = (statistics.median(pair[side].query_ms for pair in runs) for side in (0, 1))
    first = runs[0][0]
    share = f"{100 * (1 - first.point_pairs_scored / first.point_pairs):.1f}%"
    print_row(name, device, share, figure(pruned_ms), figure(unpruned_ms), f"{pruned_ms / unpruned_ms:.2f}")


def main() -> None:
    parser = bench_parser(__doc__, repeats=5)
    parser.add_argument("files", nargs="*", type=Path, help="your own CSV files, to see what pruning does for them")
    parser.add_argument("--kinds", nargs="*", choices=SIZES, default=list(SIZES))
    parser.add_argument("--size", type=int, help="trajectories of each workload, at least 1000")
    parser.add_argument("--threads", type=int, default=min(numba.get_num_threads(), 2))
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    paths = {kind: make_workload(args.folder, kind, args.size or SIZES[kind]) for kind in args.kinds}
    databases = {name: ingest(args.program, args.folder, path) for name, path in paths.items()}
    own_files = {path.stem: ingest(args.program, args.folder, path) for path in args.files}
    why_no_gpu = Trajdb(args.program, args.folder).why_no_gpu()
    print(why_no_gpu)

    rates = []
    for kind in ("checkins", "gps"):
        if kind in paths:
            race = Race(kind, databases[kind], dataset.load(paths[kind]), args)
            race.run(has_gpu=not why_no_gpu)
            rates += race.rates
    if rates:
        plot.draw(rates, args.folder / "performance.svg")

    print_head("Pruning", "Data", "Device", "Pruned", "query_ms", "With --no-prune", "Ratio")
    for device, queries in [("cpu", 100)] + ([] if why_no_gpu else [("gpu", 1000)]):
        for kind in [kind for kind in databases if kind != "gps"]:
            for option in ["", *LOOSE_OPTIONS] if kind == "checkins" else [""]:
                compare_pruning(
                    f"{kind} {option}".strip(), databases[kind], device, first_queries(queries) + option.split(), args
                )
        for name, trajdb in own_files.items():
            compare_pruning(name, trajdb, device, ["topk", "--all"], args)


if __name__ == "__main__":
    main()
