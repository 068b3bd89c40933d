#!/usr/bin/env python3
"""Time `trajdb ingest` beside sqlite3's .import, and on shuffled rows, many small files and input past a limit."""

import itertools
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from program import Trajdb, bench_parser
from report import print_head, print_row, require
from workload import SIZES, make_workload

GPX_FILES = 10_000


def timed_ingest(trajdb: Trajdb, path: Path) -> tuple[float, int]:
    trajdb.database.unlink(missing_ok=True)
    return trajdb.watch("ingest", str(path))


def timed_import(path: Path) -> float:
    database = path.with_suffix(".sqlite")
    database.unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(["sqlite3", database.name, f".import --csv {path.name} points"], cwd=path.parent, check=True)
    seconds = time.perf_counter() - start
    database.unlink()
    return seconds


def race(trajdb: Trajdb, path: Path, repeats: int) -> None:
    runs = [(*timed_ingest(trajdb, path), timed_import(path)) for _ in range(repeats)]
    own, _, imported = (statistics.median(column) for column in zip(*runs, strict=True))
    packed = len(subprocess.run(["zstd", "-3", "-c", path], capture_output=True, check=True).stdout)
    sizes = (f"{size / 1e6:.0f}" for size in (path.stat().st_size, packed, trajdb.database.stat().st_size))
    per_point = max(peak for _, peak, _ in runs) / trajdb.points()
    print_row(path.stem, f"{own:.2f}", f"{imported:.2f}", f"{imported / own:.1f}", f"{per_point:.0f}", *sizes)


def compare(label: str, trajdb: Trajdb, harder: Path, plain: Path, repeats: int) -> None:
    """Both must give the same database."""
    seconds, exports = [], []
    for path in (plain, harder):
        runs = [timed_ingest(trajdb, path) for _ in range(repeats)]
        seconds.append(statistics.median(run[0] for run in runs))
        exports.append(hash(trajdb.run("export").stdout))
    require(exports[0] == exports[1], f"{label} gives another database")
    per_point = max(peak for _, peak in runs) / trajdb.points()
    print_row(label, f"{seconds[1]:.2f}", f"{seconds[0]:.2f}", f"{per_point:.0f}")


def shuffled(path: Path) -> Path:
    header, *rows = path.read_text().splitlines(keepends=True)
    random.Random(1).shuffle(rows)
    result = path.with_name("shuffled.csv")
    result.write_text(header + "".join(rows))
    return result


def gpx_track(rows: Iterable[list[str]]) -> str:
    points = (
        f'<trkpt lat="{lat}" lon="{lon}"><time>{time.strftime("%FT%TZ", time.gmtime(int(seconds)))}</time></trkpt>\n'
        for _, seconds, lat, lon in rows
    )
    return f"<trk><trkseg>\n{''.join(points)}</trkseg></trk>\n"


def gpx_files(path: Path) -> tuple[Path, Path]:
    """The first tracks of `gps` as a folder of files, and as one file that gives them the same ids."""
    folder, single = path.with_name("gpx"), path.with_name("ride.gpx")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with path.open() as file, single.open("w") as whole:
        rows = (line.rstrip().split(",") for line in itertools.islice(file, 1, None))
        whole.write("<gpx>\n")
        for number, (_, own) in enumerate(itertools.islice(itertools.groupby(rows, lambda row: row[0]), GPX_FILES), 1):
            track = gpx_track(own)
            whole.write(track)
            (folder / f"ride#{number}.gpx").write_text(f"<gpx>\n{track}</gpx>\n")
        whole.write("</gpx>\n")
    return folder, single


def refusals(trajdb: Trajdb, folder: Path) -> None:
    """Each file goes on for 300 MiB, past a start that is beyond the limit or leads there."""
    cases = {
        "id.csv": (f"id,lat,lon\n{'x' * 1025},1,2\n", "a,1,2\n"),
        "text.csv": (f"lat,lon,text\n1,2,{'x' * 65537}\n", "1,2,\n"),
        "columns.csv": ("lat,lon\n1,2", ",3"),
        "row.csv": ("lat,lon,note\n1,2,", "x"),
        "quote.csv": ('lat,lon,note\n1,2,"', "1,2,x\n"),
        "nesting.json": ("", "["),
        "nesting.gpx": ("<gpx>", "<a>"),
        "value.json": ('{"type": "', "x"),
        "value.gpx": ('<gpx creator="', "x"),
    }
    for name, (start, filler) in cases.items():
        path = folder / name
        path.write_text(start + filler * ((300 << 20) // len(filler)))
        seconds, peak = trajdb.watch("ingest", str(path), status=1)
        print_row(name, f"{seconds:.2f}", f"{peak / 1e6:.0f}")
        path.unlink()


def main() -> None:
    parser = bench_parser(__doc__)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    trajdb = Trajdb(args.program, args.folder / "ingest.db")
    paths = {kind: make_workload(args.folder, kind, SIZES[kind]) for kind in ("checkins", "gps")}

    print_head(
        "Ingest", "Workload", "s", ".import, s", "Times as fast", "Bytes a point", "CSV, MB", "zstd -3", "Database"
    )
    for path in paths.values():
        race(trajdb, path, args.repeats)
    print_head("Harder shapes of the same data", "Input", "s", "In order, or in one file", "Bytes a point")
    for kind, path in paths.items():
        compare(f"{kind}, shuffled", trajdb, shuffled(path), path, args.repeats)
    compare(f"{GPX_FILES:,} GPX files", trajdb, *gpx_files(paths["gps"]), args.repeats)
    print_head("Refusals", "Past the limit on", "s", "MB")
    refusals(trajdb, args.folder)


if __name__ == "__main__":
    main()
