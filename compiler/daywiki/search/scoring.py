"""BM25 as a share of what a query could score, so that articles and passages compare."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from daywiki.search.documents import Document, Excerpt
from daywiki.search.store import SHELVES, DocumentStore, Shelf, Size
from daywiki.search.words import query_terms
from daywiki.wiki.text import one_line

_MOST_TERMS = 40
_SHORTEST_PREFIX = 3

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_NAME_WEIGHTS: dict[Shelf, float] = {"article": 1.0, "passage": 0.3}
_HISTORY_WEIGHT = 0.3
_BEST_EXCERPT_WEIGHT = 0.3
_PAIR_WEIGHT = 0.1
_VERBATIM_WEIGHT = 0.2


class Query(NamedTuple):
    text: str
    terms: list[str]
    """In order. A term that the wiki lacks has given way to those that it begins."""
    frequencies: dict[Shelf, dict[str, int]]


def read_query(text: str, store: DocumentStore) -> Query:
    frequencies: dict[Shelf, dict[str, int]] = {shelf: {} for shelf in SHELVES}

    def is_known(term: str) -> bool:
        for shelf in SHELVES:
            frequencies[shelf][term] = store.frequency(shelf, term)
        return any(frequencies[shelf][term] for shelf in SHELVES)

    terms: list[str] = []
    for term in list(dict.fromkeys(query_terms(text)))[:_MOST_TERMS]:
        if is_known(term):
            terms.append(term)
        elif len(term) >= _SHORTEST_PREFIX and term.isalpha():
            terms += filter(is_known, store.completions(term))
    return Query(one_line(text), terms, frequencies)


class Scorer:
    def __init__(self, query: Query, shelf: Shelf, size: Size) -> None:
        rarities = {
            term: math.log((size.documents + 1) / (query.frequencies[shelf][term] + 0.5))
            for term in query.terms
        }
        total = sum(rarities.values())
        self.weights: Mapping[str, float] = {t: rarity / total for t, rarity in rarities.items()}
        self._pairs = [
            (f" {first} {second} ", (self.weights[first] + self.weights[second]) / 2)
            for first, second in pairwise(query.terms)
        ]
        self.verbatim = query.text.strip("\"'“”«»").casefold() or query.text
        self._name_weight, self._mean_length = _NAME_WEIGHTS[shelf], size.mean_length

    def score(self, document: Document) -> float:
        names = f" {document.name_terms} "
        current = _joined([document.summary_terms, *_terms(document, current=True)])
        history = _joined(_terms(document, current=False))
        damping = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * document.length / self._mean_length
        score = 0.0
        for term, weight in self.weights.items():
            word = f" {term} "
            count = (current.count(word) + _HISTORY_WEIGHT * history.count(word)) / damping
            count += self._name_weight * names.count(word)
            score += weight * count / (count + _SATURATION)
        score += _PAIR_WEIGHT * sum(
            w for pair, w in self._pairs if pair in current or pair in names
        )
        best = max(map(self.coverage, document.excerpts), default=0)
        score += _BEST_EXCERPT_WEIGHT * best
        texts = [document.title, *(e.text for e in document.excerpts if not e.until)]
        return score + _VERBATIM_WEIGHT * self.is_verbatim_in("\n".join(texts))

    def coverage(self, excerpt: Excerpt) -> float:
        """The share of the query's weight that it holds."""
        terms = f" {excerpt.terms} "
        share = sum(weight for term, weight in self.weights.items() if f" {term} " in terms)
        return share * (_HISTORY_WEIGHT if excerpt.until else 1)

    def is_verbatim_in(self, text: str) -> bool:
        return self.verbatim in text.casefold()


def _terms(document: Document, *, current: bool) -> list[str]:
    return [excerpt.terms for excerpt in document.excerpts if (excerpt.until is None) == current]


def _joined(parts: list[str]) -> str:
    return f" {' | '.join(parts)} "
