"""How a past claim and a disputed one are written."""

import datetime

from daywiki.wiki.articles import parse_blocks
from daywiki.wiki.values import DISPUTED

DISPUTE_MARK = f"**{DISPUTED}**"


def history_line(markdown: str, since: datetime.date, until: datetime.date) -> str:
    return _introduced(f"{since} to {until}:", markdown)


def as_dispute(markdown: str) -> str:
    return _introduced(DISPUTE_MARK, markdown)


def _introduced(words: str, markdown: str) -> str:
    """Code, tables and quotations begin on a line of their own."""
    markdown = markdown.removeprefix(DISPUTE_MARK).strip()
    runs_on = all(block.kind == "paragraph" for block in parse_blocks(markdown)[:1])
    return f"{words} {markdown}" if runs_on else f"{words}\n\n{markdown}"
