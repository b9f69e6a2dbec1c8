"""Lists what is open: action items from the logs, and questions and disputes from the articles."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property, partial
from itertools import groupby, takewhile

from msgspec.structs import replace

from daywiki.activity.mentions import Mention, mentions_in_article, mentions_in_entry
from daywiki.activity.repeats import RepeatFinder
from daywiki.activity.values import ItemState, OpenItem
from daywiki.archive.store import Archive
from daywiki.evidence.dates import in_time_order
from daywiki.privacy.phrases import text_without_forgotten
from daywiki.storage.cache import remembered
from daywiki.storage.text import fold
from daywiki.wiki.corrections import Corrections
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.values import LABEL_LENGTH, Article, Entry, LogHead
from daywiki.wiki.wiki import Wiki

_LATER_DAYS, _LATER_ENTRIES = 3, 25
"""A project has left an item behind after this many days and this many entries without it."""


def withdrawn_items(wiki: Wiki) -> set[str]:
    """Returns the ids of the items that archived conversations finished or gave up."""
    parts = (part for each in Archive(wiki).conversations() for part in each.parts)
    return item_ids(name for part in parts for name in part.notes.withdrawn)


def item_ids(withdrawn: Iterable[str]) -> set[str]:
    """Skips the shorter ids in `withdrawn`, which name notes that never reached a log."""
    return {name for name in withdrawn if len(name) == LABEL_LENGTH}


class OpenItems:
    """Reads the open items of a wiki. `withdrawn` saves reading the archive again."""

    def __init__(self, wiki: Wiki, withdrawn: Set[str] | None = None) -> None:
        self._wiki, self._index, ledger = wiki, ProjectIndex(wiki), Ledger(wiki)
        self._forgotten, self._corrections = ledger.forgotten, Corrections(wiki, ledger)
        self._closed = ledger.closed | (withdrawn_items(wiki) if withdrawn is None else withdrawn)
        self._ended = ledger.ended
        heads = wiki.heads.values()
        self._superseded = {label[:LABEL_LENGTH] for head in heads for label in head.superseded}

    def actions(self, project: str, until: datetime.date = datetime.date.max) -> list[OpenItem]:
        """Returns the action items that `todo` lists for a project, without reading older logs."""
        recent = takewhile(lambda pair: not pair[1], self._logged(fold(project), until))
        items = self._items((mention for mention, _ in recent), set())
        return [item for item in items if item.kind == "action" and item.state == "open"]

    def in_articles(self, articles: Iterable[Article]) -> list[OpenItem]:
        """Returns the open questions and disputes of these articles alone."""
        found = (m for each in articles for m in mentions_in_article(each, self._wiki, self._index))
        return list(self._items(sorted(found, key=_day, reverse=True), set()))

    def everything(self) -> list[OpenItem]:
        """Returns all that is not closed, newest first, with chores and what was left behind."""
        in_articles: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
        wiki = self._wiki
        for head in wiki.heads.values():
            if head.has_open_items and head.kind != "overview" and not head.redirect:
                for mention in mentions_in_article(wiki.article(head.id), wiki, self._index):
                    in_articles[tuple(mention.projects)].append(mention)
        compiled = {label for found in in_articles.values() for m in found for label in m.cites}
        items: list[OpenItem] = []
        for found in in_articles.values():
            items += self._items(sorted(found, key=_day, reverse=True), set())
        labels = map(sorted, (compiled, self._closed, self._superseded, self._forgotten))
        inputs = wiki.log_stamps(), self._index.names, sorted(self._ended.items()), *labels
        read = partial(self._in_logs, compiled)
        logged = remembered(wiki.cache_dir, "logged items", inputs, list[OpenItem], read)
        overruled = self._corrections.overruled({i.label for i in logged if i.kind == "question"})
        items += (item for item in logged if item.label not in overruled)
        return sorted(items, key=_day, reverse=True)

    def _in_logs(self, compiled: Set[str]) -> list[OpenItem]:
        """Returns the items of all logs, without the questions that articles have `compiled`."""
        items: list[OpenItem] = []
        for project in self._logs_of:
            logged = list(self._logged(project, datetime.date.max))
            own = (m for m, _ in logged if m.kind == "action" or m.id not in compiled)
            items += self._items(own, {mention.id for mention, is_old in logged if is_old})
        return items

    @cached_property
    def _logs_of(self) -> dict[str, list[LogHead]]:
        logs: dict[str, list[LogHead]] = {}
        for log in reversed(self._wiki.log_heads.values()):
            for project in sorted(set(map(fold, set(log.projects)))) if log.date else ():
                logs.setdefault(project, []).append(log)
        return logs

    def _logged(self, project: str, until: datetime.date) -> Iterator[tuple[Mention, bool]]:
        """Yields a project's mentions, newest entry first, and whether each is left behind."""
        logs = (log for log in self._logs_of.get(project, []) if _day(log) <= until)
        entries, endings, places = 0, set(self._ended.values()), dict[str, str]()
        for days, (_, of_one_day) in enumerate(groupby(logs, _day)):
            is_old = days >= _LATER_DAYS and entries >= _LATER_ENTRIES
            for log in of_one_day:
                for _, entry in reversed(in_time_order(self._wiki.log(log.id))):
                    if entry.passages and fold(entry.project) == project:
                        entries += 1
                        for each in mentions_in_entry(
                            entry, log, self._index.spelled(entry.project)
                        ):
                            place = places.get(self._ended.get(each.id, ""))
                            yield each._replace(ended_by=place) if place else each, is_old
                        places |= _places(endings, entry, log) if endings else {}

    def _items(self, mentions: Iterable[Mention], old: Set[str]) -> Iterator[OpenItem]:
        """Joins each mention, given newest first, to a newer one that it repeats.

        A closed mention joins nothing. It takes in its older repeats, and they are closed with it.
        """
        finder, groups = RepeatFinder(), list[list[Mention]]()
        for mention in mentions:
            joins = mention.kind != "dispute" and not self._is_closed(mention)
            repeated = [groups[n] for n in finder.repeated_by(mention.text)] if joins else []
            if repeated := [group for group in repeated if _is_same_sort(group[0], mention)]:
                max(repeated, key=lambda group: self._is_closed(group[0])).append(mention)
            else:
                finder.add(len(groups), mention.text)
                groups.append([mention])
        for group in groups:
            if not self._is_closed(group[0]):
                yield self._cleaned(_item(group, _state(group[0], old)))

    def _is_closed(self, mention: Mention) -> bool:
        return mention.is_ticked or mention.id in self._closed or mention.id in self._superseded

    def _cleaned(self, item: OpenItem) -> OpenItem:
        text, against = (
            text_without_forgotten(text, self._forgotten) for text in (item.text, item.against)
        )
        return replace(item, text=text, against=against)


