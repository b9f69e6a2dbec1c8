"""Chooses a topic for each note, so that notes on one subject gather under one title."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations

from daywiki.compile.offline.notes import Note
from daywiki.compile.offline.phrases import Vocabulary
from daywiki.wiki.names import title_key

MISCELLANY = "Short notes"

_SUBJECT_WEIGHT = 4
_LEAST_MENTIONS = 3
_SHORT_NOTE_CHARACTERS = 200
_CONNECTION_DAYS = 2


class Topics:
    """`established` are the keys of the drafts that exist, which later notes prefer."""

    def __init__(self, notes: Sequence[Note], established: Set[str]) -> None:
        self._notes, self._established = notes, established
        self._words = Vocabulary(passage for note in notes for passage in note.passages)
        self._in_passage = {
            passage.id: self._words.phrases(passage.text)
            for note in notes
            for passage in note.passages
            if passage.kind != "code"
        }
        self._counts = {note: self._count(note) for note in notes}
        self._spread = Counter(key for counts in self._counts.values() for key in counts)
        self._choices = {note: self._ranked(note) for note in notes}
        shared = self._gather()
        self._shared_titles = {key: self._words.title(key) for key in shared.values()}
        self.title_of: dict[Note, str] = {}
        previous = MISCELLANY
        for note in notes:
            own = previous if note.continues else self._own_title(note)
            previous = self.title_of[note] = self._shared_titles.get(shared.get(note, ""), own)

    def is_shared(self, title: str) -> bool:
        return title_key(title) in self._shared_titles

    def mentioned_in(self, note: Note) -> list[str]:
        """The titles of other shared topics that the note has something to say about."""
        own = title_key(self.title_of[note])
        counts = self._counts[note]
        keys = [k for k in counts if k in self._shared_titles and k != own and counts[k] > 1]
        return [
            self._shared_titles[key] for key in sorted(keys, key=lambda k: -self._score(note, k))
        ]

    def connections(self) -> dict[tuple[str, str], list[str]]:
        """Pairs of topics that passages of several days name together, with those passages."""
        together: dict[tuple[str, str], list[tuple[Note, str]]] = defaultdict(list)
        begun: set[str] = set()
        mentions: Counter[str] = Counter()
        for note in self._notes:
            begun.add(title_key(self.title_of[note]))
            for passage in note.passages:
                keys = self._in_passage.get(passage.id, {}).keys() & self._shared_titles.keys()
                mentions.update(keys)
                for one, other in combinations(sorted(keys & begun), 2):
                    if one not in other and other not in one and len(passage.text) > 60:
                        together[one, other].append((note, passage.id))
        strength = {
            pair: days * len(found) / math.sqrt(mentions[pair[0]] * mentions[pair[1]])
            for pair, found in together.items()
            if (days := len({note.date for note, _ in found})) >= _CONNECTION_DAYS
        }
        best = sorted(strength, key=lambda pair: -strength[pair])[
            : len(self._shared_titles) // 3 + 1
        ]
        titles = self._shared_titles
        return {(titles[a], titles[b]): [key for _, key in together[a, b]] for a, b in best}

    def _count(self, note: Note) -> Counter[str]:
        counts = self._words.phrases(note.title)
        for passage in note.passages:
            counts.update(self._in_passage.get(passage.id, ()))
        return counts

    def _score(self, note: Note, key: str) -> float:
        rarity = math.log(2 + len(self._notes) / self._spread[key])
        return math.log(1 + self._counts[note][key]) * rarity * self._words.distinction(key)

    def _ranked(self, note: Note) -> list[str]:
        """What the note could be filed under, best first. A title says what it is about."""
        in_subject = self._words.phrases(note.subject)
        scores = {}
        for key, count in self._counts[note].items():
            is_name = self._words.is_name(key)
            is_central = count >= _LEAST_MENTIONS and (is_name or not note.title)
            if is_central or (key in in_subject and (is_name or count > 1)):
                weight = _SUBJECT_WEIGHT if key in in_subject else 1
                scores[key] = self._score(note, key) * weight * (1 + (key in self._established))
        best = max(scores.values(), default=0)
        fitting = (key for key, score in scores.items() if score > best / _SUBJECT_WEIGHT)
        return sorted(fitting, key=lambda key: -scores[key])

    def _gather(self) -> dict[Note, str]:
        """Phrases that too few days choose are dropped, rarest first, and their notes move on."""
        days = defaultdict(set)
        for note, keys in self._choices.items():
            for key in keys:
                days[key].add(note.date)
        least = max(2, round(math.sqrt(len({note.date for note in self._notes})) / 5))
        open_keys = {key for key in days if len(days[key]) >= least or key in self._established}
        while True:
            chosen = {
                note: best
                for note, keys in self._choices.items()
                if (best := next((key for key in keys if key in open_keys), None))
            }
            support = Counter(key for key, _ in {(key, note.date) for note, key in chosen.items()})
            weak = [k for k in support if support[k] < least and k not in self._established]
            if not weak:
                return chosen
            fewest = min(len(days[key]) for key in weak)
            open_keys -= {key for key in weak if len(days[key]) == fewest}

    def _own_title(self, note: Note) -> str:
        if note.title:
            return note.heading
        names = [key for key in self._choices[note] if self._words.distinction(key) > 0.5]
        if names:
            return self._words.title(names[0])
        is_short = sum(len(passage.text) for passage in note.passages) < _SHORT_NOTE_CHARACTERS
        return MISCELLANY if is_short else note.heading
