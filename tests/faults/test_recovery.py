"""The command that cleans up after a killed one may be killed too."""

import pytest

from daywiki.wiki.writer import Change
from tests.faults.trials import Trials

CHANGES = [
    Change("knowledge/a.md", b"old a", b"new a"),
    Change("knowledge/c.md", b"old c", None),
    Change("knowledge/deep/b.md", None, b"new b"),
    Change("knowledge/d.md", b"old d", b"new d"),
]
BEFORE = {change.path: change.before for change in CHANGES if change.before}
AFTER = {change.path: change.after for change in CHANGES if change.after}


@pytest.mark.parametrize(
    ("saved", "rest"), [("", BEFORE), ("a", AFTER), ("d", BEFORE), ("ad", BEFORE)]
)
def test_killed_before_its_last_move_and_again_while_that_is_settled(story, saved, rest):
    for path, data in BEFORE.items():
        story.write(path, data)
    next(Trials(story, lambda: story.wiki().writer.commit(CHANGES)).kills_under("knowledge/d.md"))
    mine = {f"knowledge/{name}.md": b"mine" for name in saved}
    for path, data in mine.items():
        story.write(path, data)
    for _ in Trials(story, lambda: story.wiki().writer.recover()).kills_under(""):
        story.wiki()
        assert story.files() == rest | mine
