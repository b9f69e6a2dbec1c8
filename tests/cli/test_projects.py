import os
import shutil

import pytest

from daywiki.automation.brief.preparation import prepare_briefs
from daywiki.automation.brief.store import BriefStore
from daywiki.config.repository import repository_of
from tests.capture.capturing import capture, logs, noting
from tests.story import Story, entry
from tests.talk import Talk


def listed(story):
    return [tuple(project.values()) for project in story.json("projects")["projects"]]


@pytest.fixture
def adopted(story):
    story.log("2026-03-02", entry("09:00", "Carts expire daily."))
    story.log("2026-03-03", entry("09:00", "Posts are static.", title="Posts [blog]"))
    story.write("knowledge/carts.md", "---\nsources: [daily/2026-03-02.md]\n---\n\nCarts expire.\n")
    return story


def test_a_pattern_reaches_the_command_as_it_was_typed(adopted):
    arguments = ["projects", "assign", "shop", "--logs", "daily/2026-03-*"]
    command = adopted.start(*arguments, environment=os.environ)
    command.communicate()
    assert "daily/2026-03-*" in adopted.read("daywiki.toml")


def test_init_says_what_it_found_and_what_to_do(adopted, tmp_path):
    said = adopted.run("init").output
    assert "1 article and 2 logs, with 1 entry pending. Projects: blog." in said
    assert "projects assign NAME" in said
    assert "daywiki capture" in Story(tmp_path / "empty").run("init").output


@pytest.mark.parametrize("settings", ["", "# Mine.\r\n[projects]\r\nrules = []\r\n\r\n[lint]\r\n"])
def test_assigning_and_renaming_change_no_log(adopted, settings):
    adopted.write("daywiki.toml", settings)
    before = logs(adopted)
    adopted.run("projects", "assign", 'The "shop"')
    assert listed(adopted) == [("blog", 1, 0, "2026-03-03"), ('The "shop"', 1, 1, "2026-03-02")]
    adopted.run("projects", "rename", 'the "shop"', "shop")
    found = adopted.json("search", "carts", "--project", "shop", "--kind", "article")["results"]
    assert [result["id"] for result in found] == ["carts"]
    adopted.run("projects", "rename", "shop", "BLOG")
    assert listed(adopted) == [("blog", 2, 1, "2026-03-03")]
    assert logs(adopted) == before
    assert adopted.read("daywiki.toml").startswith(settings[:7])


def test_later_logs_are_free_for_another_project_and_a_glob_corrects_a_rule(adopted):
    adopted.run("projects", "assign", "shop")
    adopted.log("2026-04-01", entry("09:00", "Invoices are monthly."))
    adopted.run("projects", "assign", "billing")
    adopted.run("projects", "assign", "carts", "--logs", "daily/2026-03-*")
    assert [name for name, *_ in listed(adopted)] == ["billing", "blog", "carts"]
    assert (
        "No log matches" in adopted.run("projects", "assign", "x", "--logs", "y", status=1).output
    )


@pytest.mark.parametrize(
    "command", [("search", "posts"), ("query", "Why?"), ("projects", "rename")]
)
def test_an_unknown_project_is_an_error_that_names_the_nearest(adopted, command):
    naming = ("blgo", "x") if "rename" in command else ("--project", "blgo")
    assert "Did you mean 'blog'?" in adopted.run(*command, *naming, status=1).output


def repository(folder, remote):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n' if remote else "")
    return folder


@pytest.mark.parametrize("host", ["https://git.example", ""])
def test_two_clones_agree_on_names(story, tmp_path, claude_home, host):
    def checkout(machine, owner):
        return repository(tmp_path / machine / owner / "app", host and f"{host}/{owner}/app.git")

    for owner, words in (("acme", "Use Redis"), ("zeta", "Use Kafka")):
        path = Talk(checkout("first", owner)).round(words, "Yes").save(claude_home)
        capture(story, noting(words), path)
    assert sorted(name for name, *_ in listed(story)) == ["app", "zeta/app"]
    assert "git.example" not in story.read("knowledge/.ledger.jsonl")

    ignored = shutil.ignore_patterns(".daywiki*")
    clone = Story(shutil.copytree(story.root, tmp_path / "clone", ignore=ignored))
    folder = checkout("second", "zeta")
    prepare_briefs(clone.wiki())
    brief = BriefStore(clone.root).notes_for(repository_of(str(folder)))
    assert "Kafka" in brief and "Redis" not in brief
    capture(clone, noting("Use NATS"), Talk(folder).round("Use NATS", "Yes").save(claude_home))
    assert sorted(row[:2] for row in listed(clone)) == [("app", 1), ("zeta/app", 2)]


@pytest.mark.parametrize("origin", ["/repos/app", "D:/repos/app", r"D:\\repos\\app.git"])
def test_a_local_origin_does_not_name_the_project(tmp_path, origin):
    folder = repository(tmp_path.resolve() / "shop", origin)
    assert repository_of(str(folder)).identity == folder.as_posix()
