import re

import pytest

from tests.capture.capturing import logs, served
from tests.loopback import LoopbackModel, Reply
from tests.talk import Talk


def noting_prompts(request):
    turns = request.text.partition("# The turns to take")[2]
    asked = re.findall(r'<turn n="(\d+)" by="user">\n(\S+)', turns)
    cited = [{"turns": [int(ix)], "quote": word, "text": word} for ix, word in asked]
    return Reply(data={"points": [{"section": "decision"} | each for each in cited]}, cost=0.5)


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


def test_conversations_that_a_model_fails_on_hold_up_no_other(story, claude_home):
    for hour, word in enumerate(["bad", "good1", "bad", "bad", "bad", "good2"], 10):
        Talk(start=f"2026-04-12T{hour}:00:00").round(word, "Yes").save(claude_home)

    def answer(request):
        return Reply(stop="refusal") if "\nbad\n" in request.text else noting_prompts(request)

    with LoopbackModel(answer) as model:
        first = story.run(*served(model), status=1)
        assert first.stderr.count("[conversation ") == 4
        assert "good1" in logs(story) and "good2" not in logs(story)
        story.run(*served(model), status=1)
    assert "good2" in logs(story)


@pytest.mark.usefixtures("two_chunks")
def test_without_a_price_the_daily_cap_counts_requests_and_failed_ones_too(story):
    story.write("daywiki.toml", story.read("daywiki.toml") + "\n[compile]\nmax_requests = 2")
    with LoopbackModel(lambda _: Reply("no JSON")) as model:
        stops = [story.json(*served(model), "--background", status=(1, 3)) for _ in range(3)]
    assert [report["stopped"] for report in stops] == ["error", "error", "cap"]
