"""Stores the prepared notes of each project, so that a hook only has to read them."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from daywiki.automation.brief.current import WAIT_SECONDS, current_notes
from daywiki.config.repository import ProjectRepository, path_endings, repository_key
from daywiki.storage.atomic import delete, write_whole
from daywiki.storage.worker_state import state_folder, state_path

_BRIEFS = "briefs"
_INDEX = "index.json"
ANY_PROJECT = ""


class BriefStore:
    """The folder of prepared notes. It may be deleted at any time, which leaves no notes."""

    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, state_path(root, _BRIEFS)
        self._homes: dict[str, list[str]] = {}
        self.fingerprint: str = ""
        self.known_settings: list[str] = []
        self._files: dict[str, str] = {}
        self._projects: dict[str, list[str]] | None = None
        with suppress(OSError, ValueError, LookupError, TypeError):
            index = json.loads((self._folder / _INDEX).read_bytes())
            self._files, self.known_settings = index["files"], index["settings"]
            self.fingerprint, self._projects = index["fingerprint"], index["projects"]
            self._homes = index["homes"]

    def is_in_use(self) -> bool:
        return self._folder.exists()

    def projects_for(self, repository: ProjectRepository) -> list[str] | None:
        """Return the present and former names of its project, or None if nothing is prepared."""
        if self._projects is None:
            return None
        return next(filter(None, map(self._projects.get, self._keys(repository))), [])

    def notes_for(self, repository: ProjectRepository) -> str:
        for key in filter(self._files.__contains__, self._keys(repository)):
            with suppress(OSError):
                text = (self._folder / self._files[key]).read_bytes().decode("utf-8", "replace")
                return current_notes(self._root, key, text)
        return ""

    def fill(
        self,
        notes: dict[str, str],
        projects: dict[str, list[str]],
        homes: dict[str, list[str]],
        fingerprint: str,
        known_settings: list[str],
    ) -> None:
        """Replace all notes. Keys are a repository's identity, a `folder_key` or `ANY_PROJECT`."""
        older = list(state_folder(self._root, _BRIEFS).glob("*.md"))
        files = {key: f"{os.urandom(8).hex()}.md" for key in notes}
        for key, name in files.items():
            write_whole(self._folder / name, notes[key].encode("utf-8", "replace"))
        index = {
            "fingerprint": fingerprint,
            "settings": known_settings,
            "files": files,
            "projects": projects,
            "homes": homes,
        }
        write_whole(self._folder / _INDEX, json.dumps(index).encode())
        for file in older:
            delete(file)

    def empty(self) -> None:
        import shutil  # hooks do not need it

        shutil.rmtree(self._folder, ignore_errors=True)

    def _keys(self, repository: ProjectRepository) -> list[str]:
        """Return the keys that a repository's project could have, the most certain first."""
        places = (repository.identity, repository.root)
        named = (folder_key(name) for place in places for name in reversed(path_endings(place)))
        free = (key for key in named if not any(map(os.path.exists, self._homes.get(key, []))))
        return [*map(repository_key, places), *places, *free, ANY_PROJECT]


def await_first_briefs(root: Path) -> BriefStore:
    """Give the worker a moment to write the briefs of a wiki that has none yet."""
    deadline = time.monotonic() + WAIT_SECONDS
    while not (state_path(root, _BRIEFS) / _INDEX).exists() and time.monotonic() < deadline:
        time.sleep(0.03)
    return BriefStore(root)


def folder_key(name: str) -> str:
    """Return the key of a project for any folder of its name."""
    return f"folder named {name.casefold()}"
