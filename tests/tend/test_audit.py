"""An owner has the claims of a wiki checked against its logs."""

import pytest

import daywiki
from daywiki.storage.text import json_size
from daywiki.wiki.ledger import Ledger
from tests.faults.payments import PAID, PaidModel
from tests.story import add, change, entry, new, update
from tests.tend.auditing import (
    QUEUE,
    REDIS,
    RETRIES,
    adopt,
    adopted_queue,
    audit,
    judge,
    word_for_word,
)
from tests.upkeep.history import commit, git, isolate_git


def blocks(story):
    return story.wiki().article(QUEUE).claims()


def doubts(story):
    ledger = Ledger(story.wiki())
    found = ((block, ledger.doubt(block)) for block in blocks(story))
    return [
        block.plain[start:end] for block, doubt in found if doubt for start, end in doubt.doubted
    ]


def asked(story):
    return [claim["text"] for request in story.requests for claim in request["claims"]]


def paid(monkeypatch, model=word_for_word):
    return PaidModel(monkeypatch, lambda request: {"verdicts": model(request)})


def test_adopted_claims_get_citations_or_doubts_and_keep_their_words(story):
    invented = "Redis was chosen **because it is cheap**."
    adopted_queue(story, REDIS, invented)
    before = story.claims(QUEUE)
    report = audit(
        story,
        lambda r: [
            judge(r, REDIS, "supported", "runs on Redis"),
            judge(r, invented, "unsupported", doubted=["**because it is cheap**"]),
        ],
    )
    counts = [report[key] for key in ("claims", "supported", "unsupported", "remaining")]
    assert (counts, story.claims(QUEUE)) == ([2, 1, 1, 0], before)
    assert [len(block.cites) for block in blocks(story)] == [1, 0]
    assert {Ledger(story.wiki()).author(block) for block in blocks(story)} == {"adopted"}
    assert doubts(story) == report["doubts"][0]["words"] == ["because it is cheap"]
    assert "cheap" not in story.read("knowledge/.ledger.jsonl")
    files = story.files()
    assert (audit(story)["requests"], story.requests, story.files()) == (0, [], files)


@pytest.mark.parametrize(
    ("claim", "quote", "doubted"),
    [
        ("A job is retried 30 times by `retry_max`.", "is retried", ["30", "retry_max"]),
        ("A job is tried again.", "is tried again", ["A job is tried again."]),
        ("A job is tried again.", None, ["A job is tried again."]),
    ],
)
def test_support_that_fails_the_checks_gives_no_citation(story, claim, quote, doubted):
    adopted_queue(story, claim)
    cites = [{"passage": "p2", "quote": quote}] if quote else []
    audit(story, lambda r: [judge(r, claim, "supported", cites=cites)])
    assert (blocks(story)[0].cites, doubts(story)) == ([], doubted)


def test_a_name_from_a_passage_that_was_not_quoted_gets_a_citation_too(story):
    story.log("2026-03-01", entry("09:00", "Fixed `Outbox.push`.", "It blocks when full."))
    adopt(story, "`Outbox.push()` blocks when full.", "It is called by `drain()`.")
    audit(story, lambda r: [judge(r, c, "supported", "It blocks") for c in ("full", "drain")])
    assert doubts(story) == ["drain()"]
    assert [len(block.cites) for block in blocks(story)] == [2, 0]


