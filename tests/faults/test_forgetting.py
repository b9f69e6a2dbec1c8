"""`forget` is killed at its writes, and finds the disk full at them."""

import pytest

from tests.faults.promises import assert_consistent, timeless
from tests.faults.trials import Trials
from tests.talk import Talk
from tests.upkeep.test_forget import traces

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
WAYS = {
    "phrase": ["Zorblatt"],
    "entry": ["--entry", "2026-04-12", "Selling"],
    "conversation": ["--conversation", SESSION],
}


def shared(story):
    """What git tracks, but for the ledger, which bans the text before anything goes."""
    files = timeless(story).items()
    return {path: data for path, data in files if path.endswith(".md")}


@pytest.mark.parametrize("way", WAYS)
def test_run_again_it_leaves_no_trace_and_takes_nothing_else(story, claude_home, way):
    secret = Talk(session=SESSION).round("We decided to sell the shop to Zorblatt in May.", "Yes.")
    secret.records.append({"type": "custom-title", "customTitle": "Selling"})
    secret.save(claude_home)
    Talk().round("We decided to steep the green tea for two minutes.", "Yes.").save(claude_home)
    story.run("capture", "--backend", "offline", "--compile")
    story.run("search", "Zorblatt")
    before, command = shared(story), ["forget", *WAYS[way], "--yes"]
    trials = Trials(story, lambda: story.run(*command, status=(0, 1)).exit_code)
    after = shared(story)
    assert "green tea" in story.read("daily/2026-04-12.md") and after != before
    for _, _, status in trials:
        story.run("status")
        assert shared(story) in (before, after)
        if status != 0:
            story.run(*command, status=(0, 1))
        assert shared(story) == after
        assert story.json("capture", "--backend", "offline")["entries"] == 0
        assert traces(story, "zorblatt") == []
        assert_consistent(story)
