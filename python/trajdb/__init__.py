"""Exact trajectory similarity search, by place and by keywords, over one SQLite file.

with trajdb.open("trips.db") as db:
    db.ingest("trips.csv")
    print(db.topk("t17", k=10))
"""

from pathlib import Path as _Path

from . import _native
from ._database import Database
from ._errors import (
    ArgumentError,
    BusyError,
    ConflictError,
    DatabaseError,
    Error,
    FileError,
    GpuError,
    InputError,
    NotFoundError,
    OutOfMemoryError,
)
from ._maps import Map
from ._options import FilePath as _FilePath
from ._results import Comparison, Defaults, DeleteReport, Info, IngestReport

__all__ = [
    "ArgumentError",
    "BusyError",
    "Comparison",
    "ConflictError",
    "Database",
    "DatabaseError",
    "Defaults",
    "DeleteReport",
    "Error",
    "FileError",
    "GpuError",
    "Info",
    "IngestReport",
    "InputError",
    "Map",
    "NotFoundError",
    "OutOfMemoryError",
    "open",
    "sqlite_extension",
]

__version__ = _native.version()


def open(path: _FilePath, *, read_only: bool = False, timeout: float = 60, int_ids: bool = False) -> Database:
    """The database at the path. If there is none yet, the first ingest creates it.

    With `read_only`, the database must exist, and every change is refused. `timeout` is the most seconds that a call
    waits for a busy file. With `int_ids`, results give an id such as "17" as the integer 17.
    """
    return Database(path, read_only=read_only, timeout=timeout, int_ids=int_ids)


def sqlite_extension() -> str:
    """The path of the SQL extension, for `sqlite3.Connection.load_extension`."""
    return str(_Path(__file__).parent / "lib" / "trajdb_sqlite.so")
