"""A question, and an answer type with every kind of field that the real ones have."""

from typing import Literal

from msgspec import Struct

from daywiki.models import Question


class Note(Struct):
    """One thing
    worth keeping."""

    title: str
    kind: Literal["fact", "decision"] = "fact"
    default: str | None = None
    tags: list[list[str]] = []


class Notes(Struct):
    notes: list[Note] = []
    best: Note | None = None


QUESTION = Question("You keep notes.", "Какой чай? 🍵", {"passages": [{"id": "p1", "text": "茶"}]})
DATA = {"notes": [{"title": "Улун"}]}
VALUE = Notes([Note("Улун")])
