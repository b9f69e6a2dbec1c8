import itertools
import os
import threading
from contextlib import suppress

import pytest

from daywiki.errors import DaywikiError
from daywiki.storage.writer import Change, ChangedMeanwhile, WikiBusy
from tests.system import symlink

CHANGES = [
    Change("knowledge/a.md", b"old a", b"new a"),
    Change("knowledge/deep/b.md", None, b"new b"),
    Change("knowledge/c.md", b"old c", None),
]
BEFORE = {"knowledge/a.md": b"old a", "knowledge/c.md": b"old c"}
AFTER = {"knowledge/a.md": b"new a", "knowledge/deep/b.md": b"new b"}


@pytest.fixture
def writer(story):
    for path, data in BEFORE.items():
        story.write(path, data)
    return story.wiki().writer


@pytest.mark.parametrize("path", BEFORE)
def test_a_file_that_is_being_read_is_replaced_or_deleted_all_the_same(story, writer, path):
    reader = (story.root / path).open("rb")  # Windows now refuses to replace or delete it
    with writer.lock():
        threading.Timer(0.5, reader.close).start()
        writer.commit(CHANGES)
    assert story.files() == AFTER


def test_a_read_only_file_does_not_block_later_writes(story, writer):
    (story.root / "knowledge/a.md").chmod(0o444)
    with writer.lock(), suppress(DaywikiError):  # Windows refuses to replace it
        writer.commit(CHANGES[:1])
    assert not list(story.root.glob(".daywiki/journal/*"))
    with writer.lock():
        writer.commit(CHANGES[1:])
    assert story.read("knowledge/deep/b.md") == "new b"


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_ctrl_c_at_any_write_changes_nothing(story, writer, monkeypatch, call):
    real = getattr(os, call)
    for failing in itertools.count():
        calls = itertools.count()

        def faulty(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise KeyboardInterrupt
            return real(*arguments)

        monkeypatch.setattr(os, call, faulty)
        try:
            writer.commit(CHANGES)
            break
        except KeyboardInterrupt:
            assert story.files() == BEFORE
    assert failing >= 3
    assert story.files() == AFTER


def test_a_file_saved_meanwhile_is_not_overwritten(story, writer):
    story.write("knowledge/c.md", "mine")
    with pytest.raises(ChangedMeanwhile, match=r"c\.md"):
        writer.commit(CHANGES)
    assert story.files() == BEFORE | {"knowledge/c.md": b"mine"}


@pytest.mark.parametrize("path", ["../x.md", "knowledge/../daily/x.md", "knowledge/link/x.md"])
def test_no_path_leads_out(story, writer, tmp_path, path):
    if "link" in path:
        symlink(story.root / "knowledge/link", tmp_path)
    with pytest.raises(DaywikiError, match="out of the wiki"):
        writer.commit([Change(path, None, b"x")])
    assert not list(tmp_path.rglob("x.md"))


def test_one_writer_at_a_time(story, writer):
    with writer.lock(), pytest.raises(WikiBusy), story.wiki().writer.lock():
        pass
