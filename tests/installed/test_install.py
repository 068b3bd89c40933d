"""Each way to install, outside the checkout and with its build gone."""

import json
import os
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
import trajdb

BEST = "music-30"


def cmake_args():
    """The Makefile passes the options of its own build, so that ccache has the objects already."""
    return [*os.environ.get("CMAKE_ARGS", "").split(), "-DTRAJDB_CUDA=OFF"]


@pytest.fixture(scope="module")
def built(run, build, tmp_path_factory):
    """A folder with a moved prefix and a .deb, from the sdist. It has no CUDA and no Leaflet."""
    folder = tmp_path_factory.mktemp("built")
    with tarfile.open(build / f"dist/trajdb-{trajdb.__version__}.tar.gz") as sdist:
        sdist.extractall(folder, filter="data")
    source = folder / f"trajdb-{trajdb.__version__}"
    options = [*cmake_args(), "-DTRAJDB_TESTS=OFF", "-DTRAJDB_LEAFLET=OFF"]
    run("cmake", "-S", source, "-B", source / "build", *options)
    run("cmake", "--build", source / "build", "--parallel", os.cpu_count())
    run("cmake", "--install", source / "build", "--prefix", folder / "first")
    run("cpack", "--config", source / "build/CPackConfig.cmake", "-B", folder)
    (folder / "first").rename(folder / "moved")
    shutil.rmtree(source)
    shutil.rmtree(folder / "_CPack_Packages")
    return folder


@pytest.fixture
def do_the_main_job(run, sample):
    def do(program, extension, **environment):
        shutil.copy(sample, "trips.csv")
        run(program, "ingest", "trips.csv", **environment)
        assert f"music-01,1,{BEST},1.504417" in run(program, "topk", "--query=music-01", **environment)
        assert (
            run("sqlite3", "trajdb.db", f".load {extension}", "SELECT id FROM trajdb_topk('music-01', 1)")
            == f"{BEST}\n"
        )

    return do


def test_a_moved_prefix(built, do_the_main_job):
    do_the_main_job(built / "moved/bin/trajdb", built / "moved/lib/trajdb_sqlite")


def test_the_deb(built, run, do_the_main_job):
    (deb,) = built.glob("trajdb_*.deb")
    assert re.search(r"libsqlite3-0.*libzstd1", run("dpkg-deb", "--field", deb, "Depends"))
    run("dpkg-deb", "--extract", deb, "root")
    do_the_main_job("root/usr/bin/trajdb", "root/usr/lib/trajdb_sqlite")


def test_the_wheel_from_the_sdist(run, root, do_the_main_job):
    do_the_main_job("trajdb", trajdb.sqlite_extension())
    package = Path(trajdb.__file__).parent
    assert "site-packages" in package.parts and (package / "py.typed").exists()
    modules = {"libtrajdb_gpu.so", "libtrajdb_gpu_extras.so", "libtrajdb_gdal.so"}
    assert {path.name for path in package.rglob("*.so*")} - modules == {
        "_native.abi3.so",
        "libtrajdb.so",
        "trajdb_sqlite.so",
    }
    assert "    max_dist: Length | None\n" in (package / "_option_types.pyi").read_text()
    assert "libsqlite3.so" in run("readelf", "--dynamic", package / "lib/libtrajdb.so")


def test_pip_from_git(run, root, do_the_main_job):
    if not (root / ".git").exists():
        pytest.skip("this is not a git checkout")
    site = Path("site").resolve()
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        site,
        f"git+{root.as_uri()}",
        CMAKE_ARGS=" ".join(cmake_args()),
    )
    do_the_main_job(site / "bin/trajdb", site / "trajdb/lib/trajdb_sqlite", PYTHONPATH=str(site))
    script = "import trajdb; print(trajdb.__file__, trajdb.open('trajdb.db').topk('music-01').id[0])"
    assert run(sys.executable, "-c", script, PYTHONPATH=str(site)) == f"{site}/trajdb/__init__.py {BEST}\n"


def test_the_library_exports_the_header_and_no_more(built, run):
    def exported(name):
        return set(run("nm", "--dynamic", "--defined-only", "--just-symbols", built / "moved/lib" / name).split())

    declared = set(
        re.findall(r"^\w[\w *]*\b(trajdb_\w+)\(", (built / "moved/include/trajdb.h").read_text(), re.MULTILINE)
    )
    assert exported("libtrajdb.so.0") == declared and exported("trajdb_sqlite.so") == {"sqlite3_trajdbsqlite_init"}
    assert "[libtrajdb.so.0]" in run("readelf", "--dynamic", built / "moved/bin/trajdb")
    assert "libsqlite3" not in run("readelf", "--dynamic", built / "moved/lib/trajdb_sqlite.so")


def test_the_c_example_by_cmake_and_by_pkg_config(built, run, sample):
    prefix = built / "moved"
    examples = prefix / "share/doc/trajdb/examples"
    run("cmake", "-S", examples, "-B", "by-cmake", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "by-cmake")
    flags = run("pkg-config", "--cflags", "--libs", "trajdb", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")).split()
    run(
        "cc",
        "-std=c99",
        "-Wall",
        "-Werror",
        examples / "nearest.c",
        *flags,
        f"-Wl,-rpath,{prefix}/lib",
        "-o",
        "nearest",
    )
    for program in ["by-cmake/nearest", "./nearest"]:
        assert run(program, "trajdb.db", sample, "music-01").startswith(f"{BEST} 1.504417\n")


def test_the_man_page_has_every_option(built, run):
    page = run("groff", "-man", "-Tascii", "-P-cbou", built / "moved/share/man/man1/trajdb.1")
    for command in re.findall(r"^  ([a-z]+)  ", run("trajdb", "--help"), re.MULTILINE):
        assert f"trajdb {command} [OPTION...]" in page
        assert all(option in page for option in re.findall(r"--[a-z-]+", run("trajdb", command, "--help")))


def test_a_build_without_leaflet_links_to_a_pinned_copy(built, run, db):
    page = run(built / "moved/bin/trajdb", "export", "art-01", "--format=html")
    assert len(re.findall(r'"https://\S+/leaflet@[\d.]+/\S+"\s+integrity="sha256-', page)) == 2


def test_an_installed_program_finds_its_gpu_module(run, build):
    if not (build / "libtrajdb_gpu.so").exists():
        pytest.skip("the build has no CUDA")
    run("cmake", "--install", build, "--prefix", "first")
    Path("first").rename("moved")

    def why_no_gpu():
        report = run("moved/bin/trajdb", "selftest", "pi", "--size=1000", "--format=json", CUDA_VISIBLE_DEVICES="")
        return json.loads(report)[0]["note"].removeprefix("the GPU was not tested: ")

    # Only the module's own code can give these reasons.
    assert why_no_gpu() in ("no NVIDIA driver is installed", "CUDA finds no GPU")
    assert Path("moved/lib/libtrajdb_gpu_extras.so").exists()
    Path("moved/lib/libtrajdb_gpu.so").unlink()
    assert why_no_gpu().startswith(f"cannot load the GPU module: {Path.cwd()}/moved/lib/libtrajdb_gpu.so")
