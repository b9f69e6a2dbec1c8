"""The search index, made by Pagefind in shards.

Pagefind needs about 400 bytes of memory for each word that it indexes at once, so it gets a bounded
shard at a time. A shard's folder is named by its content: one that exists is never made again.
"""

import hashlib
import math
import re
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path

import msgspec
import pagefind_bin

from daywiki.errors import DaywikiError
from daywiki.site.filler import Filler
from daywiki.site.output import remove
from daywiki.site.site import Site
from daywiki.site.spelling import long_date
from daywiki.site.urls import url
from daywiki.wiki.resolver import Target

MANIFEST = "shards.json"

_SHARD_CHARACTERS = 6_000_000
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff])")
_UNUSED_FILES = ("pagefind-*.js", "pagefind-*.css", "wasm.unknown.*")


class _Manifest(msgspec.Struct):
    articles: list[str]
    logs: list[str]


def write_search_index(site: Site, folder: Path) -> None:
    """Brings `folder` up to date, and removes from it all that is not."""
    folder.mkdir(parents=True, exist_ok=True)
    articles = {name: len(article.text) for name, article in site.articles.items()}
    logs = {name: sum(len(e.text) for e in log.entries) for name, log in site.logs.items()}
    manifest = _Manifest(
        list(_shards(site, articles, _article_records, folder)),
        list(_shards(site, logs, _log_records, folder)),
    )
    (folder / "next.json").write_bytes(msgspec.json.encode(manifest))
    (folder / "next.json").replace(folder / MANIFEST)
    for entry in folder.iterdir():
        if entry.name not in (MANIFEST, *manifest.articles, *manifest.logs):
            remove(entry)


def _shards(
    site: Site, sizes: dict[str, int], records_of: Callable[[Site, str], list[str]], folder: Path
) -> Iterator[str]:
    count = max(1, math.ceil(sum(sizes.values()) / _SHARD_CHARACTERS))
    for shard in range(count):
        names = (name for name in sizes if zlib.crc32(name.encode()) % count == shard)
        records = [r.encode(errors="replace") for name in names for r in records_of(site, name)]
        if records:
            name = hashlib.sha256(b"".join([_pagefind_version(), *records])).hexdigest()[:12]
            if not (folder / name / "pagefind.js").exists():
                _index(records, folder / name)
            yield name


def _article_records(site: Site, name: str) -> list[str]:
    article, card = site.articles[name], site.cards[name]
    text = Filler(site, Target("article", name)).text(article.text)
    aliases = _words(" · ".join(article.head.aliases))
    tags = "".join(
        f'<i data-pagefind-filter="tag">{escape(t.name)}</i> ' for t in site.tags_of(name)
    )
    names = (
        f'<p data-pagefind-weight="8" data-pagefind-meta="aliases">{aliases}</p>' if aliases else ""
    )
    return [
        _record(card.url, card.kind, card.title, f"{article.head.summary} {text}", names + tags)
    ]


def _log_records(site: Site, name: str) -> list[str]:
    """One for each entry, so that a result leads to the place and loads little."""
    log, filler = site.logs[name], Filler(site, Target("log", name))
    day = long_date(log.head.date) if log.head.date else site.log_title(name)
    return [
        _record(
            url(f"{name}/", e.section.anchor),
            "log",
            f"{e.section.text} · {day}",
            filler.text(e.text),
        )
        for e in log.entries
    ]


def _record(href: str, kind: str, title: str, text: str, more: str = "") -> str:
    """The link is the heading's id, the one thing that Pagefind hands back without indexing it."""
    return (
        f'<html><body data-pagefind-filter="kind:{kind}"><h1 id="{href}">{_words(title)}</h1>'
        f'<p id="text">{_words(text)}</p><div id="names">{more}</div></body></html>'
    )


def _words(text: str) -> str:
    """Chinese and Japanese are found character by character; search.js does the same to a query."""
    return escape(text if text.isascii() else _UNSPACED.sub(r" \1 ", text), quote=False)


def _index(records: list[bytes], destination: Path) -> None:
    unfinished = destination.with_suffix(".unfinished")
    for earlier in (unfinished, destination):
        remove(earlier)
    with tempfile.TemporaryDirectory(prefix="daywiki-search-") as scratch:
        for number, record in enumerate(records):
            Path(scratch, f"{number}.html").write_bytes(record)
        command = [pagefind_bin.get_executable(), "--site", scratch, "--output-path", unfinished]
        command += ["--force-language", "en", "--include-characters", "+#", "--silent"]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
    if result.returncode:
        said = (result.stderr or result.stdout).decode(errors="replace").strip()
        raise DaywikiError(
            f"Pagefind could not make the search index ({result.returncode}): {said}"
        )
    for pattern in _UNUSED_FILES:
        for file in unfinished.glob(pattern):
            file.unlink()
    unfinished.rename(destination)


@cache
def _pagefind_version() -> bytes:
    return version("pagefind_bin").encode()
