import subprocess

import pytest

from daywiki.capture.redaction import redact
from tests.capture.capturing import all_stored, capture, noting
from tests.talk import Talk

KEY = "sk-ant-api03-" + "Zq7" * 12
TOKEN = "ghp_" + "a1B2c3" * 6
PEM_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{PEM_LINE}\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"export ANTHROPIC_API_KEY={KEY}", KEY),
        (f"git clone https://{TOKEN}@example.com/a", TOKEN),
        (PEM, PEM_LINE),
        (PEM[:70], PEM_LINE),
        ("postgres://app:s3cr@t@db/app", "s3cr@t"),
        ('{"password": "correct horse"}', "horse"),
        ("DB_PASSWORD=swordfish", "swordfish"),
        ("my password is hunter2, I think", "hunter2"),
        ("mysql --password letmein", "letmein"),
        ("Authorization: Basic dXNlcjpwYXNzd29yZA==", "dXNlcjpw"),
        ("a <PRIVATE>two\nlines</PRIVATE> b", "lines"),
        ("a <private>never closed", "closed"),
    ],
)
def test_secrets_go(text, secret):
    assert secret not in redact(text) and "REDACTED" in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "token = tokens[0]",
        'password = request.form["password"]',
        "API_KEY=$API_KEY",
        "the password is stored hashed",
        "wrap it in `<private>` to hide it",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    ],
)
def test_code_and_prose_stay(text):
    assert redact(text) == text


def test_no_secret_is_sent_or_stored(story, claude_home):
    talk, agent = Talk(), Talk()
    talk.round("Deploy with Tr0ub4dor. <private>I am leaving in May</private>", f"Using {KEY}")
    talk.tool(
        "Bash", {"command": "cat .env"}, f"PASSWORD=Tr0ub4dor\n{PEM}", toolUseResult={"stdout": PEM}
    )
    talk.tool("mcp__db__login", {"password": "opensesame"}, "You said: I am leaving in May")
    picture = {"type": "image", "source": {"type": "base64", "data": "iVBOR" * 1000}}
    talk.user([picture, {"type": "text", "text": "See this"}])
    path = talk.save(claude_home)
    path.write_text(path.read_text() + f"bad line {TOKEN}\n")
    agent.assistant(f"Found {TOKEN}", isSidechain=True, agentId="a1")
    (path.with_suffix("") / "subagents").mkdir(parents=True)
    (path.with_suffix("") / "subagents/agent-a1.jsonl").write_text(agent.text())
    capture(story, noting("Deploy with"), "--instructions", f"Mind {KEY}")
    seen = all_stored(story) + story.requests[0]["prompt"]
    secrets = [KEY, TOKEN, PEM_LINE, "Tr0ub4dor", "opensesame", "leaving in May", "iVBOR"]
    assert [secret for secret in secrets if secret in seen] == []
    assert all(words in seen for words in ("Found REDACTED", "Mind REDACTED", "See this"))


def test_the_archive_is_outside_git_and_outlasts_the_transcript(story, claude_home):
    subprocess.run(["git", "init", "-q", story.root], check=True)
    path = Talk().round("Keep this", "Kept.").save(claude_home)
    story.run("capture", "--backend", "agent", status=3)
    path.unlink()
    assert capture(story, noting("Keep this"))["entries"] == 1
    status = ["git", "-C", story.root, "status", "--porcelain", "-uall"]
    untracked = subprocess.run(status, check=True, capture_output=True, text=True).stdout
    assert untracked == "?? daily/2026-04-12.md\n?? knowledge/.ledger.jsonl\n"


def test_the_archive_takes_over_no_folder_that_is_in_use(story, claude_home):
    story.write("daywiki.toml", '[capture]\narchive = "old"')
    story.write("old/note.md", "Mine")
    Talk().round("Keep this", "Kept.").save(claude_home)
    assert "is in use" in story.run("capture", "--backend", "offline", status=1).output
    assert not (story.root / "old/.gitignore").exists()


def test_nothing_of_an_excluded_folder_is_stored(story, claude_home):
    story.write("daywiki.toml", '[capture]\nexclude = ["/code/client"]')
    Talk("/code/client/api").round("Hidden words", "Yes").save(claude_home)
    wandering = Talk("/code/app").round("Hidden words", "Yes")
    wandering.cwd = "/code/client"
    wandering.round("More", "Yes").save(claude_home)
    Talk("/code/client-tools").round("Open words", "Yes").save(claude_home)
    capture(story, noting("Hidden words", "Open words"))
    assert len(story.requests) == 1
    assert "Open words" in all_stored(story)
    assert not any(words in all_stored(story) for words in ("Hidden words", wandering.session))


def test_an_id_from_a_transcript_names_no_path(story, claude_home):
    path = claude_home.parent / "odd.jsonl"
    path.write_text(Talk(session="../../out `x`").round("We will keep this one out", "Ok").text())
    story.run("capture", str(path), "--backend", "offline")
    assert [p.name for p in story.root.parent.iterdir()] == [story.root.name]
    assert story.wiki().log("daily/2026-04-12").entries[0].origin
