"""Packs claims and passages into requests: small articles together, a large one by sections."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest

from daywiki.storage.text import json_size
from daywiki.tend.audit.retrieval import FoundPassages, PassageSearch
from daywiki.tend.audit.selection import OpenClaim
from daywiki.tend.audit.sources import LoggedPassage
from daywiki.wiki.projects import ProjectIndex

_BYTES_PER_CLAIM, _MOST_CLAIMS = 900, 80
"""These limit the claims in a request, so that the answer stays short enough to be careful."""
_SEARCHED_SHARE = 0.14
"""The share of a request that one article's uncited claims may take. The rest is for passages."""
_CITED_SHARE = 0.45
"""The share that the cited passages of one claim may take."""
_LEADS_SHARE = 0.6
"""The share that the passages for one article's second readings may take."""
_LIKELY_BYTES, _LIKELY_PER_CLAIM_BYTE = 9000, 6
_FURTHER_BYTES, _FURTHER_PER_CLAIM_BYTE = 4000, 8
"""These limit the less likely passages, so that a few claims do not pay for a full request."""
_ARTICLE_BYTES = 300
_RELATED_TRIED, _OTHERS_TRIED = 20, 10


@dataclass(frozen=True)
class Portion:
    """The claims of one article that go into one request, with the passages to show for them."""

    claims: dict[OpenClaim, list[LoggedPassage]]
    """Each claim, with those of its cited passages that are shown."""
    needed: list[LoggedPassage]
    further: list[LoggedPassage]
    may_cite: Callable[[LoggedPassage], bool]

    @cached_property
    def size(self) -> int:
        """The bytes of its claims."""
        headings = {claim.heading for claim in self.claims}
        return _ARTICLE_BYTES + sum(map(json_size, headings)) + sum(c.size for c in self.claims)


@dataclass
class Pack:
    """What one request holds."""

    room: int
    """The bytes that are still free."""
    portions: list[Portion] = field(default_factory=list)
    passages: dict[LoggedPassage, None] = field(default_factory=dict)
    """The most needed first."""
    _headers: set[tuple[str, int]] = field(default_factory=set)

    @property
    def claims(self) -> list[OpenClaim]:
        return [claim for portion in self.portions for claim in portion.claims]

    def size_of(self, passages: Iterable[LoggedPassage]) -> int:
        """Returns the bytes that showing these passages would add."""
        new = {item for item in passages if item not in self.passages}
        headers = {header for item in new for header in item.headers} - self._headers
        return sum(item.size for item in new) + sum(size for _, size in headers)

    def show(self, passages: Iterable[LoggedPassage]) -> None:
        """Adds the passages for which there is room."""
        for item in passages:
            if item.size <= self.room and (size := self.size_of([item])) <= self.room:
                self.room -= size
                self.passages[item] = None
                self._headers.update(item.headers)

    def add(self, portion: Portion) -> None:
        self.portions.append(portion)
        self.room -= portion.size
        self.show(portion.needed)