def test_a_value_may_be_spelled_differently_but_not_invented(story):
    said = "The worker sets paused=false, waits 5000 ms, runs deploy.sh v1.2 and logs to out/a.log."
    story.log("2026-03-01", entry("09:00", said) + "\nFLUSH_ERROR: exit code 1\n")
    respelled = [
        "The worker sets `paused = false`.",
        "The worker runs `deploy.sh <tag>`, and logs to `out/*.log`.",
        "The worker (1) waits 5 seconds and (2) logs.",
        "The worker has 2 duties (waiting, logging), as step 4 shows.",
        "The worker logs `FLUSH_ERROR`.",
        "**Phase 3 (at the start):** The worker sets `private var paused`.",
    ]
    invented = {
        "The worker sets `paused = true`.": "paused = true",
        "The worker sets `worker.paused`.": "worker.paused",
        "The worker runs `deploy.sh --force <tag>`.": "deploy.sh --force <tag>",
        "The worker logs to `logs/a.log`.": "logs/a.log",
        "The worker waits 5 minutes.": "5",
        "The worker waits 3 times (here, there, everywhere).": "3",
    }
    adopt(story, *respelled, *invented)
    audit(
        story, lambda r: [judge(r, c, "supported", "worker sets") for c in [*respelled, *invented]]
    )
    assert "2026-03-01: FLUSH_ERROR: exit code 1" in story.requests[0]["prompt"]
    assert [block.text for block in blocks(story) if block.cites] == respelled
    assert doubts(story) == list(invented.values())


def test_a_lead_in_needs_no_source_unless_it_has_an_unknown_value(story):
    adopted_queue(story, "There is more:", "Set `queue.mode` so:")
    audit(story, lambda r: [judge(r, c["text"], "no_fact") for c in r["claims"]])
    assert doubts(story) == ["queue.mode"]


@pytest.mark.parametrize(
    ("correction", "dispute"),
    [
        ("Each job is retried 3 times <b>.", "Each job is retried 3 times <b>."),
        ("Each job is retried 4 times.", RETRIES),
    ],
)
def test_a_contradiction_becomes_a_dispute(story, correction, dispute):
    story.log("2026-03-01", entry("09:00", REDIS, RETRIES))
    wrong = "A job is not retried 3 times."
    story.compile(lambda r: [new("Queue", add(r, REDIS), add(r, wrong, RETRIES))])
    fields = {"doubted": ["not retried"], "correction": correction}
    report = audit(
        story,
        lambda r: [
            judge(r, REDIS, "supported"),
            judge(r, wrong, "contradicted", RETRIES, **fields),
        ],
    )
    assert (report["contradicted"], doubts(story)) == (1, ["not retried"])
    assert story.claims(QUEUE) == [REDIS, wrong, f"Disputed: {dispute}"]
    assert blocks(story)[2].cites and Ledger(story.wiki()).author(blocks(story)[2]) == "model"
    assert audit(story)["requests"] == 0


def test_a_log_older_than_the_source_of_a_claim_does_not_dispute_it(story):
    story.log("2026-02-01", entry("09:00", "The queue runs on Kafka."))
    adopted_queue(story, REDIS)
    report = audit(story, lambda r: [judge(r, REDIS, "contradicted", "runs on Kafka")])
    assert (report["unsupported"], story.claims(QUEUE)) == (1, [REDIS])


def test_a_compiled_claim_is_read_beside_what_it_cites_and_its_context(story):
    session = entry("09:00", REDIS, "Lunch was late.", title="Storage")
    story.log("2026-03-01", session.replace("**Dec", "**Context:** The shop's jobs.\n\n**Dec"))
    story.compile(lambda r: [new("Queue", add(r, REDIS))])
    audit(story)
    (request,) = story.requests
    assert [p["text"] for p in request["passages"]] == ["The shop's jobs.", REDIS]
    assert request["claims"][0]["cites"] == ["p2"] and "Storage" in request["prompt"]


def test_a_doubt_lapses_when_a_later_log_confirms_the_claim(story):
    claim = "The queue is backed up nightly."
    adopted_queue(story, claim)
    audit(story)
    assert doubts(story) == [claim]
    story.log("2026-03-05", entry("09:00", claim))
    story.compile(lambda r: [update(QUEUE, change(r, "confirm", claim, "", claim))])
    assert doubts(story) == []
    assert (audit(story)["supported"], len(blocks(story)[0].cites)) == (1, 1)


def test_a_claim_is_audited_once_more_when_its_passage_is_edited(story):
    story.learn("2026-03-01", "Queue", REDIS, RETRIES)
    audit(story)
    story.replace("daily/2026-03-01.md", "3 times", "5 times")
    audit(story)
    assert (asked(story), doubts(story)) == ([RETRIES], [RETRIES])
    assert "5 times" in story.requests[0]["prompt"]
    assert audit(story)["requests"] == 0


