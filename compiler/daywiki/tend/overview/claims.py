"""Finds the claims that an overview may rest on, and orders them by how much it needs them."""

import datetime
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from daywiki.activity.mentions import is_question
from daywiki.activity.todo import all_items
from daywiki.activity.values import OpenItem
from daywiki.graph.links import LinkGraph, Linking
from daywiki.graph.topics import Topic, topics
from daywiki.privacy.phrases import letters_of
from daywiki.wiki.history import dispute_sides
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.resolver import Target
from daywiki.wiki.values import (
    HISTORY,
    KEY_POINTS,
    LABEL_LENGTH,
    SOURCES,
    Article,
    Block,
    Citation,
    is_kept_by_code,
)
from daywiki.wiki.visibility import has_spanning_comment, withheld_ids
from daywiki.wiki.wiki import Wiki

FEWEST_ARTICLES = 5
"""A project with fewer needs no overview."""

_MOST_QUESTIONS = 12
_SHORTEST_CLAIM, _SHORTEST_LIST_ITEM = 20, 100
_DECISION = re.compile(r"\b(decid|decision|chose|instead of|rather than|must|always|rule)", re.I)
_TRAP = re.compile(r"\b(never|silent|crash|break|corrupt|leak|lost|fail|do not|cannot)", re.I)
_UNFINISHED = re.compile(r"\b(not yet|unresolved|remains? open|deferred|planned|pending)", re.I)


@dataclass(frozen=True, eq=False)
class ProjectClaim:
    article: Article
    block: Block
    citations: list[Citation]
    """Without those of other projects."""


