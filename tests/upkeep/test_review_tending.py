"""`review` shows what `tend` and `audit` did, and takes a tending back."""

import json

import pytest

from daywiki.wiki.ledger import Ledger
from tests.faults.promises import assert_consistent
from tests.story import add, change, entry, new, update
from tests.system import remove_with_caches
from tests.tend.auditing import REDIS, adopted_queue, audit, judge
from tests.tend.outlines import blocks, fold, keep, page, retire, tend
from tests.upkeep.history import commit, git, isolate_git

QUEUE, CHILD = "concepts/queue", "concepts/retries"
RETRIES, WAITS = "Jobs retry 10 times.", "A retry waits 30 seconds."
WAITING, LEAD = "The patch is not yet merged.", "The queue sends parcels to shops."
FOLDED = "Jobs retry 10 times, and a retry waits 30 seconds."
HEIR, TWIN = "concepts/outbox-leases", "concepts/leases-of-the-outbox-worker"
FACTS = [
    "The worker leases each outbox row before sending its parcel webhook.",
    "An expired lease returns the outbox row to the pending worker pool.",
    "Crashed workers never strand deliveries because leases expire quickly.",
]


@pytest.fixture
def repository(story, monkeypatch):
    isolate_git(monkeypatch)
    story.run("init")
    git(story, "init", "-q", "--template=")
    return story


def grow(story):
    story.learn("2026-03-02", "Queue", RETRIES, WAITING)
    story.learn("2026-03-09", "Queue", WAITS)
    story.learn("2026-05-01", "Queue", LEAD)
    return story


@pytest.fixture
def grown(repository):
    commit(grow(repository))
    return repository


def rewriting(request):
    sections = {"": [keep(request, LEAD)], "Retries": [fold(request, FOLDED, RETRIES, WAITS)]}
    rest = page(QUEUE, sections, title="Parcel queue", summary="It sends parcels.")
    return {"articles": [rest], "retired": [retire(request, WAITING)]}


def splitting(request):
    retries = page(None, {"Details": [fold(request, FOLDED, RETRIES, WAITS)]}, title="Retries")
    rest = page(QUEUE, {"": [keep(request, LEAD)]})
    return {"articles": [rest, retries], "retired": [retire(request, WAITING)]}


def merging(request):
    ids = [[b["id"] for b in blocks(request) if fact in b["text"]] for fact in FACTS]
    items = [{"blocks": pair, "text": fact} for pair, fact in zip(ids, FACTS, strict=True)]
    return {"articles": [page(HEIR, {"Details": items})]}


def articles(story):
    files = story.files().items()
    return {
        p: x for p, x in files if (p.startswith("knowledge/") and p.count("/") > 1) or "mine" in p
    }


def all_claims(story):
    return sorted(claim.plain for each in story.wiki().articles() for claim in each.claims())


def compile_edit(story, date, op, old, text):
    story.log(date, entry("09:00", text))

    def model(request):
        target = next(a["id"] for a in request["articles"] if old in str(a["blocks"]))
        return [
            update(target, add(request, text) if op == "add" else change(request, op, old, text))
        ]

    assert story.compile(model)["reasons"] == []


def test_a_tending_is_shown_as_moves_folds_and_retirements(grown):
    tend(grown, splitting)
    queue, child = grown.json("review")["articles"]
    assert (queue["split_into"], child["split_from"]) == ([CHILD], [QUEUE])
    changes = {change["kind"]: change for change in queue["changes"] + child["changes"]}
    assert changes.keys() - {"doubted"} == {"moved", "folded", "retired"}
    assert [block["text"] for block in changes["folded"]["was"]] == [RETRIES, WAITS]
    assert (changes["retired"]["text"], changes["retired"]["reason"]) == (WAITING, "passing state")
    for form in ("terminal", "markdown"):
        shown = grown.run("review", "--format", form).output
        assert "from Key Points to the lead" in shown and WAITS in shown and "split from" in shown


