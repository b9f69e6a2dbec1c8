import errno
import itertools
import os
import subprocess
import sys

import pytest

from daywiki.errors import DaywikiError
from daywiki.wiki.writer import Change, ChangedMeanwhile, WikiBusy

CHANGES = [
    Change("knowledge/a.md", b"old a", b"new a"),
    Change("knowledge/deep/b.md", None, b"new b"),
    Change("knowledge/c.md", b"old c", None),
]
BEFORE = {"knowledge/a.md": b"old a", "knowledge/c.md": b"old c"}
AFTER = {"knowledge/a.md": b"new a", "knowledge/deep/b.md": b"new b"}
KILLED = f"""
import os, sys
from daywiki.wiki.wiki import Wiki
from daywiki.wiki.writer import Change
moves, replace = iter(range(int(sys.argv[2]))), os.replace
def dying(*paths):
    replace(*paths)
    next(moves, None) is None and os._exit(9)
os.replace = dying
Wiki(sys.argv[1]).writer.commit({CHANGES!r})
"""


@pytest.fixture
def writer(story):
    for path, data in BEFORE.items():
        story.write(path, data)
    return story.wiki().writer


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_fault_at_any_write_changes_nothing(story, writer, monkeypatch, call, fault):
    real = getattr(os, call)
    for failing in itertools.count():
        calls = itertools.count()

        def faulty(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise fault
            return real(*arguments)

        monkeypatch.setattr(os, call, faulty)
        try:
            writer.commit(CHANGES)
            break
        except (DaywikiError, KeyboardInterrupt):
            assert story.files() == BEFORE
    assert failing >= 3
    assert story.files() == AFTER


@pytest.mark.usefixtures("writer")
@pytest.mark.parametrize("moves", [0, 1, 2])
def test_the_next_command_undoes_a_killed_one(story, moves):
    assert subprocess.run([sys.executable, "-c", KILLED, story.root, str(moves)]).returncode == 9
    story.run("status")
    assert story.files() == BEFORE


@pytest.mark.usefixtures("writer")
def test_undoing_spares_what_a_person_saved_since(story):
    subprocess.run([sys.executable, "-c", KILLED, story.root, "2"])
    story.write("knowledge/a.md", "mine")
    story.run("status")
    assert story.files() == BEFORE | {"knowledge/a.md": b"mine"}


def test_a_file_saved_meanwhile_is_not_overwritten(story, writer):
    story.write("knowledge/c.md", "mine")
    with pytest.raises(ChangedMeanwhile, match=r"c\.md"):
        writer.commit(CHANGES)
    assert story.files() == BEFORE | {"knowledge/c.md": b"mine"}


@pytest.mark.parametrize("path", ["../x.md", "knowledge/../daily/x.md", "knowledge/link/x.md"])
def test_no_path_leads_out(story, writer, tmp_path, path):
    (story.root / "knowledge/link").symlink_to(tmp_path)
    with pytest.raises(DaywikiError, match="out of the wiki"):
        writer.commit([Change(path, None, b"x")])
    assert not list(tmp_path.rglob("x.md"))


def test_one_writer_at_a_time(story, writer):
    with writer.lock(), pytest.raises(WikiBusy), story.wiki().writer.lock():
        pass
