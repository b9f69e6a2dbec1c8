"""Finds the signs that an article needs tending: repeats, old passing states and two topics."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nlargest
from typing import NamedTuple

from daywiki.evidence.dates import block_span
from daywiki.search.similarity import cosine, vectors_of
from daywiki.search.terms import terms
from daywiki.storage.text import digest
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.values import KEY_POINTS, Article, Block
from daywiki.wiki.wiki import Wiki

_PASSING = re.compile(
    r"\b(not yet|yet to be|still (needs?|pending|open|fail|running|unverified)|for now|in progress"
    r"|waiting (for|on) (CI|review|the (user|owner|build|release))|next steps?|remains? to be"
    r"|(has|have) not been (tested|verified|run|pushed|merged)"
    r"|(is|are|remains?) (untested|pending|unverified)|пока не|ещё не|еще не|в процессе)",
    re.IGNORECASE,
)
_PASSING_DAYS = 30
_SAME_WORDS = 0.7
"""Two blocks repeat each other if the longer has this much of the shorter one's words."""
_FEWEST_WORDS = 6
_SUMMED_UP = 0.34
"""What a repeat of the lead or of a key point counts, as those are meant to sum up the rest."""
_FOREIGN_LIKENESS = 0.06


def pair_key(first: str, second: str) -> str:
    """Returns the key under which the ledger records that two articles are not to be merged."""
    return digest("merge", *sorted((first, second)))


class RepeatedClaim(NamedTuple):
    block: Block
    first: Block
    weight: float


def repeats_in(claims: Iterable[Block]) -> Iterator[RepeatedClaim]:
    """Yields the claims that have nearly the words of an earlier one."""
    earlier: list[tuple[Block, set[str]]] = []
    for block in claims:
        if block.kind != "code" and len(words := set(terms(block.plain))) >= _FEWEST_WORDS:
            found = (
                RepeatedClaim(block, first, 1 if _tier(first) == _tier(block) else _SUMMED_UP)
                for first, old in earlier
                if len(words & old) >= _SAME_WORDS * min(len(words), len(old))
            )
            yield from nlargest(1, found, key=lambda repeat: repeat.weight)
            earlier.append((block, words))


def _tier(block: Block) -> str | None:
    return block.section if block.section in ("", KEY_POINTS) else None


class Reasons:
    """Gives each sign as a key. The ledger keeps the keys of those that a model has let stand."""

    def __init__(self, wiki: Wiki, ledger: Ledger) -> None:
        self._wiki, self._ledger = wiki, ledger
        latest = max((log.date for log in wiki.log_heads.values() if log.date), default=None)
        self._long_ago = (latest or datetime.date.today()) - datetime.timedelta(_PASSING_DAYS)

    def keys(self, article: Article) -> list[str]:
        """Returns the keys that say that this article was seen in this state."""
        signs = [*self.repeats(article), *self.passing(article), *self.second_topic(article)]
        return [article.head.bulk.fingerprint, *signs]

    def repeats(self, article: Article) -> dict[str, float]:
        """Gives the key of each repeat, with how much it counts."""
        found = {digest("repeat", r.block.hash): r.weight for r in repeats_in(article.claims())}
        return {key: found[key] for key in self._unsettled(found)}

    def passing(self, article: Article) -> list[str]:
        """Finds the claims that tell how work stood, and that no recent log has confirmed."""
        worded = (b for b in article.claims() if b.kind != "code" and _PASSING.search(b.plain))
        return self._unsettled(
            digest("passing", block.hash)
            for block in worded
            if (span := block_span(block, article, self._wiki)) and span[1].date < self._long_ago
            if self._ledger.author(block) != "person"
        )

    def second_topic(self, article: Article) -> list[str]:
        """Returns one key if sections unlike the lead hold a third of the article's words.

        It returns none if the ledger has that key as settled.
        """
        sections: dict[str, Counter[str]] = {}
        for block in article.claims():
            heading = article.heading_above(block)
            name = heading.text if heading and heading.level > 1 else ""
            words = sections.setdefault(name, Counter(terms(name or article.head.title)))
            words.update(terms(block.plain))
        vectors = vectors_of(sections)
        lead = vectors.get("")
        foreign = [
            key for key in sections if lead and cosine(vectors[key], lead) < _FOREIGN_LIKENESS
        ]
        sizes = {name: words.total() for name, words in sections.items()}
        is_much = foreign and 3 * sum(sizes[name] for name in foreign) >= sum(sizes.values())
        return self._unsettled([digest("topics", article.head.id, *foreign)] if is_much else [])

    def _unsettled(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if key not in self._ledger.settled]