def test_the_same_claim_in_two_articles_is_not_audited_for_ever(story):
    story.learn("2026-03-01", "Queue", REDIS)
    story.learn("2026-03-02", "Outbox", REDIS)
    audit(story, lambda r: [{"claim": c["id"], "verdict": "unsupported"} for c in r["claims"]])
    assert (len(story.requests), doubts(story)) == (1, [REDIS])


def test_drafts_and_a_persons_claims_are_not_audited(story):
    story.learn("2026-03-01", "Queue", REDIS, RETRIES)
    story.replace(f"knowledge/{QUEUE}.md", f"- {RETRIES}", "- Mine.")
    story.log("2026-03-02", entry("09:00", "Tea steeps for two minutes.", title="Green tea"))
    story.run("compile", "--backend", "offline")
    audit(story)
    assert asked(story) == [REDIS]


def test_a_claim_whose_logs_are_missing_is_not_doubted(story):
    adopted_queue(story)
    adopt(story, "Tea is green.", name="tea", sources=["2025-01-01"])
    assert (audit(story)["skipped"], asked(story)) == (1, [REDIS, RETRIES])


def test_a_source_that_was_a_conflict_copy_is_read_in_its_original(story):
    adopted_queue(story, REDIS)
    adopt(story, RETRIES, name="retries", sources=["2026-03-01 (1)"])
    assert audit(story)["cited"] == 2
    assert "]: [[daily/2026-03-01" in story.read("knowledge/concepts/retries.md")


def test_a_claim_that_answers_leave_out_is_asked_about_twice(story, monkeypatch):
    adopted_queue(story)
    report = audit(
        story, lambda r: [v for v in word_for_word(r) if v["cites"][0]["quote"] == REDIS]
    )
    assert (asked(story), report["skipped"]) == ([REDIS, RETRIES, RETRIES], 1)
    assert audit(story)["requests"] == 0
    paid(monkeypatch)
    assert story.json("audit", *PAID)["supported"] == 1


def test_a_forgotten_phrase_that_is_back_in_a_log_reaches_no_request(story):
    adopted_queue(story)
    story.log("2026-03-01", entry("09:30", "Zanzibar Quux called."))
    story.run("forget", "Zanzibar Quux", "--yes")
    story.log("2026-03-01", entry("10:00", "Zanzibar Quux runs the queue.", title="Zanzibar Quux"))
    audit(story)
    assert "runs the queue" in str(story.requests) and "Zanzibar" not in str(story.requests)


def test_the_entry_of_a_russian_log_is_found_among_many_and_shown_whole(story):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    filler = [entry(f"{n // 60:02}:{n % 60:02}", *[f"Прочее {n}. " * 20] * 3) for n in range(90)]
    ours = entry("12:00", "Падал `drainQueue`.", "Очередь теперь чистится ночью.", "Готово.")
    story.log("2026-03-01", *filler[:60], ours, *filler[60:])
    adopt(story, "`drainQueue` crashed.", "The queue is now cleaned at night.")
    audit(
        story,
        lambda r: [
            judge(r, "crashed", "supported", "Падал `drainQueue`"),
            judge(r, "night", "supported", "чистится ночью"),
        ],
    )
    assert all(block.cites for block in blocks(story))
    assert json_size(story.requests[0]["system"] + story.requests[0]["prompt"]) < 32_000


def test_another_projects_log_is_not_searched(story):
    story.log("2026-03-01", entry("09:00", RETRIES, title="Jobs [shop]"))
    story.log("2026-03-02", entry("09:00", REDIS, title="Jobs [blog]"))
    adopt(story, REDIS)
    assert audit(story, word_for_word, "--project", "blog")["requests"] == 0
    assert audit(story, word_for_word, "--project", "shop")["unsupported"] == 1


