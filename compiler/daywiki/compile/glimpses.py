"""Tells a request of the entries that are being compiled beside it, so that its model can wait.

Two entries on one topic may share hardly a word, and then only a model can tell.
"""

from collections.abc import Iterable

from msgspec import Struct

from daywiki.compile.batches import Batch, Excerpt
from daywiki.compile.topics import share_a_project
from daywiki.storage.text import one_line, shorten
from daywiki.wiki.proposals import Proposal
from daywiki.wiki.values import LABEL_LENGTH

_BYTES_FOR_ALL, _FEWEST_BYTES, _MOST_BYTES = 2200, 110, 300
_MOST_OF_A_REQUEST = 0.1


class EntryGlimpse(Struct, frozen=True):
    id: str
    text: str
    passages: list[str]
    """The labels of the entry's passages."""


def glimpses(batch: Batch, others: Iterable[Excerpt], room: int) -> list[EntryGlimpse]:
    """Sums up each entry of `others` that may be of the batch's project in a line.

    `room` is the size of a whole prompt.
    """
    entries = [entry for entry in others if share_a_project([entry], batch.excerpts)]
    most_bytes = int(room * _MOST_OF_A_REQUEST)
    entries = entries[-(most_bytes // _FEWEST_BYTES) :]
    share = min(_BYTES_FOR_ALL, most_bytes) // max(1, len(entries))
    size = min(_MOST_BYTES, max(_FEWEST_BYTES, share))
    return [
        EntryGlimpse(
            f"e{number}", _gist(entry, size), [p.id[:LABEL_LENGTH] for p in entry.passages]
        )
        for number, entry in enumerate(entries, 1)
    ]


def awaited_passages(proposals: Iterable[Proposal], shown: Iterable[EntryGlimpse]) -> set[str]:
    """Returns the labels of the passages in the entries that the proposals name."""
    names = {name.strip("[] ") for proposal in proposals for name in proposal.same_topic_as}
    return {label for glimpse in shown if glimpse.id in names for label in glimpse.passages}


def _gist(entry: Excerpt, size: int) -> str:
    """Gives the title, or else the opening words, and then the decisions."""
    subject = entry.title or entry.context or entry.passages[0].text
    decided = [p.text for p in entry.passages if p.label.lower().startswith("decision")]
    details = decided or [p.text for p in entry.passages if p.text != subject]
    text = one_line(" ".join([f"{shorten(subject, size // 2)}:", *details]))
    return shorten(text, len(text.encode()[:size].decode(errors="ignore")))
