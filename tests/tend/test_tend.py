import os

import pytest

from daywiki.wiki.corrections import Corrections
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.visibility import withheld_ids
from tests.faults.payments import PAID, PaidModel
from tests.faults.promises import assert_consistent
from tests.story import add, change, entry, new, update
from tests.tend.auditing import adopt, judge
from tests.tend.outlines import as_it_is, blocks, fold, keep, page, retire, tend
from tests.tend.queue_article import FOLDED, LEAD, QUEUE, RETRIES, WAITING, WAITS, in_order


def test_a_rewrite_keeps_folds_and_retires(grown):
    before = {block.plain: block.cites for block in grown.wiki().article(QUEUE).claims()}
    planned = grown.json("tend", "--dry-run")
    assert [(t["kind"], t["articles"]) for t in planned["tasks"]] == [("rewrite", [QUEUE])]
    assert "1 old passing state" in planned["tasks"][0]["reason"]
    assert planned["estimated_cost_usd"] > 0

    assert tend(grown, in_order)["refused"] == []
    claims = grown.wiki().article(QUEUE).claims()
    assert [(block.section, block.plain, block.cites) for block in claims] == [
        ("", LEAD, before[LEAD]),
        ("Retries", FOLDED.replace("`", ""), before[RETRIES] + before[WAITS.replace("`", "")]),
    ]
    assert grown.history(QUEUE) == [f"2026-03-02 (passing state): {WAITING}"]
    assert [FOLDED in audit["prompt"] for audit in grown.audits][:1] == [True]
    assert_consistent(grown)

    files = grown.files()
    tend(grown, flags=[QUEUE])
    assert (grown.requests, grown.audits, grown.files()) == ([], [], files)


def test_a_tending_deletes_the_cached_copies_that_are_a_month_old(grown):
    for name in ("old", "recent"):
        grown.write(f".daywiki/cache/tended/{name}", "# Queue\n")
    folder = grown.root / ".daywiki/cache/tended"
    os.utime(folder / "old", (0, 0))
    tend(grown, in_order)
    assert [(folder / name).exists() for name in ("old", "recent")] == [False, True]


def test_a_compile_goes_on_updating_a_tended_article(grown):
    tend(grown, in_order)
    grown.log("2026-05-02", entry("09:00", "Jobs retry 12 times."))
    grown.compile(
        lambda r: [update(QUEUE, change(r, "supersede", "apart", "Jobs retry 12 times."))]
    )
    assert grown.claims(QUEUE) == [LEAD, "Jobs retry 12 times."]
    assert_consistent(grown)


def test_an_outline_that_leaves_a_block_out_is_asked_for_once_more_and_then_never(grown):
    def forgetful(request):
        return {"articles": [page(QUEUE, {"": [keep(request, LEAD, LEAD, RETRIES, WAITING)]})]}

    before = grown.text(QUEUE)
    report = tend(grown, forgetful, forgetful)
    assert "left out: b3" in grown.requests[1]["prompt"]
    assert "more than once: b4" in report["refused"][1]
    assert grown.text(QUEUE) == before
    tend(grown)
    assert grown.requests == []


def test_a_persons_block_is_only_kept_under_its_heading(grown):
    mine = "## My notes\n\n%% for me %%\n\n### Odd\n\nI distrust   *retries*.[^me]\n\n## Sources"
    grown.replace(f"knowledge/{QUEUE}.md", "## Sources", mine)
    grown.write(f"knowledge/{QUEUE}.md", grown.text(QUEUE) + "[^me]: Since 2019.\n")

    def meddling(request):
        items = [
            fold(request, "Retries are distrusted.", "distrust"),
            keep(request, RETRIES, "waits"),
        ]
        return {"articles": [page(QUEUE, {"": [keep(request, LEAD, WAITING)], "Retries": items})]}

    tend(grown, meddling)
    assert mine in grown.text(QUEUE)
    assert "[^me]: Since 2019.\n" in grown.text(QUEUE)
    assert_consistent(grown, by_hand=["distrust", "for me"])


def test_an_article_that_is_wholly_a_persons_is_tended_only_if_named(story):
    story.write("daywiki.toml", "[tend]\nmax_article_kb = 2\n")
    story.write(
        "knowledge/mine.md", "# Mine\n\n" + "".join(f"Note {n} is mine.\n\n" for n in range(200))
    )
    assert story.json("tend", "--dry-run")["tasks"] == []
    assert len(story.json("tend", "mine", "--dry-run")["tasks"]) == 1


