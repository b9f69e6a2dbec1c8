"""Tells what a person typed from what Claude Code files under their name."""

import re

from daywiki.transcripts.events import INTERRUPTED, Kind

_WRAPPERS: dict[str, Kind] = {
    "<command-": "command",
    "<local-command-caveat": "notice",
    "<local-command-": "output",
    "<bash-input": "shell",
    "<bash-": "output",
    "<task-notification": "report",
    "<teammate-message": "report",
    "<system-reminder": "notice",
    "<ide_": "notice",
    INTERRUPTED: "notice",
}
_PREFIXES = tuple(_WRAPPERS)
_TAG = re.compile(r"</?(?:bash|local-command)-\w+>")


def classify(text: str) -> tuple[Kind, str]:
    """The kind of one block of text, and its words without their wrapping."""
    start = text.lstrip()
    if not start.startswith(_PREFIXES):
        return "prompt", text
    kind = next(kind for prefix, kind in _WRAPPERS.items() if start.startswith(prefix))
    if kind == "command":
        return kind, f"{_inside('command-name', text)} {_inside('command-args', text)}".strip()
    return kind, _TAG.sub("", text).strip() if kind in ("shell", "output") else text


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
