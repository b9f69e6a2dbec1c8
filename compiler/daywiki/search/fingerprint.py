"""Tells that no file has changed, in under half the time that listing a wiki takes."""

import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path

import msgspec

_File = tuple[str, int, int, int]


def fingerprint(root: Path) -> str:
    """Changes with the name, size or times of any file that the wiki could list."""
    files: list[_File] = []
    for top in ("knowledge", "daily"):
        _collect(str(root / top), files)
    return hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest()


def _collect(folder: str, files: list[_File]) -> None:
    try:
        # By a descriptor, the system need not walk the whole path again for each file.
        descriptor = os.open(folder, os.O_RDONLY) if os.scandir in os.supports_fd else None
    except OSError:
        return
    try:
        with suppress(FileNotFoundError), os.scandir(descriptor or folder) as entries:
            for entry in entries:
                name, status = entry.name, entry.stat(follow_symlinks=False)
                if name[0] == ".":
                    continue
                shown = name if name.isascii() else ascii(name)
                if stat.S_ISDIR(status.st_mode):
                    files.append((shown, 0, 0, 0))
                    _collect(f"{folder}/{name}", files)
                    files.append(("..", 0, 0, 0))
                else:
                    files.append((shown, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    finally:
        if descriptor is not None:
            os.close(descriptor)
