"""Tends articles as claude-memory-compiler wrote them: repeats, lists and subheadings."""

from tests.faults.promises import assert_consistent
from tests.story import entry
from tests.tend.auditing import judge, word_for_word
from tests.tend.outlines import blocks, fold, keep, page, retire, tend
from tests.upkeep.history import commit, git, isolate_git
from tests.upkeep.test_review_tending import FACTS, articles

QUEUE = "concepts/queue"
RETRIES, AGAIN = "A failed job is retried 3 times.", "Failed jobs get retried, 3 times each."
MORE, INTRO = "A failed job is retried after 9 seconds.", "A stuck worker shows two signs:"


def adopted(story, name, body):
    head = f"---\ncreated: 2026-03-02\nsources: [daily/2026-03-02.md]\n---\n\n# {name}\n\n"
    story.write(f"knowledge/concepts/{name}.md", f"{head}{body}\n")


def repeat(request, words, by):
    return retire(request, words, by) | {"why": "repeat"}


def test_a_repeat_without_a_source_goes_and_a_list_keeps_its_introduction(story):
    story.log("2026-03-02", entry("09:00", RETRIES))
    lists = f"{INTRO}\n\n- no log\n- no load\n\nTo free it:\n\n- stop it\n- start it"
    adopted(story, "queue", f"{RETRIES}\n\n## Details\n\n{AGAIN}\n\n{MORE}\n\n{lists}")

    def model(r):
        assert "no source, introduces b5 to b6)" in r["prompt"]
        sections = {
            "": [keep(r, RETRIES, INTRO)],
            "Workers": [keep(r, "no log", "no load")],
            "### Repair": [fold(r, "One can free it.", "To free"), keep(r, "stop it", "start it")],
        }
        retired = [repeat(r, AGAIN, RETRIES), repeat(r, MORE, RETRIES)]
        return {"articles": [page(QUEUE, sections)], "retired": retired}

    report = tend(story, model, flags=[QUEUE], auditor=lambda r: {"verdicts": word_for_word(r)})
    assert "lose its introduction" in report["refused"][0]
    assert "says more" in report["refused"][1]
    assert story.history(QUEUE) == [f"2026-03-02 (repeats a claim in the lead): {AGAIN}"]
    repair = "### Repair\n\nTo free it:\n\n- stop it\n- start it"
    workers = f"## Workers\n\n{MORE}\n\n{INTRO}\n\n- no log\n- no load"
    assert f"{workers}\n\n{repair}" in story.text(QUEUE)
    assert_consistent(story)


def test_a_merge_leaves_one_dispute_and_one_line_for_a_source(story, monkeypatch):
    isolate_git(monkeypatch)
    git(story, "init", "-q", "--template=")
    story.log("2026-03-02", entry("09:00", RETRIES, *FACTS))
    said = 'Lesson: "an expired lease returns the row to the pending worker pool"'
    for name, word in (("leases", "always"), ("lease-rules", "usually")):
        wrong = [f"A failed job is {word} retried 5 times.", f"So it is {word} retried 5 times."]
        sources = f"## Sources\n\n- [[daily/2026-03-02]] - {said}{', always' * (word == 'always')}"
        sources += f"\n- [[daily/2026-03-02]] - Read this before a deploy of version {len(name)}"
        adopted(story, name, "\n\n".join([*FACTS, *wrong, sources]))

    def auditor(r):
        cites = judge(r, "", "contradicted", RETRIES)["cites"]
        fields = {"verdict": "contradicted", "cites": cites, "correction": RETRIES}
        disputed = (c for c in r["claims"] if "5 times" in c["text"])
        return {"verdicts": [{"claim": claim["id"]} | fields for claim in disputed]}

    def model(r):
        gone = repeat(r, "job is usually", "job is always")
        items = [{"blocks": [b["id"]], "text": ""} for b in blocks(r) if b["id"] != gone["block"]]
        return {"articles": [page("concepts/leases", {"Details": items})], "retired": [gone]}

    story.run("init", "--adopt")
    commit(story)
    assert tend(story, model, auditor=auditor)["refused"] == []
    merged = story.wiki().article("concepts/leases")
    assert sum(block.disputes for block in merged.claims()) == 1
    assert story.text("concepts/leases").count(said) == 1
    assert story.text("concepts/leases").count("Read this before") == 2
    story.run("review", "--drop", "tend", "--yes")
    texts = [str(text) for text in articles(story).values()]
    assert [(text.count(said), text.count("Disputed:")) for text in texts] == [(1, 1), (1, 1)]


def test_an_introduction_stays_above_the_paragraph_that_it_introduces(story):
    story.log("2026-03-02", entry("09:00", RETRIES))
    kinds = "There are two kinds of worker:\n\n**Fast ones**\n\n- send mail\n- resize photos"
    adopted(story, "queue", f"{RETRIES}\n\n## Details\n\n{kinds}")

    def model(r):
        sections = {
            "": [keep(r, RETRIES, "two kinds")],
            "Speed": [keep(r, "Fast ones")],
            "Workers": [keep(r, "send mail", "resize")],
        }
        return {"articles": [page(QUEUE, sections)]}

    tend(story, model, flags=[QUEUE], auditor=lambda r: {"verdicts": word_for_word(r)})
    assert f"## Workers\n\n{kinds}" in story.text(QUEUE)
