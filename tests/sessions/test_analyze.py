import gzip
import os

import pytest

from bench.transcript import generate_transcript
from daywiki.transcripts.shell import pattern_of
from tests.sessions.asking import ask, last_ix, run
from tests.talk import Rollout, Talk


def subagent_of(talk, name):
    agent, marks = Talk(session=talk.session), {"isSidechain": True, "agentId": name}
    agent.user("Find the callers", **marks)
    agent.result(agent.call("Grep", {"pattern": "x"}, output_tokens=1, **marks), "a.py", **marks)
    return agent


def nest(talk, agent, name):
    for record in agent.records:
        talk.add("progress", data={"type": "agent_progress", "agentId": name, "message": record})


def save_subagent(agent, path, name):
    folder = path.with_suffix("") / "subagents"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"agent-{name}.jsonl").write_text(agent.text())
    return folder / f"agent-{name}.jsonl"


def test_a_split_reply_counts_once_and_failures_touch_no_file(claude_home):
    talk = Talk()
    talk.user("Mend it", permissionMode="plan")
    talk.user("<command-name>/model</command-name>")
    talk.assistant("Looking.", "msg_1", output_tokens=1)
    talk.result(talk.call("Read", {"file_path": "/a.py"}, message_id="msg_1", output_tokens=7), "x")
    talk.tool("Edit", {"file_path": "/a.py"}, "String not found", is_error=True)
    talk.tool("Write", {"file_path": "/b.py", "content": "x"}, "Done")
    talk.tool("Bash", {"command": "cd web && git commit -m x"}, "<persisted-output>\nsaved to: /o")
    refused = "The user doesn't want to proceed with this tool use."
    talk.tool("Bash", {"command": "git commit --amend"}, refused, is_error=True)
    talk.add("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
    talk.save(claude_home)

    found = ask("analyze", talk.session[:6])

    assert found["tokens"]["totals"] == {"in": 500, "out": 47, "cache_read": 0, "cache_write": 0}
    assert found["tokens"]["by_model"] == {"claude-sonnet-4-5": found["tokens"]["totals"]}
    assert found["tools"]["invocations"] == {"Bash": 2, "Read": 1, "Edit": 1, "Write": 1}
    assert found["human_turns"] == 1
    assert found["files"]["touched"][0] == {"path": "/a.py", "reads": 1, "edits": 0, "writes": 0}
    assert found["files"]["read_without_write"] == ["/a.py"]
    assert found["bash_clusters"] == [{"pattern": "git commit", "count": 2, "examples_ix": [9, 11]}]
    assert [(f["ix"], f["tool"]) for f in found["failures"]] == [(5, "Edit"), (11, "Bash")]
    assert [event["kind"] for event in found["permission_events"]] == ["mode", "rejected"]
    assert [(p["end_ix"], p["trigger"]) for p in found["compaction_phases"]] == [
        (12, "auto"),
        (13, None),
    ]
    assert [spill["owning_ix"] for spill in found["spill_files"]] == [10]
    assert "2×  git commit" in run("analyze", "latest").stdout


def test_subagents_are_counted_apart_and_a_folder_counts_each_thing_once(claude_home):
    talk = Talk().round("Look around", "I will.")
    filed, only_nested = subagent_of(talk, "a1"), subagent_of(talk, "a2")
    call = talk.call("Task", {"subagent_type": "Explore", "description": "Callers"})
    nest(talk, filed, "a1")
    nest(talk, only_nested, "a2")
    talk.result(call, "Found.", toolUseResult={"agentId": "a1"})
    path = talk.save(claude_home)
    filed.assistant("In a.py.", output_tokens=500, isSidechain=True, agentId="a1")
    own_file = save_subagent(filed, path, "a1")
    talk.fork().round("And now?", "Done.").save(claude_home)

    found = ask("analyze", path)

    assert (found["tokens"]["totals"]["out"], found["tools"]["invocations"]) == (20, {"Task": 1})
    assert [
        (a["agent_id"], a["agent_type"], a["parent_ix"], a["tokens"]["totals"]["out"])
        for a in found["subagents"]
    ] == [("a1", "Explore", 2, 501), ("a2", "", None, 1)]
    assert ask("info", path)["query_targets"] == [str(own_file)]
    alone = ask("analyze", own_file)
    assert (alone["tokens"]["totals"]["out"], alone["subagents"]) == (501, [])
    assert "In a.py." in run("brief", own_file).stdout
    folder = ask("analyze", claude_home)
    assert (folder["tokens"]["totals"]["out"], folder["tools"]["total"]) == (531, 2)
    assert (folder["human_turns"], folder["nested_only"]["tools"]["total"]) == (2, 1)


def test_codex_is_analyzed_in_the_same_terms(user_home):
    rollout = Rollout().round("Add a note", "Yes.")
    rollout.tool("shell", {"command": ["bash", "-lc", "cargo test --all"]}, "Exit code: 1\n")
    patch = "*** Begin Patch\n*** Add File: note.md\n+hi\n*** End Patch"
    rollout.tool("apply_patch", {"input": patch}, "Success.")
    total = {"input_tokens": 90, "cached_input_tokens": 60, "output_tokens": 5}
    rollout.add("event_msg", type="token_count", info={"total_token_usage": total})
    rollout.save(user_home / ".codex")

    found = ask("analyze", rollout.session)

    assert found["tokens"]["totals"] == {"in": 30, "out": 5, "cache_read": 60, "cache_write": 0}
    assert [cluster["pattern"] for cluster in found["bash_clusters"]] == ["cargo test"]
    assert [file["path"] for file in found["files"]["touched"]] == ["/code/app/note.md"]
    assert [failure["tool"] for failure in found["failures"]] == ["shell"]


@pytest.mark.parametrize(
    ("script", "pattern"),
    [
        ("CI=1 timeout 60 uv run pytest -x", "uv run pytest"),
        ("# check\ncd 'my app' && .venv/bin/python -m mypy src", "python -m mypy"),
        ("grep needle src | head", "grep"),
        ("python scripts/load.py", "python"),
    ],
)
def test_commands_cluster_by_what_they_run(script, pattern):
    assert pattern_of(script) == pattern


def test_list_and_info_tell_how_each_conversation_ended(claude_home, tmp_path):
    done, stopped, open_ended = (Talk(tmp_path / name) for name in ("a", "b", "c"))
    done.round("Ship \x1b[31mit", "Shipped.").user("<command-name>/exit</command-name>")
    stopped.round("Go", "Going.").user("[Request interrupted by user]")
    open_ended.round("Wait", "Running.").call("Bash", {"command": "sleep 9"})
    for time, talk in enumerate((done, stopped, open_ended), 1):
        os.utime(path := talk.save(claude_home), (time, time))
    path.with_name("broken.jsonl").write_text("no JSON\n")

    listed = run("list")

    states = [info["end_state"] for info in ask("list")["sessions"]]
    assert states == ["unfinished", "interrupted", "completed"]
    assert done.session[:8] in listed.stdout and "\x1b" not in listed.stdout
    assert "broken.jsonl is no transcript" in listed.stderr
    assert ask("list", "--limit", 1)["more"]
    assert [i["title"] for i in ask("list", "--project", stopped.cwd)["sessions"]] == ["Go"]
    info = ask("info", done.session)
    assert (info["turn_count"], info["duration_s"]) == (last_ix(done) + 1, 2)
    assert "completed" in run("info", done.session).stdout


def test_a_deleted_conversation_is_found_in_the_archive(story):
    talk = Talk().round("Remember me", "Always.")
    kept, agent = f".daywiki-archive/{talk.session}", subagent_of(talk, "a1")
    story.write(f"{kept}/transcript.jsonl.gz", gzip.compress(talk.text().encode()))
    story.write(f"{kept}/subagents/agent-a1.jsonl.gz", gzip.compress(agent.text().encode()))

    assert story.run("session", "query", talk.session[:8], "1").stdout == "Always."
    found = story.json("session", "analyze", talk.session)
    assert [agent["tools"]["invocations"] for agent in found["subagents"]] == [{"Grep": 1}]
    assert talk.session[:8] in story.run("session", "list").stdout
    assert "There is no transcript" in run("info", talk.session, status=1).stderr


def test_damaged_lines_and_odd_calls_cost_only_themselves(tmp_path):
    talk = Talk().round("Half an emoji: \ud83d", "Fine.")
    talk.tool("Bash", {"command": {"not": "text"}}, "Invalid", is_error=True)
    talk.tool("Read", ["no", "object"], "Invalid", is_error=True)
    talk.assistant("Counted by a proxy.", output_tokens=5.0)
    path = tmp_path / "odd.jsonl"
    path.write_text(f'{{"broken\n{talk.text()}{{"torn')

    found = ask("analyze", path)
    assert (found["tools"]["total"], found["tokens"]["totals"]["out"]) == (2, 35)
    assert "skipped 2 of its lines" in run("brief", path).stderr
    assert run("query", path, 0).stdout == '{"broken\n'


def test_bytes_that_are_not_utf8_lose_no_call_and_no_error(tmp_path):
    talk = Talk()
    talk.tool("Bash", {"command": "cat BAD"}, "no file BAD", is_error=True)
    agent = Talk().round("Look at BAD", "Seen.")
    nest(talk, agent, "a1")
    (path := tmp_path / "bytes.jsonl").write_bytes(talk.text().encode().replace(b"BAD", b"\xe9"))

    found = ask("analyze", path)

    [failure], [subagent] = found["failures"], found["subagents"]
    assert (failure["input"], failure["error"]) == ({"command": "cat \ufffd"}, "no file \ufffd")
    assert subagent["description"] == "Look at \ufffd"


def test_the_benchmark_transcript_reads_cleanly(tmp_path):
    generate_transcript(path := tmp_path / "long.jsonl", 1)

    assert ask("info", path)["unread_lines"] == 0
    assert ask("analyze", path)["tools"]["total"] > 20
