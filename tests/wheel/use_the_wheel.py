"""What a user does with the portable wheel. in-bare-root.sh runs it beside the sample, in a root without pytest."""

import ctypes
import importlib.metadata
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import unittest
import zipfile
from contextlib import closing
from pathlib import Path

import trajdb

BEST = "music-30"
CARRIED = {"cctz", "expat", "minizip", "popt", "utf8proc", "xxhash", "zstd"}
PACKAGE = Path(trajdb.__file__).parent


def command(*arguments: str, status: int = 0) -> str:
    """Gives the output, or the message of a command that must fail."""
    done = subprocess.run(["trajdb", *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def setUpModule() -> None:
    command("ingest", "vienna_days.csv")


class InABareRoot(unittest.TestCase):
    def test_the_root_is_bare(self) -> None:
        self.assertEqual([name for name in ["cc", "gcc", "cmake", "sqlite3"] if shutil.which(name)], [])
        for name in ["libcctz.so.2", "libminizip.so.1", "libpopt.so.0", "libutf8proc.so.2", "libxxhash.so.0"]:
            self.assertRaises(OSError, ctypes.CDLL, name)

    def test_the_libraries_come_from_the_wheel_but_sqlite(self) -> None:
        """dpkg brings zstd, and Python brings expat, so using trajdb would not show that the wheel lacks them."""
        script = "import _trajdb_program; print(open('/proc/self/maps').read())"
        loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertEqual(set(re.findall(r"/trajdb\.libs/lib(\w+)-", loaded)), CARRIED)
        self.assertRegex(loaded, r" /usr/lib/[\w-]+/libsqlite3\.so")

    def test_each_library_has_its_licence(self) -> None:
        files = importlib.metadata.files("trajdb") or []
        packages = " ".join(file.parent.name for file in files if file.name == "copyright" and file.read_text())
        self.assertEqual([name for name in [*CARRIED, "fast-float", "json", "leaflet"] if name not in packages], [])

    def test_topk(self) -> None:
        self.assertIn(f"music-01,1,{BEST},1.504417", command("topk", "--query=music-01"))
        with trajdb.open("trajdb.db") as db:
            self.assertEqual(db.topk("music-01").id[0], BEST)

    def test_a_map_that_works_offline(self) -> None:
        command("topk", "--query=music-01", "-o", "map.html")
        page = Path("map.html").read_text()
        self.assertTrue(f'"id": "{BEST}"' in page and "This page embeds Leaflet" in page)

    def test_the_third_command_maps_the_clusters(self) -> None:
        command("cluster", "-o", "clusters.html")
        self.assertEqual(Path("clusters.html").read_text().count('"role": "member", "id"'), 300)

    def test_the_sql_extension_in_a_process_without_the_package(self) -> None:
        script = f"""
import sqlite3
connection = sqlite3.connect("trajdb.db")
connection.enable_load_extension(True)
connection.load_extension({trajdb.sqlite_extension()!r})
print(*connection.execute("SELECT id FROM trajdb_topk('music-01', 1)").fetchone())
"""
        self.assertEqual(subprocess.check_output([sys.executable, "-c", script], text=True), f"{BEST}\n")

    def test_the_sql_extension_beside_the_package(self) -> None:
        with closing(sqlite3.connect("trajdb.db")) as connection:
            connection.enable_load_extension(True)
            connection.load_extension(trajdb.sqlite_extension())
            self.assertEqual(connection.execute("SELECT id FROM trajdb_topk('music-01', 1)").fetchall(), [(BEST,)])

    def test_a_zipped_gpx_file(self) -> None:
        with zipfile.ZipFile("ride.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("ride.gpx", '<gpx><trk><trkseg><trkpt lat="48.25" lon="16.5"/></trkseg></trk></gpx>')
        command("ingest", "ride.zip", "--db=ride.db")
        self.assertIn(",48.25,16.5,", command("export", "--db=ride.db"))

    def test_a_zone_without_tzdata_names_the_remedy(self) -> None:
        said = command("ingest", "vienna_days.csv", "--timezone=Europe/Vienna", status=2)
        self.assertIn("install the system's package tzdata", said)

    @unittest.skipUnless((PACKAGE / "lib/libtrajdb_gpu.so").exists(), "the wheel was built without CUDA")
    def test_the_gpu_module_loads_without_cuda(self) -> None:
        note = json.loads(command("selftest", "pi", "--size=1000", "--format=json"))[0]["note"]
        # Only the module's own code can give this reason.
        self.assertIn("no NVIDIA driver is installed", note)

    @unittest.skipUnless((PACKAGE / "lib/libtrajdb_gdal.so").exists(), "the wheel was built without GDAL")
    def test_the_gdal_module_names_the_library_that_it_lacks(self) -> None:
        said = command("ingest", "vienna_days.csv", "--crs=EPSG:3857", status=1)
        self.assertRegex(said, r"libgdal\.so.*install it")


if __name__ == "__main__":
    unittest.main()