def test_small_articles_share_a_request_and_a_large_one_is_split(story):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    facts = [f"Worker {n} takes jobs from shard {n}." for n in range(100, 160)]
    story.log("2026-03-01", entry("09:00", REDIS, RETRIES), entry("10:00", *facts))
    adopt(story, *facts)
    adopt(story, REDIS, name="redis")
    adopt(story, RETRIES, name="retries")
    files, estimate = story.files(), story.json("audit", "--dry-run")
    assert (estimate["claims"], story.files()) == (62, files) and estimate["estimated_cost_usd"] > 0
    audit(story)
    assert len(story.requests) == estimate["estimated_requests"] == 3
    assert sorted(asked(story)) == sorted([*facts, REDIS, RETRIES])
    assert all(block.cites for block in blocks(story))


def test_a_cap_keeps_what_is_done_and_each_request_is_a_git_commit(story, monkeypatch):
    isolate_git(monkeypatch)
    facts = [f"Worker {n} takes jobs." for n in range(100)]
    story.log("2026-03-01", entry("10:00", *facts))
    adopt(story, *facts)
    git(story, "init", "-q", "--template=")
    commit(story)
    model = paid(monkeypatch)
    first = story.json("audit", *PAID, "--commit", "--max-cost", "0.5", status=3)
    assert first["stopped"] == "cap" and first["claims"] + first["remaining"] == 100
    assert "newly cited" in story.run("audit", "Queue", *PAID, "--commit").stdout
    assert (model.take_count(), story.json("status")["cost_usd"]) == (2, 1)
    assert git(story, "status", "--porcelain") == ""
    assert git(story, "log", "-2", "--format=%s").splitlines() == ["Audit: Queue"] * 2


def test_a_claim_that_is_edited_while_the_model_thinks_is_left_alone(story, monkeypatch):
    def editing(request):
        story.replace(f"knowledge/{QUEUE}.md", REDIS, "Mine.")
        return word_for_word(request)

    adopted_queue(story)
    paid(monkeypatch, editing)
    report = daywiki.audit_wiki(story.wiki(), daywiki.TendOptions(backend="openai", model="m"))
    assert (report.claims, [len(block.cites) for block in blocks(story)]) == (1, [0, 1])


def test_what_is_forgotten_while_the_model_thinks_is_not_quoted(story, monkeypatch):
    def forgetting(request):
        if "Zanzibar" in request["prompt"]:
            story.run("forget", "Zanzibar", "--yes")
        return [judge(request, REDIS, "supported", request["passages"][0]["text"])]

    story.log("2026-03-01", entry("09:00", "The queue in Zanzibar runs on Redis."))
    adopt(story, REDIS)
    paid(monkeypatch, forgetting)
    assert story.json("audit", *PAID)["requests"] == 2
    assert blocks(story)[0].cites and "Zanzibar" not in story.text(QUEUE)


def test_an_audit_needs_a_model_and_a_known_article(story):
    adopted_queue(story)
    assert "needs a model" in story.run("audit", "--backend", "offline", status=1).stderr
    assert "no article 'Tea'" in story.run("audit", "Tea", *PAID, status=1).stderr


def test_verdicts_survive_a_rename_and_a_merge(story):
    adopted_queue(story, REDIS, "It is cheap.")
    adopt(story, RETRIES, name="retries")
    audit(story)
    story.run("rename", "Retries", "Attempts")
    story.run("merge", "Attempts", QUEUE)
    assert (audit(story)["requests"], doubts(story)) == (0, ["It is cheap."])
    assert sum(len(block.cites) for block in blocks(story)) == 2


def test_a_dispute_that_the_owner_deleted_does_not_come_back(story):
    wrong = "The queue runs on Kafka."
    adopted_queue(story, wrong)
    audit(story, lambda r: [judge(r, wrong, "contradicted", REDIS)])
    (dispute,) = (line for line in story.text(QUEUE).split("\n") if "Disputed" in line)
    story.replace(f"knowledge/{QUEUE}.md", f"{dispute}\n", "")
    story.log("2026-03-01", entry("10:00", wrong))
    story.compile(lambda r: [update(QUEUE, change(r, "confirm", wrong, "", wrong))])
    assert audit(story, lambda r: [judge(r, wrong, "contradicted", REDIS)])["contradicted"] == 1
    assert story.claims(QUEUE) == [wrong]


