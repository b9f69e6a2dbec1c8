"""Writes the kept parts of a conversation into the daily log, once."""

import datetime
import re
from collections.abc import Iterable, Sequence

from daywiki.capture.conversation import Conversation, Part, latest, standing_points
from daywiki.capture.notes import SECTION_LABELS
from daywiki.wiki.appending import as_name, log_id_of, with_entry
from daywiki.wiki.provenance import Origin, marked, origin_line
from daywiki.wiki.wiki import Wiki
from daywiki.wiki.writer import Change
from daywiki.wiki.writing import literal

_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+>#|~.)])(?=[\s#~-]|$)")


def entry_lines(conversation: Conversation, parts: Sequence[Part]) -> list[str]:
    """Nothing if there is nothing to keep."""
    points = standing_points(parts)
    if not points:
        return []
    title = as_name(latest(part.notes.title for part in parts))
    origin = Origin(conversation.id, parts[0].first, max(part.last for part in parts))
    lines = [f"### Session ({parts[0].at:%H:%M})" + f" - {title}" * bool(title), ""]
    lines += [origin_line(as_name(conversation.project), origin)]
    if context := latest(part.notes.context for part in parts):
        lines += ["", f"**Context:** {literal(context)}"]
    for section, label in SECTION_LABELS.items():
        box = "[ ] " * (section == "action")
        bullets = [
            f"- {box}{marked(_as_text(point.statement), point.basis, point.turns)}"
            for point in points
            if point.section == section
        ]
        lines += ["", f"**{label}:**", *bullets] * bool(bullets)
    return lines


def _as_text(statement: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\\2", literal(statement))


def append_entry(wiki: Wiki, day: datetime.date, lines: list[str]) -> None:
    """Call it under the wiki's lock."""
    path = f"{log_id_of(day)}.md"
    with wiki.writer.logs_lock():
        before = wiki.read(path)
        wiki.writer.commit([Change(path, before, with_entry(day, before or b"", [lines])[0])])
    wiki.refresh()


def logged_spans(
    wiki: Wiki, conversation_id: str, days: Iterable[datetime.date]
) -> set[tuple[int, int]]:
    """The logs' own word on what was captured. It holds after a crash, and in a fresh clone.

    The days on either side count too, since the time zone may have changed.
    """
    near = {day + datetime.timedelta(shift) for day in days for shift in (-1, 0, 1)}
    return {
        (entry.origin.first, entry.origin.last)
        for log in wiki.log_heads.values()
        if log.date in near
        for entry in wiki.log(log.id).entries
        if entry.origin and entry.origin.conversation == conversation_id
    }