def test_an_older_block_cannot_make_a_newer_one_obsolete(grown):
    def model(request):
        retired = [retire(request, LEAD, by=RETRIES), retire(request, WAITING, by="waits")]
        return {
            "articles": [page(QUEUE, {"Retries": [keep(request, RETRIES, "waits")]})],
            "retired": retired,
        }

    assert "it is newer" in tend(grown, model)["refused"][0]
    assert LEAD in grown.claims(QUEUE)
    reason = "made obsolete by a claim under Retries"
    assert grown.history(QUEUE) == [f"2026-03-02 to 2026-03-09 ({reason}): {WAITING}"]


def splitting(request):
    retries = {"": [keep(request, RETRIES)], "Details": [keep(request, "waits")]}
    rest = page(QUEUE, {"": [keep(request, LEAD, WAITING)]})
    return {"articles": [rest, page(None, retries, title="Retries", summary="How jobs retry.")]}


def test_a_split_takes_citations_and_sources_along_and_links_both_ways(grown):
    assert tend(grown, splitting)["created"] == ["concepts/retries"]
    head = grown.wiki().heads["concepts/retries"]
    assert head.sources == ["daily/2026-03-02.md", "daily/2026-03-09.md"]
    assert (str(head.created), str(head.updated)) == ("2026-03-02", "2026-03-09")
    assert grown.wiki().heads[QUEUE].sources == ["daily/2026-03-02.md", "daily/2026-05-01.md"]
    assert "[[concepts/retries]]" in grown.text(QUEUE)
    assert f"[[{QUEUE}]]" in grown.text("concepts/retries")
    assert_consistent(grown)


def test_a_split_leaves_linked_headings_and_keeps_private_text_private(grown):
    grown.replace(f"knowledge/{QUEUE}.md", "## Sources", "## Mine\n\n#private\n\n## Sources")

    def model(request):
        outline = splitting(request)
        outline["articles"][1]["sections"][0]["items"].append(keep(request, "#private"))
        return outline

    tend(grown, model)
    grown.run("build", "--public")
    assert not any(b"parcels" in data for path, data in grown.files().items() if "site-" in path)


@pytest.mark.parametrize(
    "fields", ["connects", "question: Why?\nconsulted", "overview: x\nconsulted"]
)
def test_what_rests_on_a_split_article_is_withheld_with_any_of_its_parts(grown, fields):
    grown.write("knowledge/mine.md", f"---\n{fields}: [queue]\n---\n\n# Mine\n\nIt retries.\n")
    tend(grown, splitting, flags=[QUEUE])
    assert withheld_ids(grown.wiki()) == set()
    grown.replace("knowledge/concepts/retries.md", "title:", "private: true\ntitle:")
    assert withheld_ids(grown.wiki()) == {"concepts/retries", "mine"}


def test_what_was_split_off_is_withheld_with_its_origin_until_the_owner_says_otherwise(grown):
    tend(grown, splitting)
    grown.run("rename", "concepts/retries", "Waits")
    grown.replace(f"knowledge/{QUEUE}.md", "title:", "private: true\ntitle:")
    assert f"waits.md: is left out, because `tend` gave it text from {QUEUE}" in (
        grown.run("build", "--public").stderr
    )
    assert not any(b"retry_wait" in x for path, x in grown.files().items() if "site-" in path)
    grown.replace("knowledge/concepts/waits.md", "title:", "private: false\ntitle:")
    assert withheld_ids(grown.wiki()) == {QUEUE}


def test_what_is_split_off_does_not_count_as_edited(grown):
    def model(request):
        stays, moves = keep(request, LEAD, RETRIES, WAITING), keep(request, "waits")
        return {"articles": [page(QUEUE, {"": [stays]}), page(None, {"": [moves]}, title="Waits")]}

    tend(grown, model, flags=[QUEUE])
    wiki = grown.wiki()
    assert not Corrections(wiki, Ledger(wiki)).is_edited(wiki.article("concepts/waits"))


