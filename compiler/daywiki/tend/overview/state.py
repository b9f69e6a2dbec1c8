"""Tells what a project's overview has now, and whether it is due."""

from collections.abc import Iterator
from functools import cached_property

from daywiki.activity.values import OpenItem
from daywiki.storage.text import counted
from daywiki.tend.overview.claims import FEWEST_ARTICLES, ProjectClaims
from daywiki.tend.overview.listed import ListedLine, action_lines, dispute_lines
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.overviews import (
    BlockHeirs,
    free_overview_id,
    overviews_of,
    was_overview_deleted,
    writings_of,
)
from daywiki.wiki.values import LABEL_LENGTH, LOGGED_ACTIONS, Article, Block, cited_labels
from daywiki.wiki.visibility import has_spanning_comment
from daywiki.wiki.wiki import Wiki

UNSOURCED = "*(unsourced)*"
"""Ends a statement that rests on a claim without citations."""

_MUCH_GROWTH = 0.2
"""The share of a project's articles that may be newer than its overview."""


class OverviewState:
    def __init__(self, wiki: Wiki, ledger: Ledger, project: str) -> None:
        self.wiki, self.ledger, self.project = wiki, ledger, project
        head = next(iter(overviews_of(wiki, project)), None)
        self.article: Article | None = wiki.article(head.id) if head else None
        self.id = head.id if head else free_overview_id(wiki, project)
        self.blocks = self.article.blocks if self.article else []
        self.writings = writings_of(wiki, ledger, self.id) if head else {}

    @cached_property
    def claims(self) -> ProjectClaims:
        is_private = bool(self.article and self.article.head.private)
        return ProjectClaims(self.wiki, self.ledger, self.project, is_private=is_private)

    @cached_property
    def written(self) -> list[Block]:
        """The blocks that daywiki wrote, which a refresh replaces."""
        return [b for b in self.blocks if not b.period and self.ledger.author(b) == "model"]

    @cached_property
    def written_items(self) -> list[Block]:
        """Those that are no statements, under any heading. No statement can link to a log."""
        find = self.wiki.resolver.find
        first = ((b, find(b.links[0].name) if b.links else None) for b in self.written)
        return [b for b, to in first if b.section == LOGGED_ACTIONS or (to and to.kind == "log")]

    @cached_property
    def deleted(self) -> set[str]:
        """The hashes of the blocks that a person deleted or reworded. An empty page has none."""
        present = {block.hash for block in self.blocks}
        return self.ledger.standing_blocks(self.id) - present if present else set()

    @cached_property
    def declined(self) -> set[str]:
        """The hashes of the claims behind those blocks."""
        rests = (pair for writing in self.writings.values() for pair in writing.items())
        keys = (key for own, keys in rests if self._lineage.of(own) & self.deleted for key in keys)
        return {heir for key in keys for heir in self._lineage.of(key)}

    @property
    def may_write(self) -> bool:
        if not self.article:
            is_tiny = len(self.claims.article_ids) < FEWEST_ARTICLES
            return not is_tiny and not was_overview_deleted(self.wiki, self.ledger, self.project)
        return not (self.article.head.problems or has_spanning_comment(self.wiki, self.id))

    def reasons(self) -> Iterator[str]:
        """Yields why the statements are due. Each continues a sentence about the overview."""
        if not self.writings or not self.blocks:
            yield "is missing"
            return
        position, rests = max(self.writings.items())
        heirs = {key: self._lineage.of(key) for key in rests}
        present = {block.hash: block for block in self.written if block.is_claim}
        changed, sourced = set[str](), 0
        for key, basis in rests.items():
            if heirs[key] & self.deleted:
                continue
            block = next((present[heir] for heir in heirs[key] if heir in present), None)
            now = {old: self._lineage.of(old) & self.claims.by_hash.keys() for old in basis}
            changed.update(old for old, found in now.items() if not (found and block))
            is_cited = all(self.claims.by_hash[x].citations for xs in now.values() for x in xs)
            sourced += bool(block and block.text.endswith(UNSOURCED) and is_cited)
        if changed:
            yield f"rests on {counted(len(changed), 'claim')} that changed"
        if sourced >= max(1, len(rests) // 5):
            yield f"can now cite sources for {counted(sourced, 'statement')}"
        others = present.keys() - set[str]().union(*heirs.values())
        if any(others & rests.keys() for rests in self.writings.values()) and not self.deleted:
            yield "mixes two versions"
        new = self._articles_since(position)
        if new >= max(FEWEST_ARTICLES, _MUCH_GROWTH * len(self.claims.article_ids)):
            yield f"lacks {new} new articles"

    @cached_property
    def logged_items(self) -> list[OpenItem]:
        """The open items that are in logs and in no article, newest first."""
        return [item for item in self.claims.open_items if item.label]

    @cached_property
    def listed(self) -> dict[str, ListedLine]:
        """The lines for the open disputes and the open items of the logs, by their hashes."""
        actions = action_lines(self.wiki, self.logged_items, self.ledger.forgotten)
        return {line.hash: line for line in (*dispute_lines(self.wiki, self.claims), *actions)}

    def has_outdated_items(self) -> bool:
        """Tells whether it lists or quotes an item that is no longer open, or lacks one that is."""
        present = self.written_items
        cited = {c.label[:LABEL_LENGTH] for line in self.listed.values() for c in line.citations}
        is_stale = cited_labels(present) - cited or any(b.hash not in self.listed for b in present)
        missing = self.listed.keys() - self.deleted - {block.hash for block in self.blocks}
        return bool((self.written and missing) or is_stale)

    @cached_property
    def _lineage(self) -> BlockHeirs:
        return BlockHeirs(self.ledger)

    def _articles_since(self, position: int) -> int:
        """Counts the articles that compiles have started since. Splits and renames start none."""
        known, new = set[str](), set[str]()
        for number, record in enumerate(self.ledger.records):
            if record.author != "draft":
                if number > position and record.type == "compile":
                    new |= record.articles.keys() - known
                known.update(record.articles)
        return len(new.intersection(self.claims.article_ids))
