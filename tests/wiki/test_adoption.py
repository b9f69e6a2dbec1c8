import hashlib
import json

import pytest

from tests.story import add, change, entry, update

OLD = """---
title: "Job queue"
tags: [queue]
sources:
  - "daily/2026-03-02.md"
created: 2026-03-02
updated: 2026-03-02
---

# Job queue

The job queue runs on Redis.

## Key Points

- Workers poll the queue.
"""
INDEX = """# My index

Some prose.

| Article                | Summary      | Compiled From       | Updated    |
| ---------------------- | ------------ | ------------------- | ---------- |
| [[concepts/job-queue]] | My own words | daily/2026-03-02.md | 2026-03-02 |

| Person | Role |
|---|---|
| me | owner |
"""


@pytest.fixture
def old(story):
    for day in ("2026-03-02", "2026-03-03", "2026-03-03 (1)", "2026-03-04"):
        story.log(day, entry("09:00", f"The queue was busy on {day}."))
    story.write("knowledge/concepts/job-queue.md", OLD)
    story.write("knowledge/concepts/other.md", "Written by hand.\r\n")
    story.write("knowledge/index.md", INDEX)
    story.write("knowledge/log.md", "## [2026-03-04T10:00] compile | 2026-03-03.md\n")
    return story


def test_logs_that_are_named_count_as_compiled_and_reading_changes_nothing(old):
    before = old.files()
    assert old.json("status")["pending_logs"] == ["daily/2026-03-03 (1).md", "daily/2026-03-04.md"]
    old.run("compile", "--dry-run")
    assert old.files() == before


def test_utf16_at_the_end_of_log_md_is_read_and_kept(old):
    mixed = b"# Log\n" + "- Source: daily/2026-03-04.md\r\n".encode("utf-16")
    old.write("knowledge/log.md", mixed)
    assert "daily/2026-03-04.md" not in old.json("status")["pending_logs"]
    old.compile()
    assert old.files()["knowledge/log.md"].startswith(mixed)


def test_state_json_decides_and_only_what_a_log_gained_since_is_pending(old):
    def known(name):
        return {"hash": hashlib.sha256(old.files()[f"daily/{name}"]).hexdigest()[:16]}

    ingested = {name: known(name) for name in ("2026-03-03 (1).md", "2026-03-04.md")}
    old.write("scripts/state.json", json.dumps({"ingested": ingested | {"2026-03-02.md": {}}}))
    old.log("2026-03-04", entry("18:00", "Added later."))
    old.replace("daily/2026-03-03 (1).md", "\n", "\r\n")
    status = old.json("status")
    assert status["pending_logs"] == [f"daily/2026-03-0{day}.md" for day in (2, 3, 4)]
    assert status["pending"] == 3


def test_init_records_the_adoption_so_that_later_entries_are_pending(old):
    before = old.files()
    old.run("init")
    assert before.items() <= old.files().items()
    old.log("2026-03-02", entry("18:00", "Added later."))
    old.compile(flags=["--file", "2026-03-02"])
    assert [p["text"] for r in old.requests for p in r["passages"]] == ["Added later."]


def test_adopted_blocks_are_superseded_and_confirmed_but_not_revised(old):
    old.log("2026-03-10", entry("09:00", "The job queue runs on SQLite.", "Workers still poll."))

    def model(r):
        return [
            update(
                "concepts/job-queue",
                change(r, "supersede", "Redis", "The job queue runs on SQLite."),
                change(r, "revise", "Workers poll", "Workers still poll."),
                change(r, "confirm", "Workers poll", "", "still poll"),
            )
        ]

    report = old.compile(model, flags=["--file", "daily/2026-03-10.md"])
    assert report["reasons"] == [
        "this block cannot be revised; confirm it, add to it or supersede it"
    ]
    assert old.history("concepts/job-queue") == [
        "2026-03-02 to 2026-03-10: The job queue runs on Redis."
    ]
    assert "- Workers poll the queue.[^" in old.text("concepts/job-queue")
    assert old.read("knowledge/concepts/other.md") == "Written by hand.\r\n"


def test_the_index_keeps_what_people_wrote_and_gains_missing_articles(old):
    old.log("2026-03-10", entry("09:00", "The job queue is fast."))
    old.compile(
        lambda r: [update("concepts/job-queue", add(r, "The job queue is fast."), summary="New.")],
        flags=["--file", "2026-03-10.md"],
    )
    row = "My own words | daily/2026-03-02.md, daily/2026-03-10.md | 2026-03-10 |\n"
    assert old.read("knowledge/index.md") == INDEX.replace(
        "My own words | daily/2026-03-02.md | 2026-03-02 |\n",
        row + "| [[concepts/other]] | Written by hand. |  |  |\n",
    )


def test_all_gives_an_adopted_article_citations_but_no_paraphrases(old):
    def model(r):
        edits = add(r, "It was busy.", "busy"), change(r, "confirm", "Workers", "", "busy")
        return [update("concepts/job-queue", *edits)]

    old.compile(model, flags=["--all", "--file", "2026-03-02"])
    claims = old.wiki().article("concepts/job-queue").claims()
    assert [len(block.cites) for block in claims] == [0, 1]
