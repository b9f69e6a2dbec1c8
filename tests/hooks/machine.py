"""A person's machine: a home, projects, and daywiki's real processes in an emptied environment."""

import json
import re
import subprocess
import sys
import time

from filelock import FileLock

from tests.loopback import Reply
from tests.story import Story, new
from tests.talk import Talk

PATIENCE = 120
OFFLINE = '[model]\nbackend = "offline"\n'
OPENAI = '[model]\nbackend = "openai"\nmodel = "tiny"\nretries = 0\n'


def is_capture(request):
    return "points" in (request.schema or {}).get("properties", {})


def faithful(request):
    """Notes each prompt as a decision, and files each decision word for word."""
    if is_capture(request):
        fresh = request.text.rpartition("# The turns to take notes on")[2]
        points = [
            {"section": "decision", "text": said, "quote": said, "turns": [int(n)], "basis": "user"}
            for n, said in re.findall(r'<turn n="(\d+)" by="user">\n(.+)', fresh)
        ]
        return Reply(data={"title": "Choices", "points": points}, cost=0.01)
    if request.schema:
        edits = [
            {"op": "add", "section": "Key Points", "block": None, "text": text}
            | {"cites": [{"passage": label, "quote": text}]}
            for label, text in re.findall(r"\[([0-9a-f]{8})\] (.+) \(user said", request.text)
        ]
        article = new("Choices", *edits, summary="What was chosen.")
        return Reply(data={"articles": [article] if edits else []}, cost=0.01)
    return Reply(text="Noted.")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Machine:
    def __init__(self, home, server):
        self.home, self.server, self.model = home, server, faithful
        self.environment = server.environment(home) | {"CODEX_HOME": str(home / ".codex")}
        self.story = Story(home / "my wiki's é")
        self.root = self.story.root
        self.settings = home / ".claude/settings.json"
        self.app = self.project("app")

    def configure(self, text):
        self.story.write("daywiki.toml", text)

    def project(self, name):
        (self.home / name / ".git").mkdir(parents=True, exist_ok=True)
        return self.home / name

    def talk(self, *prompts, cwd=None, start="2026-04-12T12:00:00"):
        talk = Talk(cwd or self.app, start)
        for prompt in prompts:
            talk.round(prompt, "Noted.")
        return talk.save(self.home / ".claude")

    def start(self, event, transcript="", cwd=None, flags=None, **fields):
        cwd = cwd or self.app
        call = {"session_id": getattr(transcript, "stem", ""), "cwd": str(cwd), **fields}
        call["transcript_path"] = str(transcript)
        flags = ["--wiki", str(self.root)] if flags is None else flags
        command = [sys.executable, "-P", "-m", "daywiki", *flags, "hook", event]
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        process = subprocess.Popen(command, env=self.environment, cwd=cwd, **pipes)
        with process.stdin:
            process.stdin.write(json.dumps(call, ensure_ascii=False).encode())
        return process

    def hook(self, *arguments, **fields):
        """What the hook printed. Its worker has finished afterwards."""
        with self.start(*arguments, **fields) as process:
            printed = process.stdout.read()
        assert process.returncode == 0
        self.settle()
        return printed

    def brief(self, *arguments, **fields):
        printed = self.hook("session-start", *arguments, **fields)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    def settle(self):
        until(lambda: not (self.root / ".daywiki/wake").exists())
        with FileLock(self.root / ".daywiki/worker-lock", timeout=PATIENCE):
            pass

    def logs(self):
        return "".join(path.read_text("utf-8") for path in sorted(self.root.glob("daily/*.md")))

    def status(self):
        return self.story.json("status")

    def captures(self):
        return [request for request in self.server.requests if is_capture(request)]
