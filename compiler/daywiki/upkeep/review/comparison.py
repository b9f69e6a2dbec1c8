"""Two versions of a wiki, read from git and compared claim by claim."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from daywiki.upkeep.git import Repository
from daywiki.upkeep.review.differences import Difference, differences
from daywiki.wiki.articles import read_article
from daywiki.wiki.ledger import LEDGER_PATH, Record
from daywiki.wiki.text import decode
from daywiki.wiki.values import Article, article_id_of
from daywiki.wiki.wiki import Wiki


@dataclass(frozen=True)
class ArticleComparison:
    old_bytes: bytes | None
    old: Article
    """Without blocks where there was no file, as `new` is where there is none."""
    new: Article
    is_deleted: bool
    differences: list[Difference]


@dataclass(frozen=True)
class Comparison:
    start: str
    end: str | None
    """None is the working tree."""
    articles: dict[str, ArticleComparison]
    records: list[Record]
    """What the ledger gained."""

    @property
    def compiles(self) -> list[Record]:
        return [record for record in self.records if record.type == "compile"]


def compare(wiki: Wiki, revisions: str = "HEAD") -> Comparison:
    repository = Repository(wiki.root)
    return compare_span(wiki, repository, *repository.span(revisions))


def compare_span(wiki: Wiki, repository: Repository, start: str, end: str | None) -> Comparison:
    changed = repository.changed(start, end, "knowledge")
    ids = {path: key for path in changed if (key := article_id_of(path))}
    paths = [*ids, LEDGER_PATH]
    before = repository.read(start, paths)
    if end:
        after = repository.read(end, paths)
    else:
        present = (p for p in paths if p == LEDGER_PATH or ids[p] in wiki.listing.articles)
        after = {path: data for path in present if (data := wiki.read(path)) is not None}
    pairs = {
        path: [read_article(key, decode(files.get(path, b""))) for files in (before, after)]
        for path, key in ids.items()
    }
    held = [[{b.statement for b in article.blocks} for article in pair] for pair in pairs.values()]
    left = {statement for old, new in held for statement in old - new}
    moved = left & {statement for old, new in held for statement in new - old}
    articles = {
        ids[path]: ArticleComparison(
            before.get(path), old, new, path not in after, differences(old, new, moved, wiki)
        )
        for path, (old, new) in pairs.items()
    }
    return Comparison(
        start, end, articles, _gained(before.get(LEDGER_PATH), after.get(LEDGER_PATH))
    )


def _gained(old: bytes | None, new: bytes | None) -> list[Record]:
    known, records = set(decode(old or b"").split("\n")), []
    for line in decode(new or b"").split("\n"):
        if line not in known:
            with suppress(msgspec.DecodeError):
                records.append(msgspec.json.decode(line, type=Record))
    return records