def test_a_block_under_a_heading_that_a_link_names_stays_there(grown):
    grown.write("knowledge/mine.md", f"See [[{QUEUE}#Key Points]].\n")
    before = sorted(grown.claims(QUEUE))
    assert tend(grown, splitting)["created"] == []
    assert {block.section for block in grown.wiki().article(QUEUE).claims()} == {"Key Points"}
    assert sorted(grown.claims(QUEUE)) == before


FACTS = [
    "The worker leases each outbox row before sending its parcel webhook.",
    "An expired lease returns the outbox row to the pending worker pool.",
    "Crashed workers never strand deliveries because leases expire quickly.",
]


@pytest.fixture
def twins(story):
    story.learn("2026-03-02", "Outbox leases", *FACTS)
    story.learn("2026-03-03", "Leases of the outbox worker", *FACTS[:2], f"Indeed: {FACTS[2]}")
    story.write("knowledge/mine.md", "# Mine\n\nSee [[leases-of-the-outbox-worker]].\n")
    return story


def test_a_merge_folds_what_both_say_and_leaves_a_redirect(twins):
    def merging(request):
        ids = [[b["id"] for b in blocks(request) if fact in b["text"]] for fact in FACTS]
        items = [{"blocks": pair, "text": fact} for pair, fact in zip(ids, FACTS, strict=True)]
        return {"articles": [page("concepts/outbox-leases", {"Key Points": items})]}

    assert tend(twins, merging)["redirected"] == ["concepts/leases-of-the-outbox-worker"]
    assert twins.claims("concepts/outbox-leases") == FACTS
    assert all(
        len(block.cites) == 2 for block in twins.wiki().article("concepts/outbox-leases").claims()
    )
    assert (
        twins.wiki().resolver.resolve("Leases of the outbox worker").id == "concepts/outbox-leases"
    )
    assert "[[concepts/outbox-leases]]" in twins.text("mine")
    assert_consistent(twins, by_hand=["See "])


def test_a_merge_of_adopted_articles_lists_a_related_article_once(story):
    story.log("2026-03-02", entry("09:00", *FACTS))
    story.write("knowledge/concepts/other.md", "# Other\n\nSomething else.\n")
    for name, line in (("leases", "[[other]]"), ("lease-rules", "[[other]]: the reason")):
        text = "\n\n".join([f"# Outbox {name}", *FACTS, f"## Related Concepts\n\n- {line}\n"])
        story.write(
            f"knowledge/concepts/{name}.md", f"---\nsources: [daily/2026-03-02.md]\n---\n{text}"
        )
    story.run("init", "--adopt")

    def merging(request):
        items = [{"blocks": [block["id"]], "text": ""} for block in blocks(request)]
        return {"articles": [page("concepts/leases", {"Key Points": items})]}

    assert tend(story, merging)["redirected"] == ["concepts/lease-rules"]
    assert story.text("concepts/leases").count("other]]") == 1
    assert "other]]: the reason" in story.text("concepts/leases")


def test_sections_that_a_top_heading_withholds_are_not_moved(grown):
    assert grown.json("tend", QUEUE, "--dry-run")["tasks"]
    grown.write(
        f"knowledge/{QUEUE}.md", grown.text(QUEUE) + "\n# History\n\n## Old\n\nIt was so.\n"
    )
    assert grown.json("tend", QUEUE, "--dry-run", status=(0, 1)).get("tasks", []) == []


def test_articles_that_are_not_one_topic_are_not_asked_about_again(twins):
    assert [task["outcome"] for task in tend(twins, as_it_is)["tasks"]] == ["not one topic"]
    twins.learn("2026-03-04", "Outbox leases", "A lease is renewed.")
    assert twins.json("tend", "--dry-run")["tasks"] == []


def test_a_private_article_is_not_merged_with_a_public_one(twins):
    assert twins.json("tend", "--dry-run")["tasks"]
    twins.replace("knowledge/concepts/outbox-leases.md", "title:", "private: true\ntitle:")
    assert twins.json("tend", "--dry-run")["tasks"] == []


def test_an_adopted_claim_without_support_is_not_folded_into_cited_text(story):
    story.log("2026-03-02", entry("09:00", RETRIES))
    story.write(f"knowledge/{QUEUE}.md", f"---\nsources: [daily/2026-03-02.md]\n---\n\n{LEAD}\n")
    story.log("2026-03-03", entry("09:00", WAITS))
    story.compile(*[lambda request: [update(QUEUE, add(request, WAITS))]] * 2)

    def model(request):
        text = f"{LEAD} {WAITS}"
        return {"articles": [page(QUEUE, {"": [fold(request, text, LEAD, "waits")]})]}

    assert "with and without a source" in tend(story, model, flags=[QUEUE])["refused"][0]
    assert LEAD in story.audits[0]["prompt"]


