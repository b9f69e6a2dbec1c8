"""However wrong a model's answer is, it can only add."""

import datetime
import random
import re
import shutil

import pytest

from daywiki.wiki.provenance import attribution_of
from tests.capture.capturing import capture
from tests.faults.promises import EFFORT, assert_consistent
from tests.story import Story, add, change, entry, new, update
from tests.system import remove_with_caches
from tests.talk import Talk

POOL = "concepts/pool"
PIECES = [
    *("../../evil", "/tmp/evil", "index", "log", "daily/2026-03-02", POOL, "Pool", "Garden", "."),
    *("pool", "pool", " ", "\n", "\r", "\n\n", "---", "```", "~~~", "# ", "## ", "- ", "    "),
    *("> ", "%%", "$$", "[^aaaaaaaa]: ", "[[", "]]", "|", "<b>", "<!--", "\\", "\0", "\u2028"),
    *("=", "Key Points", "History", "Sources", ": ", "`", "**", '"', "#", "\x1b[2J", "\x85", "\t"),
    *("### Session (10:00)", "**Project:** x", "FLUSH_OK", "[ ] ", "**Disputed:**", "[x]: y"),
]
MINE = """
## Notes

My pool is mine,
on two lines.

1. Fill my pool.
   - Nested in my pool.

| my pool | depth |
|---|---|
| mine | deep |

```
drain my pool
```

> Quoted by my pool.

%% a comment on my pool %%
"""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CITATION = re.compile(r"\[\^[0-9a-f]+\]")


def nonsense(chance, most=4):
    return "".join(chance.choices(PIECES, k=chance.randint(0, most)))


def near(chance, sensible):
    """Wholly wrong answers stop at the first check, so most are only partly wrong."""
    spoilt = [nonsense(chance), f"{sensible}{nonsense(chance)}", f"{nonsense(chance)}{sensible}"]
    return chance.choice([sensible, sensible, *spoilt])


def any_edit(chance, request):
    blocks = [block["id"] for article in request["articles"] for block in article["blocks"]]
    passage = chance.choice(request["passages"])["id"]
    return {
        "op": chance.choice(["add", "confirm", "revise", "supersede", "dispute"]),
        "section": near(chance, chance.choice(["", "Key Points", "Notes"])),
        "block": chance.choice([None, "b999", *blocks]),
        "text": near(chance, f"The pool is {chance.choice(['wide', 'odd', 'green', 'warm'])}."),
        "cites": [{"passage": passage, "quote": chance.choice([*["pool"] * 9, nonsense(chance)])}],
    }


def any_proposal(chance, request):
    return {
        "target": chance.choice([None, POOL, POOL, POOL, "concepts/garden", nonsense(chance, 1)]),
        "kind": chance.choice(["concept", "concept", "connection"]),
        "title": near(chance, "Pond"),
        "summary": near(chance, "A pool."),
        "tags": [nonsense(chance)],
        "aliases": [nonsense(chance)],
        "related": [{"article": near(chance, "Garden"), "why": nonsense(chance)}],
        "edits": [any_edit(chance, request) for _ in range(chance.randint(0, 4))],
    }


@pytest.fixture
def lived_in(story):
    story.learn("2026-03-01", "Pool", "The pool is small.", "The pool is cold.", "A pool is wet.")
    story.log("2026-03-05", entry("09:00", "The pool is warm.", "The garden has the pool."))
    story.compile(
        lambda r: [
            update(POOL, change(r, "supersede", "cold", "The pool is warm.")),
            new("Garden", add(r, "The garden has the pool.")),
        ]
    )
    story.replace(f"knowledge/{POOL}.md", "\n## History", f"{MINE}\n## History")
    story.replace(f"knowledge/{POOL}.md", "title:", "# my comment\nown: [my, field]\ntitle:")
    return story


def examples(story, count):
    """Each has a seed, and a copy of the wiki alone in a folder."""
    folder = story.root.parent / "example"
    for seed in range(count * EFFORT):
        print("seed", seed)
        yield random.Random(seed), Story(shutil.copytree(story.root, folder / "wiki"))
        assert [path.name for path in folder.iterdir()] == ["wiki"]
        remove_with_caches(folder)


def changed(story, before):
    after = story.files()
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}


