"""Finds the passages that claims without citations may have come from.

A log may be in another language than the article, and then shares only code names, numbers and
borrowed words with it. Single passages often have none of these, so whole entries are ranked too.
What that misses is looked up once more, by words that the model gives in the logs' language.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import chain, zip_longest
from typing import NamedTuple

from daywiki.markdown.parser import parse_fragment, plain_text
from daywiki.search.terms import terms
from daywiki.tend.audit.selection import OpenClaim
from daywiki.tend.audit.sources import LoggedPassage, SourceLogs
from daywiki.wiki.values import LABEL_LENGTH, Article, is_listing

_RARE_PASSAGES = 60
"""Outside the article's sources, only terms that at most this many passages have are looked up."""
_OUTSIDE_WEIGHT = 0.5
_OUTSIDE_ENTRIES = 3
_TERMS_LOOKED_UP, _CANDIDATES, _PASSAGES_PER_CLAIM = 24, 60, 4
_MATCHED_WEIGHT = 0.2
_WORTHWHILE_SHARE = 0.25
"""A further passage must add this share of what the claim's best passage matches."""
_LIKELY_RELEVANCE = 0.3
_LEADS_PER_SEARCH, _LEAD_SHARE = 4, 0.25
"""A lead must match this share of a search, by the rarity of its words."""
_LONG_ENTRY_BYTES = 9000
_DISTANCES = (2, 6, 15)
_CODE_SPAN = re.compile(r"`([^`\n]{3,}?)(?:\(\))?`")
_TIME = re.compile(r"\b\d\d:\d\d\b")

Scores = dict[LoggedPassage, float]


class FoundPassages(NamedTuple):
    """Passages, best first."""

    likely: list[LoggedPassage]
    further: list[LoggedPassage]
    """For the room that is left in a request."""


