"""Deletes old drawers, but none that a conversation still points to."""

import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from daywiki.errors import DaywikiError
from daywiki.sessions.shrink.drawer import NAME, NOTE_FILE, Note, drawers_folder
from daywiki.transcripts.finding import all_transcripts
from daywiki.transcripts.lines import read_lines
from daywiki.wiki.settings import PruneSettings

_NAMED = re.compile(NAME.pattern.encode())
_DAY_SECONDS = 86_400


class CleanReport(msgspec.Struct):
    deleted: list[str]
    in_use: list[str]
    """Old, and kept because a conversation or a kept drawer names them."""
    bytes_freed: int
    dry_run: bool


def clean_drawers(
    settings: PruneSettings | None = None, *, force: bool = False, dry_run: bool = False
) -> CleanReport:
    """Those older than `drawer_days`. With `force`, also the ones in use."""
    settings = settings or PruneSettings()
    notes = drawers_folder(settings).glob(f"*/{NOTE_FILE}")
    drawers = {n.parent.name: n.parent for n in notes if NAME.fullmatch(n.parent.name)}
    limit = time.time() - settings.drawer_days * _DAY_SECONDS
    old = {name for name, folder in drawers.items() if folder.stat().st_mtime <= limit}
    used = _in_use(drawers, drawers.keys() - old) if old and not force else set()
    going = [drawers[name] for name in sorted(old - used)]
    freed = sum(p.stat().st_size for folder in going for p in folder.rglob("*") if p.is_file())
    for folder in [] if dry_run else going:
        shutil.rmtree(folder)
    kept = [str(drawers[name]) for name in sorted(old & used)]
    return CleanReport(list(map(str, going)), kept, freed, dry_run)


def _in_use(drawers: dict[str, Path], young: set[str]) -> set[str]:
    """Every transcript is searched, since a fork inherits labels. So is the copy in each drawer
    that stays, since a conversation may have been shrunk twice.
    """
    written = {path for folder in drawers.values() if (path := _transcript_of(folder)).is_file()}
    waiting = young | _named_in(written.union(all_transcripts()))
    used: set[str] = set()
    while waiting := (waiting & drawers.keys()) - used:
        used |= waiting
        waiting = _named_in(p for name in waiting for p in drawers[name].glob("*.jsonl.*"))
    return used


def _transcript_of(drawer: Path) -> Path:
    try:
        return Path(msgspec.json.decode((drawer / NOTE_FILE).read_bytes(), type=Note).transcript)
    except ValueError as error:
        raise DaywikiError(
            f"{drawer / NOTE_FILE} is damaged: {error}. Delete it to keep that drawer for good."
        ) from error


def _named_in(paths: Iterable[Path]) -> set[str]:
    lines = (line for path in paths for line in read_lines(path))
    return {name.decode() for line in lines for name in _NAMED.findall(line)}
