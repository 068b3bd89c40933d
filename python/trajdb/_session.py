"""A handle of the library, made safe for threads and forks."""

import logging
import os
import threading
import weakref
from contextlib import ExitStack
from typing import Any

from . import _native
from ._errors import ArgumentError, text_of
from ._options import Options, pairs_of

_log = logging.getLogger("trajdb")


class Session:
    def __init__(self, path: str, read_only: bool, timeout: float) -> None:
        self.full_path = os.path.join(os.getcwd(), path) if path else ""
        self.terms = (read_only, timeout)
        self._lock = threading.Lock()
        self._notes: list[tuple[bool, bytes]] = []
        self._is_closed = False
        self._handle: _native.Handle | None = _native.open(os.fsencode(path), self._notes, *self.terms)
        _sessions.add(self)

    def _ready_handle(self) -> "_native.Handle":
        if self._is_closed:
            raise ArgumentError("the database is closed")
        if self._handle is None:
            self._handle = _native.open(os.fsencode(self.full_path), self._notes, *self.terms)
        return self._handle

    def call(
        self,
        name: str,
        options: Options,
        ids: tuple[str | None, ...] | None = None,
        more: object = None,
        notes: list[str] | None = None,
    ) -> Any:
        """`more` may be another session. The library's notes are logged, and added to `notes`."""
        sessions = sorted({self, more} if isinstance(more, Session) else {self}, key=id)
        taken: list[tuple[bool, bytes]] = []
        try:
            with ExitStack() as stack:
                for session in sessions:
                    stack.enter_context(session._lock)
                    stack.callback(session._take_notes, taken)
                more = more._ready_handle() if isinstance(more, Session) else more
                return _native.call(name, self._ready_handle(), pairs_of(options), ids, more)
        finally:
            for is_warning, note in taken:
                _log.log(logging.WARNING if is_warning else logging.INFO, "%s", text_of(note))
            if notes is not None:
                notes += (text_of(note) for _, note in taken)

    def _take_notes(self, taken: list[tuple[bool, bytes]]) -> None:
        taken += self._notes
        self._notes.clear()

    def close(self) -> None:
        with self._lock:
            if self._handle is not None:
                _native.close(self._handle)
            self._handle, self._is_closed = None, True

    def recover_from_fork(self) -> None:
        """If another thread was in a call, the child has its lock and its half-changed handle."""
        if self._lock.locked():
            if self._handle is not None:
                _native.forget(self._handle)
            self._lock, self._handle, self._notes = threading.Lock(), None, []


def _recover_from_fork() -> None:
    for session in _sessions:
        session.recover_from_fork()


_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()
os.register_at_fork(after_in_child=_recover_from_fork)
