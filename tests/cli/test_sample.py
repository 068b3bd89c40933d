"""The sample, and what the README says of it."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("name", ["days", "visitors"])
def test_the_sample_is_what_its_script_makes(trajdb, name):
    script = trajdb.root / "datasets/make_vienna_days.py"
    made = subprocess.run([sys.executable, script, name], capture_output=True, check=True)
    assert made.stdout == (trajdb.root / f"datasets/vienna_{name}.csv").read_bytes()


def test_the_readme_shows_the_real_result(trajdb):
    trajdb.run("ingest", trajdb.root / "datasets/vienna_days.csv")
    table = trajdb.run("topk", "--query", "music-01", "-k", 3, "--format", "table")[0]
    assert table in (trajdb.root / "README.md").read_text()
