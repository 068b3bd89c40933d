#!/usr/bin/env python3
"""Time workloads of ten times the size, lopsided ones, and a GPU with too little memory. The files take 6 GB."""

import argparse
import statistics
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from program import Answer, Trajdb, bench_parser, first_queries
from report import figure, print_head, print_row, require
from workload import LOPSIDED_SIZES, SIZES, make_workload

CPU_QUERIES, GPU_QUERIES = 100, 1000
LITTLE_MEMORY = "--gpu-memory=256MiB"
PARTS = ["tenfold", "lopsided", "streamed"]


@dataclass
class Bench:
    args: argparse.Namespace
    devices: dict[str, list[str]]

    def database(self, kind: str, size: int) -> Trajdb:
        return Trajdb(self.args.program, self.args.folder / f"{kind}-{size}.db")

    def ingest(self, kind: str, size: int) -> list[float]:
        """Seconds and megabytes."""
        trajdb, path = self.database(kind, size), make_workload(self.args.folder, kind, size)
        runs = []
        for _ in range(self.args.repeats):
            trajdb.database.unlink(missing_ok=True)
            runs.append(trajdb.watch("ingest", str(path), f"--threads={self.args.threads}"))
        return [statistics.median(seconds for seconds, _ in runs), runs[0][1] / 1e6]

    def ask(self, trajdb: Trajdb, *command: str) -> Answer:
        return trajdb.ask_often(self.args.repeats, *command)

    def search(self, trajdb: Trajdb, *options: str) -> list[float]:
        """The CPU's load_ms, query_ms and megabytes, and then the GPU's query_ms if there is one."""
        command = [*first_queries(CPU_QUERIES), *options, *self.devices["CPU"]]
        answer = self.ask(trajdb, *command)
        cells = [answer.load_ms, answer.query_ms, trajdb.watch(*command)[1] / 1e6]
        if "GPU" in self.devices:
            on_gpu = self.ask(trajdb, *first_queries(GPU_QUERIES), *options, *self.devices["GPU"])
            require(on_gpu.output.startswith(answer.output), f"the devices differ on {trajdb.database}")
            cells.append(on_gpu.query_ms)
        return cells

    def print_head(self, title: str) -> None:
        names = ["Workload", "ingest, s", "MB", "load_ms", f"{CPU_QUERIES} queries, ms", "MB"]
        print_head(title, *names, *[f"GPU, {GPU_QUERIES} queries, ms"] * ("GPU" in self.devices))

    def tenfold(self) -> None:
        self.print_head("Ten times the size")
        for kind in ("checkins", "gps"):
            rows = []
            for size in (SIZES[kind], 10 * SIZES[kind]):
                rows.append(self.ingest(kind, size) + self.search(self.database(kind, size)))
                print_row(f"{kind} {size}", *map(figure, rows[-1]))
            print_row("times", *(f"{large / small:.1f}" for small, large in zip(*rows, strict=True)))

    def lopsided(self) -> None:
        self.print_head("Lopsided data")
        for kind, size in LOPSIDED_SIZES.items():
            print_row(kind, *map(figure, self.ingest(kind, size) + self.search(self.database(kind, size))))
            print_row("by dtw", "", "", *map(figure, self.search(self.database(kind, size), "--measure=dtw")))
        name, device = list(self.devices.items())[-1]
        print_head("The giant as the query", "Workload", "Measure", f"{name}, ms")
        for kind, measure in [("giant", "sts"), ("long", "sts"), ("long", "hausdorff"), ("walk", "sts")]:
            answer = self.database(kind, LOPSIDED_SIZES[kind]).ask(
                "topk", "--query=giant", f"--measure={measure}", *device
            )
            print_row(kind, measure, figure(answer.query_ms))

    def streamed(self) -> None:
        if "GPU" not in self.devices:
            return
        print_head(f"With {LITTLE_MEMORY}", "Workload", "Job", "Resident, ms", "Streamed, ms", "Times")
        batch = first_queries(GPU_QUERIES)
        for kind, name, command in [
            ("checkins", f"{GPU_QUERIES} queries", batch),
            ("checkins", "the same, unpruned", [*batch, "--no-prune"]),
            ("checkins", "1 query", first_queries(1)),
            ("checkins", "a hundredth of a join", ["join", "--threshold=1.1", "--shard=20/100"]),
            ("gps", f"{GPU_QUERIES} queries", batch),
            ("gps", "the same by frechet", [*batch, "--measure=frechet"]),
        ]:
            trajdb = self.database(kind, 10 * SIZES[kind])
            if not trajdb.database.exists():
                self.ingest(kind, 10 * SIZES[kind])
            resident, streamed = (self.ask(trajdb, *command, "--device=gpu", *more) for more in ([], [LITTLE_MEMORY]))
            require(resident.output == streamed.output, f"streaming changes the answer: {kind}, {name}")
            times = [resident.query_ms, streamed.query_ms, streamed.query_ms / resident.query_ms]
            print_row(kind, name, *map(figure, times))


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    sizes = [(kind, times * SIZES[kind]) for times in (10, 1) for kind in ("gps", "checkins")]
    sizes += LOPSIDED_SIZES.items() if "lopsided" in args.parts else []
    with ProcessPoolExecutor() as pool:
        list(pool.map(make_workload, [args.folder] * len(sizes), *zip(*sizes, strict=True)))
    bench = Bench(args, {"CPU": ["--device=cpu", f"--threads={args.threads}"]})
    if not bench.database("", 0).why_no_gpu():
        bench.devices["GPU"] = ["--device=gpu"]
    for part in args.parts:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