def test_a_split_commits_and_takes_back_its_change_to_a_connection(grown):
    grown.write("knowledge/mine.md", f"---\nconnects:\n  - {QUEUE}\n---\n\n# Mine\n\nIt retries.\n")
    commit(grown)
    before = articles(grown)
    tend(grown, splitting, flags=["--commit"])
    assert CHILD in grown.text("mine") and git(grown, "status", "--porcelain") == ""
    grown.run("review", "--drop", "tend", "--yes")
    assert articles(grown) == before


@pytest.mark.parametrize("command", [audit, tend])
def test_a_dispute_against_a_fold_is_taken_back_with_the_tending(grown, command):
    def verdicts(request):
        return [judge(request, FOLDED, "contradicted", WAITS, correction=WAITS)]

    before = articles(grown)
    grown.run("tend", "--backend", "agent", status=3)
    grown.write(".daywiki/agent/answer.json", json.dumps(splitting(grown.request())))
    grown.run("tend", "--backend", "agent", status=3)
    if command is tend:
        assert tend(grown, auditor=lambda request: {"verdicts": verdicts(request)})["doubts"]
    else:
        audit(grown, verdicts, CHILD)
        assert "Disputed" in grown.text(CHILD)
    grown.run("review", "--drop", "tend", "--yes")
    assert articles(grown) == before
    assert_consistent(grown)


def test_the_commit_of_a_tending_names_the_split(grown):
    tend(grown, splitting, flags=["--commit"])
    assert f"Created {CHILD}: split from {QUEUE}, 1 folded" in git(grown, "log")
    assert git(grown, "status", "--porcelain") == ""


@pytest.mark.parametrize("state", ["uncommitted", "committed", "other clone", "never committed"])
@pytest.mark.parametrize(("model", "name"), [(rewriting, "tend"), (splitting, CHILD)])
def test_a_tending_is_taken_back_exactly_and_not_paid_for_again(repository, model, name, state):
    story = grow(repository)
    if state != "never committed":
        commit(story)
    before, index = articles(story), story.text("index")
    tend(story, model)
    if state in ("committed", "other clone"):
        commit(story)
    if state == "other clone":
        remove_with_caches(story.root / ".daywiki")
    story.run("review", "--drop", name, "--yes")
    assert (articles(story), story.text("index")) == (before, index)
    assert_consistent(story)
    present = {block.hash for block in story.wiki().article(QUEUE).blocks}
    assert Ledger(story.wiki()).standing_blocks(QUEUE) == present
    assert story.json("tend", "--dry-run")["tasks"] == []
    assert "no tending" in story.run("review", "--drop", "tend", status=1).output


def test_a_merge_is_taken_back_by_either_article_with_its_links(repository):
    story = repository
    story.learn("2026-03-02", "Outbox leases", *FACTS, tags=["outbox"])
    twin = (*FACTS[:2], f"Indeed: {FACTS[2]}")
    story.learn("2026-03-03", "Leases of the outbox worker", *twin, tags=["worker"])
    story.write("knowledge/mine.md", "# Mine\n\nSee [[leases-of-the-outbox-worker]].\n")
    story.replace("knowledge/index.md", f"{TWIN}]] | ", f"{TWIN}]] | My words. ")
    commit(story)
    before = articles(story)
    tend(story, merging)
    shown = {article["id"]: article for article in story.json("review")["articles"]}
    assert shown[HEIR]["merged_from"] == [TWIN]
    assert {c["kind"] for a in shown.values() for c in a["changes"]} <= {"folded", "doubted"}
    story.run("review", "--drop", TWIN, "--yes")
    assert articles(story) == before
    assert "My words." in story.text("index")
    assert_consistent(story, by_hand=["See "])
    assert story.json("tend", "--dry-run")["tasks"] == []


def test_an_article_that_began_as_a_draft_is_still_public_when_it_comes_back(repository):
    story = repository
    story.log("2026-03-01", entry("09:00", LEAD, title="Queue"))
    story.run("compile", "--backend", "offline")
    story.compile(lambda request: [new("Queue", add(request, LEAD))])
    before = articles(story)

    def moving(request):
        return {"articles": [page(None, {"": [keep(request, LEAD)]}, title="Parcels")]}

    assert tend(story, moving, flags=[QUEUE])["redirected"] == [QUEUE]
    story.run("review", "--drop", "tend", "--yes")
    assert articles(story) == before


