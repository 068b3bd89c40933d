"""Tests of what users install. They run in a Python that has the wheel, and each in an empty folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import trajdb

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TRAJDB_DB", raising=False)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("TRAJDB_BUILD", ROOT / "build"))


@pytest.fixture(scope="session")
def sample():
    return ROOT / "datasets/vienna_days.csv"


@pytest.fixture(scope="session")
def run():
    """Gives the standard output of a command that must succeed. Keywords are environment variables."""

    def run(*command, **environment):
        done = subprocess.run(
            list(map(str, command)), env={**os.environ, **environment}, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def db(sample):
    with trajdb.open("trajdb.db") as db:
        db.ingest(sample)
        yield db
