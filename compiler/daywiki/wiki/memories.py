"""A record of the archive's `index.jsonl`."""

from typing import Literal

from msgspec import Struct

from daywiki.wiki.provenance import Basis


class Memory(Struct, frozen=True, kw_only=True):
    type: Literal["overview", "exchange", "decision", "lesson", "action"]
    text: str
    document_id: str
    keywords: list[str]
    session_id: str
    project: str
    timestamp: str
    archive: str
    """The transcript's path, from the folder of the index."""
    title: str
    turns: list[int]
    basis: Basis = "assistant"
