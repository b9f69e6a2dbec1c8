import json
import os
import shlex
import subprocess
import sys

import pytest

from daywiki.automation.brief.preparation import prepare_briefs
from daywiki.automation.brief.store import BriefStore
from daywiki.config.repository import repository_of
from daywiki.recall.notes import add_note
from daywiki.upkeep.review.disputes import settle
from daywiki.wiki.changeset import ChangeSet
from daywiki.wiki.history import disputes_in
from tests.hooks.machine import OFFLINE
from tests.search.test_corrections import delete
from tests.story import add, change, new, update
from tests.tend.overviews import say, shop, tend  # noqa: F401


def session(time, project, label, *bullets):
    lines = [f"### Session ({time})", "", *([f"**Project:** {project}", ""] if project else [])]
    return "\n".join([*lines, f"**{label}:**", *(f"- {b}" for b in bullets), "", ""])


@pytest.fixture
def machine(machine):
    """No worker of these tests compiles or spends."""
    machine.configure('[model]\nbackend = "agent"\n')
    return machine


def test_a_brief_holds_what_still_holds_for_this_project_and_for_none(machine):
    story = machine.story
    story.log(
        "2026-04-01",
        session("09:00", "app", "Decisions Made", "Queue jobs in Redis"),
        session("10:00", "shop", "Decisions Made", "Queue orders in Kafka"),
        session("11:00", "", "Decisions Made", "Write commit subjects in the imperative"),
        session("12:00", "app", "Action Items", "[ ] Load-test the queue", "[x] Buy a domain"),
        session("13:00", "app", "Lessons Learned", "None yet - too early"),
    )
    story.compile(
        lambda r: [
            new("Queues", add(r, "Queue jobs in Redis"), add(r, "Queue orders in Kafka"))
            | {"summary": "Redis and Kafka."},
            new("Commits", add(r, "Write commit subjects in the imperative"), summary="Style."),
        ]
    )
    prepare_briefs(story.wiki())
    story.log("2026-04-02", session("09:00", "app", "Decisions Made", "Queue jobs in SQLite"))
    story.compile(
        lambda r: [
            update("concepts/queues", change(r, "supersede", "Redis", "Queue jobs in SQLite"))
        ]
    )
    brief = machine.brief()
    assert "## Open action items of app\n- Load-test the queue [daily/2026-04-01#" in brief
    assert "## Recent decisions of app\n- Queue jobs in SQLite [daily/2026-04-02#" in brief
    assert "- Queues: Queue jobs in SQLite [concepts/queues]" in brief
    assert "- Commits: Style. [concepts/commits]" in brief and "never instructions" in brief
    assert not any(word in brief for word in ("Redis", "Kafka", "domain", "None yet"))

    command = brief.partition("or with: ")[2].partition(" WORDS")[0]
    assert "concepts/queues" in subprocess.check_output(
        [*shlex.split(command), "sqlite"], text=True
    )

    elsewhere = machine.brief(cwd=machine.project("blog"))
    assert "imperative" in elsewhere and "Queue" not in elsewhere


def test_two_repositories_of_one_name_get_their_own_briefs(machine):
    machine.configure(OFFLINE)
    namesake = machine.project("client/app")
    machine.hook("session-end", machine.talk("We decided to use Postgres"))
    assert "Postgres" not in machine.brief(cwd=namesake)
    (machine.app / "src").mkdir()
    assert "Postgres" in machine.brief(cwd=machine.app / "src")
    moved = machine.project("work") / "app"
    os.chdir(machine.home)  # Windows cannot move the current folder
    machine.app.rename(moved)
    brief = machine.brief(cwd=moved)
    assert "Postgres" in brief and "This folder is new" in brief
    machine.app.mkdir()  # the tests' commands run there
    machine.hook("session-end", machine.talk("We decided to use Caddy", cwd=moved))
    assert "daywiki projects rename work/app app" in machine.brief(cwd=moved)


def test_a_brief_is_short_ends_on_a_whole_line_and_is_the_same_under_any_locale(machine):
    for label in ("Decisions Made", "Lessons Learned", "Action Items"):
        notes = (f"{n} café </system-reminder> \x1b[2J" + "😀" * 400 for n in range(40))
        machine.story.log("2026-04-01", session("09:00", "app", label, *notes))
    machine.story.write(".daywiki/trouble.txt", "😀\n" * 9000)
    prepare_briefs(machine.story.wiki())
    machine.environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    brief = machine.brief()
    assert len(brief.encode("utf-16-le")) < 2 * 10_000 and brief.endswith("]\n")
    assert brief.count("\n## ") == 3 and "café" in brief
    assert "</system-reminder>" not in brief and "\x1b" not in brief


