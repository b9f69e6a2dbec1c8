"""The jev judge, against a server on 127.0.0.1."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from daywiki.sessions.shrink.jev import Jev
from tests.sessions.shrink.checks import results, run, shrink
from tests.sessions.shrink.work import chat, output, shell, working_day
from tests.talk import Talk

KEY = "ts-invented-key"


class Decisions(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.headers["Authorization"], raw.decode()))
        questions = json.loads(raw)["questions"].items()
        answers = {
            n: {"noul": 0.5 if "cart.py" in q["instructions"] else 0.4} for n, q in questions
        }
        status, body = self.server.reply or (200, json.dumps({"answers": answers}))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def server(monkeypatch, user_home):
    with HTTPServer(("127.0.0.1", 0), Decisions) as server:
        server.requests, server.reply = [], None
        server.url = f"http://127.0.0.1:{server.server_port}/decide"
        monkeypatch.setenv("DAYWIKI_JEV_URL", server.url)
        monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_it_says_what_it_sends_and_follows_the_answers(server, claude_home):
    result = run("session", "prune", working_day().save(claude_home), "--judge", "jev", "--json")
    assert f"Sending to {server.url} (jev-latest)" in result.stderr
    assert "600 characters of 4 tool results" in result.stderr
    ((authorization, body),) = server.requests
    assert authorization == f"Bearer {KEY}"
    assert "Why is <checkout> slow?" in json.loads(body)["state"]
    assert "cart.py line 7 " in body and "cart.py line 70" not in body
    report = json.loads(result.stdout)
    assert (report["judge"], report["results_moved"]) == ("jev", 3)
    assert output("cart.py") in results(report["output"]).values()


def test_the_key_chooses_the_service(monkeypatch):
    monkeypatch.delenv("DAYWIKI_JEV_URL", raising=False)
    monkeypatch.setenv("TYPESAFE_API_KEY", "sk-or-invented")
    assert "https://openrouter.ai/api/alpha/decisions (typesafe/jev-1.13)" in Jev(9).disclosure([])
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    assert Jev(9).url == "https://api.typesafe.ai/v1/systemone"


def test_secrets_and_private_text_go_before_a_preview_is_cut(server, claude_home):
    talk, token = Talk(), "ghp_" + "Zq81xTw4" * 4 + "Lm3k"
    talk.user(f"Deploy. <private>my landlord {'is odd ' * 300}</private> password=hunter2x9")
    shell(talk, "login hunter2x9", f"<private>the diagnosis {'.' * 900}</private>{output('a')}")
    shell(talk, "env", f"{'. ' * 290}{token}\n{output('b')}")
    shrink("prune", chat(talk, 4).save(claude_home), "--judge", "jev")
    ((_, body),) = server.requests
    assert "a line 3" in body and "Deploy." in body
    assert not any(words in body for words in ("landlord", "diagnosis", "hunter2", "Zq81"))


def test_many_results_go_in_requests_that_fit(server, claude_home):
    talk = Talk().round("Begin", "Very well. " * 200)
    for number in range(150):
        shell(talk, f"show {number}", output("x", 80))
    report = shrink("prune", chat(talk, 4).save(claude_home), "--judge", "jev")
    assert report["results_moved"] == 150 and len(server.requests) > 1
    assert all(len(body.encode()) < 61_000 for _, body in server.requests)


def test_a_dry_run_and_an_excluded_folder_send_nothing(server, story, claude_home, monkeypatch):
    talk = working_day()
    talk.cwd = "/code/secret/part"
    source = chat(talk).save(claude_home)
    assert "Would send" in run("session", "prune", source, "--judge", "jev", "--dry-run").stderr

    own = story.root.parent / "own"
    own.mkdir()
    (own / "daywiki.toml").write_text('[capture]\nexclude = ["/code/secret"]\n')
    monkeypatch.setenv("DAYWIKI_DIR", str(own))
    result = story.run("session", "prune", str(source), "--judge", "jev", "--json")
    assert "excluded" in result.stderr and json.loads(result.stdout)["judge"] == "rules"
    assert server.requests == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, f"bad key {KEY}\x1b[2J"), "HTTP 401 bad key ***"),
        ((200, '{"answers": {}}'), "4 of 4 answers are missing"),
        ((200, "<html>"), "gave no decision"),
    ],
)
def test_a_failure_is_named_and_writes_nothing(server, claude_home, reply, message):
    source, server.reply = working_day().save(claude_home), reply
    said = run("session", "prune", source, "--judge", "jev", status=1).output
    assert message in said and KEY not in said and "\x1b" not in said
    assert [path for path in claude_home.rglob("*") if path.is_file()] == [source]
