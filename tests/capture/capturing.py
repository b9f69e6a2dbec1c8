"""Captures through the real command, with the test in the model's place."""

import gzip
import json


def point(request, words, text=None, section="decision", **fields):
    """A point that quotes the turn with these words."""
    turn = next(turn for turn in request["turns"] if words in turn["text"])
    cited = {"turns": [turn["turn"]], "quote": words, "basis": turn["by"]}
    return {"section": section, "text": text or words} | cited | fields


def noting(*phrases, title="Storage", **fields):
    """A model that notes each of the phrases that it is shown."""

    def model(request):
        shown = [words for words in phrases if any(words in t["text"] for t in request["turns"])]
        return {"title": title, "points": [point(request, words) for words in shown]} | fields

    return model


def answering(story, model, *arguments):
    """Runs the command until it needs no more answers. The requests are in `story.requests`."""
    story.requests, reports = [], []
    while True:
        reports.append(story.json(*map(str, arguments), "--backend", "agent", status=(0, 3)))
        if not reports[-1].get("stopped"):
            return reports
        story.requests.append(story.request())
        assert len(story.requests) < 100
        story.write(".daywiki/agent/answer.json", json.dumps(model(story.requests[-1])))


def capture(story, model, *arguments):
    reports = answering(story, model, "capture", *arguments)
    rejected = [reason for report in reports for reason in report["rejected"]]
    return {"entries": sum(report["entries"] for report in reports), "rejected": rejected}


def served(model):
    return "capture", "--backend", "openai", "--base-url", f"{model.url}/v1", "--model", "m"


def logs(story):
    return "".join(path.read_text("utf-8") for path in sorted(story.root.glob("daily/*.md")))


def all_stored(story):
    """Every byte under the wiki, unpacked."""
    files = (path for path in story.root.rglob("*") if path.is_file())
    unpacked = (
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files
    )
    return b"".join(unpacked).decode(errors="replace")