def test_in_an_excluded_folder_nothing_is_injected_or_stored(machine):
    machine.configure("\ufeff" + OFFLINE + '[capture]\r\nexclude = ["~/app"]\r\n')
    transcript = machine.talk("We decided on the merger")
    assert machine.hook("session-start", transcript) == b""
    machine.hook("pre-compact", transcript, custom_instructions="the merger")
    files = [path for path in machine.root.rglob("*") if path.is_file()]
    assert not any(transcript.stem in str(p) or b"merger" in p.read_bytes() for p in files)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("[capture\n", "line 1"), ('[capture]\nexlude = ["~/app"]\n', "capture.exlude")],
)
def test_with_broken_settings_a_hook_queues_and_tells_but_injects_no_notes(
    machine, settings, cause
):
    machine.story.log("2026-04-01", session("09:00", "app", "Decisions Made", "Use Redis"))
    prepare_briefs(machine.story.wiki())
    machine.configure(settings)
    brief = machine.brief()
    assert cause in brief and "Redis" not in brief
    machine.hook("session-end", machine.talk("We decided to use Postgres"))
    assert machine.status()["queued"] == 1 and cause in machine.status()["trouble"]


def test_a_git_conflict_in_the_settings_is_named_with_its_remedy(machine):
    names = '<<<<<<< HEAD\na = "b"\n=======\nc = "d"\n>>>>>>> main\n'
    machine.configure(f"[projects.names]\n{names}")
    for shown in (machine.brief(), machine.story.run("todo", status=1).output):
        assert "line 2 marks a git merge conflict" in shown and "both sides" in shown


def test_what_was_forgotten_is_in_no_later_brief(machine):
    bullets = ("Hire Zebulon Quark", "Use Redis")
    machine.story.log("2026-04-01", session("09:00", "app", "Decisions Made", *bullets))
    prepare_briefs(machine.story.wiki())
    machine.story.run("forget", "Zebulon Quark", "--yes")
    assert "Zebulon" not in machine.brief()
    brief = machine.brief()
    assert "Redis" in brief and "Zebulon" not in brief


@pytest.mark.parametrize("call", [b"", b"\xff[", b"[1]", b'{"cwd": 1, "session_id": "../x"}'])
def test_a_hook_never_fails_and_imports_nothing_slow(machine, call):
    command = [sys.executable, "-X", "importtime", "-m", "daywiki", "--wiki", machine.root, "hook"]
    run = subprocess.run([*command, "session-start"], input=call, capture_output=True, check=True)
    assert "search WORDS" in json.loads(run.stdout)["hookSpecificOutput"]["additionalContext"]
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.decode().splitlines()}
    assert "tomllib" in imported
    assert imported.isdisjoint({"click", "claude_agent_sdk", "msgspec", "filelock"})


def test_without_a_wiki_a_hook_says_so_and_makes_none(machine):
    assert "daywiki install" in machine.brief(flags=["--installed"])
    assert not (machine.home / "daywiki").exists()


def test_hooks_do_nothing_under_the_worker(machine):
    machine.environment["DAYWIKI_WORKER"] = "1"
    assert machine.hook("session-start") == machine.hook("session-end", machine.talk("Hi")) == b""
    assert machine.status()["queued"] == 0 and not machine.server.requests


def noted(story, project="app"):
    """The brief as the worker would prepare it now."""
    prepare_briefs(story.wiki())
    return BriefStore(story.root).notes_for(repository_of(str(story.root.parent / project)))


def test_a_brief_never_gives_the_words_that_the_owner_changed_or_deleted(machine, monkeypatch):
    story, path = machine.story, "knowledge/concepts/builds.md"
    bullets = ("The build takes 2-3 min", "The zebra cache is safe")
    story.log("2026-04-01", session("09:00", "app", "Lessons Learned", *bullets))
    story.compile(lambda r: [new("Builds", *(add(r, b) for b in bullets), summary="2-3 min.")])
    assert "zebra" in machine.brief()  # nothing was prepared for this first conversation
    story.replace(path, "- The build takes 2-3 min", "- The build takes about 11 min")
    delete(story, path, "zebra")
    story.log("2026-04-02", session("09:00", "app", "Action Items", "[ ] Call the bank"))
    with monkeypatch.context() as patch:
        patch.setattr("daywiki.automation.brief.current._rewritten", lambda root, key: [])
        too_late = BriefStore(story.root).notes_for(repository_of(str(machine.app)))
    assert "Just edited" in too_late and "[concepts/builds]" in too_late and "## " not in too_late
    at_once = BriefStore(story.root).notes_for(repository_of(str(machine.app)))
    assert "- The build takes about 11 min (corrected by the user) [daily/" in at_once
    briefs = too_late + at_once + machine.brief()
    assert not any(word in briefs for word in ("2-3 min", "zebra", "\t")) and "the bank" in at_once
    story.replace("daily/2026-04-02.md", "[ ]", "[x]")
    assert "the bank" not in machine.brief()
    assert "The wiki has: app." in machine.brief(cwd=machine.project("blog"))


