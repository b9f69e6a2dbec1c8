"""What the wiki holds for each project, from one pass over its logs and articles."""

import datetime
from collections import defaultdict
from typing import NamedTuple

from daywiki.capture.actions import open_actions
from daywiki.capture.archive import Archive
from daywiki.wiki.adoption import open_ledger
from daywiki.wiki.phrases import without_forgotten
from daywiki.wiki.text import fold
from daywiki.wiki.values import LABEL_LENGTH, Article, Block, Passage
from daywiki.wiki.wiki import Wiki

DECISIONS, LESSONS = "decisions made", "lessons learned"


class Point(NamedTuple):
    log_id: str
    passage: Passage


class Topic(NamedTuple):
    updated: datetime.date
    article_id: str
    title: str
    gist: str


class Knowledge:
    """Projects go by their folded names. What belongs to none is under the empty one."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self.names: dict[str, str] = {}
        """Each project as the logs spell it."""
        self._points: dict[tuple[str, str], list[Point]] = defaultdict(list)
        self._topics: dict[str, list[Topic]] = defaultdict(list)
        self._of_passage: dict[str, set[str]] = defaultdict(set)
        self._of_log: dict[str, set[str]] = defaultdict(set)
        self._superseded: set[str] = set()
        parts = (part for each in Archive(wiki).conversations() for part in each.parts)
        self._closed = {name for part in parts for name in part.notes.withdrawn}
        self._read_logs()
        for article in wiki.articles():
            self._read_article(article)

    def points(self, project: str, label: str) -> list[Point]:
        """Newest first, without those that were superseded even in part."""
        return [p for p in reversed(self._points[project, label]) if self._holds(p.passage)]

    def actions(self, project: str) -> list[Point]:
        found = open_actions(self._wiki, project, closed=self._closed)
        return [Point(log_id, passage) for log_id, passage in found if self._holds(passage)]

    def topics(self, project: str) -> list[Topic]:
        return sorted(self._topics[project], reverse=True)

    def _holds(self, passage: Passage) -> bool:
        return passage.id[:LABEL_LENGTH] not in self._superseded

    def _read_logs(self) -> None:
        forgotten = open_ledger(self._wiki).forgotten
        for head in self._wiki.log_heads.values():
            entries = without_forgotten(self._wiki.log(head.id), forgotten).entries
            for entry in sorted(entries, key=lambda entry: entry.time):
                project = fold(entry.project)
                self.names[project] = entry.project
                for passage in entry.passages:
                    self._of_log[head.id].add(project)
                    self._of_passage[passage.id[:LABEL_LENGTH]].add(project)
                    label = passage.label.casefold()
                    if head.date and label in (DECISIONS, LESSONS) and not passage.under:
                        self._points[project, label].append(Point(head.id, passage))

    def _read_article(self, article: Article) -> None:
        """The summary of an article that several projects share could tell of any of them."""
        head, claims = article.head, article.claims()
        history = (block for block in article.blocks if block.period)
        self._superseded.update(label[:LABEL_LENGTH] for b in history for label in b.cites)
        if head.kind == "qa" or not claims:
            return
        sources = (self._wiki.resolver.find(name) for name in head.sources)
        drawn_on = {p for log in sources if log for p in self._of_log.get(log.id, ())}
        owners = [self._projects_of(block) or drawn_on - {""} or {""} for block in claims]
        projects = set().union(*owners) - {""}
        day = head.updated or head.created or datetime.date.min
        for project in projects or {""}:
            own = (b.plain for b, of in zip(claims, owners, strict=True) if of == {project})
            if gist := (head.description if len(projects) < 2 else "") or next(own, ""):
                self._topics[project].append(Topic(day, head.id, head.title, gist))

    def _projects_of(self, block: Block) -> set[str]:
        return {p for label in block.cites for p in self._of_passage.get(label[:LABEL_LENGTH], ())}
