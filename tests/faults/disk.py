"""Runs work in a forked child, which is killed or finds the disk full at one of its writes.

A write is whatever changes the disk: making, filling, syncing, renaming or removing a file, and
each commit of SQLite. Bytes that take the place of others need no room.
"""

import builtins
import errno
import io
import os
import pickle
import sqlite3
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

resource = pytest.importorskip("resource", reason="needs fork, and a limit on the size of files")

KILL, FULL_ONCE, FULL = FAULTS = "killed", "full for a moment", "full from then on"
_MOST_BYTES = resource.getrlimit(resource.RLIMIT_FSIZE)[1]


class Write(NamedTuple):
    action: str
    path: str

    @property
    def needs_room(self):
        return self.action not in ("remove", "overwrite")


class Outcome(NamedTuple):
    writes: list[Write]
    crash: str = ""
    """The traceback, if the work raised."""
    value: object = None


def attempt(work, root, fault=None, at=None):
    """Without a fault, it lists the writes under `root`. `at` is an index into that list."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        disk = _Disk(root, fault, at, writing)
        try:
            disk.end(value=work())
        finally:
            disk.end(crash=traceback.format_exc())
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        outcome = pickle.load(pipe)
    os.waitpid(child, 0)
    return outcome


class _Disk:
    def __init__(self, root, fault, at, pipe):
        self._root, self._fault, self._at, self._pipe = Path(root), fault, at, pipe
        self._writes, self._is_full = [], False
        self._open, self._connect = io.open, sqlite3.connect
        self._names = {}
        io.open = builtins.open = self._opened
        sqlite3.connect = self._connected
        os.fsync = lambda number: self._step("sync", self._names.get(number, ""))
        sys.addaudithook(self._audit)

    def end(self, **outcome):
        """No `finally`, `except` or `atexit` runs after this."""
        os.write(self._pipe, pickle.dumps(Outcome(self._writes, **outcome)))
        os._exit(0)

    def _fails(self, action, path, halfway=lambda: None):
        if not Path(path).is_relative_to(self._root):
            return False
        self._writes.append(Write(action, Path(path).relative_to(self._root).as_posix()))
        is_due = len(self._writes) - 1 == self._at
        if is_due:
            halfway()
        if is_due and self._fault == KILL:
            self.end()
        self._is_full = is_due or (self._is_full and self._fault == FULL)
        _limit_files(0 if self._is_full else _MOST_BYTES)
        return self._is_full and self._writes[-1].needs_room and (is_due or action != "replace")

    def _step(self, action, path, halfway=lambda: None):
        if self._fails(action, path, halfway):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _audit(self, event, arguments):
        if event not in ("open", "os.mkdir", "os.rename", "os.remove"):
            return
        path = arguments[event == "os.rename"]
        if isinstance(path, int):
            return
        if event == "os.remove" and arguments[1] >= 0:  # by `rmtree`, which gives a bare name
            self._step("remove", self._root / "…" / path)
        elif os.path.lexists(path := os.fsdecode(path)):
            if event in ("os.rename", "os.remove"):
                self._step("replace" if event == "os.rename" else "remove", path)
        elif event == "os.rename":
            self._step("rename", path)
        elif event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT):
            self._step("create", path)

    def _connected(self, path, **options):
        database = self._connect(path, **options)
        database.set_trace_callback(lambda sql: "COMMIT" in sql[:9] and self._fails("commit", path))
        return database

    def _opened(self, file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, **kw):
        if isinstance(file, int) or not set(mode) & set("wax+"):
            return self._open(file, mode, buffering, encoding, errors, newline, **kw)
        raw = _File(file, mode.replace("t", ""), **kw)
        raw.step, self._names[raw.fileno()] = self._step, file
        if buffering == 0:
            return raw
        buffered = (io.BufferedRandom if "+" in mode else io.BufferedWriter)(raw)
        return buffered if "b" in mode else io.TextIOWrapper(buffered, encoding, errors, newline)


class _File(io.FileIO):
    has_failed = False

    def write(self, data):
        """As the system does: what fits is written and counted, and the next write fails."""
        grows = "a" in self.mode or self.tell() + len(data) > os.fstat(self.fileno()).st_size
        half = data[: len(data) // 2]
        if self.has_failed:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if not grows:
            start = self.tell()
            self.step("overwrite", self.name, lambda: self._write(half))
            self.seek(start)
            return self._write(data)
        written = []
        try:
            self.step("write", self.name, lambda: written.append(self._write(half)))
        except OSError:
            self.has_failed = True
            if any(written):
                return written[0]
            raise
        return self._write(data)

    def _write(self, data):
        with files_limited_to(_MOST_BYTES):
            return super().write(data)


def _limit_files(size):
    """It makes SQLite's own writes fail."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, _MOST_BYTES))


@contextmanager
def files_limited_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    _limit_files(size)
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
