"""What a cloned wiki can bring."""

import json
import shutil
import sys

import pytest

from tests.story import entry
from tests.talk import Talk

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links need special rights there")

COMPILE = ("compile", "--backend", "offline")
ASK = ("compile", "--backend", "agent")
OUTSIDE = {"2026-01-01.md": "Unspeakable.\n", ".daywiki-site": "Another wiki's site.\n"}


@pytest.fixture
def link(story, tmp_path):
    """Makes a path of the wiki a link to a folder outside, or to a file in it, which must stay."""
    outside = tmp_path / "outside"
    outside.mkdir()
    for name, text in OUTSIDE.items():
        (outside / name).write_text(text)
    story.log("2026-03-02", entry("09:00", "The queue is Redis.", title="Queue"))

    def make(path, is_folder):
        place = story.root / path
        shutil.rmtree(place, ignore_errors=True)
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(outside if is_folder else outside / "2026-01-01.md")

    yield make
    assert {path.name: path.read_text() for path in outside.iterdir()} == OUTSIDE


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("daily/", ("build",)),
        ("knowledge/", COMPILE),
        ("knowledge/concepts/", COMPILE),
        ("knowledge/concepts/queue.md", COMPILE),
        ("knowledge/index.md", COMPILE),
        ("knowledge/log.md", COMPILE),
        ("knowledge/.ledger.jsonl", COMPILE),
        ("AGENTS.md", ASK),
        (".daywiki/", ("status",)),
        (".daywiki/cache/", ("status",)),
        (".daywiki/.gitignore", ("status",)),
        (".daywiki/agent/request.partial", ASK),
        ("templates/", ASK),
        ("templates/site/static/", ("build",)),
        ("templates/site/home.html", ("build",)),
        ("reports/", ("lint", "--structural-only", "--report")),
        ("site/", ("build",)),
        ("site-public/", ("build", "--public")),
    ],
)
def test_a_link_out_of_the_wiki_is_refused(story, link, path, command):
    link(path, path.endswith("/"))
    said = story.run(*command, status=1).stderr
    assert path.rstrip("/") in said and "leads out of the wiki" in said


@pytest.mark.parametrize("path", [".daywiki-archive/", ".daywiki-archive/partial"])
def test_a_capture_follows_no_link(story, link, claude_home, path):
    link(path, path.endswith("/"))
    transcript = (
        Talk().round("Which queue do we use?", "We decided to use Redis.").save(claude_home)
    )
    said = story.run("capture", str(transcript), "--backend", "offline", status=1).output
    assert "leads out of the wiki" in said


@pytest.mark.parametrize(
    "path",
    [
        "daily/old/",
        "daily/2026-01-01.md",
        "knowledge/a.png",
        "site/.daywiki-site",
        "site/-/search/",
    ],
)
def test_a_build_passes_over_other_links(story, link, path):
    link(path, path.endswith("/"))
    if not (story.root / "site/.daywiki-site").exists():
        story.write("site/.daywiki-site", "")
    story.run("build")
    assert not [path for path in story.root.glob("site/**/*") if path.is_symlink()]
    built = [data for path, data in story.files().items() if path.startswith("site/")]
    assert built and not any(b"Unspeakable" in data for data in built)


def test_links_within_the_wiki_work_but_not_into_git(story):
    story.write("Daily Notes/2026-03-02.md", entry("09:00", "The queue is Redis."))
    story.write("CLAUDE.md", "## Editorial rules\n\nBe brief.\n")
    (story.root / "daily").rmdir()
    (story.root / "daily").symlink_to("Daily Notes")
    (story.root / "AGENTS.md").symlink_to("CLAUDE.md")
    assert story.compile()["logs"] == ["daily/2026-03-02.md"]
    assert "Be brief." in story.requests[0]["system"]
    story.write(".git/config", "url = https://me:password@example.org")
    shutil.rmtree(story.root / "knowledge")
    (story.root / "knowledge").symlink_to(".git")
    assert "leads out of the wiki" in story.run("build", status=1).stderr


@pytest.mark.parametrize("path", [".git/hooks/pre-commit", "../pre-commit"])
def test_a_journal_that_came_with_a_clone_puts_no_file_in_place(story, path):
    story.write(".git/hooks/sample", "")
    story.write(".daywiki/journal/0.old", "#!/bin/sh\n")
    story.write(".daywiki/journal/steps.json", json.dumps([{"path": path, "after_hash": None}]))
    assert "leads out of the wiki" in story.run("status", status=1).stderr
    assert not (story.root / path).exists()


@pytest.mark.parametrize(
    ("name", "command"), [("prompts/compile-system.md", ASK), ("site/home.html", ("build",))]
)
def test_a_template_runs_no_code(story, name, command):
    story.log("2026-03-02", entry("09:00", "The queue is Redis."))
    story.write(f"templates/{name}", "{{ cycler.__init__.__globals__.os.name }}")
    assert "unsafe" in story.run(*command, status=1).stderr
