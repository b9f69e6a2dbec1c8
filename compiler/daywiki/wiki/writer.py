"""The one writer: a set of files changes together or not at all."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from daywiki.errors import DaywikiError
from daywiki.wiki.confinement import confine

STATE_FOLDER = ".daywiki"


LOCK_WAIT_SECONDS = 20
"""How long a command waits for another that is writing."""


class Change(NamedTuple):
    """A file's bytes as they were read and as they shall be. None means no file."""

    path: str
    before: bytes | None
    after: bytes | None


class WikiBusy(DaywikiError):
    pass


class ChangedMeanwhile(DaywikiError):
    """A file is no longer as it was read. Nothing was written."""


class _Step(msgspec.Struct):
    path: str
    after_hash: str | None


class Writer:
    """Stages old and new bytes in a journal, then moves the new ones into place.

    While the journal's list of steps exists the change is unfinished, and whoever takes the
    lock next undoes it. Undoing only renames, so it works on a full disk.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._journal = root / STATE_FOLDER / "journal"
        self._steps = self._journal / "steps.json"

    def state_folder(self, name: str = "") -> Path:
        """A folder in `.daywiki/`, which keeps itself out of git."""
        folder = self._root / STATE_FOLDER / name
        folder.mkdir(parents=True, exist_ok=True)
        ignore = self._root / STATE_FOLDER / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")
        return folder

    @contextmanager
    def lock(self, wait_seconds: float = 0) -> Iterator[None]:
        """Keeps other daywiki commands from writing."""
        from filelock import FileLock, Timeout  # slow to import, and readers never need it

        lock = FileLock(self.state_folder() / "lock")
        try:
            lock.acquire(timeout=wait_seconds)
        except Timeout:
            raise WikiBusy(
                f"Another daywiki command is writing to {self._root}. Try again when it is done."
            ) from None
        try:
            self._undo()
            yield
        finally:
            lock.release()

    @contextmanager
    def logs_lock(self) -> Iterator[None]:
        """Keeps `appending` away, for one who replaces a log."""
        from filelock import FileLock

        with FileLock(self.state_folder() / "append-lock"):
            yield

    @contextmanager
    def appending(self, path: str) -> Iterator[BinaryIO]:
        """A log, to read and then add to. A compile writes no log, so its lock is not needed."""
        place = self._place(path)
        if (self._root / path).is_symlink():
            raise DaywikiError(f"{path} is a symbolic link, and is not written.")
        place.parent.mkdir(parents=True, exist_ok=True)
        with self.logs_lock(), place.open("a+b") as file:
            file.seek(0)
            yield file
            file.flush()
            os.fsync(file.fileno())

    def recover(self) -> None:
        """Undoes what a killed command left half done."""
        if self._steps.exists():
            with suppress(WikiBusy), self.lock():
                pass

    def commit(self, changes: Sequence[Change]) -> None:
        """Call it under the lock."""
        changes = [change for change in changes if change.before != change.after]
        try:
            self._stage(changes)
            for number, change in enumerate(changes):
                self._put_in_place(number, change)
            self._steps.unlink()
        except OSError as error:
            raise DaywikiError(
                f"Cannot write to {self._root}: {error.strerror}. No file was left half written. "
                "Mend that and run the command again."
            ) from error
        finally:
            self._undo()

    def _stage(self, changes: Sequence[Change]) -> None:
        self.state_folder("journal")
        for number, change in enumerate(changes):
            target = self._place(change.path)
            for suffix, data in (("old", change.before), ("new", change.after)):
                if data is not None:
                    staged = self._journal / f"{number}.{suffix}"
                    _write_durably(staged, data)
                    if target.exists():
                        shutil.copymode(target, staged)
        steps = [_Step(change.path, _hash(change.after)) for change in changes]
        _write_durably(self._journal / "steps.new", msgspec.json.encode(steps))
        (self._journal / "steps.new").replace(self._steps)

    def _put_in_place(self, number: int, change: Change) -> None:
        target = self._place(change.path)
        if bytes_of(target) != change.before:
            raise ChangedMeanwhile(f"{change.path} was changed meanwhile. Run the command again.")
        if change.after is None:
            target.unlink()
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            (self._journal / f"{number}.new").replace(target)

    def _undo(self) -> None:
        """A file that a person has saved since is left as it is."""
        if self._steps.exists():
            steps = msgspec.json.decode(self._steps.read_bytes(), type=list[_Step])
            for number, step in enumerate(steps):
                target, old = self._place(step.path), self._journal / f"{number}.old"
                was_moved = not (self._journal / f"{number}.new").exists()
                if was_moved and _hash(bytes_of(target)) == step.after_hash:
                    if old.exists():
                        old.replace(target)
                    else:
                        target.unlink(missing_ok=True)
            self._steps.unlink()
        shutil.rmtree(self._journal, ignore_errors=True)

    def _place(self, path: str) -> Path:
        confine(self._root, path)
        return Path(os.path.realpath(self._root / path))


def bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _hash(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
