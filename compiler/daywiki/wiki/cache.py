"""SQLite files under `.daywiki/cache/`, which may be deleted at any time."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from daywiki.errors import DaywikiError
from daywiki.wiki.parallel import can_fork, in_parallel
from daywiki.wiki.text import digest

H = TypeVar("H")
H_co = TypeVar("H_co", covariant=True)


class Headed(Protocol[H_co]):
    @property
    def head(self) -> H_co: ...


def stamp(status: os.stat_result) -> str:
    """Changes whenever the file does."""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


@cache
def _code_version() -> int:
    """Changes with the code that fills the caches, so no cache outlives its format."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("wiki/*.py"), *package.glob("search/*.py")])
    return int(digest(*(stamp(source.stat()) for source in sources))[:7], 16)


def open_database(folder: Path | None, name: str, schema: str) -> sqlite3.Connection:
    """A cache in `folder`, or in memory without one. An old or damaged cache starts afresh."""
    with reporting_failures():
        if folder is None:
            return _created(":memory:", schema)
        path = folder / f"{name}.sqlite"
        if database := _current(path):
            return database
        from filelock import FileLock  # slow to import

        # Without the lock, one command could delete the file that another has just begun.
        with FileLock(path.with_suffix(".lock")):
            if database := _current(path):
                return database
            path.unlink(missing_ok=True)
            return _created(path, schema)


def _current(path: Path) -> sqlite3.Connection | None:
    if not path.exists():
        return None
    database = sqlite3.connect(path, timeout=120)
    if _version(database) != _code_version():
        database.close()
        return None
    database.execute("PRAGMA synchronous = OFF")
    return database


def _created(path: Path | str, schema: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=120)
    database.executescript(
        "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;"
        f"{schema}; PRAGMA user_version = {_code_version()}; COMMIT"
    )
    return database


def _version(database: sqlite3.Connection) -> int | None:
    try:
        database.execute("SELECT count(*) FROM sqlite_schema")
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError:
        return None
    return version


@contextmanager
def reporting_failures() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise DaywikiError(
            f"The cache cannot be used: {error}. Free some disk space, or delete .daywiki/cache."
        ) from error


W = TypeVar("W", bound=Headed[object])


class ParsedFiles(Generic[H, W]):
    """Parsed files by id, each parsed again only when its stamp changes. `read` is picklable."""

    def __init__(
        self,
        folder: Path | None,
        name: str,
        types: tuple[type[H], type[W]],
        read: Callable[[str], W],
    ) -> None:
        self._database = open_database(
            folder,
            name,
            "CREATE TABLE IF NOT EXISTS heads (id TEXT PRIMARY KEY, stamp TEXT, value BLOB);"
            "CREATE TABLE IF NOT EXISTS wholes (id TEXT PRIMARY KEY, value BLOB)",
        )
        self._head_decoder = msgspec.msgpack.Decoder(types[0])
        self._whole_decoder = msgspec.msgpack.Decoder(types[1])
        self._read = read

    def heads(self, stamps: Mapping[str, str]) -> dict[str, H]:
        """Brings the cache in line with `stamps`, and gives their heads in that order."""
        with reporting_failures(), self._database as database:
            rows = {row[0]: row[1:] for row in database.execute("SELECT * FROM heads")}
            for gone in rows.keys() - stamps.keys():
                database.execute("DELETE FROM heads WHERE id = ?", [gone])
                database.execute("DELETE FROM wholes WHERE id = ?", [gone])
            stale = [key for key in stamps if key not in rows or rows[key][0] != stamps[key]]
            for key, encoded in zip(stale, self._parsed(stale), strict=True):
                rows[key] = (stamps[key], self._store(key, stamps[key], *encoded))
        return {key: self._head_decoder.decode(rows[key][1]) for key in stamps}

    def renew(self, key: str, current: str) -> H:
        with reporting_failures(), self._database:
            return self._head_decoder.decode(self._store(key, current, *_encoded(self._read, key)))

    def whole(self, key: str) -> W:
        """As it was when `heads` last ran."""
        with reporting_failures():
            row = self._database.execute("SELECT value FROM wholes WHERE id = ?", [key]).fetchone()
        return self._whole_decoder.decode(row[0]) if row else self._read(key)

    def _parsed(self, keys: list[str]) -> Iterator[tuple[bytes, bytes]]:
        """Workers only by forking: any other kind would run a caller's script again."""
        work = partial(_encoded, self._read)
        yield from map(work, keys[:1])  # imports the parser, once for all workers
        yield from in_parallel(work, keys[1:], least=40) if can_fork() else map(work, keys[1:])

    def _store(self, key: str, current: str, head: bytes, encoded: bytes) -> bytes:
        self._database.execute("REPLACE INTO heads VALUES (?, ?, ?)", [key, current, head])
        self._database.execute("REPLACE INTO wholes VALUES (?, ?)", [key, encoded])
        return head


def _encoded(read: Callable[[str], Headed[object]], key: str) -> tuple[bytes, bytes]:
    whole = read(key)
    return msgspec.msgpack.encode(whole.head), msgspec.msgpack.encode(whole)
