"""The passages of the logs, as an audit reads them: with their entries, and nothing forgotten."""

import datetime
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from daywiki.privacy.phrases import text_without_forgotten
from daywiki.storage.text import decode, json_size, printable
from daywiki.wiki.conflict_copies import copy_name
from daywiki.wiki.forgotten import without_forgotten
from daywiki.wiki.noise import without_noise
from daywiki.wiki.values import LABEL_LENGTH, Entry, Passage
from daywiki.wiki.wiki import Wiki

_PASSAGE_OVERHEAD_BYTES, _ENTRY_OVERHEAD_BYTES = 10, 56
_LONGEST_TOOL_LINE = 200


@dataclass(frozen=True, eq=False)
class LoggedPassage:
    log_id: str
    date: datetime.date
    entry: Entry
    passage: Passage
    siblings: list["LoggedPassage"]
    """All passages of its entry, itself included."""
    position: int
    """Its index in `siblings`."""

    @cached_property
    def size(self) -> int:
        """About the bytes that it takes in a request."""
        under = self.passage.under
        return size_in_request(self.passage.text) + (size_in_request(under) if under else 0)

    @cached_property
    def headers(self) -> list[tuple[str, int]]:
        """A key and a size for each heading above it: its entry's and its label's."""
        entry, label = self.entry, self.passage.label
        return [
            (entry.id, _ENTRY_OVERHEAD_BYTES + json_size(entry.title[:200] + entry.project[:120])),
            (f"{entry.id} {label}", size_in_request(label[:100])),
        ]

    @property
    def with_context(self) -> list["LoggedPassage"]:
        """The passage, after the `Context` line that opens its entry, if there is one."""
        opening = self.siblings[0]
        has_context = opening is not self and opening.passage.label.lower() == "context"
        return [opening, self] if has_context else [self]

    @property
    def evidence(self) -> str:
        """The text in which a claim that cites this passage must have its exact values."""
        entry, passage = self.entry, self.passage
        return "\n".join([entry.project, entry.title, passage.label, passage.under, passage.text])

    def neighbours(self, distance: int) -> list["LoggedPassage"]:
        return self.siblings[max(0, self.position - distance) : self.position + distance + 1]


class ToolLine(NamedTuple):
    """A tool's error or marker in a log. It is no passage, so it cannot be cited."""

    log_id: str
    date: datetime.date
    text: str


class SourceLogs:
    """Reads each log when it is first needed. Logs without a date cannot be cited."""

    def __init__(self, wiki: Wiki, forgotten: Set[str]) -> None:
        self._wiki, self._forgotten = wiki, frozenset(forgotten)
        self._stamps = dict(wiki.listing.logs)
        self._entries: dict[str, list[list[LoggedPassage]]] = {}
        self._tool_lines: dict[str, list[ToolLine]] = {}
        self._by_label: dict[str, dict[str, LoggedPassage]] = {}

    def is_current(self, forgotten: Set[str]) -> bool:
        return (self._stamps, self._forgotten) == (self._wiki.listing.logs, forgotten)

    def ids(self) -> list[str]:
        return [head.id for head in self._wiki.log_heads.values() if head.date]

    def named(self, name: str) -> str | None:
        """Returns the id of the log that a link or a source names, if it is there."""
        target = self._wiki.resolver.find(name)
        head = self._wiki.log_heads.get(target.id) if target and target.kind == "log" else None
        return head.id if head and head.date else None

    def source(self, name: str) -> str | None:
        """Like `named`, but a conflict copy that was merged and deleted leads to its original."""
        copy = copy_name(name.removesuffix(".md"))
        return self.named(name) or (self.named(copy.original) if copy else None)

    def dates(self, log_ids: Iterable[str]) -> dict[str, datetime.date]:
        return {key: day for key in log_ids if (day := self._wiki.log_heads[key].date)}

    def entries(self, log_id: str) -> list[list[LoggedPassage]]:
        if log_id not in self._entries:
            self._entries[log_id] = list(self._read(log_id))
        return self._entries[log_id]

    def cited(self, log_id: str, label: str) -> LoggedPassage | None:
        """Returns the passage with this label, or None if it was edited or deleted."""
        if log_id not in self._by_label:
            passages = (item for entry in self.entries(log_id) for item in entry)
            self._by_label[log_id] = {item.passage.id[:LABEL_LENGTH]: item for item in passages}
        return self._by_label[log_id].get(label[:LABEL_LENGTH])

    def tool_lines(self, log_id: str) -> list[ToolLine]:
        """Returns the start of each distinct line that was left out of the passages as noise."""
        if log_id not in self._tool_lines:
            head = self._wiki.log_heads[log_id]
            lines = decode(self._wiki.read(f"{log_id}.md") or b"").splitlines()
            noise = (line.strip() for line in lines if line.strip() and not without_noise(line))
            texts = (text_without_forgotten(line, self._forgotten) for line in noise)
            self._tool_lines[log_id] = [
                ToolLine(log_id, head.date or datetime.date.min, text)
                for text in dict.fromkeys(printable(text)[:_LONGEST_TOOL_LINE] for text in texts)
            ]
        return self._tool_lines[log_id]

    def _read(self, log_id: str) -> Iterator[list[LoggedPassage]]:
        log = without_forgotten(self._wiki.log(log_id), self._forgotten)
        date = log.head.date or datetime.date.min
        for entry in (entry for entry in log.entries if entry.passages):
            items: list[LoggedPassage] = []
            for position, passage in enumerate(entry.passages):
                items.append(LoggedPassage(log_id, date, entry, passage, items, position))
            yield items


def numbered(passages: Iterable[LoggedPassage]) -> dict[str, LoggedPassage]:
    """Gives passages their ids in a request, in the order of the logs."""
    ordered = sorted(passages, key=lambda x: (x.date, x.log_id, x.entry.start, x.position))
    return {f"p{number}": item for number, item in enumerate(ordered, 1)}


def by_entry(passages: dict[str, LoggedPassage]) -> list[dict[str, Any]]:
    """Groups numbered passages as the template `passages.md` takes them."""
    entries = []
    for opening, group in groupby(passages.items(), lambda pair: pair[1].siblings[0]):
        own = [{"id": name, "passage": item.passage} for name, item in group]
        entries.append({"date": opening.date, "entry": opening.entry, "passages": own})
    return entries


def size_in_request(text: str) -> int:
    return json_size(text) + 2 * text.count("\n") + _PASSAGE_OVERHEAD_BYTES
