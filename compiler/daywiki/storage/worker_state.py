"""Reads and writes the files in `.daywiki/` that hooks and the worker share."""

import os
import time
from contextlib import suppress
from pathlib import Path

from daywiki.errors import DaywikiError
from daywiki.storage.atomic import delete, write_whole
from daywiki.storage.confinement import confine, keep_out_of_git
from daywiki.storage.paths import STATE_FOLDER

TROUBLE_FILE = "trouble.txt"
_STARTED = "started"
_CLAIM_SECONDS = 60


def state_path(root: Path, name: str = "") -> Path:
    return root / STATE_FOLDER / name


def state_folder(root: Path, name: str = "") -> Path:
    """Creates a folder in `.daywiki/`, which keeps itself out of git, and returns its path."""
    for inner in (name, ".gitignore"):
        confine(Path(os.path.realpath(root)), f"{STATE_FOLDER}/{inner}")
    state_path(root, name).mkdir(parents=True, exist_ok=True)
    keep_out_of_git(state_path(root))
    return state_path(root, name)


def read_trouble(root: Path) -> str:
    """Returns the reason why the worker's last run left work undone."""
    with suppress(OSError):
        return state_path(root, TROUBLE_FILE).read_bytes().decode("utf-8", "replace")
    return ""


def write_trouble(root: Path, trouble: str) -> None:
    if trouble:
        write_whole(state_folder(root) / TROUBLE_FILE, trouble.encode("utf-8", "replace"))
    else:
        delete(state_path(root, TROUBLE_FILE))


def explained(error: Exception) -> str:
    is_for_users = isinstance(error, DaywikiError | OSError)
    return str(error) if is_for_users else f"daywiki has a bug; please report it: {error!r}"


def claim_start(root: Path, session_id: str, caller: str) -> bool:
    """Claims a conversation's start for one hook. Returns False if another hook was first."""
    if not session_id.replace("-", "").isalnum():
        return True
    with suppress(OSError):
        claim, name = state_folder(root, _STARTED) / session_id, caller.encode("utf-8", "replace")
        try:
            with claim.open("xb") as file:
                file.write(name)
        except FileExistsError:
            return claim.read_bytes() == name
    return True


def started_sessions(root: Path) -> set[str]:
    return {claim.name for claim in state_path(root, _STARTED).glob("*")}


def drop_old_claims(root: Path, session_ids: set[str]) -> None:
    for claim in (state_path(root, _STARTED) / name for name in session_ids):
        if claim.stat().st_mtime < time.time() - _CLAIM_SECONDS:
            claim.unlink()


FAILURES_FILE = "failures.json"
