"""Renders the archive's conversations, and only those that changed."""

import os
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec

from daywiki.errors import Problem
from daywiki.site.conversations.values import RenderedConversation
from daywiki.site.sources import versioned
from daywiki.site.values import Sources
from daywiki.wiki.cache import open_database, reporting_failures, stamp_of
from daywiki.wiki.finding import NOTES, TRANSCRIPT
from daywiki.wiki.parallel import in_parallel
from daywiki.wiki.settings import archive_folder
from daywiki.wiki.wiki import Wiki

_SCHEMA = "CREATE TABLE IF NOT EXISTS folders (id TEXT PRIMARY KEY, stamp TEXT, value BLOB)"
_FILES = (NOTES, TRANSCRIPT)
_WORTH_WORKERS = 12
_decode = msgspec.msgpack.Decoder(RenderedConversation).decode


class ConversationReader:
    """Keeps them in memory between calls, and in the wiki's cache between runs."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, RenderedConversation]] = {}

    def added_to(self, sources: Sources, wiki: Wiki) -> Sources:
        if not (stamps := _stamps(archive_folder(wiki.root, wiki.settings))):
            return sources
        problems = self._update(wiki, stamps)
        found = {name: self._known[name][1] for name in stamps if name in self._known}
        return sources._replace(conversations=found, problems=sources.problems + problems)

    def _update(self, wiki: Wiki, stamps: dict[str, str]) -> list[Problem]:
        known = self._known = {n: k for n, k in self._known.items() if k[0] == stamps.get(n)}
        problems = []
        opened = open_database(wiki.cache_dir, "conversations", _SCHEMA)
        with reporting_failures(), closing(opened) as db, db:
            for name, kept, value in db.execute("SELECT * FROM folders") if not known else ():
                if kept == stamps.get(name):
                    known[name] = (kept, _decode(value))
            changed = [name for name in stamps if name not in known]
            results = in_parallel(partial(_rendered, wiki.root), changed, _WORTH_WORKERS)
            for name, result in zip(changed, results, strict=True):
                if isinstance(result, Problem):
                    problems.append(result)
                    continue
                known[name] = (stamps[name], _decode(result))
                db.execute("REPLACE INTO folders VALUES (?, ?, ?)", [name, stamps[name], result])
            gone = [row for row in db.execute("SELECT id FROM folders") if row[0] not in known]
            db.executemany("DELETE FROM folders WHERE id = ?", gone)
        return problems


def _stamps(archive: Path) -> dict[str, str]:
    names = sorted(os.listdir(archive)) if archive.is_dir() else []  # noqa: PTH208
    found = {name: [stamp_of(archive / name / file) for file in _FILES] for name in names}
    return {name: versioned(" ".join(stamps)) for name, stamps in found.items() if all(stamps)}


def _rendered(root: Path, name: str) -> bytes | Problem:
    from daywiki.site.conversations.render import render_conversation  # a warm build needs none

    try:
        return msgspec.msgpack.encode(render_conversation(Wiki(root), name))
    except Exception as error:  # noqa: BLE001 - one bad file never stops the rest
        return Problem(f"conversation {name}", f"has no page: {error}")
