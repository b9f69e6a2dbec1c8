"""The plugin's function hook, in the real Claude Code."""

import json
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from filelock import FileLock

from daywiki.archive.queue import queued_jobs
from tests.loopback import LoopbackModel, Reply, bare_environment
from tests.sessions.shrink.checks import LABEL, assert_paired, assert_resumable, shrink
from tests.sessions.shrink.client import Terminal, needs_client, resume
from tests.sessions.shrink.work import PIXEL, chat, output, shell, working_day
from tests.system import IS_WINDOWS
from tests.talk import Talk

HOOK = Path(__file__).parents[3] / "hooks/compact.js"
SUMMARY = "<summary>The built-in summary.</summary>"

pytestmark = needs_client


class Live:
    """A plugin with this hook alone, so that nothing else can queue the capture."""

    def __init__(self, home, model):
        self.home, self.model, self.wiki = home, model, home / "daywiki"
        self.reply = SUMMARY
        files = {
            "plugin/.claude-plugin/plugin.json": '{"name": "daywiki", "version": "0.1.0"}',
            "plugin/hooks/hooks.json": '{"modules": ["./compact.js"]}',
            "bin/daywiki": f'#!/bin/sh\necho "$*" >> {shlex.quote(str(home / "calls"))}\n'
            f'exec {shlex.quote(sys.executable)} -P -m daywiki "$@"\n',
            "daywiki/daywiki.toml": "[prune]\nlive = true\n",
            "daywiki/.daywiki/.gitignore": "*\n",
            "calls": "",
        }
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        (home / "bin/daywiki").chmod(0o755)
        shutil.copy(HOOK, home / "plugin/hooks")
        self.flags = ("--plugin-dir", home / "plugin", "--model", "opus")
        programs = Path(sysconfig.get_path("scripts")) if IS_WINDOWS else home / "bin"
        self.environment = bare_environment(programs)

    def configure(self, settings):
        (self.wiki / "daywiki.toml").write_text(f"[prune]\n{settings}\n")

    def say(self, talk, prompt):
        resume(self.model, self.home, talk.session, prompt, *self.flags, **self.environment)

    def calls(self):
        if IS_WINDOWS:
            pytest.skip("Windows cannot start the shell script that records the calls")
        return (self.home / "calls").read_text().splitlines()


@pytest.fixture
def live(user_home):
    with LoopbackModel(lambda request: Reply(text=live.reply)) as model:
        live = Live(user_home, model)
        with FileLock(live.wiki / ".daywiki/worker-lock"):  # so that the queue stays as it is
            yield live


def test_compact_prunes_without_a_model_and_queues_the_capture(live, claude_home):
    talk = working_day(live.home)
    shell(talk, "cat notes", output("notes"))
    typed = {"type": "queued_command", "prompt": "Mind the replicas", "commandMode": "prompt"}
    talk.add("attachment", attachment=typed)
    talk.assistant("I will.")
    path = chat(talk).save(claude_home)

    live.say(talk, "/compact")
    assert live.model.requests == []
    assert [job.transcript for job in queued_jobs(live.wiki).values()] == [str(path)]

    live.say(talk, "Go on")
    (request,) = live.model.requests
    assert_paired(request.body["messages"])
    moved = {Path(file).read_bytes().decode() for _, file in LABEL.findall(request.text)}
    assert {output("cart.py"), output("grep"), output("failure")} <= moved
    assert "cart.py line 7" not in request.text
    assert "Why is <checkout> slow?" in request.text and "Mind the replicas" in request.text
    assert PIXEL in json.dumps(request.body)

    for command in (["prune"], ["compact", "--full-recent", 1]):
        report = shrink(command[0], path, *command[1:])
        assert_resumable(report)
        assert "Why is" in Path(report["output"]).read_text("utf-8")


@pytest.mark.parametrize(
    "settings", ["live = false", "live = true\nmin_saving = 0.99", 'live = true\njudge = "jev"']
)
def test_the_summary_takes_over_if_it_is_off_saves_little_or_fails(live, claude_home, settings):
    live.configure(settings)  # the jev judge fails for want of a key
    (live.home / "daywiki.toml").write_text("[prune]\nlive = true\n")  # came with the project
    talk = working_day(live.home)
    path = talk.save(claude_home)
    live.say(talk, "/compact")
    assert "cart.py line 7" in live.model.requests[0].text
    assert "The built-in summary." in path.read_text("utf-8")
    assert not (claude_home / "daywiki-drawers").exists()


def test_a_short_conversation_never_starts_daywiki(live, claude_home):
    talk = Talk(live.home).round("Tea?", "Oolong.")
    talk.save(claude_home)
    live.say(talk, "Go on")
    assert live.model.requests and live.calls() == []


def test_it_prunes_by_itself_at_sixty_percent_of_the_context(live, claude_home):
    talk = Talk(live.home)
    talk.user("Read the logs.")
    for number in range(8):
        shell(talk, f"cat {number}.log", output(f"log{number}", 1600))
    talk.assistant("Read.")
    path = chat(talk).save(claude_home)
    window = {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}  # 200,000 tokens, of 4 bytes each here
    flags = ("--resume", talk.session, *live.flags)
    live.reply = "Some words. " * 7000  # a tenth of the context

    def ask(question):
        terminal.enter(question)
        terminal.wait(lambda: live.model.requests and question in live.model.requests[-1].text)
        return live.model.requests[-1]

    with Terminal(live.model, live.home, *flags, **live.environment, **window) as terminal:
        terminal.wait("Then 2.")
        assert 0.5 < ask("First question").size / 800_000 < 0.59
        terminal.wait(live.calls)
        second = ask("Second question")
        assert 0.6 < second.size / 800_000 < 0.7 and "log3 line 7" in second.text
        terminal.wait(lambda: b"daywiki moved this result" in path.read_bytes())
        third = ask("Third question")
    assert "log3 line 7" not in third.text and len(LABEL.findall(third.text)) == 8
    assert "First question" in third.text and len(live.model.requests) == 3
