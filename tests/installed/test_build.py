"""What the build does on machines unlike this one, and what its programs load."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import trajdb


def configure(root, *options):
    command = ["cmake", "-S", root, "-B", "build", "-DTRAJDB_TESTS=OFF", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def test_an_nvcc_that_is_too_old_is_passed_over_unless_it_is_demanded(root):
    old = Path("nvcc").resolve()
    old.write_text('#!/bin/sh\necho "Cuda compilation tools, release 11.5, V11.5.119"\n')
    old.chmod(0o755)
    status, said = configure(root, f"-DCMAKE_CUDA_COMPILER={old}")
    assert status == 0 and "is CUDA 11.5" in said and "for the CPU only" in said
    status, said = configure(root, "-DTRAJDB_CUDA=ON")
    assert status != 0 and "needs 11.8 or later" in said


def test_a_sqlite_that_is_too_old_stops_the_build_at_once(root):
    Path("sqlite3.h").write_text('#define SQLITE_VERSION        "3.26.0"\n')
    status, said = configure(root, "-DTRAJDB_CUDA=OFF", f"-Dheader_sqlite3={Path.cwd()}")
    assert status != 0 and "SQLite 3.34 or later" in said and "3.26.0" in said


def test_nothing_that_is_built_loads_libraries_from_the_current_folder(build, run):
    paths = [build / "trajdb", *build.glob("*.so"), *Path(trajdb.__file__).parent.rglob("*.so")]
    for path in paths:
        for search_path in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", run("readelf", "--dynamic", path)):
            assert all(folder.startswith(("/", "$ORIGIN")) for folder in search_path.split(":")), path
    Path("libpopt.so.0").write_text("not a library")
    assert run(build / "trajdb", "--version").startswith("trajdb ")


def test_the_module_counts_references_whichever_python_built_it(root, build, run):
    """From 3.12 on, Python's headers take None to be immortal. In 3.11, which loads the module too, it is not."""
    Path("later").mkdir()
    Path("later/Python.h").write_text(
        "#include_next <Python.h>\n#undef Py_RETURN_NONE\n#define Py_RETURN_NONE return Py_None\n"
    )
    package = Path(shutil.copytree(Path(trajdb.__file__).parent, "site/trajdb")).resolve()
    sources = [path for name in ["python", "collect", "map"] for path in root.glob(f"src/{name}/*.c")]
    sources.append(build / "src/map/page.c")
    folders = ["later", sysconfig.get_path("include"), root / "include", root / "src"]
    run(
        *["cc", "-shared", "-fPIC", "-DPy_LIMITED_API=0x030A0000", "-DPY_SSIZE_T_CLEAN", *sources],
        *[f"-I{folder}" for folder in folders],
        *[f"-L{package}/lib", "-ltrajdb", f"-Wl,-rpath,{package}/lib", "-o", package / "_native.abi3.so"],
    )
    script = """
import sys, trajdb
before = sys.getrefcount(None)
for _ in range(2000):
    trajdb.open("absent.db").close()
print(trajdb.__file__, abs(sys.getrefcount(None) - before) < 100)
"""
    assert run(sys.executable, "-c", script, PYTHONPATH=str(package.parent)) == f"{package}/__init__.py True\n"


def test_a_search_does_not_load_cusparse(build, run):
    if not (build / "libtrajdb_gpu.so").exists():
        pytest.skip("the build has no CUDA")
    linked = {path.name for path in build.glob("*.so") if "libcusparse" in run("readelf", "--dynamic", path)}
    assert linked == {"libtrajdb_gpu_extras.so"}
