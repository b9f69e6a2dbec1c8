import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from daywiki.search.index import ArticleIndex
from tests.search.finding import article, decide, found, results, reverse
from tests.story import add, entry, new
from tests.system import IS_WINDOWS


def test_articles_and_passages_are_ranked_together(story):
    article(story, "concepts/backups", "Backups are compressed with zstd.", title="Backups")
    article(story, "concepts/deploys", "A deploy takes minutes, and follows the backups.")
    story.log("2026-03-02", entry("09:00", "Restoring backups needs rclone.", title="Drill"))
    assert found(story, "backup")[0] == "concepts/backups"
    assert len(found(story, "backup")) == 3
    assert len(found(story, "backup", "--limit", "2")) == 2
    best = results(story, "restore", "backups", "rclone")[0]
    assert (best["title"], best["kind"], best["date"]) == ("Drill", "log", "2026-03-02")
    assert best["snippet"] in story.read(best["path"]).split("\n")[best["line"] - 1]
    assert story.json("search", "zebra")["results"] == []
    story.run("search", " ", status=2)


def test_a_passage_leads_to_the_article_that_cites_it_in_another_language(story):
    story.log("2026-03-02", entry("09:00", "Очередь хранится в базе."))
    story.compile(
        lambda r: [new("Jobs", add(r, "The queue lives in the database.", "Очередь хранится"))]
    )
    first, second = results(story, "очереди")
    assert (first["id"], first["snippet"]) == ("concepts/jobs", "The queue lives in the database.")
    assert second["kind"] == "log"


def test_an_entry_that_matches_by_its_title_is_listed_once(story):
    story.log("2026-03-02", entry("09:00", "One.", "Two.", "Three.", title="Retention"))
    assert found(story, "retention") == ["daily/2026-03-02"]


TEXTS = {
    "cpp": "Templates in C++ are slow to build.",
    "c": "Pointers in C are sharp.",
    "sharp": "Records in C# are handy.",
    "and": "Join the two tests with AND in the clause.",
    "command": "A COMMAND shouts.",
    "flag": "Push with --force-with-lease only.",
    "heap": "Set -Xmx to limit the heap.",
    "arrow": "The arrow -> gives the return type.",
    "quote": 'The "quoted" word, NEAR a col:on and a star*.',
    "chinese": "我们决定使用缓存来减少延迟，猫也同意。",
    "japanese": "データベースの接続を再試行します。",
    "thai": "เราใช้ฐานข้อมูลใหม่",
    "bengali": "আমরা নতুন ডাটাবেস ব্যবহার করি",
    "arabic": "قَاعِدَة البيانات",
    "french": "Le café est fermé.",
    "camel": "Call refreshAccessToken before authentication.",
}


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("C++", "cpp"),
        ("c#", "sharp"),
        ("C", "c"),
        ("AND", "and"),
        ("--force-with-lease", "flag"),
        ("-Xmx", "heap"),
        ("-heap", "heap"),
        ("->", "arrow"),
        ('"quoted', "quote"),
        ("NEAR(col:on star*) OR NOT ^", "quote"),
        ("缓存", "chinese"),
        ("猫", "chinese"),
        ("接続", "japanese"),
        ("ฐานข้อมูล", "thai"),
        ("ডাটাবেস", "bengali"),
        ("قاعدة", "arabic"),
        ("cafe", "french"),
        ("access token", "camel"),
        ("authe", "camel"),
        ("'); DROP TABLE documents; -- \udcff heap", "heap"),
    ],
)
def test_any_query_is_text(story, query, wanted):
    for number, text in enumerate(TEXTS.values()):
        article(story, f"concepts/n{number}", text)
    assert [result["snippet"] for result in results(story, query)] == [TEXTS[wanted]]


def test_the_words_as_typed_rank_first(story):
    article(story, "concepts/a", "Cats or dogs.")
    article(story, "concepts/b", "Cats and dogs.")
    assert found(story, "cats AND dogs") == ["concepts/b", "concepts/a"]


def test_an_edit_by_hand_is_found_at_once(story):
    article(story, "concepts/pets", "We keep a cat.")
    assert found(story, "cat") == ["concepts/pets"]
    path = story.root / "knowledge/concepts/pets.md"
    before = path.stat()
    story.replace("knowledge/concepts/pets.md", "cat", "dog")
    if not IS_WINDOWS:  # its `stat` gives no time of change besides this one
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found(story, "cat"), found(story, "dog")) == ([], ["concepts/pets"])
    path.parent.rename(path.parent.with_name("animals"))
    assert found(story, "dog") == ["animals/pets"]
    shutil.rmtree(story.root / "knowledge")
    assert found(story, "dog") == []


@pytest.mark.parametrize("added", ["Zebra.\n", "\nZebra.\n", "\n- [[x]] — zebra\n"])
def test_text_added_at_the_end_of_an_article_is_found(story, added):
    decide(story)
    story.write("knowledge/concepts/tokens.md", story.text("concepts/tokens") + added)
    assert found(story, "zebra") == ["concepts/tokens"]


def test_a_search_changes_no_tracked_file_and_survives_a_damaged_cache(story):
    decide(story)
    files, first = story.files(), results(story, "tokens")
    story.write(".daywiki/cache/search.sqlite", b"not a database" * 100)
    assert results(story, "tokens") == first
    assert story.files() == files