def test_code_and_tables_get_citations_and_disputes(story):
    code, table = "```sh\nworker --slots 8\n```", "| Job | Tries |\n|---|---|\n| mail | 5 |"
    story.log("2026-03-01", entry("09:00", "Start `worker --slots 8`.", "A mail job has 3 tries."))
    adopt(story)
    story.write(f"knowledge/{QUEUE}.md", f"{story.text(QUEUE)}{code}\n\n{table}\n")
    audit(
        story,
        lambda r: [
            judge(r, "slots", "supported", "worker --slots 8"),
            judge(r, "mail", "contradicted", "has 3 tries", doubted=["| mail | 5 |"]),
        ],
    )
    assert [(b.kind, len(b.cites)) for b in blocks(story)] == [
        ("code", 1),
        ("table", 0),
        ("paragraph", 1),
    ]
    assert doubts(story) == ["mail 5"]


def test_a_claim_with_hundreds_of_citations_fits_in_a_request(story):
    story.write("daywiki.toml", "[compile]\nrequest_kb = 32\n")
    story.learn("2026-03-01", "Queue", REDIS)
    story.log("2026-03-02", entry("09:00", *(f"Check {n}. {REDIS * 10}" for n in range(200))))
    labels = [passage.id[:8] for passage in story.wiki().log("daily/2026-03-02").passages()]
    notes = "".join(f'[^{label}]: [[daily/2026-03-02]]: "{REDIS}"\n' for label in labels)
    first = f"[^{blocks(story)[0].cites[0]}]"
    text = story.text(QUEUE).replace(first, first + "".join(f"[^{x}]" for x in labels), 1)
    story.write(f"knowledge/{QUEUE}.md", text + notes)
    assert audit(story)["supported"] == 1
    shown = [passage["text"] for passage in story.requests[0]["passages"]]
    assert shown[0] == REDIS and shown[-1].startswith("Check 199.") and len(shown) < 100


def test_words_that_a_claim_kept_get_back_the_citation_that_went_to_history(story):
    kept = "The handler stores each parcel event and returns 202"
    story.learn("2026-03-02", "Queue", f"{kept} after a push to Redis.")
    story.log("2026-03-09", entry("09:00", "Redis is gone; the outbox takes its place."))
    text = "The handler stores each parcel event in the outbox."
    story.compile(lambda r: [update(QUEUE, change(r, "supersede", kept, text, "Redis is gone"))])
    own, inherited = (f"[^{label}]" for label in blocks(story)[0].cites)
    story.replace(f"knowledge/{QUEUE}.md", own + inherited, own)

    def model(request):
        return [judge(request, "outbox", "supported", kept)]

    audit(story, model)
    (claim,) = blocks(story)
    citations = story.wiki().article(QUEUE).citations
    assert {citations[label].log for label in claim.cites} == {
        "daily/2026-03-02",
        "daily/2026-03-09",
    }


def test_a_summary_needs_its_words_in_the_entry_and_not_in_the_quoted_passage(story):
    quoted = "Verify that a branch exists before any diff."
    story.log("2026-03-01", entry("09:00", quoted, "The command failed without validation."))
    story.log("2026-03-01", entry("11:00", "Lunch is served on the roof terrace."))
    adopt(story, "Implement validation ahead of the command.", "Sessions expire after a logout.")
    report = audit(
        story,
        lambda r: [judge(r, words, "supported", quoted) for words in ("validation", "Sessions")],
    )
    assert (report["cited"], report["unsupported"]) == (1, 1)


def test_one_claim_does_not_pay_for_a_full_request(story):
    for hour in range(10, 24):
        notes = (f"Note {hour} {n} on the queue says {'very ' * 30}little." for n in range(30))
        story.log("2026-03-01", entry(f"{hour}:00", *notes))
    adopted_queue(story, REDIS)
    assert audit(story)["cited"] == 1
    assert len(story.requests[0]["prompt"]) < 20_000