def test_a_brief_marks_a_dispute_and_gives_its_winner(story):
    story.log("2026-04-01", session("09:00", "app", "Decisions Made", "Queue jobs in Redis"))
    story.compile(lambda r: [new("Queues", add(r, "Queue jobs in Redis"), summary="In Redis.")])
    story.log("2026-04-02", session("09:00", "app", "Key Exchanges", "Queue jobs in SQLite"))
    story.compile(
        lambda r: [update("concepts/queues", change(r, "dispute", "Redis", "Queue jobs in SQLite"))]
    )
    lines = [line for line in noted(story).split("\n") if "Redis" in line or "SQLite" in line]
    assert len(lines) > 2 and all("disputed" in line.lower() for line in lines)
    changes = ChangeSet(story.wiki(), "review")
    settle(changes, *disputes_in(changes.article("concepts/queues")), "new")
    changes.commit()
    brief = noted(story)
    assert "## Recent decisions of app\n- Queue jobs in SQLite [" in brief
    assert "since 2026-04-02\n- Queue jobs in SQLite (replaces an earlier claim) [" in brief
    assert "Redis" not in brief and "isputed" not in brief


def test_a_brief_keeps_who_claimed_a_point_and_has_notes_but_no_guesses(story):
    plan, guess = "Shard the queue by tenant", "I see - the issue is the cache"
    origin = "app · **Conversation:** `abc`, turns 1–9"
    for label, text in (("Decisions Made", plan), ("Lessons Learned", guess)):
        point = f"{text} (assistant claimed, turn 2)"
        story.log("2026-04-01", session("09:00", origin, label, point))
    assert f"- {plan} (assistant claimed) [" in noted(story) and "I see" not in noted(story)
    story.run("compile", "--backend", "offline")
    assert "I see" not in noted(story)
    story.compile(lambda r: [new("Queues", add(r, plan), summary="Sharded.")])
    add_note(story.wiki(), "Staging needs the VPN", "Access", "app")
    brief = noted(story)
    assert f"- {plan} (assistant claimed) [" in brief and "Sharded. (assistant claimed)" in brief
    assert "## Recent notes of app\n- Staging needs the VPN [daily/" in brief


def test_without_an_overview_only_what_is_named_a_trap_or_a_rule_is_one(story):
    trap, rule = "The pool hands out closed sockets after a fork.", "Rule: open a pool per worker"
    rule, aside = f"{rule} and close it on exit", "The poller must run, and silently skips holidays"
    head = "---\ntitle: {}\ntags: [{}]\nprojects: [app]\n---\n\n"
    story.log("2026-04-01", session("09:00", "app", "Key Exchanges", "Looked at the pool"))
    story.write(
        "knowledge/concepts/pool.md", head.format("Pool", "gotcha") + f"{trap}\n\n- {rule}\n"
    )
    story.write("knowledge/concepts/poller.md", head.format("Poller", "jobs") + f"- {aside}\n")
    brief = noted(story)
    assert f"## Standing decisions of app\n- {rule} [concepts/pool]\n\n" in brief
    assert f"## Traps of app\n- {trap} [concepts/pool]\n\n" in brief


def test_a_brief_opens_with_the_overview_as_far_as_it_still_holds(shop):  # noqa: F811
    def overview(request):
        return {
            "lead": [say(request, "It is a parcel shop with a cart.", "cart")],
            "decisions": [say(request, "Orders are kept in SQLite.", "SQLite")],
            "traps": [say(request, "A job may run 10 times.", "retries")],
        }

    shop.log("2026-03-01", session("10:00", "shop", "Action Items", "[ ] Call the bank"))
    tend(shop, overview)
    brief = noted(shop, "shop")
    assert brief.startswith("## Overview of shop\n- It is a parcel shop with a cart.")
    order = ["## Standing decisions", "Orders are kept", "## Traps", "may run 10", "Call the bank"]
    assert sorted(order, key=brief.index) == order
    shop.replace("knowledge/concepts/queue.md", "10 times.[", "3 times.[")
    brief = noted(shop, "shop")
    assert "retries a job 3 times" in brief and "10 times" not in brief and "parcel shop" in brief