class ProjectClaims:
    """Withheld articles count only if `is_private`, or if the project has too few others."""

    def __init__(self, wiki: Wiki, ledger: Ledger, project: str, *, is_private: bool) -> None:
        self._wiki, self._ledger, self.project = wiki, ledger, project
        self._index, self.withheld = ProjectIndex(wiki), withheld_ids(wiki)
        heads = (wiki.heads[key] for key in self._index.articles.get(project, []))
        own = [h.id for h in heads if not (h.restates or h.draft or h.problems) and h.bulk.claims]
        public = [key for key in own if key not in self.withheld]
        self._is_public = not is_private and len(public) >= FEWEST_ARTICLES
        self.article_ids = public if self._is_public else own

    @cached_property
    def open_items(self) -> list[OpenItem]:
        items = all_items(self._wiki)
        return [item for item in items if item.projects == [self.project] and item.state == "open"]

    @cached_property
    def by_article(self) -> dict[str, list[ProjectClaim]]:
        ids = (key for key in self.article_ids if not has_spanning_comment(self._wiki, key))
        return {key: own for key in ids if (own := list(self._usable(self._wiki.article(key))))}

    @cached_property
    def by_hash(self) -> dict[str, ProjectClaim]:
        return {claim.block.hash: claim for own in self.by_article.values() for claim in own}

    @cached_property
    def topics(self) -> list[Topic]:
        return topics(self._graph)

    def ranked(self) -> list[ProjectClaim]:
        """Returns the open questions, and then the rest. Many leads come before any details."""
        asked = {c.block.hash[:LABEL_LENGTH]: c for c in self.by_hash.values()}
        questions = [asked[key] for key in self._questions if key in asked][:_MOST_QUESTIONS]
        queue = [
            ((rank + 25) * (1 + turn), rank, claim)
            for rank, key in enumerate(self._ranked_articles())
            for turn, claim in enumerate(self._best_first(self.by_article.get(key, [])))
        ]
        rest = (claim for *_, claim in sorted(queue, key=lambda entry: entry[:2]))
        return questions + [claim for claim in rest if not is_question(claim.block)]

    @cached_property
    def _questions(self) -> dict[str, None]:
        """The ids of the open questions, newest first."""
        questions = (item for item in self.open_items if item.kind == "question")
        return dict.fromkeys(key for item in questions for key in item.mentions)

    @cached_property
    def _graph(self) -> LinkGraph:
        """The links among the project's own articles."""
        resolver, ids, linking = self._wiki.resolver, set(self.article_ids), []
        for article in map(self._wiki.article, self.article_ids):
            names = [*Linking.of(article).names, *article.head.connects]
            targets = (resolver.resolve(x, Target("article", article.head.id)) for x in names)
            head = replace(article.head, sources=[], connects=[])
            linking.append(Linking(head, [t.id for t in targets if t and t.id in ids]))
        return LinkGraph(linking, resolver)

    def _ranked_articles(self) -> list[str]:
        """Takes from each topic in turn, and from a large one more often."""
        graph, never = self._graph, datetime.date.min
        newest = max((head.updated or never for head in graph.heads.values()), default=never)

        def weight(key: str) -> float:
            head = graph.heads[key]
            is_recent = (newest - (head.updated or never)).days < 14
            use = 1 + len(graph.backlinks[key]) + len(head.sources)
            use *= 3 if self._names_project(self._wiki.article(key).claims()[0]) else 1
            return use * (1.5 if is_recent else 1) * (1 if head.kind == "concept" else 0.4)

        queue = [
            ((0.5 + position) / math.sqrt(len(topic.articles) * weight(key)), key)
            for topic in self.topics
            for position, key in enumerate(sorted(topic.articles, key=weight, reverse=True))
        ]
        return [key for _, key in sorted(queue)]

    def _best_first(self, claims: list[ProjectClaim]) -> list[ProjectClaim]:
        def score(claim: ProjectClaim) -> float:
            block = claim.block
            if claim is claims[0] and block.kind == "paragraph":
                return math.inf
            cues = sum(bool(cue.search(block.plain)) for cue in (_DECISION, _TRAP, _UNFINISHED))
            is_key = block.section == KEY_POINTS
            return cues + self._names_project(block) / 2 + 1.5 * is_key - len(block.text) / 600

        return sorted(claims, key=score, reverse=True)

    def _names_project(self, block: Block) -> bool:
        return letters_of(self.project) in letters_of(block.plain)

    def _usable(self, article: Article) -> Iterator[ProjectClaim]:
        disputed = dispute_sides(article)
        for block in _self_contained(article.claims()):
            is_closed = is_question(block) and block.hash[:LABEL_LENGTH] not in self._questions
            is_prose = block.kind != "code" and len(block.plain) >= _SHORTEST_CLAIM
            if is_closed or not is_prose or block.start in disputed:
                continue
            if self._ledger.doubt(block) or self._ledger.author(block) == "draft":
                continue
            if not self.may_show(block, article):
                continue
            cited = (article.citations[x] for x in block.cites if x in article.citations)
            yield ProjectClaim(article, block, list(filter(self.is_own, cited)))

    def may_show(self, block: Block, article: Article) -> bool:
        is_foreign = self._index.of_block(block, article) - {self.project}
        return not is_foreign and not self._is_hidden(block, article)

    def is_own(self, citation: Citation) -> bool:
        names = map(self._index.spelled, self._index.of_citation(citation))
        return set(names) <= {self.project, ""}

    def _is_hidden(self, block: Block, article: Article) -> bool:
        """Tells whether a public site would leave out a part of the block, or a title in it."""
        origin = Target("article", article.head.id)
        targets = (self._wiki.resolver.resolve(link.name, origin) for link in block.links)
        names_withheld = self._is_public and any(t and t.id in self.withheld for t in targets)
        return names_withheld or is_unpublished(block, article)


def _self_contained(claims: list[Block]) -> Iterator[Block]:
    """Skips a list's introduction and its short items, which may mean the opposite without it."""
    introduction = None
    for block in claims:
        if block.kind != "bullet" or (introduction and introduction.section != block.section):
            introduction = block if block.plain.endswith(":") else None
        is_scrap = introduction and len(block.plain) < _SHORTEST_LIST_ITEM
        if not is_scrap and not block.plain.endswith(":"):
            yield block


def is_unpublished(block: Block, article: Article) -> bool:
    """Tells whether a block has a comment, or stands anywhere under History or Sources."""
    level = 7
    for heading in reversed(article.headings):
        if heading.start < block.start and heading.level < level:
            level = heading.level
            if heading.text.strip(" :").lower() in (HISTORY.lower(), SOURCES.lower()):
                return True
    return is_kept_by_code(block.section) or "%%" in block.text or "<!--" in block.text
