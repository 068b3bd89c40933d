"""The aarch64 program, under qemu, must write the bytes that this machine's does. `make test-aarch64` runs this."""

import math
import os
import random
import shlex
import subprocess
from pathlib import Path

import pytest

DATASETS = Path(__file__).resolve().parents[2] / "datasets"
PROGRAMS = {
    "native": [os.environ["TRAJDB_PROGRAM"]],
    "aarch64": ["qemu-aarch64", os.environ["TRAJDB_AARCH64_PROGRAM"]],
}
MEASURES = ["sts", "hausdorff", "frechet", "dtw", "dtw-mean", "lcss", "edr"]
# A city, 180°, both poles, and the equator with steps of many kilometres: latitude, longitude, and step in degrees.
REGIONS = [(48.2, 16.37, 0.001), (-17.0, 179.999, 0.001), (89.99, 0.0, 0.001), (-89.99, 90.0, 0.001), (0.0, 0.0, 0.5)]
WORDS = ["café", "Straße", "ÅNGSTRÖM", "東京", "harbour", "fuel", "park"]
ROUTE = "--route '48.2037,16.3617 48.2085,16.3731'"

INGESTS = {
    "sample": [f"{DATASETS}/vienna_days.csv", f"--attributes={DATASETS}/vienna_visitors.csv"],
    "walks": ["walks.csv", "--timezone=Europe/Vienna"],
    "prepared": ["walks.csv", "--resample=45s", "--max-speed=3000kn", "--split-gap=10min"],
}
FOR_EVERY_DATABASE = [
    *(f"topk --all -k 3 --measure {measure} --format json" for measure in MEASURES),
    *(f"matrix --measure {measure} -o scores.npy" for measure in MEASURES),
    *(f"compare FIRST SECOND --measure {measure} --format json" for measure in MEASURES),
    *(f"topk --query FIRST --part --measure {measure}" for measure in ["frechet", "dtw"]),
    "topk --query FIRST --alpha 1 --max-dist 500m",
    "topk --query FIRST --measure dtw --direction either --format geojson",
    "topk --query FIRST --no-prune",
    "join -k 50",
    "join --measure hausdorff --threshold 1km",
    f"passes {ROUTE} --within 1km",
    "passes --query FIRST --within 2km",
    "meet --within 200m --for 1min",
    "search 'park @48.2037,16.3617' café --ordered",
    "cluster --min-size 4",
    "cluster --measure frechet --min-size 3 --threshold 2km --summary",
    "outliers --measure dtw",
    "list",
    "list --crosses 16.36,48.19,16.38,48.21",
    "export",
    "info",
]
CASES = [
    *((data, command) for data in INGESTS for command in FOR_EVERY_DATABASE),
    ("sample", "topk --query music-01 --different visitor --where 'age < 40' --show visitor,country"),
    ("sample", "classify --label country --tune --measure sts -k 3"),
]


def walks() -> str:
    """Random walks through the night on which Vienna's clocks went forward, with every digit that a double has."""
    chance = random.Random(1)
    lines = ["id,time,lat,lon,keywords"]
    for region, (start_lat, start_lon, step) in enumerate(REGIONS):
        for number in range(12):
            lat, lon, heading = start_lat, start_lon, chance.uniform(0, math.tau)
            for minute in range(chance.randint(20, 100)):
                heading += chance.gauss(0, 0.4)
                lat = max(-90, min(90, lat + step * math.cos(heading)))
                lon = (lon + step * math.sin(heading) / max(0.01, math.cos(math.radians(lat))) + 180) % 360 - 180
                time = f"2024-03-31 {1 if minute < 60 else 3:02}:{minute % 60:02}:{chance.randrange(60):02}"
                lines.append(f"w{region}-{number},{time},{lat!r},{lon!r},{' '.join(chance.sample(WORDS, 2))}")
    return "\n".join(lines) + "\n"


def output_of(folder: Path, program: str, database: str, arguments: list[str]) -> bytes:
    """Standard output, or else the file that -o names."""
    done = subprocess.run([*PROGRAMS[program], "--db", database, *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    if "-o" not in arguments:
        return done.stdout
    file = folder / arguments[arguments.index("-o") + 1]
    content = file.read_bytes()
    file.unlink()
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """It has each database as each program wrote it."""
    folder = tmp_path_factory.mktemp("databases")
    (folder / "walks.csv").write_text(walks(), encoding="utf-8")
    for data, arguments in INGESTS.items():
        for writer in PROGRAMS:
            output_of(folder, writer, f"{data}-{writer}.db", ["ingest", *arguments])
    return folder


@pytest.mark.parametrize(("data", "command"), CASES)
def test_the_output_is_the_same_whichever_program_writes_and_reads(folder: Path, data: str, command: str) -> None:
    rows = output_of(folder, "native", f"{data}-native.db", ["list"]).decode().splitlines()
    first, second = (row.partition(",")[0] for row in rows[1:3])
    arguments = [{"FIRST": first, "SECOND": second}.get(word, word) for word in shlex.split(command)]
    expected = output_of(folder, "native", f"{data}-native.db", arguments)
    assert expected.count(b"\n") > 1 or len(expected) > 1000, "a header alone would prove nothing"
    for reader, writer in [("aarch64", "aarch64"), ("aarch64", "native"), ("native", "aarch64")]:
        assert output_of(folder, reader, f"{data}-{writer}.db", arguments) == expected, f"{reader} reads {writer}'s"


@pytest.mark.parametrize("data", INGESTS)
@pytest.mark.parametrize(("reader", "writer"), [("aarch64", "native"), ("native", "aarch64")])
def test_each_program_finds_the_others_file_sound(folder: Path, data: str, reader: str, writer: str) -> None:
    """`check` fails if a stored summary does not fit the points, as the reader works them out."""
    output_of(folder, reader, f"{data}-{writer}.db", ["check"])