def test_a_lead_in_without_a_fact_folds_with_cited_text(story):
    story.log("2026-03-02", entry("09:00", RETRIES))
    adopt(story, "In short:", RETRIES, sources=["2026-03-02"])

    def auditor(request):
        verdicts = [("In short", "no_fact"), (RETRIES, "supported", RETRIES)]
        is_first = len(request["claims"]) == len(verdicts)
        return {"verdicts": [judge(request, *each) for each in verdicts if is_first]}

    def model(request):
        return {"articles": [page(QUEUE, {"": [fold(request, RETRIES, "In short", RETRIES)]})]}

    assert tend(story, model, flags=[QUEUE], auditor=auditor)["refused"] == []
    assert story.claims(QUEUE) == [RETRIES]


def test_an_article_larger_than_a_request_is_split_part_by_part(story):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    facts = [f"Fact {n} tells of " + " ".join(f"w{n}x{k}" for k in range(60)) for n in range(90)]
    story.log("2026-03-02", entry("09:00", *facts))
    story.compile(*[lambda r: [new("Queue", *(add(r, p["text"]) for p in r["passages"]))]] * 20)
    assert len(story.claims(QUEUE)) == len(facts)

    def in_tens(request):
        shown = blocks(request)
        groups = [shown[start : start + 10] for start in range(0, len(shown), 10)]
        pages = [
            page(
                None,
                {"Details": [{"blocks": [b["id"] for b in group]}]},
                title=group[0]["text"][:12],
            )
            for group in groups
        ]
        return {"articles": [pages[0] | {"target": QUEUE, "title": ""}, *pages[1:]]}

    tend(story, *[in_tens] * 10)
    articles = list(story.wiki().articles())
    assert sorted(block.plain for a in articles for block in a.claims()) == sorted(facts)
    assert max(article.head.bulk.size for article in articles) <= 12_000
    assert max(len(r["system"] + r["prompt"]) for r in story.requests) < 32_000
    assert_consistent(story)


def test_a_cap_stops_the_run_and_a_save_meanwhile_is_kept(grown, monkeypatch):
    def saving(request):
        if "task" not in request:
            return {"verdicts": []}
        if "Mine." not in grown.text(QUEUE):
            grown.replace(f"knowledge/{QUEUE}.md", "## Sources", "Mine.\n\n## Sources")
            return in_order(request)
        outline = in_order(request)
        outline["articles"][0]["sections"][0]["items"].append(keep(request, "Mine."))
        return outline

    PaidModel(monkeypatch, saving)
    report = grown.json("tend", *PAID, "--max-cost", "0.4", status=3)
    assert (report["stopped"], report["remaining"], report["cost_usd"]) == ("cap", 1, 0.5)
    assert grown.json("tend", *PAID)["folded"] == 2
    assert "Mine." in grown.claims(QUEUE)
    assert grown.json("status")["cost_usd"] >= 1


def test_repeats_make_a_rewrite_due_but_a_summary_does_not_and_the_model_is_told_which(story):
    facts = [
        " ".join(f"{word}{letter}" for word in ("ka", "lo", "mi", "nu", "po", "ru"))
        for letter in "bdf"
    ]
    bullets = "".join(f"- {fact}.\n" for fact in facts)
    story.log("2026-03-01", entry("09:00", RETRIES))
    adopt(story, *(f"In short, {fact}." for fact in facts))
    path = f"knowledge/{QUEUE}.md"
    story.write(path, f"{story.read(path)}\n## Details\n\n{bullets}")
    assert story.json("tend", "--dry-run")["tasks"] == []

    story.write(path, story.read(path) + bullets.replace("- ", "- Again, "))
    assert [task["reason"] for task in tend(story)["tasks"]] == ["repeats itself 6 times"]
    notes = {block["id"]: block["notes"] for block in blocks(story.requests[0])}
    assert [key for key in notes if "like b4" in notes[key]] == ["b7"]
    assert not [note for key in ("b4", "b5", "b6") for note in notes[key] if "like" in note]
