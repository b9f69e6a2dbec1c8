"""Appends a note to today's log, as one entry of its own."""

import datetime
import re

from daywiki.errors import DaywikiError
from daywiki.wiki.logs import parse_log
from daywiki.wiki.markdown import parse_document, parse_fragment
from daywiki.wiki.secrets import find_secrets
from daywiki.wiki.text import TextFile, decode, printable, shorten
from daywiki.wiki.values import LABEL_LENGTH, Entry
from daywiki.wiki.wiki import Wiki
from daywiki.wiki.writing import literal

_LONGEST_NOTE = 20_000
_ACTS_BEYOND_ITS_ENTRY = re.compile(
    r"%%|<!--|\$\$|\*\*Project\b|^\s*\[[^\]\n]+\]:|^#+\s*(Session|Memory)", re.I | re.M
)
_LATER_ENTRY = ["", "### Session (23:59)", "", "Later."]


def add_note(wiki: Wiki, text: str, title: str = "", project: str = "") -> str:
    """The id of its first passage, as search gives it. It does not wait for a compile."""
    text = printable(decode(text.encode(errors="replace"))).strip()
    if not text or len(text) > _LONGEST_NOTE:
        raise DaywikiError(f"A note has 1 to {_LONGEST_NOTE} characters.")
    if secrets := find_secrets("\n".join([title, project, text])):
        raise DaywikiError(f"The note seems to hold a secret ({secrets[0].kind}). Leave that out.")
    now = datetime.datetime.now()
    log_id = f"daily/{now.date()}"
    opening = ["", f"### Session ({now:%H:%M}) - {_name(title) or 'Note'}", ""]
    opening += [f"**Project:** {_name(project)}", ""] * bool(_name(project))
    with wiki.writer.appending(f"{log_id}.md") as log:
        before = log.read()
        file = TextFile(before or f"# Daily Log: {now.date()}\n".encode(), f"{log_id}.md")
        for body in _spellings(text):
            entry = _sole_new_entry(log_id, file, [*opening, *body])
            own = entry.passages[bool(_name(project)) :] if entry else []
            if own:
                log.write(file.appended([*opening, *body])[len(before) :])
                return f"{log_id}#{own[0].id[:LABEL_LENGTH]}"
    raise DaywikiError(f"{log_id}.md ends inside a comment or code block. Close that first.")


def _name(text: str) -> str:
    return literal(shorten(printable(text.encode(errors="replace").decode()), 120))


def _spellings(text: str) -> list[list[str]]:
    """As it is, unless it has headings or the like. Then, or failing that, as a code block."""
    lines = text.split("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    fenced = [f"  {line}" for line in (f"{fence}text", *lines, fence)]
    tokens = parse_fragment(text).tokens
    has_structure = any(t.type == "heading_open" or t.meta.get("open") for t in tokens)
    return [fenced] if has_structure or _ACTS_BEYOND_ITS_ENTRY.search(text) else [lines, fenced]


def _sole_new_entry(log_id: str, file: TextFile, lines: list[str]) -> Entry | None:
    """None unless the lines read as one entry, and leave those before and after as they are."""

    def entries(added: list[str]) -> list[Entry]:
        return parse_log(log_id, parse_document(decode(file.appended(added)))).entries

    old, new = entries([]), entries([*lines, *_LATER_ENTRY])
    return new[-2] if [e.id for e in new[:-2]] == [e.id for e in old] and new[1:] else None
