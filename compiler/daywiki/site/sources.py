"""Reads and renders a wiki's files, on all cores, and only those that changed."""

from contextlib import closing
from functools import cache, partial
from pathlib import Path

import msgspec

from daywiki.errors import Problem
from daywiki.site.values import Rendered, RenderedArticle, RenderedLog, Sources
from daywiki.wiki.cache import open_database, reporting_failures, stamp
from daywiki.wiki.limits import PastLimit
from daywiki.wiki.parallel import in_parallel
from daywiki.wiki.text import decode, digest
from daywiki.wiki.values import article_path
from daywiki.wiki.wiki import Wiki

_SCHEMA = "CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, value BLOB)"
_decode_article = msgspec.msgpack.Decoder(RenderedArticle).decode
_decode_log = msgspec.msgpack.Decoder(RenderedLog).decode


class SourceReader:
    """Keeps rendered files in memory between calls, and in the wiki's cache between runs."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, Rendered]] = {}

    def read(self, wiki: Wiki) -> Sources:
        listing = wiki.listing
        stamps = {f"{log_id}.md": value for log_id, value in listing.logs.items()}
        stamps |= {article_path(name): value for name, value in listing.articles.items()}
        problems = listing.problems + self._update(wiki, stamps)
        files = [self._known[path][1] for path in stamps if path in self._known]
        logs = [file for file in files if isinstance(file, RenderedLog)]
        logs.sort(key=lambda log: (not log.head.date, str(log.head.date), log.head.id))
        return Sources(
            {file.head.id: file for file in files if isinstance(file, RenderedArticle)},
            {log.head.id: log for log in logs},
            list(listing.attachments),
            problems + [Problem(f.head.path, text) for f in files for text in f.head.problems],
        )

    def _update(self, wiki: Wiki, stamps: dict[str, str]) -> list[Problem]:
        known = self._known = {p: k for p, k in self._known.items() if k[0] == stamps.get(p)}
        with reporting_failures(), closing(open_database(wiki.cache_dir, "site", _SCHEMA)) as db:
            for path, kept, value in db.execute("SELECT * FROM files") if not known else ():
                if path in stamps and kept == versioned(stamps[path]):
                    known[path] = (stamps[path], _decoded(path, value))
            changed = [path for path in stamps if path not in known]
            problems = []
            results = in_parallel(partial(_rendered, wiki.root), changed)
            for path, result in zip(changed, results, strict=True):
                if isinstance(result, Problem):
                    problems.append(result)
                    continue
                known[path] = (stamps[path], _decoded(path, result))
                db.execute(
                    "REPLACE INTO files VALUES (?, ?, ?)", [path, versioned(stamps[path]), result]
                )
            gone = [row for row in db.execute("SELECT path FROM files") if row[0] not in known]
            db.executemany("DELETE FROM files WHERE path = ?", gone)
            db.commit()
        return problems


def _rendered(root: Path, path: str) -> bytes | Problem:
    # With a warm cache nothing is parsed, and these imports would be a good part of the build.
    from daywiki.site.markup.article import render_article
    from daywiki.site.markup.log import render_log
    from daywiki.wiki.markdown import parse_document

    try:
        document = parse_document(decode((root / path).read_bytes()))
        name = path.removeprefix("knowledge/").removesuffix(".md")
        render = render_log if path.startswith("daily/") else render_article
        return msgspec.msgpack.encode(render(name, document))
    except PastLimit as error:
        return Problem(path, error.problem)
    except Exception as error:  # noqa: BLE001 - one bad file never stops the rest
        return Problem(path, f"has no page, as it could not be rendered: {error!r}")


def _decoded(path: str, value: bytes) -> Rendered:
    return _decode_log(value) if path.startswith("daily/") else _decode_article(value)


def versioned(file_stamp: str) -> str:
    return f"{_code_version()} {file_stamp}"


@cache
def _code_version() -> str:
    return digest(*(stamp(file.stat()) for file in sorted(Path(__file__).parent.rglob("*.py"))))
