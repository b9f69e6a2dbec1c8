"""`knowledge/.ledger.jsonl`: what was compiled and written, as hashes and never as text.

Each line stands alone, so two clones' ledgers merge by keeping the lines of both.
"""

import datetime
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct, field

from daywiki.errors import DaywikiError
from daywiki.storage.text import TextFile, decode, digest, fold
from daywiki.storage.writer import Change
from daywiki.wiki.authorship import Authorship
from daywiki.wiki.repeated_passages import renumbered
from daywiki.wiki.values import Block, cited_labels
from daywiki.wiki.wiki import Wiki

LEDGER_PATH = "knowledge/.ledger.jsonl"
FORMAT_VERSION = 1
NEWEST_VERSION = 2
NEWER_TYPES = ("audit", "tend", "todo")
"""Only lines of these types have the newest version, so older readers can read all others."""
TORN_REMEDY = (
    "Restore the file from git, or delete that line and repeat the command that was writing it."
)

Author = Literal["model", "draft", "adopted", "person"]
RecordType = Literal[
    "compile",
    "adopt",
    "capture",
    "lint",
    "query",
    "review",
    "move",
    "forget",
    "audit",
    "tend",
    "todo",
]
MarkKind = Literal["name", "summary", "alias", "tag", "related", "redirect", "overview", "origin"]

_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Written(Struct, omit_defaults=True):
    """What one record did to one article."""

    blocks: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Blocks that the compiler itself reworded, moved to History or took out of a draft."""
    cited: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    unmarked: list[str] = field(default_factory=list)
    """Marks of a compile that git undid. What they stand for may be written again."""
    reworded: dict[str, str] = field(default_factory=dict)
    """For each new block, the one that it replaces."""
    superseded: dict[str, str] = field(default_factory=dict)
    continued: dict[str, list[int]] = field(default_factory=dict)
    """The new blocks that keep part of what they superseded. `partial_claims` reads the numbers."""
    disputed: dict[str, str] = field(default_factory=dict)
    """For each dispute that a log settled: its claim without the label, and the contested block."""
    confirmed: list[str] = field(default_factory=list)
    """A person's blocks that got their first citation. They are older than what they cite."""
    restarts: bool = False
    """The article was dropped in a review: its topic is free, and its earlier marks are void."""
    folded: dict[str, list[str]] = field(default_factory=dict)
    """For each block that `tend` wrote, the blocks that it was folded from."""
    retired: dict[str, str] = field(default_factory=dict)
    """For each line that `tend` put in History, the block that made it obsolete, if one did."""
    retired_from: dict[str, list[str]] = field(default_factory=dict)
    """For each of those lines, the blocks that it was."""
    was: str = ""
    """The hash of the file that `tend` rearranged. One record has it for all articles of a task."""
    rests: dict[str, list[str]] = field(default_factory=dict)
    """The claims behind each statement of an overview, or behind an answer by its first block."""


class Verdict(Struct, omit_defaults=True):
    """A model's opinion on whether the logs say what a claim says."""

    kind: Literal["supported", "unsupported", "contradicted"]
    doubted: list[tuple[int, int]] = field(default_factory=list)
    """The start and the end of each stretch of the claim's plain text that is in doubt."""
    no_fact: bool = False
    """The claim only leads in or points elsewhere, so it is supported without a source."""
    cites: list[str] = field(default_factory=list)
    """The labels that a doubted claim cited. The doubt lapses when it gets another citation."""
    edited: list[str] = field(default_factory=list)
    """The cited labels whose passages were gone. When another goes, `audit` asks again."""
    leads: list[str] = field(default_factory=list)
    """The labels of passages that may hold what is in doubt. `audit` asks once more, with them."""


class RecordHead(Struct, omit_defaults=True):
    """The fields of a record that tell what is pending and what was spent."""

    v: int
    type: RecordType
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
    by: Author | None = None
    """The author of the blocks and passages, for a command that only moved or respelled them."""
    forgotten: list[str] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    """Passages that must give no block, though no article is known to cite them."""
    judged: dict[str, list[int]] = field(default_factory=dict)
    """For each pair of blocks that a model compared: where in each they contradict, if they do."""
    repositories: dict[str, str] = field(default_factory=dict)
    """The hash of each repository's project name, by the hash of its remote's address."""
    settled: list[str] = field(default_factory=list)
    """Hashes of what `tend` need not ask about again: articles, pairs of them, and blocks."""
    tended: dict[str, int] = field(default_factory=dict)
    """How many claims `tend` left in each article, by the hash of its id."""
    failed: bool = False
    """The checks rejected every edit for these passages, in the retry too."""
    reopened: list[str] = field(default_factory=list)
    """Passages that are pending again, though an earlier line has them."""
    closed: list[str] = field(default_factory=list)
    """The ids of open items that `todo done` or a conversation closed."""
    ended: dict[str, str] = field(default_factory=dict)
    """For each open item that a model found to be over, the label of the passage that shows it.

    `todo keep` gives an empty label, which no other line overrules.
    """
    offline: list[str] = field(default_factory=list)
    """The hashes of log entries that were made without a model."""
    redone: list[str] = field(default_factory=list)
    """Those of them that a model has made again."""

    @property
    def author(self) -> Author | None:
        """None where it makes no one the author of anything."""
        if self.type in ("review", "move", "forget", *NEWER_TYPES):
            return self.by
        if self.type == "adopt":
            return "adopted"
        return "draft" if self.backend == "offline" else "model"


