"""The real Claude Code carries on in a shrunk conversation."""

import os
import time
from pathlib import Path

import pytest

from tests.loopback import LoopbackModel, Reply
from tests.sessions.shrink.checks import LABEL, assert_paired, assert_recoverable, shrink
from tests.sessions.shrink.client import PATIENCE, Terminal, needs_client, resume
from tests.sessions.shrink.work import output, working_day

pytestmark = needs_client


@pytest.fixture
def model():
    with LoopbackModel(lambda request: Reply(text="Carrying on.")) as model:
        yield model


def sent(model, home, *command):
    talk = working_day(home)
    talk.call("Bash", {"command": "still running"})
    report = shrink(*command, talk.save(home / ".claude"))
    assert "Carrying on." in resume(model, home, report["session_id"], "Go on")
    (request,) = model.requests
    assert_paired(request.body["messages"])
    assert output("server.log") in request.text and "Task #1 created" in request.text
    assert "No result was recorded" in request.text and "cart.py line 70" not in request.text
    return request.text


def test_it_resumes_a_compacted_conversation(model, user_home):
    text = sent(model, user_home, "compact", "--full-recent", 1)
    assert "Why is &lt;checkout&gt; slow?" in text and "daywiki session query" in text


def test_it_resumes_a_pruned_conversation(model, user_home):
    text = sent(model, user_home, "prune")
    assert "Why is <checkout> slow?" in text and len(LABEL.findall(text)) == 4


def test_it_lists_the_conversation_and_draws_it(model, user_home, claude_home):
    shrink("compact", working_day(user_home).save(claude_home), "--full-recent", 1)
    with Terminal(model, user_home, "--resume") as terminal:
        terminal.wait("Why is <checkout> slow? (compacted)")
        terminal.enter()
        terminal.wait("All is well.")


def test_its_sweep_of_old_transcripts_spares_the_drawer(user_home, claude_home):
    source = working_day(user_home).save(claude_home)
    original = source.read_bytes()
    report = shrink("compact", source, "--full-recent", 1)
    drawer = Path(report["drawer"])
    for path in (source, drawer.parent, drawer, *drawer.iterdir()):
        os.utime(path, (time.time() - 40 * 86_400,) * 2)

    def after_the_sweep(request):
        end = time.monotonic() + PATIENCE / 2
        while source.exists() and time.monotonic() < end:
            time.sleep(0.1)
        return Reply(text="Swept.")

    with LoopbackModel(after_the_sweep) as model:
        resume(model, user_home, working_day(user_home).save(claude_home).stem, "Go on")
    assert not source.exists()
    assert_recoverable(original, report)
