"""`audit` reads a doubted claim once more, beside what the model's own search finds."""

import pytest

from tests.faults.payments import PAID
from tests.models.side_by_side import CrowdedModel, stored, until
from tests.story import entry
from tests.tend.auditing import (
    QUEUE,
    REDIS,
    adopt,
    audit,
    judge,
)


@pytest.fixture
def bilingual(story):
    story.log("2026-03-01", entry("09:00", REDIS))
    story.log("2026-03-02", entry("09:00", "Очередь чистится каждую ночь."))
    adopt(story, "The queue runs on Redis and is purged nightly.")
    story.replace(f"knowledge/{QUEUE}.md", "- The queue", "In short:\n\n- The queue")
    return story


def searching(request, words):
    leads = [judge(request, "In short", "no_fact")] if len(request["claims"]) > 1 else []
    return [*leads, judge(request, "purged", "unsupported", REDIS, search=[words])]


def test_a_models_search_words_get_a_claim_a_second_reading(bilingual):
    def model(request):
        if "(find, last try) (under: In short:)" in request["prompt"]:
            return [judge(request, "purged", "supported", REDIS, "чистится каждую ночь")]
        assert "Очередь" not in request["prompt"]
        return searching(request, "очередь чистка ночью")

    report = audit(bilingual, model)
    assert (len(bilingual.requests), report["claims"], report["cited"]) == (2, 1, 1)
    assert len(bilingual.wiki().article(QUEUE).claims()[1].cites) == 2


@pytest.mark.parametrize(
    ("words", "requests"), [("очередь ночью", 2), ("queue Redis", 1), ('морж "OR* ', 1)]
)
def test_a_claim_is_read_again_only_with_new_passages_and_only_once(bilingual, words, requests):
    report = audit(bilingual, lambda request: searching(request, words))
    assert (len(bilingual.requests), report["unsupported"], report["remaining"]) == (requests, 1, 0)
    assert bilingual.json("audit", "--dry-run")["requests"] == 0


def test_second_readings_are_split_so_that_each_claim_sees_its_leads(story):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    filler = "Это было проверено хорошо. " * 30
    story.log("2026-03-01", entry("09:00", REDIS))
    story.log("2026-03-02", entry("09:00", *(f"Деталь b{n}y. {filler}" for n in range(20))))
    adopt(story, *(f"Part {n} is purged nightly." for n in range(100, 120)))
    seen = []

    def model(request):
        words = {c["text"]: f"b{int(c['text'].split()[1]) - 100}y" for c in request["claims"]}
        if "(find, last try)" in request["prompt"]:
            seen.extend(word in request["prompt"] for word in words.values())
        return [judge(request, text, "unsupported", search=[x]) for text, x in words.items()]

    audit(story, model)
    assert seen == [True] * 20


def test_a_log_that_grows_during_an_audit_causes_no_second_reading(story, monkeypatch):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    story.log("2026-03-01", entry("09:00", REDIS))
    for name in ("mail", "print", "video"):
        adopt(story, *(f"Redis queue {name} has {n} jobs." for n in range(15)), name=name)

    def answer(request):
        if request["number"] == 2:
            model.hold_until_asked(3)
            story.log("2026-03-09", entry("09:00", "Lunch was late."))
        if request["number"] == 3:
            until(lambda: stored(story, "knowledge/.ledger.jsonl").count('"verdicts"') == 2)
        texts = (claim["text"] for claim in request["claims"])
        return {"verdicts": [judge(request, x, "unsupported", search=[REDIS]) for x in texts]}

    model = CrowdedModel(monkeypatch, answer)
    assert story.json("audit", *PAID, "--jobs", "4")["requests"] == 3