class Record(RecordHead, omit_defaults=True):
    articles: dict[str, Written] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By the hash of the claim."""


R = TypeVar("R", bound=RecordHead)


class _RecordVersion(Struct):
    v: int


def mark(kind: MarkKind, value: str) -> str:
    """Hashes a title, summary, tag, alias or link, so that a person's removal can be noticed."""
    return digest(kind, fold(value))


def now() -> str:
    return datetime.datetime.now().astimezone().isoformat(timespec="seconds")


class _Writings:
    """What the records say of articles. That is most of a ledger, and few commands need it."""

    def __init__(self, records: list[Record], present: Iterable[str]) -> None:
        self._on_disk = {_composed(key): key for key in present if not key.isascii()}
        self.records: list[Record] = []
        self.cited: set[str] = set()
        self.by_log: dict[str, list[Record]] = defaultdict(list)
        self.by_article: dict[str, list[Written]] = defaultdict(list)
        self.verdicts: dict[str, Verdict] = {}
        self.authorship = Authorship()
        for record in records:
            self.take(record)

    def take(self, record: Record) -> None:
        self.records.append(record)
        self.cited.difference_update(record.reopened)
        self.cited.update(record.used)
        self.verdicts.update(record.verdicts)
        self.by_log[self._as_on_disk(record.log)].append(record)
        author = record.author
        for article_id, written in record.articles.items():
            self.by_article[self._as_on_disk(article_id)].append(written)
            self.authorship.take(record, self._as_on_disk(article_id), written)
            if author == "model":
                self.cited.update(written.cited)

    def _as_on_disk(self, key: str) -> str:
        """Returns an id as the disk spells it. A Mac may store accents in another Unicode form."""
        return self._on_disk.get(_composed(key), key) if self._on_disk else key


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


class Ledger:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._data, self.torn_line = without_torn_line(wiki.read(LEDGER_PATH) or b"")
        """`torn_line` is the number of a last line that is cut off and was skipped, or 0."""
        self.heads: list[RecordHead] = []
        self.compiled: set[str] = set()
        """Passages that a model has seen, or that were adopted."""
        self.drafted: set[str] = set()
        self.forgotten: set[str] = set()
        """Fingerprints of phrases and conversations."""
        self.failed: set[str] = set()
        """Compiled passages for which every edit was rejected."""
        self.reopened: dict[str, int] = {}
        """For each passage that was made pending again, the position of that record."""
        self.settled: set[str] = set()
        self.tended: dict[str, int] = {}
        self.closed: set[str] = set()
        self.ended: dict[str, str] = {}
        for head in _parse(self._data, RecordHead):
            self._take_head(head)
        self.compiled |= renumbered(wiki, self.heads, self.compiled)

    @cached_property
    def _writings(self) -> _Writings:
        listing = self._wiki.listing
        return _Writings(_parse(self._data, Record), [*listing.articles, *listing.logs])

    @property
    def records(self) -> list[Record]:
        return self._writings.records

    @property
    def cited(self) -> set[str]:
        """Passages that a model's block cites, or did cite."""
        return self._writings.cited

    def entries_in(self, kind: Literal["capture", "forget"]) -> set[str]:
        """The `entries` of all records of this type."""
        return {key for record in self.heads if record.type == kind for key in record.entries}

    def take(self, record: Record) -> None:
        """Adds a record to this view of the ledger. Call it after the record is on disk."""
        self._writings.take(record)
        self._take_head(record)

    def _take_head(self, head: RecordHead) -> None:
        if head.reopened:
            self.reopened.update(dict.fromkeys(head.reopened, len(self.heads)))
            for passages in (self.compiled, self.drafted, self.failed):
                passages.difference_update(head.reopened)
        if head.failed:  # `--all` may fail on passages that an earlier compile has written up
            self.failed.update(key for key in head.passages if key not in self.compiled)
        elif self.failed and head.author == "model":
            self.failed.difference_update(head.passages)
        self.heads.append(head)
        (self.drafted if head.author == "draft" else self.compiled).update(head.passages)
        self.forgotten.update(head.forgotten)
        self.settled.update(head.settled)
        self.tended.update(head.tended)
        self.closed.update(head.closed)
        if head.ended:
            self.ended |= {key: x for key, x in head.ended.items() if self.ended.get(key) != ""}

    def appending(self, records: list[Record]) -> Change:
        before = self._wiki.read(LEDGER_PATH)
        check_whole(before)
        lines = [msgspec.json.encode(record).decode() for record in records]
        return Change(LEDGER_PATH, before, TextFile(before or b"", LEDGER_PATH).appended(lines))

    def author(self, block: Block) -> Author:
        """Returns who wrote a block in its article. A block that was moved keeps its author."""
        return self._writings.authorship.author(block, self, self._wiki)

    def has_borrowed(self, article_id: str) -> bool:
        """Tells whether `author` has read other articles to judge a block of this one."""
        return "_writings" in vars(self) and article_id in self._writings.authorship.borrowers

    def verdict(self, block: Block) -> Verdict | None:
        """Returns what `audit` found for a claim, unless a log has confirmed a doubted one since.

        A person's claim has no verdict.
        """
        verdict = self.last_verdict(block.hash)
        if not verdict or self.author(block) == "person":
            return None
        has_lapsed = verdict.kind != "supported" and not cited_labels([block]) <= set(verdict.cites)
        return None if has_lapsed else verdict

    def last_verdict(self, block_hash: str) -> Verdict | None:
        """Returns the last verdict on a claim, even if it has lapsed."""
        return self._writings.verdicts.get(block_hash)

    def doubt(self, block: Block) -> Verdict | None:
        """Returns a claim's verdict, unless that is `supported`."""
        verdict = self.verdict(block)
        return verdict if verdict and verdict.kind != "supported" else None

    def of_log(self, log_id: str) -> list[Record]:
        """Returns a log's records, including those from before it was moved or renamed."""
        by_log, names = self._writings.by_log, self._wiki.log_moves.earlier_names.get(log_id)
        if not names:
            return by_log.get(log_id, [])
        records = (record for name in (*names, log_id) for record in by_log.get(name, []))
        return sorted(records, key=lambda record: record.at)

    def standing_blocks(self, article_id: str) -> set[str]:
        """Blocks that the article has, unless a person took them out."""
        blocks: set[str] = set()
        for written in self._writings.by_article.get(article_id, []):
            blocks.difference_update(written.removed)
            blocks.update(written.blocks)
        return blocks

    def marks(self, article_id: str) -> set[str]:
        marks: set[str] = set()
        for written in self._writings.by_article.get(article_id, []):
            marks = set() if written.restarts else marks.union(written.marks)
            marks.difference_update(written.unmarked)
        return marks

    def cited_by(self, article_id: str) -> set[str]:
        writings = self._writings.by_article.get(article_id, [])
        return {key for written in writings for key in written.cited}

    def gone_articles(self) -> set[str]:
        """Returns the ids of the articles that a person has deleted or moved by hand."""
        return self._writings.by_article.keys() - self._wiki.listing.articles.keys()

    def vanished_passages(self, log_id: str) -> set[str]:
        """Returns the log's compiled or drafted passages that were since edited or removed."""
        known = {key for record in self.of_log(log_id) for key in record.passages}
        head = self._wiki.log_heads.get(log_id)
        known.difference_update(*(head.passage_ids if head else []))
        if known and self._wiki.log_moves.earlier_names:  # another log may have them now
            for other in self._wiki.log_heads.values():
                known.difference_update(*other.passage_ids)
        return known


