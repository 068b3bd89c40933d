"""Tests of what users install. They run in a Python that has the wheel, and each in an empty folder."""

import os
import shutil
import socket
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


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, which can look up no host."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def page(browser):
    """It fails the test if a script fails, if hostile text runs, or on any request that the test does not answer."""
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    page.set_default_timeout(20000)
    faults = []
    page.on("pageerror", faults.append)
    page.route(lambda url: not url.startswith("file:"), lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    assert faults == [] and [frame for frame in page.frames if frame.evaluate("window.broken")] == []
    page.close()
