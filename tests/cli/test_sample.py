"""The sample, and what the README says of it."""

import subprocess
import sys


def test_the_sample_is_what_its_script_makes(trajdb):
    made = subprocess.run(
        [sys.executable, trajdb.root / "datasets/make_vienna_days.py"], capture_output=True, check=True
    )
    assert made.stdout == (trajdb.root / "datasets/vienna_days.csv").read_bytes()


def test_the_readme_shows_the_real_result(trajdb):
    trajdb.run("ingest", trajdb.root / "datasets/vienna_days.csv")
    table = trajdb.run("topk", "--query", "music-01", "-k", 3, "--format", "table")[0]
    assert table in (trajdb.root / "README.md").read_text()
