"""Finds a folder's repository. Hooks use this module, so it imports little and runs no git."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_ADDRESS = re.compile(r"(?:\w+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/*(.+?)(?:\.git)?/*")
_LOCAL = re.compile(r"[./\\]|file:|[A-Za-z]:[/\\]")
# Where worktrees are usually put. One that was deleted can be told by nothing else.
_WORKTREE = re.compile(r"(?:/\.claude/worktrees|/\.worktrees|[-._]worktrees)/.*")


class ProjectRepository(NamedTuple):
    root: str
    """The main working tree, with `/` between its parts; without git, the folder itself."""
    remote: str = ""
    """The remote's address as `host/owner/name`."""

    @property
    def identity(self) -> str:
        """A key that all worktrees and clones of the repository share."""
        return self.remote or self.root


def repository_of(folder: str, remote_url: str = "") -> ProjectRepository:
    """Finds a folder's repository, even if the folder is deleted or on another machine."""
    path = Path(folder)
    with suppress(OSError, ValueError):
        for top in (path.resolve(), *path.resolve().parents) if path.is_absolute() else ():
            if top == Path.home() != path:  # a home under git holds dotfiles, not the project
                break
            if (top / ".git").exists():
                return _read(top)
    root = folder.replace("\\", "/").rstrip("/")
    if (main := _WORKTREE.sub("", root)) != root:
        return repository_of(main, remote_url)
    return ProjectRepository(root, _remote(remote_url))


def repository_key(identity: str) -> str:
    """Hashes a repository's identity, so that a shared file does not give its address away."""
    from hashlib import sha256  # most hooks need no hash

    return sha256(identity.encode(errors="replace")).hexdigest()[:16]


def path_endings(identity: str) -> list[str]:
    """Returns the names that a repository could have, the shortest first: `app`, `acme/app`."""
    parts = [part for part in identity.split("/") if part]
    return ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]


def with_repositories(folders: Iterable[str]) -> list[str]:
    """Returns each folder together with the root of its main repository."""
    return [place for f in folders if f for place in (f, repository_of(f).root)]


def is_excluded(folders: Iterable[str], excluded: Iterable[str], wiki_root: Path) -> bool:
    """Whether any of the folders is in an excluded one, or is a worktree of a repository there."""
    barred = [_comparable(wiki_root / Path(name).expanduser()) for name in excluded]
    places = with_repositories(folders) if barred else []
    # On Windows, a path without a drive, as WSL writes, must get the same drive on both sides.
    paths = (wiki_root / path if path.root else path for path in map(Path, places))
    return any(_comparable(path).is_relative_to(top) for path in paths for top in barred)


def _comparable(path: Path) -> Path:
    """Resolves a path and folds its case, since excluding too much is the safer error."""
    return Path(os.path.realpath(path).casefold())


def _read(top: Path) -> ProjectRepository:
    git = top / ".git"
    if git.is_file():
        git = top / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
        if (git / "commondir").is_file():
            git = (git / os.fsdecode((git / "commondir").read_bytes()).strip()).resolve()
            top = git.parent if git.name.startswith(".") else git
    remotes: dict[str, str] = {}
    with suppress(OSError):
        remotes = dict(_REMOTE.findall(os.fsdecode((git / "config").read_bytes())))
    url = remotes.get("origin") or next(iter(remotes.values()), "")
    return ProjectRepository(top.as_posix(), _remote(url))


def _remote(url: str) -> str:
    """Returns a remote URL as `host/owner/name`, or an empty string for a local path."""
    found = None if _LOCAL.match(url) else _ADDRESS.fullmatch(url)
    return f"{found[1]}/{found[2]}".lower() if found else ""