class Packer:
    """Decides from the open claims alone, so that a stopped run's request is made again."""

    def __init__(
        self, room: int, search: Callable[[], PassageSearch], projects: ProjectIndex
    ) -> None:
        self._room, self._search, self._projects = room, search, projects
        self._most_claims = min(_MOST_CLAIMS, room // _BYTES_PER_CLAIM)
        self._portions: dict[str, tuple[Sequence[OpenClaim], Portion]] = {}

    def pack(self, waiting: Sequence[Sequence[OpenClaim]]) -> Pack:
        """Takes the first article's claims, and adds the articles that need the least new text."""
        pack = Pack(self._room)
        pack.add(self._portion(waiting[0]))
        logs = set(waiting[0][0].article.head.sources)
        related = (own for own in waiting[1:] if logs.intersection(own[0].article.head.sources))
        tried = [*islice(related, _RELATED_TRIED), *waiting[1 : _OTHERS_TRIED + 1]]
        portions = [self._portion(own) for own in {own[0]: own for own in tried}.values()]
        while True:
            free_claims = self._most_claims - len(pack.claims)
            portions = [portion for portion in portions if len(portion.claims) <= free_claims]
            sized = [(p, p.size + pack.size_of(p.needed)) for p in portions]
            sized = [(portion, size) for portion, size in sized if size <= pack.room]
            if not sized:
                break
            best, _ = min(sized, key=lambda pair: pair[1] / pair[0].size)
            pack.add(best)
            portions = [portion for portion, _ in sized if portion is not best]
        claimed = sum(portion.size for portion in pack.portions)
        pack.room = min(pack.room, _FURTHER_BYTES + _FURTHER_PER_CLAIM_BYTE * claimed)
        in_turn = zip_longest(*(portion.further for portion in pack.portions))
        pack.show(item for row in in_turn for item in row if item)
        return pack

    def _portion(self, claims: Sequence[OpenClaim]) -> Portion:
        article_id = claims[0].article.head.id
        if article_id not in self._portions or self._portions[article_id][0] is not claims:
            self._portions[article_id] = claims, self._with_passages(self._first_sections(claims))
        return self._portions[article_id][1]

    def _first_sections(self, claims: Sequence[OpenClaim]) -> dict[OpenClaim, list[LoggedPassage]]:
        """Returns the first claims that fit, ending with a section if that wastes little."""
        trial = Pack(self._room - _ARTICLE_BYTES)
        taken: list[tuple[OpenClaim, list[LoggedPassage]]] = []
        searched_room, leads = self._room * _SEARCHED_SHARE, Pack(int(self._room * _LEADS_SHARE))
        for claim in claims:
            cited = self._shown_citations(claim)
            own_leads = self._leads(claim.leads)
            shown = [each for item in cited for each in item.with_context] + own_leads
            trial.room -= claim.size + json_size(claim.heading) + 6 * len(cited)
            searched_room -= claim.size * (claim.searched_logs is not None)
            is_full = trial.size_of(shown) > trial.room or searched_room < 0
            is_full |= leads.size_of(own_leads) > leads.room
            if taken and (is_full or len(taken) == self._most_claims):
                ends = [n for n, (c, _) in enumerate(taken, 1) if c.heading != claim.heading]
                return dict(taken[: ends[-1]] if ends and 2 * ends[-1] > len(taken) else taken)
            trial.show(shown)
            leads.show(own_leads)
            taken.append((claim, cited))
        return dict(taken)

    def _leads(self, labels: Iterable[str]) -> list[LoggedPassage]:
        known = (self._search().by_label.get(label) for label in labels)
        return [each for item in known if item for each in item.with_context]

    def _shown_citations(self, claim: OpenClaim) -> list[LoggedPassage]:
        """Returns the first cited passage, and as many of the latest as fit."""
        trial, shown = Pack(int(self._room * _CITED_SHARE)), set(claim.cited[:1])
        for item in [*claim.cited[:1], *reversed(claim.cited[1:])]:
            if trial.size_of(item.with_context) <= trial.room:
                trial.show(item.with_context)
                shown.add(item)
        return [item for item in claim.cited if item in shown]

    def _with_passages(self, claims: dict[OpenClaim, list[LoggedPassage]]) -> Portion:
        searched = [claim for claim in claims if claim.searched_logs is not None]
        own_logs = {log_id for claim in searched for log_id in claim.searched_logs or ()}
        cited = [item for own in claims.values() for item in own]
        cited = list(dict.fromkeys([*cited, *(x for item in cited for x in item.with_context)]))
        projects = self._projects.of_article(next(iter(claims)).article.head.id)

        def may_cite(item: LoggedPassage) -> bool:
            project = item.entry.project
            is_foreign = project and projects and self._projects.spelled(project) not in projects
            return not is_foreign or item.log_id in own_logs or item in cited

        found = self._search().find(searched, may_cite) if searched else FoundPassages([], [])
        likely = Pack(_LIKELY_BYTES + _LIKELY_PER_CLAIM_BYTE * sum(c.size for c in searched))
        likely.show(found.likely)
        further = list(dict.fromkeys([*found.likely, *found.further]))
        leads = Pack(int(self._room * _LEADS_SHARE))
        for row in zip_longest(*(claim.leads for claim in searched)):
            leads.show(filter(may_cite, self._leads(row)))
        return Portion(claims, [*cited, *leads.passages, *likely.passages], further, may_cite)
