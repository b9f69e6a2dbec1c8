"""`knowledge/.ledger.jsonl`: what was compiled and written, as hashes and never as text.

Each line stands alone, so two clones' ledgers merge by keeping the lines of both.
"""

import datetime
from collections import defaultdict
from typing import Literal

import msgspec
from msgspec import Struct, field

from daywiki.errors import DaywikiError
from daywiki.wiki.text import TextFile, decode, digest, fold
from daywiki.wiki.values import Block
from daywiki.wiki.wiki import Wiki
from daywiki.wiki.writer import Change

LEDGER_PATH = "knowledge/.ledger.jsonl"
FORMAT_VERSION = 1

Author = Literal["model", "draft", "adopted", "person"]
MarkKind = Literal["name", "summary", "alias", "tag", "related", "redirect"]

_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Written(Struct, omit_defaults=True):
    """What one record did to one article."""

    blocks: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Blocks that the compiler itself reworded, moved to History or took out of a draft."""
    cited: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    reworded: dict[str, str] = field(default_factory=dict)
    """For each new block, the one that it replaces."""
    superseded: dict[str, str] = field(default_factory=dict)
    restarts: bool = False
    """The article was dropped in a review: its topic is free, and its earlier marks are void."""


class Record(Struct, omit_defaults=True):
    v: int
    type: Literal["compile", "adopt", "capture", "lint", "query", "review", "move", "forget"]
    at: str
    log: str = ""
    backend: str = ""
    model: str = ""
    cost_usd: float | None = None
    background: bool = False
    rejected: int = 0
    unfinished: bool = False
    """More of this log was still to come."""
    entries: list[str] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)
    articles: dict[str, Written] = field(default_factory=dict)
    by: Author | None = None
    """Whose the blocks and passages are, where a command has only changed their spelling."""
    forgotten: list[str] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    """Passages that must give no block, though no article is known to cite them."""
    judged: dict[str, list[int]] = field(default_factory=dict)
    """For each pair of blocks that a model compared: where in each they contradict, if they do."""

    @property
    def author(self) -> Author | None:
        """None where it makes no one the author of anything."""
        if self.type in ("review", "move", "forget"):
            return self.by
        if self.type == "adopt":
            return "adopted"
        return "draft" if self.backend == "offline" else "model"


class _Version(Struct):
    v: int


def mark(kind: MarkKind, value: str) -> str:
    """Names a piece of an article that is no block, so that its removal can be noticed."""
    return digest(kind, fold(value))


def now() -> str:
    return datetime.datetime.now().astimezone().isoformat(timespec="seconds")


class Ledger:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self.records: list[Record] = []
        self.compiled: set[str] = set()
        """Passages that a model has seen, or that were adopted."""
        self.drafted: set[str] = set()
        self.cited: set[str] = set()
        """Passages that a model's block cites, or did cite."""
        self.forgotten: set[str] = set()
        """Fingerprints of phrases and conversations."""
        self._by_log: dict[str, list[Record]] = defaultdict(list)
        self._by_article: dict[str, list[Record]] = defaultdict(list)
        self._authors: dict[str, Author] = {}
        for number, line in enumerate(decode(wiki.read(LEDGER_PATH) or b"").split("\n"), 1):
            if line.strip() and not line.startswith(_CONFLICT_MARKERS):
                self.take(_parse(line, number))

    def take(self, record: Record) -> None:
        """Call it once the record is on disk."""
        self.records.append(record)
        author = record.author
        (self.drafted if author == "draft" else self.compiled).update(record.passages)
        self.cited.update(record.used)
        self.forgotten.update(record.forgotten)
        self._by_log[record.log].append(record)
        for article_id, written in record.articles.items():
            self._by_article[article_id].append(record)
            if author:
                self._authors.update(dict.fromkeys(written.blocks, author))
            if author == "model":
                self.cited.update(written.cited)

    def appending(self, records: list[Record]) -> Change:
        before = self._wiki.read(LEDGER_PATH)
        lines = [msgspec.json.encode(record).decode() for record in records]
        return Change(LEDGER_PATH, before, TextFile(before or b"", LEDGER_PATH).appended(lines))

    def author(self, block: Block) -> Author:
        return self._authors.get(block.hash, "person")

    def of_log(self, log_id: str) -> list[Record]:
        return self._by_log.get(log_id, [])

    def standing_blocks(self, article_id: str) -> set[str]:
        """Blocks that the article has, unless a person took them out."""
        blocks: set[str] = set()
        for record in self._by_article.get(article_id, []):
            blocks.difference_update(record.articles[article_id].removed)
            blocks.update(record.articles[article_id].blocks)
        return blocks

    def marks(self, article_id: str) -> set[str]:
        marks: set[str] = set()
        for record in self._by_article.get(article_id, []):
            written = record.articles[article_id]
            marks = set() if written.restarts else marks.union(written.marks)
        return marks

    def cited_by(self, article_id: str) -> set[str]:
        records = self._by_article.get(article_id, [])
        return {key for record in records for key in record.articles[article_id].cited}

    def gone_articles(self) -> set[str]:
        """Those that a person has deleted, or moved by hand."""
        return self._by_article.keys() - self._wiki.listing.articles.keys()

    def vanished_passages(self, log_id: str) -> set[str]:
        """Those that were compiled or drafted, and have been edited or removed since."""
        known = {key for record in self.of_log(log_id) for key in record.passages}
        head = self._wiki.log_heads.get(log_id)
        return known.difference(*(head.passage_ids if head else []))


def _parse(line: str, number: int) -> Record:
    try:
        if msgspec.json.decode(line, type=_Version).v > FORMAT_VERSION:
            raise DaywikiError(f"{LEDGER_PATH} was written by a newer daywiki. Upgrade daywiki.")
        return msgspec.json.decode(line, type=Record)
    except msgspec.DecodeError as error:
        raise DaywikiError(
            f"{LEDGER_PATH}, line {number}: {error}. Restore the file from git, or delete the "
            "line to have what it records compiled again."
        ) from error
