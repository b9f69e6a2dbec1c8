"""Results that take long to compute, kept until an article changes."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from daywiki.wiki.cache import open_database, reporting_failures, stamp
from daywiki.wiki.text import digest
from daywiki.wiki.wiki import Wiki

T = TypeVar("T")

_SCHEMA = "CREATE TABLE IF NOT EXISTS results (name TEXT PRIMARY KEY, stamp TEXT, value BLOB)"


def remembered(wiki: Wiki, name: str, shape: type[T], compute: Callable[[], T]) -> T:
    current = digest(code_stamp(), repr(wiki.listing.articles))
    with reporting_failures(), open_database(wiki.cache_dir, "lint-results", _SCHEMA) as database:
        query = "SELECT value FROM results WHERE name = ? AND stamp = ?"
        if row := database.execute(query, [name, current]).fetchone():
            return msgspec.msgpack.decode(row[0], type=shape)
        value = compute()
        row = [name, current, msgspec.msgpack.encode(value)]
        database.execute("REPLACE INTO results VALUES (?, ?, ?)", row)
    return value


@cache
def code_stamp() -> str:
    """Changes with lint's own code, which the caches' version does not cover."""
    return digest(*(stamp(source.stat()) for source in sorted(Path(__file__).parent.rglob("*.py"))))
