"""Removes forgotten text from the archive. If it is interrupted, running it again finishes it."""

import shutil
from collections.abc import Container, Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path

from daywiki.archive.conversation import Conversation
from daywiki.archive.copier import packing
from daywiki.archive.forgotten import forgotten_lines
from daywiki.archive.memories import memories_of, with_memories
from daywiki.archive.projects import PROJECTS, Projects
from daywiki.archive.store import Archive
from daywiki.errors import DaywikiError
from daywiki.privacy.phrases import is_forgotten_id
from daywiki.storage.atomic import delete
from daywiki.storage.paths import MEMORIES, NOTES, TRANSCRIPT
from daywiki.storage.text import fold, visible_line
from daywiki.storage.writer import bytes_of
from daywiki.transcripts.lines import read_lines
from daywiki.upkeep.forget.archive_text import Rewording
from daywiki.upkeep.forget.notes import respelled_turns, reworded, without_turns
from daywiki.wiki.wiki import Wiki


@dataclass
class _Folder:
    """The planned changes to one conversation's files, named relative to its folder."""

    path: Path
    blanked: dict[str, Container[int]] = field(default_factory=dict)
    turns: set[int] = field(default_factory=set)
    changed_lines: dict[str, int] = field(default_factory=dict)
    deleted: list[str] = field(default_factory=list)
    notes: Conversation | None = None
    """The new notes, or None if they do not change."""

    @property
    def names(self) -> list[str]:
        notes = [NOTES] if self.notes else []
        return [*self.changed_lines, *notes, *self.deleted]


class ArchiveSweep:
    """Plans the changes when created and writes them in `apply`. Hold the archive lock for both."""

    def __init__(
        self,
        wiki: Wiki,
        fingerprints: Set[str],
        turns: Set[str],
        rewording: Rewording,
        project: str,
    ) -> None:
        self._archive, self._turns, self._rewording = Archive(wiki), turns, rewording
        self._projects = Projects(wiki)
        names, renamed = self._projects.names.values(), wiki.settings.projects.renamed
        self._gone_names = {name for name in names if fold(renamed(name)) == fold(project)}
        self._problems: list[str] = []
        self._gone: list[Path] = []
        self._folders: list[_Folder] = []
        for path in sorted(filter(_is_conversation, self._archive.root.glob("*/"))):
            if is_forgotten_id(path.name, fingerprints):
                self._gone.append(path)
            elif (folder := self._look_into(path)).names:
                self._folders.append(folder)
        self._index = self._new_index()

    @property
    def emptied(self) -> set[str]:
        """The ids of the conversations that are kept but lose some turns."""
        return {folder.path.name for folder in self._folders if folder.turns}

    def files(self) -> list[str]:
        names = [f"{path.name}/{name}" for path in self._gone for name in _files_in(path)]
        names += [f"{each.path.name}/{name}" for each in self._folders for name in each.names]
        if self._project_names() != self._projects.names:
            names.append(PROJECTS)
        return names if self._index is None else [*names, MEMORIES]

    def described(self) -> Iterator[str]:
        for path in self._gone:
            yield f"Archive: {path} is deleted, with its transcripts, notes and memories."
        for folder in self._folders:
            what = [f"{count} line(s) of {name}" for name, count in folder.changed_lines.items()]
            if folder.notes:
                what.append("its notes and memories")
            what += [f"{name} (deleted)" for name in folder.deleted]
            yield visible_line(f"Archive: in conversation {folder.path.name}, {', '.join(what)}.")
        yield from self._problems

    def apply(self) -> None:
        """Write the changes. Main transcripts go last, so that a rerun still finds what is left."""
        if self._index is not None:
            self._archive.write(MEMORIES, self._index)
        if (names := self._project_names()) != self._projects.names:
            self._projects.names = names
            self._projects.save()
        for folder in self._folders:
            self._apply_to(folder)
        for path in self._gone:
            for inner in path.glob("*/"):
                shutil.rmtree(inner)
            for file in sorted(path.iterdir(), key=lambda file: file.name in (NOTES, TRANSCRIPT)):
                delete(file)
            path.rmdir()
        (self._archive.root / "partial").unlink(missing_ok=True)

    def _look_into(self, path: Path) -> _Folder:
        folder, names = _Folder(path), _files_in(path)
        transcripts = {name: path / name for name in names if name.endswith(".jsonl.gz")}
        try:
            folder.blanked, folder.turns = forgotten_lines(transcripts, self._turns)
            for name, file in transcripts.items():
                lines = self._lines(file, folder.blanked.get(name, ()))
                if count := sum(old != new for old, new in lines):
                    folder.changed_lines[name] = count
        except DaywikiError as error:
            self._problems.append(f"{error} It was not searched.")
        folder.deleted = [
            name
            for name in names
            if name not in (*transcripts, NOTES)
            and (folder.turns or self._rewording.changes((path / name).read_bytes()))
        ]
        try:
            folder.notes = self._new_notes(folder)
        except DaywikiError as error:
            self._problems.append(f"{error} It was not searched.")
        return folder

    def _lines(self, file: Path, blanked: Container[int]) -> Iterator[tuple[bytes, bytes]]:
        for ix, line in enumerate(read_lines(file)):
            yield line, b"\n" if ix in blanked else self._rewording.line(line)

    def _new_notes(self, folder: _Folder) -> Conversation | None:
        if not (old := self._archive.load(folder.path.name)):
            return None
        new = reworded(old, self._rewording)
        if folder.turns:
            new = without_turns(new, folder.turns)
        new.respelled = respelled_turns(new, folder.path / TRANSCRIPT)
        return new if new != old else None

    def _apply_to(self, folder: _Folder) -> None:
        name = folder.path.name
        for deleted in folder.deleted:
            delete(folder.path / deleted)
        if folder.notes:
            self._archive.save(folder.notes)
        for file in sorted(folder.changed_lines, key=TRANSCRIPT.__eq__):
            lines = self._lines(folder.path / file, folder.blanked.get(file, ()))
            with self._archive.replacing(f"{name}/{file}") as raw, packing(raw) as packed:
                packed.writelines(new for _, new in lines)
        if TRANSCRIPT in folder.changed_lines and (notes := self._new_notes(_Folder(folder.path))):
            self._archive.save(notes)

    def _new_index(self) -> bytes | None:
        """Return the new content of the memory index, or None if it does not change."""
        if (before := bytes_of(self._archive.root / MEMORIES)) is None:
            return None
        renewed = [Conversation(id=path.name) for path in self._gone]
        renewed += [folder.notes for folder in self._folders if folder.notes]
        by_session = {each.id: memories_of(each) for each in renewed}
        index = with_memories(before, by_session) if renewed else before
        index = b"".join(map(self._rewording.line, index.splitlines(keepends=True)))
        return index if index != before else None

    def _project_names(self) -> dict[str, str]:
        reword = self._rewording.text
        names = self._projects.names.items()
        return {reword(key): reword(name) for key, name in names if name not in self._gone_names}


def _is_conversation(path: Path) -> bool:
    return (path / NOTES).exists() or (path / TRANSCRIPT).exists()


def _files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
