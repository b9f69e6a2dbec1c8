"""Communities with names that a reader understands."""

import re
from collections import Counter
from typing import NamedTuple

from daywiki.graph.links import LinkGraph
from daywiki.wiki.text import fold, shorten
from daywiki.wiki.values import Head

UNSORTED = "Other articles"

_LEAST_FIT = 0.3
_LONGEST_NAME = 48


class Topic(NamedTuple):
    name: str
    articles: list[str]
    """The most linked first."""


def topics(graph: LinkGraph) -> list[Topic]:
    """Each article is in one topic. Those without links come last, together."""
    everywhere = Counter(tag for head in graph.heads.values() for tag in _tags(head))
    found: dict[str, Topic] = {}
    for group in graph.communities:
        if len(group) > 1:
            name = _name([graph.heads[article] for article in group], everywhere)
            if fold(name) in found or name == UNSORTED:
                name = f"{name} ({group[0]})"
            found[fold(name)] = Topic(name, group)
    alone = [group[0] for group in graph.communities if len(group) == 1]
    return [*found.values(), *([Topic(UNSORTED, alone)] if alone else [])]


def _name(members: list[Head], everywhere: Counter[str]) -> str:
    """The tags that best tell these articles from all others, or else the leading title."""
    inside = Counter(tag for head in members for tag in _tags(head))
    fit = {tag: 2 * n / (len(members) + everywhere[tag]) for tag, n in inside.items() if n > 1}
    best = sorted(fit, key=lambda tag: (-fit[tag], tag))
    if not best or fit[best[0]] < _LEAST_FIT:
        leading = next((head for head in members if head.kind == "concept"), members[0])
        return shorten(leading.title, _LONGEST_NAME)
    first = best[0]
    second = next((tag for tag in best if tag not in first and first not in tag), None)
    chosen = [first, second] if second and fit[second] > 0.6 * fit[first] else [first]
    name = " & ".join(_as_in_titles(tag, members) for tag in chosen)
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _tags(head: Head) -> list[str]:
    return list(dict.fromkeys(filter(None, map(fold, head.tags))))


def _as_in_titles(tag: str, members: list[Head]) -> str:
    """`sqlite` becomes `SQLite` where titles spell it so."""
    words = re.split(r"[-_]", tag)
    pattern = re.compile(rf"\b{'[-_ ]'.join(map(re.escape, words))}\b", re.IGNORECASE)
    spellings = Counter(match for head in members for match in pattern.findall(head.title))
    usual = spellings.most_common(1)[0][0] if spellings else " ".join(words).strip() or tag
    return usual.lower() if usual.istitle() else usual