def _places(labels: Set[str], entry: Entry, log: LogHead) -> dict[str, str]:
    """Says where those of the labels are that the entry still has."""
    lines = {passage.id[:LABEL_LENGTH]: passage.start + 1 for passage in entry.passages}
    return {label: f"{log.path}:{line}" for label, line in lines.items() if label in labels}


def _is_same_sort(one: Mention, other: Mention) -> bool:
    return one.kind == other.kind and one.is_chore == other.is_chore


def _state(newest: Mention, old: Set[str]) -> ItemState:
    if newest.ended_by:
        return "ended"
    if newest.is_chore:
        return "chore"
    return "left behind" if newest.id in old else "open"


def _item(group: list[Mention], state: ItemState) -> OpenItem:
    newest, first = group[0], group[-1]
    return OpenItem(
        id=first.id,
        kind=newest.kind,
        text=newest.text,
        date=newest.date,
        project=next(iter(newest.projects), ""),
        path=newest.path,
        line=newest.line,
        label=newest.label,
        since=first.date,
        mentions=[mention.id for mention in group],
        projects=newest.projects,
        state=state,
        against=newest.against,
        ended_by=newest.ended_by,
    )


def _day(dated: Mention | OpenItem | LogHead) -> datetime.date:
    return dated.date or datetime.date.min
