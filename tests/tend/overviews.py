"""Gives a project that is due an overview, and plays the model that writes it."""

import json

import pytest

from tests.story import add, entry, new
from tests.tend.outlines import as_it_is

OVERVIEW = "projects/shop"
PATH = f"knowledge/{OVERVIEW}.md"
FACTS = {
    "Cart": "The shop sells parcels through a cart.",
    "Queue": "The queue retries a job 10 times.",
    "Ledger": "The ledger keeps each order in SQLite.",
    "Mailer": "The mailer sends receipts at night.",
    "Search": "Search reads the catalogue every hour.",
}


@pytest.fixture
def shop(story):
    story.log("2026-03-01", entry("09:00", *FACTS.values()))
    story.compile(lambda r: [new(title, add(r, fact)) for title, fact in FACTS.items()])
    story.run("projects", "assign", "shop", "--logs", "daily/2026-03-*")
    return story


def claims(request):
    return [claim for article in request["articles"] for claim in article["claims"]]


def say(request, text, *words):
    named = [claim["id"] for claim in claims(request) if any(w in claim["text"] for w in words)]
    return {"claims": named, "text": text}


def retelling(request):
    lead, *parts = [{"claims": [c["id"]], "text": f"Note: {c['text']}"} for c in claims(request)]
    return {"lead": [lead], "parts": parts}


def agreeing(request):
    return [{"claim": claim["id"], "verdict": "supported"} for claim in request["claims"]]


def tend(story, model=retelling, *flags, auditor=agreeing, outliner=as_it_is, ender=None):
    story.requests, story.audits, story.checks = [], [], []
    while (report := story.json("tend", "--backend", "agent", *flags, status=(0, 3)))["stopped"]:
        request = story.request()
        if "overview" in request:
            story.requests.append(request)
            answer = model(request)
        elif "items" in request:
            story.checks.append(request)
            answer = {"ended": ender(request) if ender else []}
        elif "task" in request:
            answer = outliner(request)
        else:
            story.audits.append(request)
            answer = {"verdicts": auditor(request)}
        assert len(story.requests) + len(story.audits) + len(story.checks) < 30
        story.write(".daywiki/agent/answer.json", json.dumps(answer))
    return report


def due(story):
    tasks = story.json("tend", "--dry-run")["tasks"]
    return [task["reason"] for task in tasks if task["kind"] == "overview"]


def public_text(story, *flags):
    story.run("build", "--public", *flags)
    files = (story.root / "site-public").rglob("*")
    return " ".join(path.read_text(errors="replace") for path in files if path.is_file())
