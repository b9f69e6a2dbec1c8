"""The one writer: a set of files changes together or not at all."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from stat import S_IMODE
from threading import get_ident
from typing import NamedTuple, TypeVar

import msgspec

from daywiki.errors import DaywikiError
from daywiki.storage.atomic import delete, move_over, new_file, write_whole
from daywiki.storage.confinement import confine
from daywiki.storage.paths import STATE_FOLDER
from daywiki.storage.worker_state import state_folder

T = TypeVar("T")

LOCK_WAIT_SECONDS = 20
"""How long a command waits for another that is writing."""

_ATTEMPTS = 5


class Change(NamedTuple):
    """A file's bytes as they were read and as they shall be. None means no file."""

    path: str
    before: bytes | None
    after: bytes | None


class WikiBusy(DaywikiError):
    pass


class ChangedMeanwhile(DaywikiError):
    """A file is no longer as it was read. Nothing was written."""


class _JournalStep(msgspec.Struct):
    path: str
    after_hash: str | None
    before_hash: str | None = None


class Writer:
    """Stages old and new bytes in a journal, then moves the new ones into place.

    While the journal's list of steps exists the change is unfinished, and whoever takes the
    lock next undoes it, or completes it if a person has built on it. Both only rename, so they
    work on a full disk.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._journal = root / STATE_FOLDER / "journal"
        self._steps = self._journal / "steps.json"
        self._locking_thread: int | None = None
        self._logs_lock: AbstractContextManager[object] | None = None

    def state_folder(self, name: str = "") -> Path:
        """Creates a folder in `.daywiki/`, which keeps itself out of git, and returns its path."""
        return state_folder(self._root, name)

    @contextmanager
    def lock(self, wait_seconds: float = 0) -> Iterator[None]:
        """Keeps other commands and threads from writing. Its holder may take it again."""
        if self._locking_thread == get_ident():
            yield
            return
        busy = f"Another daywiki command is writing to {self._root}."
        with holding_lock(self.state_folder() / "lock", wait_seconds, busy):
            with suppress(OSError):
                self._complete_if_built_upon()
            self._undo()
            self._locking_thread = get_ident()
            try:
                yield
            finally:
                self._locking_thread = None

    def purpose_lock(self, purpose: str) -> AbstractContextManager[None]:
        """Keeps out a second run of one command, such as `compile`. Take it before `lock`."""
        busy = f"Another daywiki command is running `{purpose}` in {self._root}."
        return holding_lock(self.state_folder() / f"{purpose}-lock", LOCK_WAIT_SECONDS, busy)

    def logs_lock(self) -> AbstractContextManager[object]:
        """Returns the lock that `extend_log` takes to append to a log. Its holder may retake it."""
        from filelock import FileLock

        self._logs_lock = self._logs_lock or FileLock(self.state_folder() / "append-lock")
        return self._logs_lock

    def extend_log(self, path: str, extended: Callable[[bytes], tuple[bytes, T]]) -> T:
        """Replaces a log by what `extended` makes of it. It does not wait for a compile."""
        place = self._place(path)
        if (self._root / path).is_symlink():
            raise DaywikiError(f"{path} is a symbolic link, and is not written.")

        def extend() -> T:
            before, staged = bytes_of(place), self.state_folder("cache") / "log.new"
            after, result = extended(before or b"")
            _stage_file(staged, after, place)
            place.parent.mkdir(parents=True, exist_ok=True)
            _check_unchanged(place, Change(path, before, after))
            move_over(staged, place)
            return result

        with self._reporting_failures(), self.logs_lock():
            return again_if_changed(extend)

    def recover(self) -> None:
        """Settles what a killed command left half done, and removes its copies of the files."""
        if self._journal.exists():
            with suppress(WikiBusy), self.lock():
                pass

    def commit(self, changes: Sequence[Change]) -> None:
        """Writes all the changes or none of them. Call it while holding the lock."""
        changes = [change for change in changes if change.before != change.after]
        try:
            with self._reporting_failures():
                self._stage(changes)
                for number, change in enumerate(changes):
                    with self._guarding(change.path):
                        self._put_in_place(number, change)
                self._steps.unlink()
        finally:
            self._undo()

    def _guarding(self, path: str) -> AbstractContextManager[object]:
        return self.logs_lock() if path.startswith("daily/") else nullcontext()

    @contextmanager
    def _reporting_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DaywikiError(
                f"Cannot write to {self._root}: {error.strerror}. No file was left half written. "
                "Fix that and run the command again."
            ) from error

    def _stage(self, changes: Sequence[Change]) -> None:
        self.state_folder("journal")
        for number, change in enumerate(changes):
            target = self._place(change.path)
            for suffix, data in (("old", change.before), ("new", change.after)):
                if data is not None:
                    _stage_file(self._journal / f"{number}.{suffix}", data, target)
        steps = [_JournalStep(c.path, _hash(c.after), _hash(c.before)) for c in changes]
        write_whole(self._steps, msgspec.json.encode(steps))

    def _put_in_place(self, number: int, change: Change) -> None:
        target = self._place(change.path)
        _check_unchanged(target, change)
        self._move(number, target, deletes=change.after is None)

    def _move(self, number: int, target: Path, *, deletes: bool) -> None:
        if deletes:
            delete(target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            move_over(self._journal / f"{number}.new", target)

    def _listed_steps(self) -> list[_JournalStep]:
        return msgspec.json.decode(bytes_of(self._steps) or b"[]", type=list[_JournalStep])

    def _complete_if_built_upon(self) -> None:
        """Finishes an interrupted commit if a person has since edited a file that it wrote."""
        waiting, is_built_upon = {}, False
        for number, step in enumerate(self._listed_steps()):
            found = _hash(bytes_of(self._place(step.path)))
            is_moved = step.after_hash and not (self._journal / f"{number}.new").exists()
            if found == step.after_hash:
                continue
            if bool(is_moved) == (found == step.before_hash):
                return  # it is being undone, or a person has saved one that has yet to move
            if is_moved:
                is_built_upon = True
            else:
                waiting[number] = step
        if is_built_upon:
            for number, step in waiting.items():
                with self._guarding(step.path):
                    self._move(number, self._place(step.path), deletes=not step.after_hash)
            self._steps.unlink()

    def _undo(self) -> None:
        """Rolls back an unfinished commit, except for files that a person has saved since."""
        if self._steps.exists():
            for number, step in enumerate(self._listed_steps()):
                self._take_back(number, step)
            self._steps.unlink()
        shutil.rmtree(self._journal, ignore_errors=True)

    def _take_back(self, number: int, step: _JournalStep) -> None:
        if (self._journal / f"{number}.new").exists():
            return
        target, old = self._place(step.path), self._journal / f"{number}.old"
        with self._guarding(step.path):
            if _hash(bytes_of(target)) != step.after_hash:
                return
            if old.exists():
                move_over(old, target)
            else:
                delete(target)

    def _place(self, path: str) -> Path:
        confine(self._root, path)
        return Path(os.path.realpath(self._root / path))


@contextmanager
def holding_lock(path: Path, wait_seconds: float, busy: str) -> Iterator[None]:
    """Holds a file lock, or raises `WikiBusy` with the message `busy` after the wait."""
    from filelock import FileLock, Timeout  # slow to import, and readers never need it

    lock = FileLock(path)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise WikiBusy(f"{busy} Try again when it is done.") from None
    try:
        yield
    finally:
        lock.release()


def again_if_changed(write: Callable[[], T]) -> T:
    """Retries `write` when a person saved a file between its read and its write."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(ChangedMeanwhile):
            return write()
    return write()


def _check_unchanged(target: Path, change: Change) -> None:
    if bytes_of(target) != change.before:
        raise ChangedMeanwhile(f"{change.path} was changed meanwhile. Run the command again.")


def bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _hash(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _stage_file(staged: Path, data: bytes, target: Path) -> None:
    with new_file(staged, S_IMODE(target.stat().st_mode) if target.exists() else None) as file:
        file.write(data)
