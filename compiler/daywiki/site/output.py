"""Manages the folder that a site is written to. Only a folder that daywiki built is cleared."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from daywiki.config.settings import ARCHIVE_FOLDER
from daywiki.errors import DaywikiError
from daywiki.site.urls import SEARCH
from daywiki.storage.atomic import delete
from daywiki.storage.confinement import confine, is_confined, keep_out_of_git
from daywiki.storage.paths import STATE_FOLDER

PRIVATE_FOLDER = "site"
PUBLIC_FOLDER = "site-public"

_MARKER = ".daywiki-site"
_WIKI_FOLDERS = ("daily", "knowledge", "templates", STATE_FOLDER, ARCHIVE_FOLDER, ".git")


def check_outside_wiki(folder: Path, wiki_root: Path) -> None:
    """Raise an error if emptying the folder would remove some of the wiki."""
    for name in (PRIVATE_FOLDER, PUBLIC_FOLDER):
        if folder == Path(os.path.realpath(wiki_root / name)):
            confine(wiki_root, name)
    own = [(wiki_root / name).resolve() for name in _WIKI_FOLDERS]
    if wiki_root.is_relative_to(folder) or any(folder.is_relative_to(other) for other in own):
        raise DaywikiError(f"{folder} holds the wiki's own files. Build into another folder.")
    if folder.exists() and not folder.is_dir():
        raise DaywikiError(f"{folder} is a file. Build into a folder.")


def check_site_folder(folder: Path, wiki_root: Path) -> None:
    """Raise an error if the folder holds files that a build must not remove."""
    check_outside_wiki(folder, wiki_root)
    foreign = folder.exists() and not (folder / _MARKER).exists()
    if foreign and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise DaywikiError(
            f"{folder} holds files that daywiki did not build, and a build would remove them. "
            "Empty it yourself, or build into another folder."
        )


def claim_site_folder(folder: Path, wiki_root: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _remove_links(folder)
    write_file(folder / _MARKER, b"daywiki builds this folder, and removes other files from it.\n")
    if folder in (wiki_root / PRIVATE_FOLDER, wiki_root / PUBLIC_FOLDER):
        keep_out_of_git(folder)


def _remove_links(folder: Path) -> None:
    """Remove symbolic links that the build would write through, as pruning comes late for them."""
    search = folder / SEARCH
    for path in (folder / _MARKER, folder / ".gitignore", search.parent, search):
        if path.is_symlink():
            path.unlink()
    for path in filter(Path.is_symlink, list(search.glob("*"))):
        path.unlink()


def prune_site_folder(folder: Path, files: Collection[str]) -> None:
    """Remove all but `files`, the search index and top-level hidden names such as `.git`."""
    _prune(str(folder), "", files)


def built_sites(wiki_root: Path) -> list[Path]:
    names = (name for name in (PRIVATE_FOLDER, PUBLIC_FOLDER) if is_confined(wiki_root, name))
    return [wiki_root / name for name in names if (wiki_root / name / _MARKER).exists()]


def empty_site(folder: Path) -> None:
    prune_site_folder(folder, ())
    remove(folder / SEARCH)


def _prune(folder: str, address: str, files: Collection[str]) -> bool:
    """Remove unwanted files under `folder`, and return whether anything is left in it."""
    with os.scandir(folder) as found:
        entries = list(found)
    left = False
    for entry in entries:
        inner = address + entry.name
        if inner.startswith("."):
            keep = True
        elif entry.is_dir(follow_symlinks=False):
            keep = f"{inner}/" == SEARCH or _prune(entry.path, f"{inner}/", files)
        else:
            keep = inner in files and not entry.is_symlink()
        if not keep:
            remove(Path(entry.path))
        left |= keep
    return left


def write_file(file: Path | str, content: bytes) -> None:
    """Write a file only if its content changed, so that upload tools can skip it by its date."""
    # These calls take half the time of `pathlib`'s.
    try:
        with open(file, "rb", buffering=0) as earlier:  # noqa: PTH123
            if earlier.read() == content:
                return
        mode = "r+b"  # on ext4, emptying a file first takes eight times as long
    except FileNotFoundError:
        os.makedirs(os.path.dirname(file), exist_ok=True)  # noqa: PTH103, PTH120
        mode = "wb"
    with open(file, mode) as new:  # noqa: PTH123
        new.write(content)
        new.truncate()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        delete(path)
