"""The rule that asks a model: what is sent, what is believed, and what is paid for."""

import json
import shutil

import pytest

from tests.loopback import LoopbackModel, Reply
from tests.story import Story
from tests.upkeep.lint.linting import lint

THIRTY = "Refresh tokens of the gateway expire after 30 days."
SEVEN = "Refresh tokens of the gateway expire after 7 days."
ASK = ("lint", "--rule", "contradiction", "--backend", "agent")


@pytest.fixture
def wiki(story):
    story.write("knowledge/concepts/tokens.md", f"# Tokens\n\n{THIRTY}\n")
    history = "## History\n\n- 2026-01-01 to 2026-02-01: Refresh tokens expire after 90 days."
    secret = "Refresh tokens of the gateway expire; password=hunter2hunter2"
    story.write("knowledge/concepts/gate.md", f"# Gate\n\n- {secret}\n- {SEVEN}\n\n{history}\n")
    story.write("knowledge/concepts/tea.md", "# Tea\n\nGreen tea steeps briefly.\n")
    return story


def answer(wiki, *items):
    keys = ("pair", "first_quote", "second_quote")
    contradictions = [dict(zip(keys, item, strict=True)) for item in items]
    wiki.write(".daywiki/agent/answer.json", json.dumps({"contradictions": contradictions}))


def test_a_pair_is_judged_once_and_the_verdict_travels_without_text(wiki, tmp_path):
    assert wiki.json(*ASK, status=3)["pending_pairs"] == 1
    (pair,) = wiki.request()["pairs"]
    assert {pair["first"], pair["second"]} == {THIRTY, SEVEN}
    answer(wiki, ("p1", "after 30 days", "after 7 days"))
    (finding,) = wiki.json(*ASK)["findings"]
    assert (finding["file"], finding["line"]) == ("knowledge/concepts/gate.md", 4)
    assert finding["message"] == (
        "“after 7 days” contradicts “after 30 days” in knowledge/concepts/tokens.md:3"
    )
    assert "days" not in wiki.read("knowledge/.ledger.jsonl")
    assert "contradiction" not in {finding["rule"] for finding in lint(wiki)["findings"]}

    leave_out = shutil.ignore_patterns(".daywiki")
    clone = Story(shutil.copytree(wiki.root, tmp_path / "clone", ignore=leave_out))
    report = clone.json(*ASK)
    assert (report["findings"], report["requests"]) == ([finding], 0)
    clone.replace("knowledge/concepts/tokens.md", "30 days", "seven days")
    assert clone.json(*ASK, status=3)["findings"] == []


def test_an_answer_that_the_claims_do_not_bear_out_is_no_finding(wiki):
    wiki.run(*ASK, status=3)
    answer(wiki, ("p1", "30 days", "8 days"), ("p9", "30 days", "7 days"))
    result = wiki.run(*ASK)
    assert "No findings" in result.stdout and "do not say so: 2" in result.stderr
    assert wiki.json(*ASK)["requests"] == 0


def test_structural_findings_are_shown_without_a_model(wiki):
    before = wiki.files()
    offline = wiki.json("lint", "--backend", "offline", status=1)
    assert offline["findings"] == lint(wiki)["findings"] != []
    assert wiki.json("lint", "--backend", "agent", status=3)["findings"] == offline["findings"]
    wiki.write(".daywiki/agent/answer.json", "no JSON")
    failed = wiki.json("lint", "--backend", "agent", status=1)
    assert (failed["stopped"], failed["findings"]) == ("error", offline["findings"])
    assert wiki.files() == before


def test_requests_keep_to_the_budget_and_the_cap(story, monkeypatch):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    for number in range(40):
        words = " ".join(f"тема{number // 2}слово{n}" for n in range(50))
        story.write(f"knowledge/concepts/a{number}.md", f"# A{number}\n\n{words} {number}\n")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    with LoopbackModel(lambda _: Reply(data={"contradictions": []}, cost=0.25)) as model:
        ask = ("lint", "--backend", "openai", "--model", "m", "--base-url", f"{model.url}/v1")
        capped = story.json(*ask, "--max-cost", "0.2", status=3)
        assert (capped["stopped"], capped["requests"], capped["cost_usd"]) == ("cap", 1, 0.25)
        assert story.json(*ask)["pending_pairs"] == 0
        assert story.json(*ask)["requests"] == 0
    assert max(request.size for request in model.requests) <= 32_000
    assert sum(request.text.count("\nfirst, in ") for request in model.requests) == 20
    assert story.json("status")["cost_usd"] == 0.25 * len(model.requests)
