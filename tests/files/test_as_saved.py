import os
import subprocess
import sys
import unicodedata

import pytest

from tests.story import add, entry, new
from tests.talk import Talk

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("[modle]\nbackend = 'agent'", "no setting `modle`. Did you mean `model`?"),
        ("[site]\nTITLE = 'a'", "Did you mean `site.title`?"),
        ("[model]\nbackend = 'OpenAI'", '`model.backend` must be "agent" or "claude" or'),
        ("[compile]\nmax_cost = '5'", "`compile.max_cost` must be a number from 0, without quot"),
        ("[site]\nprivate = 'people'", "`site.private` must be a list"),
        ("[capture]\ncompile_after = '6pm'", '`capture.compile_after` must be like "18:00"'),
        ("[site]\ntitle = “Mine”", "line 2, column 9). A setting is written as"),
        ("[site]\nprivate = ['café']".encode("latin-1"), "line 2 holds bytes that are not UTF-8"),
        ("a = " + "[" * 5000, "daywiki.toml"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistyped_setting_is_named(story, saved, message):
    story.write("daywiki.toml", saved)
    assert message in story.run("compile", "--backend", "offline", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(story, encoding):
    story.write("daywiki.toml", '[site]\r\ntitle = "Café"\r\n'.encode(encoding))
    assert story.wiki().settings.site.title == "Café"


def test_names_that_a_mac_decomposed_are_the_same_files(story):
    story.write("daily/2026-03-02 café.md", entry("09:00", "The café opens early."))
    story.compile(lambda r: [new("Café", add(r, "The café opens early."), tags=["food"])])
    story.replace("knowledge/concepts/café.md", "tags: [food]\n", "")
    for path in list(story.root.glob("[dk]*/**/*é.md")):
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    assert story.json("status")["pending"] == 0
    assert story.learn("2026-03-03", "Café", "The café closes late.", tags=["food"])["updated"]
    (article,) = story.wiki().articles()
    assert [block.plain for block in article.claims()] == [
        "The café opens early.",
        "The café closes late.",
    ]
    assert article.head.tags == []
    findings = story.json("lint", "--structural-only")["findings"]
    assert {finding["rule"] for finding in findings} <= {"orphan", "sparse"}
    assert story.read("knowledge/index.md").count("[[concepts/") == 1


def test_a_title_keeps_the_joiners_of_its_script(story):
    title = "نیم\u200cفاصله"
    story.learn("2026-03-02", title, "The queue is Redis.")
    assert [article.head.title for article in story.wiki().articles()] == [title]


@only_linux
@pytest.mark.parametrize("name", ["2026-03-02 \x1b[2J.md", "2026-03-02\n.md", "caf\udce9.md"])
def test_a_name_that_cannot_be_shown_is_told_in_escapes(story, name):
    story.write(f"daily/{name}", "Text.")
    assert f"{'daily/' + name!a}: has a name that" in story.run("status").stderr


@only_linux
def test_a_locale_that_cannot_spell_a_name_is_told_to_a_script(tmp_path):
    (tmp_path / "daily").mkdir()
    (tmp_path / "daily/2026-03-02 café.md").write_text("Text.")
    script = "import sys, daywiki; daywiki.Wiki(sys.argv[1]).log_heads"
    command = [sys.executable, "-c", script, tmp_path]
    run = subprocess.run(command, env=os.environ | ASCII_LOCALE, capture_output=True, text=True)
    assert "Set PYTHONUTF8=1" in run.stderr


def test_a_date_that_a_yaml_writer_gave_as_an_alias_is_read_and_renewed(story):
    top = "---\ntitle: Queue\ncreated: &id001 2026-03-01\nupdated: *id001\n---\n"
    story.write("knowledge/concepts/queue.md", top + "Mine.\n")
    assert str(story.wiki().heads["concepts/queue"].updated) == "2026-03-01"
    story.learn("2026-03-02", "Queue", "The queue is Redis.")
    assert "created: &id001 2026-03-01\nupdated: 2026-03-02\n" in story.text("concepts/queue")


def test_a_key_that_was_indented_by_mistake_outlasts_an_edit(story):
    top = "---\ntitle: Queue\ntags: mine\n - \nupdated: 2026-03-01\n  private: true\n---\n"
    story.write("knowledge/concepts/queue.md", top + "Mine.\n")
    before = story.wiki().heads["concepts/queue"]
    story.learn("2026-03-02", "Queue", "The queue is Redis.", tags=["redis"])
    after = story.wiki().heads["concepts/queue"]
    assert "The queue is Redis." in story.claims("concepts/queue")
    assert after.private and set(before.tags) <= set(after.tags)


def test_a_placeholder_for_a_time_does_not_stop_a_capture(story, claude_home):
    talk = Talk(start="0001-01-01T12:00:00").round("Which queue?", "We decided to use Redis.")
    assert story.json("capture", str(talk.save(claude_home)), "--backend", "offline")["sessions"]


@only_linux
def test_the_command_reads_such_a_name_under_any_locale(story):
    story.write("daily/2026-03-02 café.md", "Text.")
    output, errors = story.start("status", environment=os.environ | ASCII_LOCALE).communicate()
    assert ("2026-03-02 café.md" in output, errors) == (True, "")


def test_lint_tells_of_a_file_past_a_limit(story):
    story.write("daily/2026-03-02.md", "[" * 30_000)
    (finding,) = story.json("lint", "--structural-only")["findings"]
    assert (finding["rule"], finding["file"]) == ("unread-file", "daily/2026-03-02.md")
