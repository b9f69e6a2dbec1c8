import json
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from daywiki.config.templates import shipped_templates
from tests.system import IS_WINDOWS, symlink
from tests.tend.auditing import adopted_queue, audit

COMMANDS = {
    "daywiki": "daywiki serve --port {}",
    "polling": "daywiki serve --poll --port {}",
    "mkdocs": "mkdocs serve -a 127.0.0.1:{}",
    "static": "mkdocs serve --no-livereload -a 127.0.0.1:{}",
}


@contextmanager
def served(story, command, config=""):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    if config:
        story.write("mkdocs.yml", config)
    elif "mkdocs" in COMMANDS[command]:
        shutil.copy(shipped_templates() / "init/mkdocs.yml", story.root)
    arguments = [sys.executable, "-m", *COMMANDS[command].format(port).split()]
    process = subprocess.Popen(arguments, cwd=story.root)

    def get(address, *, until="", status=200):
        for _ in range(1200):
            answer = _fetch(f"http://127.0.0.1:{port}/{address}")
            if answer[0] == status and until in answer[1]:
                return answer[1]
            assert process.poll() is None
            time.sleep(0.05)
        pytest.fail(f"{address} gave {answer}")

    try:
        yield get
    finally:
        process.send_signal(signal.SIGTERM if IS_WINDOWS else signal.SIGINT)
        assert process.wait(60) == 0 or IS_WINDOWS


def _fetch(url):
    try:
        with urllib.request.urlopen(url) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


@pytest.mark.parametrize("command", ["daywiki", "polling", "mkdocs"])
def test_edits_show_on_every_page_that_they_touch(sample, build, command):
    with served(sample, command) as get:
        assert "livereload" in get("concepts/logout")
        shards = json.loads(get("-/search/shards.json"))
        get(f"-/search/{shards['articles'][0]}/pagefind-entry.json")

        sample.replace("knowledge/concepts/session-store.md", "Session store", "Session vault")
        get("concepts/token-rotation/", until="Session vault")
        (sample.root / "knowledge/concepts/logout.md").unlink()
        get("concepts/logout/", until="No such page", status=404)
        sample.write("daily/2026-05-01.md", "A new day.")
        get("daily/2026-05-01/", until="A new day.")

        built = build().files()
        get("-/search/shards.json", until=built["-/search/shards.json"].decode())
        for address in ("", "concepts/session-store/", "daily/2026-04-12/", "-/topics/"):
            page = built[f"{address}index.html"].decode()
            assert get(address).startswith(page[: page.rindex("</body>")])


def test_the_server_outlives_bad_settings_and_templates(story):
    with served(story, "daywiki") as get:
        get("", until="No articles yet")
        story.write("daywiki.toml", "[site\n")
        story.write("knowledge/first.md", "Words.")
        time.sleep(0.5)
        story.write("daywiki.toml", '[site]\ntitle = "Mended"')
        get("first/", until="Mended")
        story.write("templates/site/home.html", "{% if %}")
        assert "livereload" in get("", until="home.html:1", status=500)
        get("../daywiki.toml", status=404)


def test_mkdocs_serves_without_live_reload_too(sample):
    with served(sample, "static") as get:
        get("concepts/logout/", until="It clears")


def test_a_port_in_use_is_one_clear_message(sample):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = sample.run("serve", "--port", str(taken.getsockname()[1]), status=1)
    assert "another --port" in result.stderr


def test_pages_follow_the_ledger(story):
    adopted_queue(story, "The queue runs on Kafka.")
    audit(story)
    ledger = story.read("knowledge/.ledger.jsonl")
    with served(story, "daywiki") as get:
        assert "not found in the logs" in get("concepts/queue/")
        assert "Queue" in get("-/weeks/2026-W09/")
        story.write("knowledge/.ledger.jsonl", ledger.replace('"unsupported"', '"supported"'))
        assert "not found in the logs" not in get("concepts/queue/", until="Unchecked sources")


@pytest.mark.parametrize("command", ["daywiki", "polling"])
def test_the_server_follows_a_folder_that_is_replaced(story, command):
    story.write("knowledge/note.md", "First words.")
    with served(story, command) as get:
        assert "livereload" in get("later/", until="No such page", status=404)
        shutil.rmtree(story.root / "knowledge")
        story.write("knowledge/note.md", "Restored words.")
        get("note/", until="Restored words.")
        story.write("knowledge/later.md", "Later words.")
        get("later/", until="Later words.")


def test_an_edit_shows_when_daily_is_a_link_to_a_journal(story):
    (story.root / "daily").rename(story.root / "Journal")
    symlink(story.root / "daily", "Journal")
    story.write("Journal/2026-01-05.md", "- The queue is in Redis.")
    with served(story, "daywiki") as get:
        get("daily/2026-01-05/", until="in Redis")
        story.replace("Journal/2026-01-05.md", "Redis", "#sqlite")
        get("-/tags/sqlite/", until="5 January")
