"""Runs the built program, named by TRAJDB_PROGRAM, in an empty folder."""

import csv
import io
import itertools
import json
import math
import os
import random
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TRAJDB_PROGRAM", ROOT / "build/trajdb")).resolve()


class Trajdb:
    program = PROGRAM
    root = ROOT

    def __init__(self, folder):
        self.folder = folder
        self.database = folder / "trajdb.db"
        self.environment = {name: value for name, value in os.environ.items() if name != "TRAJDB_DB"}

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE, **options}
        return subprocess.Popen([self.program, *map(str, arguments)], cwd=self.folder, env=self.environment, **options)

    def run(self, *arguments, stdin="", status=0, **options):
        """Returns standard output and standard error, with their line endings as written."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(stdin.encode(), timeout=300)
        assert process.returncode == status, err.decode()
        assert b"Sanitizer" not in err and b"runtime error" not in err, err.decode()
        return (out or b"").decode(), err.decode()

    def error(self, *arguments, status=1, **options):
        """The message of a command that must fail, print no results and leave the database as it was."""
        before = self.database.read_bytes() if self.database.exists() else None
        out, err = self.run(*arguments, status=status, **options)
        assert out == ""
        assert (self.database.read_bytes() if self.database.exists() else None) == before
        assert err.splitlines()[-1].startswith("trajdb: ")
        return err.splitlines()[-1]

    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def ingest(self, content, *options, name="in.csv"):
        return self.run("ingest", self.write(name, content), *options)[1]

    def refusal(self, content, *options):
        return self.error("ingest", self.write("in.csv", content), *options)

    def rows(self, *arguments):
        return list(csv.reader(io.StringIO(self.run(*arguments)[0], newline="")))[1:]

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json")[0])

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database, isolation_level=None)) as connection:
            return connection.execute(statement, values).fetchall()

    def sanitizer(self):
        """The path of its runtime, or None in an ordinary build."""
        linked = re.search(r"=> (\S*libasan\S*)", subprocess.check_output(["ldd", self.program], text=True))
        return linked and linked[1]

    def stored(self, content, *options):
        """The export of a new database made from `content`."""
        self.database.unlink(missing_ok=True)
        self.ingest(content, *options)
        return self.rows("export")


@pytest.fixture
def trajdb(tmp_path):
    return Trajdb(tmp_path)


@pytest.fixture
def long_query():
    """A CSV in which 'long' scores 1.25 with 'short': a quarter of its 140,000 points are at short's place."""
    return "id,lat,lon,keywords\nshort,1,1,x\n" + "long,1,1,x\nlong,5,5,y\nlong,6,6,y\nlong,7,7,\n" * 35000


@pytest.fixture
def checkins():
    """Makes a CSV of visits to a few hundred places with keywords."""

    def make(trajectories, seed=1, prefix="t"):
        rng = random.Random(0)
        places = [
            f"{48 + rng.random() / 10:.5f},{16 + rng.random() / 10:.5f},"
            + " ".join(f"w{rng.randrange(60)}" for _ in range(rng.randrange(5)))
            for _ in range(400)
        ]
        rng = random.Random(seed)
        rows = (
            f"{prefix}{number},{1700000000 + 60 * step},{rng.choice(places)}\n"
            for number in range(trajectories)
            for step in range(rng.randint(1, 40))
        )
        return "id,time,lat,lon,keywords\n" + "".join(rows)

    return make


@pytest.fixture
def many_points():
    """A CSV of 47,000 one-point trajectories, whose square is past 2^31. The last two are the closest."""
    rows = "".join(f"t{n:05},{1 + n // 250 / 100},{n % 250 / 100}\n" for n in range(46998))
    return f"id,lat,lon\n{rows}t46998,-5,0\nt46999,-5.0001,0\n"


@pytest.fixture(params=["venues", "walk"])
def with_giant(request, checkins):
    """Check-ins, and amid their ids 't5giant', whose 20,000 points repeat theirs or else are all distinct."""
    text = checkins(150)
    cells = [row.split(",", 1)[1] for row in text.splitlines()[1:]]
    if request.param == "walk":
        cells = [f",{48.05 + math.sin(n / 900) / 20:.6f},{16 + n / 2e5:.6f},w{n % 50}" for n in range(20000)]
    return text + "".join(f"t5giant,{cell}\n" for cell in itertools.islice(itertools.cycle(cells), 20000))
