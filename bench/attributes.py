#!/usr/bin/env python3
"""Time queries with a condition on attributes, on a handle that stays open."""

import random
from pathlib import Path

from program import Trajdb, bench_parser, first_queries, run_program
from report import figure, print_head, print_row
from workload import make_workload

TRAJECTORIES = 100_000
QUERIES = 41  # as in conditions.c
JOBS = {"checkins": "sts", "cities": "sts", "gps": "frechet"}
TRACKS_OF_A_USER = 20


def set_attributes(trajdb: Trajdb, measure: str) -> None:
    """`user` is random. By `regular`, a query's best matches are all its own user's, as on real check-ins."""
    best = trajdb.ask(*first_queries(QUERIES), f"--measure={measure}", f"-k{TRACKS_OF_A_USER}").matches()
    regulars = {match: query for query, matches in best.items() for match, _ in matches} | {one: one for one in best}
    rng = random.Random(1)
    rows = ["id,user,regular,type\n"]
    for name in (f"t{number}" for number in range(TRAJECTORIES)):
        user = rng.randrange(TRAJECTORIES // TRACKS_OF_A_USER)
        rows.append(f"{name},{user},{regulars.get(name, user)},{rng.randrange(100)}\n")
    table = trajdb.database.with_suffix(".csv")
    table.write_text("".join(rows))
    trajdb.run("ingest", f"--attributes={table}")


def make_database(program: Path, folder: Path, kind: str) -> Trajdb:
    trajdb = Trajdb(program, folder / f"attributes-{kind}.db")
    trajdb.database.unlink(missing_ok=True)
    trajdb.run("ingest", str(make_workload(folder, kind, TRAJECTORIES)))
    set_attributes(trajdb, JOBS[kind])
    return trajdb


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("--workloads", nargs="+", choices=JOBS, default=JOBS)
    args = parser.parse_args()
    shares = [f"`where` keeps {share}" for share in ("1%", "10%", "nearly all")]
    print_head("ms, with SQLite's own in brackets", "Workload", "Device", "Warm", "`user`", "`regular`", *shares)
    for kind in args.workloads:
        trajdb = make_database(args.program, args.folder, kind)
        for device in ["cpu"] if trajdb.why_no_gpu() else ["cpu", "gpu"]:
            command = [args.program.with_name("conditions"), trajdb.database, JOBS[kind], device]
            warm, user, regular, *wheres = map(float, run_program(command, trajdb.environment()).stdout.split())
            pairs = [f"{figure(own)} ({figure(alone)})" for own, alone in zip(wheres[::2], wheres[1::2], strict=True)]
            print_row(kind, device, figure(warm), f"{user / warm:.2f} times", f"{regular / warm:.2f} times", *pairs)


if __name__ == "__main__":
    main()
