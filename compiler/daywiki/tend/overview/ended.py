"""Asks which open items of the logs a later entry shows to be over, though nobody ticked them."""

import math
from collections import Counter
from collections.abc import Iterator, Set
from functools import cached_property
from heapq import nlargest
from itertools import chain
from typing import Literal

from msgspec import Struct, field

from daywiki.activity.values import OpenItem
from daywiki.errors import DaywikiError
from daywiki.evidence.dates import Moment, in_time_order
from daywiki.models import Question
from daywiki.models.prompts import Prompts, prompt_room
from daywiki.search.terms import terms
from daywiki.storage.text import digest, fold, json_size, shorten
from daywiki.tend.audit.packing import Pack
from daywiki.tend.audit.request import QuotedPassage
from daywiki.tend.audit.sources import (
    LoggedPassage,
    SourceLogs,
    by_entry,
    numbered,
    size_in_request,
)
from daywiki.tend.overview.state import OverviewState
from daywiki.wiki.values import LABEL_LENGTH

_PASSAGES_PER_ITEM, _LONGEST_ITEM, _LONGEST_TITLE = 6, 400, 100
_LONGEST_PASSAGE_BYTES = 2000
_ITEM_OVERHEAD_BYTES, _FRAME_BYTES = 40, 1000


class ItemEnding(Struct):
    item: str
    """The item's id, such as i3."""
    cite: QuotedPassage
    outcome: Literal["done", "dropped", "replaced"]  # not stored; it makes the model decide


class EndingsAnswer(Struct):
    ended: list[ItemEnding] = field(default_factory=list)


class EndingsRequest:
    """Holds the items that have a likely passage which no model has read beside them."""

    def __init__(self, state: OverviewState, planned: Set[str] = frozenset()) -> None:
        """`planned` has the `keys` of the earlier requests of an estimate."""
        self._state, self._render = state, Prompts(state.wiki.root).render
        self._system = self._render("endings-system")
        self._room = prompt_room(state.wiki.settings, self._system, EndingsAnswer)
        self.items: dict[str, tuple[OpenItem, LoggedPassage]] = {}
        """Each item with the passage that it stands in, by its id in the request."""
        self.keys: list[str] = []
        """The ledger's `settled` keys: one for each pair of an item and a passage."""
        pack = Pack(self._room - _FRAME_BYTES)
        for item, own, likely in self._unread(planned):
            shown = [each for passage in likely for each in passage.with_context]
            words = shorten(own.entry.title, _LONGEST_TITLE) + shorten(item.text, _LONGEST_ITEM)
            pack.room -= size_in_request(words) + _ITEM_OVERHEAD_BYTES
            if self.items and pack.size_of(shown) > pack.room:
                break
            pack.show(shown)
            self.items[f"i{len(self.items) + 1}"] = item, own
            self.keys += (_key(item, passage) for passage in likely)
        self._passages = numbered(pack.passages)

    @cached_property
    def question(self) -> Question:
        items = [
            {
                "id": key,
                "when": f"{own.date} {own.entry.time}".strip(),
                "entry": shorten(own.entry.title, _LONGEST_TITLE),
                "text": shorten(item.text, _LONGEST_ITEM),
            }
            for key, (item, own) in self.items.items()
        ]
        prompt = self._render("endings-request", entries=by_entry(self._passages), items=items)
        if json_size(prompt) > self._room:
            raise DaywikiError(
                f"The open items of {self._state.project} do not fit in a request. Raise "
                "`compile.request_kb` in daywiki.toml."
            )
        passages = [{"id": key, "text": x.passage.text} for key, x in self._passages.items()]
        return Question(self._system, prompt, {"items": items, "passages": passages})

    def ended_by(self, answer: EndingsAnswer) -> dict[str, str]:
        """Maps each ended item to its passage's label. That must be later, and have the quote."""
        ended = {}
        for ending in answer.ended:
            pair = self.items.get(ending.item.strip("[] "))
            found = ending.cite.found_in(self._passages)
            if pair and found and self._is_later(found[0], pair[1]):
                ended[pair[0].label] = found[0].passage.id[:LABEL_LENGTH]
        return ended

    def _unread(
        self, planned: Set[str]
    ) -> Iterator[tuple[OpenItem, LoggedPassage, list[LoggedPassage]]]:
        ledger = self._state.ledger
        by_label = {each.passage.id[:LABEL_LENGTH]: each for each in self._places}
        for item in self._state.logged_items:
            if (own := by_label.get(item.label)) and ledger.ended.get(item.label) != "":
                likely = self._likely(item, own)
                if not {_key(item, passage) for passage in likely} - ledger.settled <= planned:
                    yield item, own, likely

    def _likely(self, item: OpenItem, own: LoggedPassage) -> list[LoggedPassage]:
        """Ranks the later passages. No other item has a say, so closing one asks nothing anew."""
        wanted = set(terms(item.text))
        later = (each for each in self._terms if self._is_later(each, own))
        shared = {each: words for each in later if (words := wanted & self._terms[each])}
        holders = Counter(chain.from_iterable(shared.values()))
        rarity = {word: math.log(1 + len(shared) / count) for word, count in holders.items()}

        def score(passage: LoggedPassage) -> float:
            matched = math.fsum(rarity[word] ** 2 for word in shared[passage])
            return matched / math.sqrt(20 + len(self._terms[passage]))

        return nlargest(_PASSAGES_PER_ITEM, shared, key=score)

    def _is_later(self, passage: LoggedPassage, own: LoggedPassage) -> bool:
        """The logs of one day go by name, as in `todo`, so their times must agree as well."""
        one, other = self._places[passage], self._places[own]
        return one.position > other.position and (not one.time or one > other)

    @cached_property
    def _places(self) -> dict[LoggedPassage, Moment]:
        """The project's passages since its oldest open item. A `position` numbers the entry."""
        state, wiki = self._state, self._state.wiki
        first = min((item.date for item in state.logged_items if item.date), default=None)
        logs, places = SourceLogs(wiki, state.ledger.forgotten), dict[LoggedPassage, Moment]()
        project = fold(state.project)
        for head in wiki.log_heads.values():
            if first and head.date and head.date >= first and project in map(fold, head.projects):
                by_start = {own[0].entry.start: own for own in logs.entries(head.id)}
                for time, entry in in_time_order(wiki.log(head.id)):
                    if fold(entry.project) == project:
                        moment = Moment(head.date, time, len(places))
                        places |= dict.fromkeys(by_start.get(entry.start, []), moment)
        return places

    @cached_property
    def _terms(self) -> dict[LoggedPassage, set[str]]:
        short = (each for each in self._places if each.size <= _LONGEST_PASSAGE_BYTES)
        return {each: set(terms(each.passage.text)) for each in short}


def _key(item: OpenItem, passage: LoggedPassage) -> str:
    return digest("ended", item.label, passage.passage.id)