def test_filters(story):
    story.log("2026-03-02", entry("09:00", "The queue is fast."))
    story.replace("daily/2026-03-02.md", "**Decisions", "**Project:** `Shop`\n\n**Decisions")
    story.compile(lambda r: [new("Queue", add(r, "The queue is fast."), tags=["ops/jobs"])])
    story.write("daily/2026-05-01.md", "---\nproject: blog\n---\n\nThe queue is empty.\n")
    article(story, "qa/why", "A queue helps.", filed="2026-06-01", tags="[faq]")
    article(story, "concepts/old", "An old queue.", sources="[daily/2026-05-01.md]")

    def only(*flags):
        return set(found(story, "queue", *flags))

    compiled, blog = {"concepts/queue", "daily/2026-03-02"}, {"concepts/old", "daily/2026-05-01"}
    assert only() == compiled | blog | {"qa/why"}
    assert only("--tag", "#Ops") == only("--tag", "ops/jobs") == compiled
    assert only("--tag", "op") == only("--tag", "ops", "--tag", "faq") == set()
    assert only("--project", "shop") == only("--until", "2026-03-02") == compiled
    assert only("--project", "blog") == blog
    assert only("--since", "2026-05-01", "--until", "2026-05-31") == blog
    assert only("--kind", "article") == {"concepts/queue", "concepts/old", "qa/why"}
    assert only("--kind", "qa", "--kind", "log", "--since", "2026-04-01") == {
        "qa/why",
        "daily/2026-05-01",
    }
    assert "YYYY-MM-DD" in story.run("search", "queue", "--since", "May", status=2).stderr


def test_a_filter_reaches_past_more_matches_than_are_ranked(story, monkeypatch):
    monkeypatch.setattr("daywiki.search.store._RANKED_ROWS", 5)
    story.log("2026-03-02", entry("09:00", "An early queue, told of at some length."))
    story.log("2026-03-03", entry("09:00", "A rare one.", *(f"Queue {n}." for n in range(80))))
    assert found(story, "rare queue", "--until", "2026-03-02") == ["daily/2026-03-02"]


def test_what_was_superseded_is_marked_and_leads_to_what_holds(story):
    decide(story)
    assert not any(result["marks"] for result in results(story, "30 days"))
    reverse(story)
    old = results(story, "30 days")
    assert [result["kind"] for result in old] == ["concept", "log"]
    assert all(r["marks"] == ["superseded"] and r["snippet"][:12] == "[superseded]" for r in old)
    best = results(story, "refresh tokens")[0]
    assert (best["snippet"], best["marks"]) == ("Refresh tokens rotate on every use.", [])


def test_disputes_and_drafts_are_marked(story):
    decide(story)
    reverse(story, "dispute")
    assert [r["marks"] for r in results(story, "30 days")] == [["disputed"]] * 2
    story.log("2026-05-01", entry("09:00", "Sourdough needs a warm kitchen.", title="Bread"))
    story.run("compile", "--backend", "offline")
    assert results(story, "sourdough", "--kind", "article")[0]["marks"] == ["draft"]


@pytest.mark.parametrize(
    ("filler", "word"), [("Some words. ", "needle"), ("这是别的内容。", "缓存")]
)
def test_a_snippet_is_the_stretch_that_matches(story, filler, word):
    article(story, "concepts/long", f"An opening.\n\n{filler * 60}{word} {filler * 60}")
    snippet = results(story, word)[0]["snippet"]
    assert word in snippet and snippet[0] == snippet[-1] == "…" and len(snippet) < 230


def test_text_cannot_steer_the_terminal(story):
    story.write("daily/2026-03-02.md", "# Title \x1b]0;owned\x07\n\nA needle\x1b[2J \x9b1m.\n")
    shown = story.run("search", "needle").stdout
    assert "needle" in shown and not set(shown) & set("\x1b\x07\x9b")


def test_a_warm_search_imports_no_parser(story):
    decide(story)
    found(story, "tokens")
    command = [sys.executable, "-X", "importtime", "-m", "daywiki", "--wiki", story.root]
    run = subprocess.run([*command, "search", "tokens"], capture_output=True, encoding="utf-8")
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.split("\n")}
    assert "Tokens" in run.stdout and "sqlite3" in imported
    assert not imported & {"markdown_it", "yaml", "jinja2", "rich", "numpy", "filelock"}


def test_search_and_compile_both_find_a_title_that_has_accents(story):
    article(story, "concepts/menu", "It opens at nine.", title="Résumé café")
    article(story, "concepts/deploys", "A deploy takes minutes.")
    story.log("2026-03-02", entry("09:00", "resume cafe"))
    story.run("compile", "--backend", "agent", status=3)
    request = json.loads(story.read(".daywiki/agent/request.json"))
    assert [shown["id"] for shown in request["articles"]] == ["concepts/menu"]
    assert indexed_kinds(story) == {"concept"}
    assert found(story, "resume cafe", "--kind", "article") == ["concepts/menu"]
    assert indexed_kinds(story) == {"concept", "log"}


def indexed_kinds(story):
    with closing(sqlite3.connect(story.root / ".daywiki/cache/search.sqlite")) as database:
        return {kind for (kind,) in database.execute("SELECT kind FROM documents")}


def test_a_search_beside_a_running_compile_confuses_neither(story):
    article(story, "concepts/tea", "Tea is brewed for minutes.")
    index = ArticleIndex(story.wiki())
    index.sync()
    late = story.wiki()
    assert list(late.heads) == ["concepts/tea"]
    article(story, "concepts/mate", "Mate is brewed too.")
    assert len(found(story, "brewed")) == 2
    assert index.ranked(index.weights("brewed"), 5) == ["concepts/tea"]
    ArticleIndex(late).sync()
    assert len(found(story, "brewed")) == 2
