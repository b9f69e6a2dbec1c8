"""Writes a file so that a crash leaves its old content or its new, never a part."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

OWNER_ONLY = 0o600
_IS_WINDOWS = sys.platform == "win32"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0) if _IS_WINDOWS else ()


def move_over(source: Path, target: Path) -> None:
    """Renames a file over another. Windows refuses while either is being read, so it waits."""
    _retry_while_open(lambda: source.replace(target))


def delete(path: Path) -> None:
    """Deletes a file if it exists. Windows refuses while it is being read, so it waits."""
    _retry_while_open(lambda: path.unlink(missing_ok=True))


def _retry_while_open(action: Callable[[], object]) -> None:
    for seconds in _PAUSES:
        with suppress(PermissionError):
            action()
            return
        time.sleep(seconds)
    action()


@contextmanager
def new_file(path: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """Creates a file, and syncs it to the disk at the end. Without `mode`, the umask decides."""
    path.unlink(missing_ok=True)  # a leftover may be read-only, or a symbolic link
    opener = partial(os.open, mode=0o666 if mode is None else OWNER_ONLY)
    with open(path, "xb", 1 << 18, opener=opener) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    # On Windows a mode can only make the file read-only, and then it could not be deleted.
    if mode is not None and not _IS_WINDOWS:
        path.chmod(mode)


@contextmanager
def replacing(
    path: Path, mode: int | None = OWNER_ONLY, temporary: Path | None = None
) -> Iterator[BinaryIO]:
    """Opens a temporary file that replaces `path` when the block ends without an error.

    A caller that holds a lock can name `temporary`, so that kills leave at most one such file.
    """
    temporary = temporary or path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with new_file(temporary, mode) as file:
            yield file
        path.parent.mkdir(parents=True, exist_ok=True)
        move_over(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes, mode: int | None = OWNER_ONLY) -> None:
    with replacing(path, mode) as file:
        file.write(data)