def torn_problem(line: int) -> str:
    return f"{LEDGER_PATH}, line {line}: the last line is cut off. {TORN_REMEDY}"


def check_whole(data: bytes | None) -> None:
    """Refuses to write after a torn line. It may be a `forget`, so only the user may drop it."""
    if line := without_torn_line(data or b"")[1]:
        raise DaywikiError(torn_problem(line))


def without_torn_line(data: bytes) -> tuple[bytes, int]:
    """Returns a ledger without a last line that is not JSON, and that line's number or 0."""
    if _is_json(data[data.rfind(b"\n", 0, -1) + 1 :]):
        return data, 0
    *whole, last = decode(data).rstrip().split("\n")
    if not last or last.startswith(_CONFLICT_MARKERS) or _is_json(last.encode(errors="replace")):
        return data, 0
    return "\n".join(whole).encode(errors="replace"), len(whole) + 1


def _is_json(line: bytes) -> bool:
    with suppress(msgspec.DecodeError, UnicodeError):
        msgspec.json.decode(line, type=msgspec.Raw)
        return True
    return False


def _parse(data: bytes, shape: type[R]) -> list[R]:
    """Decodes the ledger in one call, falling back to line by line if that fails."""
    with suppress(msgspec.DecodeError, UnicodeError):
        records = msgspec.json.Decoder(shape).decode_lines(data)
        if all(record.v <= NEWEST_VERSION for record in records):
            return records
    return [
        _parse_line(line, number, shape)
        for number, line in enumerate(decode(data).split("\n"), 1)
        if line.strip() and not line.startswith(_CONFLICT_MARKERS)
    ]


def _parse_line(line: str, number: int, shape: type[R]) -> R:
    try:
        if msgspec.json.decode(line, type=_RecordVersion).v > NEWEST_VERSION:
            raise DaywikiError(f"{LEDGER_PATH} was written by a newer daywiki. Upgrade daywiki.")
        return msgspec.json.decode(line, type=shape)
    except msgspec.DecodeError as error:
        raise DaywikiError(
            f"{LEDGER_PATH}, line {number}: {error}. Restore the file from git, or delete the "
            "line to have what it records compiled again."
        ) from error
