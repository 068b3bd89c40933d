"""An exception for each status of trajdb.h."""


class Error(Exception):
    """Anything that trajdb refuses or cannot do. The message gives the cause, the place and the remedy."""


class ArgumentError(Error, ValueError):
    """An option is wrong."""


class NotFoundError(Error, LookupError):
    """There is no such database or trajectory."""


class InputError(Error, ValueError):
    """A file or a DataFrame is malformed, ambiguous or past a limit."""


class ConflictError(Error):
    """An id is already stored with other content, or the database changed during a run on a cluster."""


class DatabaseError(Error):
    """The file is damaged, another program's, or of a newer format."""


class BusyError(Error):
    """Another process held the database for longer than the timeout."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class GpuError(Error):
    """The GPU was asked for, and is missing or has failed."""


_BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: NotFoundError,
    3: InputError,
    4: ConflictError,
    5: DatabaseError,
    6: BusyError,
    7: FileError,
    8: OutOfMemoryError,
    9: GpuError,
    10: GpuError,
}


def text_of(message: bytes) -> str:
    return message.decode(errors="backslashreplace")


def error_for(status: int, message: bytes) -> Error:
    return _BY_STATUS.get(status, Error)(text_of(message))
