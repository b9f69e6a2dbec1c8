"""The detached process that a hook starts. If several start at once, one does the work."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import webencodings
from filelock import BaseFileLock, FileLock, Timeout

from daywiki.automation.brief.store import BriefStore
from daywiki.automation.hooks.launch import WAKE_FILE, start_worker
from daywiki.config.discovery import claude_home
from daywiki.errors import DaywikiError
from daywiki.storage.atomic import delete
from daywiki.storage.worker_state import explained, state_folder, state_path, write_trouble

if TYPE_CHECKING:
    from daywiki.automation.hooks.steps import StepResult, Steps
    from daywiki.wiki.wiki import Wiki

_WAIT_SECONDS = 60
_ACCOUNT_VARIABLES = ("ANTHROPIC_", "OPENAI_", "CLAUDE_CODE_USE_")


def work(root: Path) -> None:
    """Run cycles while the wake file exists. It is checked after unlocking, so none is missed."""
    wake = state_path(root, WAKE_FILE)
    with suppress(Timeout):
        while wake.exists():
            with _lock(root).acquire(blocking=False):
                delete(wake)
                _cycle_in_background(root)


def work_now(wiki: "Wiki", steps: "Steps") -> "StepResult":
    """Run one cycle in the foreground, after waiting for a running worker."""
    from daywiki.automation.hooks.cycle import WorkerCycle

    try:
        with _lock(wiki.root).acquire(timeout=_WAIT_SECONDS):
            cycle = WorkerCycle(wiki, steps)
            cycle.run()
    except Timeout:
        raise DaywikiError("The worker is running. Try again when it is done.") from None
    if state_path(wiki.root, WAKE_FILE).exists():
        start_worker(wiki.root)
    return cycle.stop


def _lock(root: Path) -> BaseFileLock:
    return FileLock(state_folder(root) / "worker-lock")


def _cycle_in_background(root: Path) -> None:
    try:
        # These take long to import, and all but one of the workers never need them.
        from daywiki.automation.hooks.cycle import WorkerCycle
        from daywiki.automation.hooks.steps import Steps
        from daywiki.models.options import ModelOptions
        from daywiki.wiki.wiki import Wiki

        wiki = Wiki(root)
        WorkerCycle(wiki, Steps(wiki, ModelOptions(), background=True)).run()
    except Exception as error:  # noqa: BLE001 - nobody would see a traceback
        write_trouble(root, explained(error))
        BriefStore(root).empty()


def _drop_project_account() -> None:
    """Unset the API keys and servers that one project sets, as the worker serves all projects."""
    folder = Path(os.environ.pop("CLAUDE_PROJECT_DIR", ""), ".claude")
    for file in (folder / "settings.json", folder / "settings.local.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if file.resolve() == (claude_home() / file.name).resolve():
                continue  # the project is the home folder, and these are the user's own
            for name in json.loads(webencodings.decode(file.read_bytes(), "utf-8")[0])["env"]:
                if name.startswith(_ACCOUNT_VARIABLES):
                    os.environ.pop(name, None)


if __name__ == "__main__":
    _drop_project_account()
    work(Path(sys.argv[1]))
