"""The terms that `search` stores for a text, and those that it looks up for a query."""

import re
import unicodedata
from functools import lru_cache

from daywiki.search.terms import is_unspaced, terms

# Latin and Greek accents, and the vowel points of Hebrew and Arabic, which writers often omit.
_OPTIONAL_MARKS = re.compile(
    "(?<=[A-Za-z\u0391-\u03c9])[\u0300-\u036f]+|[\u0591-\u05bd\u05bf-\u05c2\u064b-\u0652]+"
)


def query_terms(text: str) -> list[str]:
    return terms(text if text.isascii() else " ".join(map(_unmarked, text.split())))


def stored_terms(text: str) -> str:
    """Joined by spaces. Chinese is also stored by the character, as one can be a whole word."""
    found = query_terms(text)
    if not text.isascii():
        pairs = [term for term in found if len(term) == 2 and is_unspaced(term)]
        found += dict.fromkeys("".join(pairs))
    return " ".join(found)


@lru_cache(maxsize=100_000)
def _unmarked(word: str) -> str:
    return _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word))
