"""Open items and digests as plain values. All their texts are text, never markup."""

import datetime
from typing import Literal

from msgspec import Struct

ItemKind = Literal["action", "question", "dispute"]
ItemState = Literal["open", "left behind", "chore", "ended"]
ChangeKind = Literal["added", "reworded", "superseded", "disputed", "confirmed", "history"]


class OpenItem(Struct, frozen=True):
    """An action item, a question or a dispute, as it was last mentioned."""

    id: str
    """Taken from its first mention, so that a repeat does not change it."""
    kind: ItemKind
    text: str
    date: datetime.date | None
    project: str
    path: str
    line: int
    """Counted from 1."""
    label: str
    """The label of its passage. An item in an article has none."""
    since: datetime.date | None
    """The day of its first mention."""
    mentions: list[str]
    """The ids of its mentions, newest first."""
    projects: list[str]
    """All its projects. Only an item in an article can have several."""
    state: ItemState = "open"
    against: str = ""
    """For a dispute, the claim that it contradicts."""
    ended_by: str = ""
    """The path and the line of a later passage that, to a model, shows it done or given up."""


class TodoList(Struct, frozen=True):
    items: list[OpenItem]
    left_behind: int = 0
    """How many items are not listed because their project has moved on."""
    chores: int = 0
    """How many passing chores are not listed."""
    ended: int = 0
    """How many items are not listed because a later log shows them to be over."""


class DatedChange(Struct, frozen=True):
    """What one day's logs did to one claim."""

    kind: ChangeKind
    text: str
    """Empty for a claim that was superseded with nothing in its place."""
    was: str
    """The claim that it superseded or disputes."""
    date: datetime.date
    projects: list[str]
    line: int
    """Its line in the article, counted from 1."""
    ended: datetime.date | None = None
    """The day on which this claim was superseded in its turn."""
    cited: bool = True
    """Without citations, a claim has the date of its article's only source."""
    doubt: str = ""
    """For a claim that `audit` doubts: what it found, with the words in doubt."""
    assistant_claimed: bool = False
    """Whether it rests on the assistant's word alone. Only a digest fills this in."""


class SourceNote(Struct, frozen=True):
    """What an article's Sources section says that one log gave it."""

    date: datetime.date
    text: str


class DigestArticle(Struct, frozen=True):
    id: str
    title: str
    summary: str
    """Empty if projects share the article, since it may then speak of another project."""
    new: bool
    date: datetime.date
    """The last day of the period on which it changed."""
    projects: list[str]
    claims: list[DatedChange]
    undated: bool = False
    """Logs of the period changed it, but it has no citations that tell which claims they gave."""
    notes: list[SourceNote] = []
    draft: bool = False


class Digest(Struct, frozen=True):
    since: datetime.date | None
    until: datetime.date | None
    """Both days are included. They are None if they were not given and there are no logs."""
    project: str
    articles: list[DigestArticle]
    """Those with the most changes come first."""
    opened: list[OpenItem]
    """The items that were first mentioned in the period and are still open."""
    left_behind: int = 0
    """How many more of the period's items their project has since left behind."""
    pending: int = 0
    """How many of the period's entries are not compiled, and so are in no article yet."""


def monday_of(day: datetime.date) -> datetime.date:
    return day - datetime.timedelta(day.weekday())


def sunday_of(monday: datetime.date) -> datetime.date:
    return monday + min(datetime.timedelta(6), datetime.date.max - monday)