def assert_kept(old, story, revised):
    article = story.wiki().article(old.head.id)
    assert old.citations.keys() <= article.citations.keys()
    assert (article.head.title, article.head.redirect) == (old.head.title, "")
    assert {block.hash for block in old.blocks if not block.is_claim} <= {
        block.hash for block in article.blocks
    }
    for claim in old.claims():
        citing = [block for block in article.blocks if set(claim.cites) <= set(block.cites)]
        is_reworded = claim.cites and claim.text in revised and citing
        assert is_reworded or any(claim.plain in block.plain for block in citing), claim.text


def test_no_answer_to_a_compile_removes_text_or_writes_elsewhere(lived_in):
    old, grown = list(lived_in.wiki().articles()), 0
    for chance, story in examples(lived_in, 30):
        story.log(chance.choice(["2026-02-01", "2026-03-09"]), entry("09:00", "A pool.", "My pool"))
        before, revised = story.files(), set()

        def model(request, chance=chance, revised=revised):
            proposals = [any_proposal(chance, request) for _ in range(chance.randint(1, 3))]
            named = {e["block"] for p in proposals for e in p["edits"] if e["op"] == "revise"}
            shown = (block for article in request["articles"] for block in article["blocks"])
            revised.update(block["text"] for block in shown if block["id"] in named)
            return proposals

        story.compile(model, model)
        grown += f"knowledge/{POOL}.md" in changed(story, before)
        allowed = r"knowledge/(index\.md|log\.md|\.ledger\.jsonl|(concepts|connections)/[^/.]+\.md)"
        assert all(re.fullmatch(allowed, path) for path in changed(story, before))
        lines = iter(_CITATION.sub("", story.text(POOL)).split("\n"))
        assert all(
            line in lines for line in ["# my comment", "own: [my, field]", *MINE.split("\n")]
        )
        assert not _CONTROL.search(b"".join(story.files().values()).decode())
        for article in old:
            assert_kept(article, story, revised)
        assert_consistent(story, by_hand=["my pool", "My pool"])
        assert story.json("status")["pending"] == 0
    assert grown > 10


def any_notes(chance, request):
    def point():
        turn = chance.choice(request["turns"])
        return {
            "section": chance.choice(["exchange", "decision", "lesson", "action"]),
            "text": near(chance, "Use the pool."),
            "reason": nonsense(chance),
            "turns": chance.choice([[turn["turn"]], [], [-1, 999]]),
            "quote": chance.choice([*["pool"] * 5, nonsense(chance)]),
            "basis": chance.choice(["user", "tool", "assistant"]),
            "keywords": [nonsense(chance)],
        }

    prose = {name: near(chance, "Pool") for name in ("title", "context", "summary")}
    points = [point() for _ in range(chance.randint(1, 4))]
    return prose | {"points": points, "withdrawn": [nonsense(chance)]}


def test_any_answer_to_a_capture_adds_one_entry_at_most_and_changes_no_other(story, claude_home):
    talk = Talk().round("Use the pool, " + " ".join(PIECES), "The pool it is.")
    talk.save(claude_home)
    day = str(talk.time.replace(tzinfo=datetime.UTC).astimezone().date())
    story.log(day, entry("08:00", "Mine."))
    (mine,), added = story.wiki().log(f"daily/{day}").entries, 0
    for chance, copy in examples(story, 30):
        before, path = copy.files(), f"daily/{day}.md"
        count = capture(copy, lambda request, chance=chance: any_notes(chance, request))["entries"]
        outside = {x for x in changed(copy, before) if not x.startswith(".daywiki-archive/")}
        assert outside <= {path, "knowledge/.ledger.jsonl"}
        assert copy.files()[path].startswith(before[path])
        assert not _CONTROL.search(copy.read(path))
        copy.log(day, "\n", entry("23:00", "Later."))
        first, *captured, last = copy.wiki().log(f"daily/{day}").entries
        assert (first.id, [passage.text for passage in last.passages]) == (mine.id, ["Later."])
        assert len(captured) == count <= 1
        for found in captured:
            assert (found.origin.conversation, found.project) == (talk.session, "app")
            points = [passage for passage in found.passages if passage.kind == "bullet"]
            assert points and all(attribution_of(point.text) for point in points)
            assert len(points) == copy.read(path).count("\n- ") - 2
        added += count
    assert added > 10