def test_later_compiles_and_edits_stay(grown):
    tend(grown, splitting)
    commit(grown)
    compile_edit(grown, "2026-05-02", "add", "retry 10", "A retry is logged.")
    compile_edit(grown, "2026-05-03", "confirm", "retry 10", "A retry still waits 30 seconds.")
    compile_edit(grown, "2026-05-04", "supersede", "parcels", "The queue sends parcels to homes.")
    grown.replace(f"knowledge/{CHILD}.md", "## Related", "## Mine\n\nI doubt it.\n\n## Related")
    grown.run("review", "--drop", QUEUE, "--yes")
    later = ["A retry is logged.", "The queue sends parcels to homes.", "I doubt it."]
    assert all_claims(grown) == sorted([RETRIES, WAITING, WAITS, *later])
    claims = {claim.plain: claim for claim in grown.wiki().article(QUEUE).claims()}
    assert (len(claims[WAITS].cites), claims["I doubt it."].section) == (2, "Mine")
    assert grown.history(QUEUE) == [f"2026-05-01 to 2026-05-04: {LEAD}"]
    assert_consistent(grown, by_hand=["I doubt"])


def test_a_fold_that_was_superseded_does_not_bring_its_blocks_back(grown):
    tend(grown, rewriting)
    compile_edit(grown, "2026-05-02", "supersede", "retry 10", "Jobs never retry.")
    grown.run("review", "--interactive", input="t\nk\na\n")
    assert grown.claims(QUEUE) == ["Jobs never retry.", WAITING, LEAD]
    assert_consistent(grown)


@pytest.mark.parametrize(("model", "command"), [(rewriting, "forget"), (splitting, "drop")])
@pytest.mark.parametrize(
    ("log", "left"),
    [("2026-03-09", [RETRIES, LEAD]), ("2026-03-02", [WAITS, LEAD]), ("2026-05-01", [FOLDED])],
)
def test_a_log_is_taken_out_of_what_was_tended(grown, model, log, left, command):
    tend(grown, model)
    commit(grown)
    arguments = ["review", "--drop", log] if command == "drop" else ["forget", "--entry", log, "1"]
    grown.run(*arguments, "--yes")
    assert all_claims(grown) == sorted(left)
    assert not any(log.encode() + b"]]" in data for data in articles(grown).values())
    assert_consistent(grown)


def test_a_doubt_is_settled_in_an_article_whose_file_did_not_change(repository):
    story = repository
    adopted_queue(story, "It has 9 shards.", "It is blue.")
    commit(story)
    audit(story)
    story.run("review", "--interactive", input="k\nd\n")
    assert story.claims(QUEUE) == ["It has 9 shards."]


def test_an_audit_is_shown_and_its_doubts_are_kept_or_dropped(repository):
    story = repository
    adopted_queue(story, REDIS, "It has 9 shards.", "It is blue.")
    commit(story)
    audit(story)
    (article,) = story.json("review")["articles"]
    assert [change["kind"] for change in article["changes"]] == ["cited", "doubted", "doubted"]
    story.run("review", "--interactive", input="k\nd\n")
    assert story.claims(QUEUE) == [REDIS, "It has 9 shards."]
    assert_consistent(story, by_hand=["shards"])
    audit(story)
    assert story.requests == []


def test_a_quote_keeps_its_attribution(repository):
    origin = "**Project:** shop · **Conversation:** `abc`, turns 1–2"
    claimed = f"- {LEAD} (assistant claimed, turn 2)"
    repository.log("2026-03-02", f"### Session (09:00)\n\n{origin}\n\n{claimed}\n")
    repository.compile(lambda request: [new("Queue", add(request, LEAD))])
    for form in ("terminal", "markdown"):
        shown = repository.run("review", "--format", form).output
        assert "assistant claimed" in " ".join(shown.split())


def test_what_lint_fixed_is_shown(grown):
    grown.write(f"knowledge/{QUEUE}.md", grown.text(QUEUE).replace("daily/", "daily/old/"))
    commit(grown)
    grown.run("lint", "--structural-only", "--fix", status=(0, 1))
    assert "Sources: added daily/2026-03-02" in grown.run("review").output