class PassageSearch:
    """Indexes all logs in memory."""

    def __init__(self, logs: SourceLogs) -> None:
        self._logs = logs
        self._terms: dict[LoggedPassage, frozenset[str]] = {}
        self._postings: dict[str, dict[str, list[LoggedPassage]]] = defaultdict(dict)
        self._frequency: Counter[str] = Counter()
        for item in (i for log_id in logs.ids() for entry in logs.entries(log_id) for i in entry):
            title = item.entry.title if item.position == 0 else ""
            self._terms[item] = frozenset(terms(f"{title}\n{item.passage.text}"))
            self._frequency.update(self._terms[item])
            for term in self._terms[item]:
                self._postings[term].setdefault(item.log_id, []).append(item)
        self.by_label = {item.passage.id[:LABEL_LENGTH]: item for item in self._terms}

    def find(
        self, claims: Sequence[OpenClaim], may_cite: Callable[[LoggedPassage], bool]
    ) -> FoundPassages:
        """Ranks passages for claims of one article."""
        article = claims[0].article
        first = list(dict.fromkeys(key for claim in claims for key in claim.searched_logs or ()))
        wordings = [_claim_terms(claim) for claim in claims]
        relevance = self._entry_relevance(article, wordings, first, may_cite)
        covers = [self._cover(wording, first, relevance) for wording in wordings]
        for claim, cover in zip(claims, covers, strict=True):
            cover[1:1] = list(self._holding_code(claim, cover, first, relevance))
        hits = [item for row in zip_longest(*covers) for item in row if item]
        for cover in covers:  # an entry that answers claims best is relevant, however long it is
            for item in cover[:1]:
                relevance[item.siblings[0]] += 1 / len(covers)
        ranked = sorted(relevance, key=lambda opening: -relevance[opening])
        outside = [opening for opening in ranked if first and opening.log_id not in first]
        left_out = set(outside[_OUTSIDE_ENTRIES:])
        ranked = [opening for opening in ranked if opening not in left_out]
        best_of_logs = {o.log_id: o for o in reversed(ranked) if o.log_id in first}.values()
        close = [o for o in ranked if relevance[o] >= _LIKELY_RELEVANCE or o in best_of_logs]
        short = [o for o in close if _is_short(o)]
        likely = chain(
            (shown for item in hits for shown in item.with_context),
            (item for opening in short[:2] for item in opening.siblings),
            (near for item in hits for near in item.neighbours(1)),
            (item for opening in short for item in opening.siblings),
            (near for item in hits if item.siblings[0] in close for near in item.neighbours(4)),
        )
        further = (item for opening in ranked for item in _near_hits(opening, hits))
        return FoundPassages(list(dict.fromkeys(likely)), list(further))

    def leads(
        self, words: str, claim: OpenClaim, is_wanted: Callable[[LoggedPassage], bool]
    ) -> list[LoggedPassage]:
        """Returns the best passages that have two or more of a model's search words."""
        first, known = list(claim.searched_logs or ()), self._frequency
        wanted = [term for term in dict.fromkeys(terms(words)) if term in known]
        weights = {term: self._rarity(term) for term in wanted[:_TERMS_LOOKED_UP]}
        least, scores = _LEAD_SHARE * sum(weights.values()), Scores()
        for item in dict.fromkeys(x for term in weights for x in self._having(term, first)):
            own = [weight for term, weight in weights.items() if term in self._terms[item]]
            if len(own) >= min(2, len(weights)) and sum(own) >= least and is_wanted(item):
                scores[item] = (
                    sum(own) * _weight(item, first) / (20 + len(self._terms[item])) ** 0.3
                )
        return nlargest(_LEADS_PER_SEARCH, scores, key=scores.__getitem__)

    def _rarity(self, term: str) -> float:
        return math.log(1 + len(self._terms) / (1 + self._frequency[term]))

    def _having(self, term: str, first: Sequence[str]) -> Iterator[LoggedPassage]:
        by_log = self._postings.get(term, {})
        if not first or self._frequency[term] <= _RARE_PASSAGES:
            return chain.from_iterable(by_log.values())
        return chain.from_iterable(by_log[log_id] for log_id in first if log_id in by_log)

    def _entry_relevance(
        self,
        article: Article,
        wordings: Iterable[list[str]],
        first: Sequence[str],
        may_cite: Callable[[LoggedPassage], bool],
    ) -> Scores:
        """Scores entries, each under its first passage. The best has about 1."""
        # The lines under Sources often retell the entry, or give its time.
        notes = [
            (log_id, block.plain)
            for block in article.blocks
            if is_listing(block.section) and block.links
            if (log_id := self._logs.source(block.links[0].name))
        ]
        names = " ".join([article.head.title, *article.head.aliases, *(text for _, text in notes)])
        scores = {entry[0]: 0.0 for log_id in first for entry in self._logs.entries(log_id)}
        for term, count in Counter(chain(terms(names), *wordings)).items():
            weight = self._rarity(term) ** 2 * (1 + math.log(count))
            for opening in dict.fromkeys(item.siblings[0] for item in self._having(term, first)):
                scores[opening] = scores.get(opening, 0) + weight
        scores = {
            opening: score / (10 + len(opening.siblings)) ** 0.4 * _weight(opening, first)
            for opening, score in scores.items()
            if may_cite(opening)
        }
        best = max(scores.values(), default=0) or 1
        times = {(log_id, time) for log_id, text in notes for time in _TIME.findall(text)}
        return {o: s / best + 0.5 * ((o.log_id, o.entry.time) in times) for o, s in scores.items()}

    def _cover(
        self, wording: list[str], first: Sequence[str], relevance: Scores
    ) -> list[LoggedPassage]:
        """Picks a claim's best passage, then the best for the terms that are still unmatched."""
        weights = {term: self._rarity(term) ** 2 for term in wording}
        totals: Scores = defaultdict(float)
        for term in nlargest(_TERMS_LOOKED_UP, weights, key=weights.__getitem__):
            for item in self._having(term, first):
                totals[item] += weights[term]
        priors: Scores = {
            item: (0.5 + relevance[item.siblings[0]])
            * _weight(item, first)
            / (20 + len(self._terms[item])) ** 0.3
            for item in nlargest(_CANDIDATES, totals, key=totals.__getitem__)
            if item.siblings[0] in relevance
        }
        matches = {item: [t for t in wording if t in self._terms[item]] for item in priors}
        chosen: list[LoggedPassage] = []
        candidates, least = list(priors), 0.0

        def gain(item: LoggedPassage) -> float:
            return sum(map(weights.__getitem__, matches[item])) * priors[item]

        while candidates and len(chosen) < _PASSAGES_PER_CLAIM:
            best = max(candidates, key=gain)
            least = least or gain(best) * _WORTHWHILE_SHARE
            if gain(best) < least:
                break
            candidates.remove(best)
            chosen.append(best)
            for term in matches[best]:
                weights[term] *= _MATCHED_WEIGHT
        return chosen

    def _holding_code(
        self, claim: OpenClaim, cover: list[LoggedPassage], first: Sequence[str], relevance: Scores
    ) -> Iterator[LoggedPassage]:
        """Yields a passage for each code span of the claim that `cover` lacks, from any log."""
        for code in _CODE_SPAN.findall(claim.text):
            words = [term for term in terms(code) if term in self._frequency]
            if words and not any(code in item.passage.text for item in cover):
                by_log = self._postings[min(words, key=self._frequency.__getitem__)]
                holders = (i for own in by_log.values() for i in own if code in i.passage.text)
                ranked = [i for i in holders if i.siblings[0] in relevance]
                yield from nlargest(
                    1, ranked, key=lambda i: (i.log_id in first, relevance[i.siblings[0]])
                )


def _claim_terms(claim: OpenClaim) -> list[str]:
    words = plain_text(parse_fragment(claim.text).tokens, link_targets=False)
    return list(dict.fromkeys(terms(f"{claim.heading}\n{words}")))


def _is_short(opening: LoggedPassage) -> bool:
    return sum(item.size for item in opening.siblings) <= _LONG_ENTRY_BYTES


def _near_hits(opening: LoggedPassage, hits: Sequence[LoggedPassage]) -> list[LoggedPassage]:
    """Returns an entry's passages. Of a long entry with hits, it returns those around them."""
    own = [hit for hit in hits if hit.siblings is opening.siblings]
    if not own or _is_short(opening):
        return opening.siblings
    return list(dict.fromkeys(x for far in _DISTANCES for hit in own for x in hit.neighbours(far)))


def _weight(item: LoggedPassage, first: Sequence[str]) -> float:
    return 1 if item.log_id in first else _OUTSIDE_WEIGHT
