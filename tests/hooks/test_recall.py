"""The agent is told a trap when its prompt, a file or an error calls for it."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.hooks.machine import OFFLINE
from tests.hooks.traps import LEASE, LEASE_PROMPT, LOCKED, LOCKED_ERROR, MIGRATE, learn_traps
from tests.story import add, change, entry, new, update
from tests.system import close_caches
from tests.talk import Talk

LEASES = "concepts/outbox-leases"


@pytest.fixture
def wise(machine):
    machine.configure(OFFLINE)
    learn_traps(machine.story)
    machine.story.run("install")
    return machine


def told(machine, event="prompt", conversation="one", **fields):
    fields = fields if event == "tool" else {"prompt": LEASE_PROMPT} | fields
    printed = machine.hook(event, session_id=conversation, **fields)
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def on_reading(machine, path):
    return told(machine, "tool", tool_name="Read", tool_input={"file_path": str(path)})


def test_a_prompt_gets_an_article_once_in_a_conversation_and_usually_nothing(wise):
    assert told(wise, prompt="add a dark theme to the settings page") == ""
    assert told(wise).endswith(f"## Outbox leases [{LEASES}]\n- {LEASE} (2026-03-02)")
    assert told(wise, prompt=f"again: {LEASE_PROMPT}") == ""
    assert LEASE in told(wise, conversation="two")
    assert wise.status()["recalled"] == {LEASES: 2}


def test_a_file_and_an_error_get_their_claims(wise):
    assert on_reading(wise, wise.app / "migrate_inbox.py") == ""
    assert MIGRATE in on_reading(wise, wise.app / "tools/migrate_outbox.py")
    shown = {"stdout": f'    raise Oops("{LOCKED_ERROR}")'}
    assert told(wise, "tool", tool_name="Bash", tool_response=shown) == ""
    assert LOCKED in told(wise, "tool", tool_name="Bash", error=f"Exit code 1\n{LOCKED_ERROR}")


def test_only_what_the_article_says_now_is_told(wise):
    newer = LEASE.replace("90", "120")
    wise.story.log("2026-03-09", entry("09:00", newer))
    wise.story.compile(lambda request: [update(LEASES, change(request, "supersede", LEASE, newer))])
    assert newer in (notes := told(wise)) and "90" not in notes
    wise.story.replace(f"knowledge/{LEASES}.md", "120 seconds", "11 </b> minutes")
    assert "11 <\\/b> minutes" in (notes := told(wise, conversation="two")) and "120" not in notes
    (wise.root / f"knowledge/{LEASES}.md").unlink()
    assert told(wise, conversation="three") == ""


def test_what_only_the_assistant_said_is_marked_until_the_owner_corrects_it(wise):
    plan, origin = "We will split billing_jobs.py in two", "app · **Conversation:** `a`, turns 1–9"
    point = f"**Project:** {origin}\n\n- {plan} (assistant claimed, turn 2)"
    wise.story.log("2026-03-09", f"### Session (09:00)\n\n{point}\n")
    wise.story.compile(lambda request: [new("Billing", add(request, plan))])
    call = {"tool_name": "Read", "tool_input": {"file_path": "billing_jobs.py"}}
    assert told(wise, "tool", **call).endswith(f"{plan} (2026-03-09; assistant claimed)")
    wise.story.replace("knowledge/concepts/billing.md", "in two[", "in three[")
    for conversation in ("before the worker", "after it"):
        assert told(wise, "tool", conversation, **call).endswith("in three (2026-03-09)")


def test_an_uncited_claim_is_not_dated_by_a_later_update_of_its_article(wise):
    head = "title: Billing\nupdated: 2026-05-01\nsources: [daily/2026-03-02.md]"
    wise.story.write(
        "knowledge/concepts/billing.md", f"---\n{head}\n---\n\nbilling_jobs.py is slow"
    )
    wise.story.run("search", "billing")
    assert on_reading(wise, "billing_jobs.py").endswith("is slow (2026-03-02)")


def test_a_closed_question_is_not_told(wise):
    question = "Should billing_jobs.py be split?"
    wise.story.log("2026-03-09", entry("09:00", question))
    wise.story.compile(lambda r: [new("Billing", add(r, question, None, "Open questions"))])
    call = {"tool_name": "Read", "tool_input": {"file_path": "billing_jobs.py"}}
    wise.story.run("search", "billing")
    assert question in told(wise, "tool", **call)
    wise.story.run("todo", "done", wise.story.json("todo")["items"][0]["id"])
    assert told(wise, "tool", "two", **call) == ""
    assert told(wise, conversation="three", prompt=question) == ""


def test_a_folder_with_a_former_name_of_its_project_keeps_its_brief_and_notes(wise):
    wise.story.run("projects", "assign", "app")
    for old, name in (("app", "store"), ("store", "market")):
        wise.story.run("projects", "rename", old, name)
        assert f"## Articles of {name}" in wise.brief()
        assert LEASE in told(wise, conversation=name)


def test_a_lookup_imports_nothing_that_writes_the_index():
    script = "import sys, daywiki.automation.hooks.notes; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "daywiki.search.store" in imported
    assert imported.isdisjoint({"daywiki.wiki.wiki", "daywiki.config.settings", "markdown_it"})


def test_other_projects_and_excluded_folders_get_nothing(wise):
    wise.story.run("projects", "assign", "app", "--logs", "daily/2026-03-*")
    assert told(wise, cwd=wise.project("other")) == ""
    assert LEASE in told(wise, conversation="two")
    settings = wise.story.read("daywiki.toml")
    excluded = f'[capture]\nexclude = ["{wise.app.as_posix()}"]'
    for lines in (excluded, "[recall]\nhooks = false", "[captur"):
        wise.configure(f"{settings}\n{lines}\n")
        assert told(wise, conversation="three") == ""


def test_a_hook_is_silent_while_the_index_is_written_missing_or_damaged(wise):
    index = wise.root / ".daywiki/cache/search.sqlite"
    with closing(sqlite3.connect(index)) as writer:
        writer.execute("PRAGMA locking_mode = EXCLUSIVE")
        writer.execute("BEGIN EXCLUSIVE")
        with wise.start("prompt", prompt=LEASE_PROMPT) as process:
            assert (process.stdout.read(), process.wait()) == (b"", 0)
    wise.settle()
    close_caches()
    for number, spoil in enumerate((index.unlink, lambda: index.write_bytes(b"x" * 9000))):
        spoil()
        assert told(wise, conversation=f"spoiled{number}") == ""
        assert LEASE in told(wise, conversation=f"spoiled{number}")  # the worker has built it
    assert told(wise, prompt=["no", "text"]) == told(wise, "tool", tool_name=7) == ""


def test_search_by_file_finds_what_the_conversation_that_edited_it_learned(machine):
    lesson = "We keep the socket assigns small"
    talk = Talk(machine.app)
    talk.user(lesson)
    talk.tool("Edit", {"file_path": f"{machine.app}/lib/session_live.ex"}, "done")
    talk.assistant("Noted.")
    machine.story.run("capture", str(talk.save(machine.home / ".claude")))
    machine.story.compile(lambda request: [new("Sockets", add(request, lesson))])

    def found(path):
        return [hit["id"] for hit in machine.story.json("search", "--file", path)["results"]]

    assert found("session_live.ex") == found("lib/session_live.ex") == ["concepts/sockets"]
    assert found("test/session_live.ex") == found("mix.exs") == []


@pytest.mark.parametrize("before", [None, b'{\r\n "mcpServers": {"x": {}},\r\n "n": 1e2}', b"{}"])
@pytest.mark.parametrize("flags", [[], ["--project"]])
def test_the_mcp_server_is_registered_and_removed_without_a_trace(machine, before, flags):
    file = machine.home / ".claude/.claude.json"
    if before:
        file.write_bytes(before)
    machine.story.run("install", *flags)
    settings = json.loads(file.read_bytes())
    scope = settings["projects"][machine.app.as_posix()] if flags else settings
    assert scope["mcpServers"]["daywiki"]["args"][-2:] == [machine.root.as_posix(), "mcp"]
    machine.story.run("uninstall", *flags)
    assert (file.read_bytes() if file.exists() else None) == before


def test_doctor_tells_an_older_installation_what_it_lacks(wise):
    def complaint():
        checks = wise.story.json("doctor", status=(0, 1))["checks"]
        return next(
            check["message"] * (not check["ok"]) for check in checks if check["name"] == "hooks"
        )

    (wise.home / ".claude/.claude.json").unlink()
    assert "MCP server" in complaint()
    settings = json.loads(wise.settings.read_bytes())
    del settings["hooks"]["UserPromptSubmit"]
    wise.settings.write_text(json.dumps(settings))
    assert "UserPromptSubmit" in complaint()
    wise.story.run("install")
    assert complaint() == ""
