"""What a backend answers. The JSON schema that models get is made from these types."""

import re
from typing import Literal

from msgspec import Struct, field

Op = Literal["add", "confirm", "revise", "supersede", "dispute"]

_LABEL_AND_QUOTE = re.compile(r"[\s\[^]*(\w*)[\]\s:]*(.*)", re.DOTALL)


class Cite(Struct, frozen=True):
    passage: str
    quote: str


class Edit(Struct, frozen=True):
    op: Op = "add"
    section: str = ""
    block: str | None = None
    text: str = ""
    cites: list[str | Cite] = field(default_factory=list)

    def citations(self) -> list[Cite]:
        """Returns `cites` in their long form. A label alone has an empty quote."""
        return [Cite(label, quote or "") for label, quote in map(label_and_quote, self.cites)]


class Related(Struct, frozen=True):
    article: str
    why: str = ""


class Proposal(Struct, frozen=True):
    target: str | None = None
    kind: Literal["concept", "connection"] = "concept"
    title: str = ""
    summary: str = ""
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    related: list[Related] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    same_topic_as: list[str] = field(default_factory=list)


class Answer(Struct, frozen=True):
    articles: list[Proposal]


def label_and_quote(cite: str | Cite) -> tuple[str, str | None]:
    """Reads a citation. A string is a passage's label, and then the quote, if there is one."""
    if isinstance(cite, Cite):
        return cite.passage.strip("[^] "), cite.quote
    found = _LABEL_AND_QUOTE.fullmatch(cite)
    assert found
    return found[1], found[2] or None
