"""Decides which article each proposal of an answer goes to."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

import msgspec

from daywiki.markdown.links import Link
from daywiki.storage.text import fold, shorten, visible_line
from daywiki.wiki.ledger import Ledger, mark
from daywiki.wiki.names import slug, stored_title_key, title_key
from daywiki.wiki.proposals import Answer, Proposal
from daywiki.wiki.resolver import Target
from daywiki.wiki.values import Article, Block, Head
from daywiki.wiki.wiki import Wiki

_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Destination:
    id: str
    proposal: Proposal
    article: Article | None = None
    """None if the article does not exist yet."""
    refusal: str = ""
    is_refusal_final: bool = False

    @property
    def is_new(self) -> bool:
        return bool(self.id) and (self.article is None or bool(self.article.head.redirect))

    @property
    def title(self) -> str:
        return self.article.head.title if self.article else self.proposal.title

    @property
    def blocks(self) -> list[Block]:
        return self.article.blocks if self.article else []


@dataclass
class Names:
    """Finds articles by name, including those that the current answer creates."""

    wiki: Wiki
    ledger: Ledger
    _new: dict[str, str] = field(default_factory=dict)

    def destinations(self, answer: Answer) -> list[Destination]:
        """Returns one destination for each article, joining proposals for the same one."""
        joined: dict[str, Destination] = {}
        for number, proposal in enumerate(answer.articles):
            found = self._destination(_tidy(proposal))
            key = found.id or str(number)
            joined[key] = _joined(joined[key], found) if key in joined else found
        return list(joined.values())

    def withdraw(self, article_id: str) -> None:
        self._new = {key: new_id for key, new_id in self._new.items() if new_id != article_id}

    def find(self, name: str) -> str | None:
        """Returns the id of the article that `name` refers to."""
        key = title_key(name)
        if made := self._new.get(key) or self._new.get(title_key(name.rpartition("/")[2])):
            return made
        target = self.wiki.resolver.resolve(name) if name.strip() else None
        if target and target.kind == "article" and self._is_overview(target.id):
            return self._by_title.get(key, target.id)
        return target.id if target and target.kind == "article" else self._by_title.get(key)

    def link_target(self, link: Link, origin: str) -> str | None:
        """Returns the target to write for a link in `origin`, or None for no link."""
        article_id = self.find(link.name)
        if article_id:
            return article_id if article_id != origin else None
        target = self.wiki.resolver.resolve(link.name, Target("article", origin))
        return target.id if target and target.kind == "log" else None

    def deleted_blocks(self, destination: Destination) -> set[str]:
        """Returns the hashes of the blocks that a person deleted, even before moving the file."""
        former_id = self._deleted_id(destination.title) if destination.article else ""
        written = set().union(*map(self.ledger.standing_blocks, (destination.id, former_id)))
        return written - {block.hash for block in destination.blocks}

    def is_taken(self, alias: str, by_other_than: str) -> bool:
        key = title_key(alias)
        return (self._by_title.get(key) or self._new.get(key) or by_other_than) != by_other_than

    def _destination(self, proposal: Proposal) -> Destination:
        if proposal.target:
            if (article_id := self.find(proposal.target)) and not self._is_overview(article_id):
                return self._at(article_id, proposal)
            refusal = f"there is no article `{proposal.target}`; a new one has a null target"
            return Destination("", proposal, refusal=refusal)
        if not proposal.title:
            return Destination("", proposal, refusal="a new article needs a title")
        key = title_key(proposal.title)
        if article_id := self._by_title.get(key) or self._new.get(key):
            return self._at(article_id, proposal)
        article_id = self._free_id(proposal)
        if self._deleted_id(proposal.title):
            refusal = "the owner deleted this article"
            return Destination("", proposal, refusal=refusal, is_refusal_final=True)
        self._new[key] = article_id
        for name in (article_id, article_id.rpartition("/")[2], *proposal.aliases):
            if title_key(name) not in self._by_title:
                self._new.setdefault(title_key(name), article_id)
        return self._at(article_id, proposal)

    def _is_overview(self, article_id: str) -> bool:
        return article_id in self.wiki.heads and self.wiki.heads[article_id].kind == "overview"

    def _at(self, article_id: str, proposal: Proposal) -> Destination:
        exists = article_id in self.wiki.heads
        return Destination(article_id, proposal, self.wiki.article(article_id) if exists else None)

    def _free_id(self, proposal: Proposal) -> str:
        """Returns an id for a new article that is free even if the file system ignores case."""
        stem = f"{proposal.kind}s/{slug(proposal.title)}"
        taken = self._folded_ids.union(self._new.values())
        numbered = (f"{stem}-{number}" for number in count(2))
        return next(key for key in chain([stem], numbered) if key not in taken)

    def _deleted_id(self, title: str) -> str:
        """Returns the id of the deleted article that had this title, or an empty string."""
        stored = stored_title_key(title)
        for article_id in self._deleted.get(mark("name", stored), []):
            # "Canvas" and "Canva" have one mark, so the file's name tells which was deleted.
            name = article_id.rpartition("/")[2]
            if stored_title_key(name) != stored or title_key(name) == title_key(title):
                return article_id
        return ""

    def _is_emptied_draft(self, article_id: str) -> bool:
        """Tells whether compile turned this draft into a redirect, which frees its title and id."""
        redirect = self.wiki.heads[article_id].redirect
        return bool(redirect) and mark("redirect", redirect) in self.ledger.marks(article_id)

    @cached_property
    def _heads(self) -> list[Head]:
        heads = self.wiki.heads.values()
        return [head for head in heads if not (head.redirect and self._is_emptied_draft(head.id))]

    @cached_property
    def _folded_ids(self) -> set[str]:
        return {fold(head.id) for head in self._heads}

    @cached_property
    def _by_title(self) -> dict[str, str]:
        ids: dict[str, str] = {}
        titles = ((head.title, head) for head in self._heads)
        aliases = ((alias, head) for head in self._heads for alias in head.aliases)
        for name, head in chain(titles, aliases):
            moved = self.wiki.resolver.resolve(head.id) if head.redirect else None
            is_article = not head.redirect or (moved and moved.kind == "article")
            if is_article and not self._is_overview(moved.id if moved else head.id):
                ids.setdefault(title_key(name), moved.id if moved else head.id)
        return ids

    @cached_property
    def _deleted(self) -> dict[str, list[str]]:
        """The ids of deleted articles, by their marks in the ledger."""
        ids: dict[str, list[str]] = {}
        for article_id in sorted(self.ledger.gone_articles()):
            for item in self.ledger.marks(article_id):
                ids.setdefault(item, []).append(article_id)
        return ids


def _tidy(proposal: Proposal) -> Proposal:
    def name(text: str, limit: int) -> str:
        return shorten(visible_line(text), limit)

    tags = ("-".join(name(tag, 40).lower().lstrip("#").split()) for tag in proposal.tags)
    aliases = (name(alias, 100) for alias in proposal.aliases)
    return msgspec.structs.replace(
        proposal,
        title=name(proposal.title, _LONGEST_TITLE),
        summary=name(proposal.summary, 400),
        tags=list(filter(None, tags))[:8],
        aliases=list(filter(None, aliases))[:8],
    )


def _joined(first: Destination, second: Destination) -> Destination:
    one, other = first.proposal, second.proposal
    proposal = msgspec.structs.replace(
        one,
        summary=other.summary or one.summary,
        aliases=one.aliases + other.aliases,
        tags=one.tags + other.tags,
        related=one.related + other.related,
        edits=one.edits + other.edits,
        same_topic_as=one.same_topic_as + other.same_topic_as,
    )
    return Destination(first.id, proposal, first.article)
