import re

import pytest

from tests.capture.capturing import logs
from tests.loopback import LoopbackModel, Reply
from tests.talk import Talk


def noting_prompts(request):
    turns = request.text.partition("# The turns to take")[2]
    asked = re.findall(r'<turn n="(\d+)" by="user">\n(\S+)', turns)
    cited = [{"turns": [int(ix)], "quote": word, "text": word} for ix, word in asked]
    return Reply(data={"points": [{"section": "decision"} | each for each in cited]}, cost=0.5)


def served(model):
    return "capture", "--backend", "openai", "--base-url", f"{model.url}/v1", "--model", "m"


@pytest.fixture
def two_chunks(claude_home, story, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    story.write("daywiki.toml", "[capture]\nchunk_tokens = 1000\n[model]\nretries = 0")
    Talk().round("alpha " + "a " * 1500, "Yes").round("beta " + "b " * 1500, "Yes").save(
        claude_home
    )


@pytest.mark.usefixtures("two_chunks")
def test_a_cap_stops_between_chunks_and_the_daily_one_holds_across_runs(story):
    story.write("daywiki.toml", story.read("daywiki.toml") + "\n[compile]\nmax_cost_per_day = 0.4")
    with LoopbackModel(noting_prompts) as model:
        for _ in range(2):
            assert story.json(*served(model), "--background", status=3)["stopped"] == "cap"
        assert (len(model.requests), logs(story)) == (1, "")
        assert story.json(*served(model))["entries"] == 1
        assert len(model.requests) == 2


@pytest.mark.usefixtures("two_chunks")
@pytest.mark.parametrize(
    "reply",
    [
        Reply("You've hit your limit · resets 3pm"),
        Reply(data={"context": "You've hit your limit · resets 3pm"}),
        Reply("Invalid key", status=401),
        Reply(data={"points": []}, stop="cut_off"),
    ],
)
def test_a_failed_request_logs_nothing_and_is_tried_again(story, reply):
    with LoopbackModel(lambda _: reply) as model:
        report = story.json(*served(model), status=1)
    assert report["message"].startswith("While compressing")
    assert (len(report["remaining"]), len(model.requests), logs(story)) == (1, 1, "")
    with LoopbackModel(noting_prompts) as model:
        assert story.json(*served(model))["entries"] == 1
