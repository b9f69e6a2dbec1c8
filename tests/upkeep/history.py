"""A wiki in a git repository, with two days compiled and committed."""

import os
import subprocess

from tests.story import add, change, entry, new, update
from tests.system import require_git

QUEUE = "concepts/job-queue"


def isolate_git(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Owner")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "owner@example.com")


def git(story, *arguments):
    require_git()
    command = ["git", *arguments]
    return subprocess.run(
        command, cwd=story.root, check=True, capture_output=True, encoding="utf-8"
    ).stdout


def commit(story):
    git(story, "add", "-A")
    git(story, "commit", "-qm", "Save")


def first_day(story):
    story.learn(
        "2026-03-02",
        "Job queue",
        *("The queue is Redis.", "Queue jobs retry 3 times.", "The queue has a worker."),
        "Queue jobs are small.",
        summary="On Redis.",
        tags=["queue"],
    )


def second_day(story, flags=()):
    """One edit of each kind, a new article, and an edit that is rejected."""
    bullets = [
        "The queue is SQLite.",
        "Queue jobs retry 5 times.",
        "The queue has one busy worker.",
    ]
    bullets += ["Queue jobs stay small.", "The queue is polled.", "Backups hold the queue."]
    story.log("2026-03-10", entry("14:30", *bullets, title="Leaving Redis"))

    def wrong(r):
        return [update(QUEUE, add(r, "It has 99 slots.", "polled"))]

    def model(r):
        edits = [
            change(r, "supersede", "Redis", bullets[0]),
            change(r, "dispute", "3 times", bullets[1]),
            change(r, "revise", "a worker", bullets[2]),
            change(r, "confirm", "small", bullets[3]),
            add(r, "The queue is polled, see [[Backups]].", bullets[4], "Details"),
        ]
        fields = {"summary": "On SQLite.", "tags": ["db"], "related": [{"article": "Backups"}]}
        return [update(QUEUE, *edits, **fields), new("Backups", add(r, bullets[5])), *wrong(r)]

    return story.compile(model, wrong, flags=flags)
