"""Makes a wheel carry the libraries that it links, with their licences. It needs a system with dpkg.

    python scripts/portable_wheel.py WHEEL OUTPUT_FOLDER

The programs of wheel-requirements.txt must be on the PATH.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# Two copies of SQLite in one process would drop each other's locks. The others are large, and serve optional modules.
LEFT_TO_THE_SYSTEM = ["libsqlite3.so*", "libcusparse.so*", "libgdal.so*"]
# The Debian packages whose code is compiled into trajdb's own files.
COMPILED_IN = ["libfast-float-dev", "nlohmann-json3-dev", "libjs-leaflet"]
EXPAT = "libexpat.so.1"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def only_entry(folder: Path, pattern: str = "*") -> Path:
    (entry,) = folder.glob(pattern)
    return entry


def unpack(wheel: Path, folder: Path) -> Path:
    run("wheel", "unpack", "--dest", folder, wheel)
    return only_entry(folder)


def pack(tree: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    print(run("wheel", "pack", "--dest-dir", folder, tree), end="")


def link_expat_by_its_full_name(tree: Path) -> None:
    """auditwheel expects every system to have expat, which small ones lack. Under its full name it gets carried."""
    for library in tree.glob("trajdb/lib/*.so"):
        if EXPAT in run("patchelf", "--print-needed", library).split():
            (path,) = re.findall(rf"{re.escape(EXPAT)} => (\S+)", run("ldd", library))
            run("patchelf", "--replace-needed", EXPAT, Path(path).resolve().name, library)


def package_of(carried: Path) -> str:
    """auditwheel has put a hash into the library's name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", carried.name)
    return run("dpkg-query", "--search", f"*/{name}").partition(":")[0]


def add_licences(tree: Path) -> None:
    folder = only_entry(tree, "*.dist-info") / "licenses"
    for package in [*map(package_of, tree.glob("trajdb.libs/*")), *COMPILED_IN]:
        notice = Path("/usr/share/doc", package, "copyright")
        (folder / package).mkdir(exist_ok=True)
        shutil.copy(notice, folder / package)
        # For the text of a common licence, Debian's notices only give a path.
        for path in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text()):
            shutil.copy(path, folder / package)


def make_portable(wheel: Path, output: Path) -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        plain = unpack(wheel, scratch / "plain")
        link_expat_by_its_full_name(plain)
        pack(plain, scratch / "relinked")
        excluded = [f"--exclude={pattern}" for pattern in LEFT_TO_THE_SYSTEM]
        run("auditwheel", "repair", *excluded, "--wheel-dir", scratch / "repaired", only_entry(scratch / "relinked"))
        portable = unpack(only_entry(scratch / "repaired"), scratch / "portable")
        add_licences(portable)
        pack(portable, output)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    make_portable(Path(sys.argv[1]), Path(sys.argv[2]))
