"""Texts as TF-IDF vectors, and the pairs of them that are alike."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

Vector = dict[str, float]

_TELLING_WORDS = 12
_LEAST_SHARED = 3
_MOST_HOLDERS = 60
"""A word that tells this many texts apart from the rest pairs none of them."""


def vectors_of(counts: Mapping[str, Counter[str]]) -> dict[str, Vector]:
    """Each has length 1."""
    holders: Counter[str] = Counter()
    for words in counts.values():
        holders.update(words.keys())
    rarity = {word: math.log(1 + len(counts) / number) for word, number in holders.items()}
    vectors = {}
    for key, words in counts.items():
        weights = [rarity[w] * (1 + math.log(n)) if n > 1 else rarity[w] for w, n in words.items()]
        length = math.hypot(*weights)
        vectors[key] = dict(zip(words, [weight / length for weight in weights], strict=True))
    return vectors


def cosine(first: Vector, second: Vector) -> float:
    """Rounded, because the order of a sum changes its last digits from run to run."""
    return round(sum(first[word] * second[word] for word in first.keys() & second.keys()), 6)


def likely_pairs(vectors: Mapping[str, Vector]) -> Iterator[tuple[str, str]]:
    """Those that share some of their most telling words; far fewer than all pairs."""
    holders = defaultdict(list)
    for key, vector in sorted(vectors.items()):
        for word in heapq.nlargest(_TELLING_WORDS, vector, key=vector.__getitem__):
            holders[word].append(key)
    groups = (keys for keys in holders.values() if len(keys) <= _MOST_HOLDERS)
    shared = Counter(pair for keys in groups for pair in combinations(keys, 2))
    return (pair for pair, number in shared.items() if number >= _LEAST_SHARED)
