"""What the owner corrected or dropped in an article is what every reader gets."""

import datetime

import pytest

from daywiki.recall import lookup
from daywiki.search.searcher import Searcher
from tests.recall.test_query import ask, file_back, request_for, says
from tests.story import add, change, new, update
from tests.system import remove_with_caches
from tests.tend.overviews import shop, tend  # noqa: F401

PATH = "knowledge/concepts/builds.md"
TIME, CACHE, LINT = "The build takes 2-3 min", "The zebra cache is safe", "Lint runs before tests"


@pytest.fixture
def builds(story):
    story.learn("2026-04-01", "Builds", TIME, CACHE, LINT)
    assert marks(story, "zebra") == [[]]
    return story


def delete(story, path, words):
    lines = story.read(path).split("\n")
    story.write(path, "\n".join(x for x in lines if not (x.startswith("- ") and words in x)))


def marks(story, words, kind="log"):
    return [each["marks"] for each in story.json("search", words, "--kind", kind)["results"]]


def test_search_read_and_query_follow_a_correction_and_a_deletion(builds):
    before = builds.read(PATH)
    builds.replace(PATH, f"- {TIME}", "- The build takes about 11 min")
    delete(builds, PATH, "zebra")
    first, *_, last = builds.json("search", "build takes 2-3 min")["results"]
    assert "about 11 min" in first["snippet"] and last["marks"] == ["corrected"]
    assert (marks(builds, "zebra"), marks(builds, "lint")) == ([["dropped"]], [[]])
    log = lookup.read("daily/2026-04-01", 0, Searcher(builds.wiki())).text
    assert f"[corrected] - {TIME}" in log and f"[dropped] - {CACHE}" in log
    article = lookup.read("concepts/builds", 0, Searcher(builds.wiki())).text
    assert "zebra" not in article and "[corrected] [^" in article
    prompt = request_for(builds, "Is the zebra build slow?")["prompt"]
    assert "about 11 min" in prompt and "2-3 min" not in prompt and CACHE not in prompt
    builds.write(PATH, before)
    assert marks(builds, "zebra") == marks(builds, "2-3 min") == [[]]


def test_a_model_s_summary_gives_way_to_a_correction_but_the_owner_s_stays(story):
    def summaries():
        wiki = story.wiki()
        listed = lookup.recent_changes(wiki, datetime.date.min, 5).articles
        listed += lookup.backlinks("daily/2026-04-01", wiki)
        return {story.json("digest")["articles"][0]["summary"], *(x.summary for x in listed)}

    def page():
        return lookup.read("concepts/builds", 0, Searcher(story.wiki())).text

    story.learn("2026-04-01", "Builds", TIME, summary="Builds need 2-3 min.")
    assert summaries() == {"Builds need 2-3 min."} and "Builds need" in page()
    story.replace(PATH, f"- {TIME}", "- The build takes 11 min")
    assert summaries() == {"The build takes 11 min"} and "Builds need" not in page()
    delete(story, PATH, "11 min")
    assert story.json("search", "builds", "--kind", "article")["results"][0]["snippet"] == ""
    story.write(PATH, story.read(PATH).replace("## Key Points", "## Key Points\n\n- By hand."))
    story.replace(PATH, "Builds need 2-3 min.", "How we build.")
    assert "How we build." in page()
    assert lookup.backlinks("daily/2026-04-01", story.wiki())[0].summary == "How we build."


def test_deleting_an_article_drops_its_passages_but_moving_it_does_not(builds):
    builds.run("rename", "concepts/builds", "Pipeline")
    (builds.root / "knowledge/concepts/pipeline.md").rename(builds.root / "knowledge/ci.md")
    assert marks(builds, "zebra") == [[]]
    (builds.root / "knowledge/ci.md").unlink()
    assert marks(builds, "zebra") == [["dropped"]]


def test_the_passage_behind_an_uncited_claim_is_found_by_its_words(story):
    time, cache = f"{TIME} on the runner", f"{CACHE} to share between branches"
    lint = f"{LINT} in every pipeline"
    bullets = f"- {time}\n- {cache}\n- {lint}\n"
    story.log("2026-04-01", f"### Session (09:00)\n\n**Lessons Learned:**\n{bullets}")
    before = f"---\ntitle: Builds\nsources: [daily/2026-04-01.md]\n---\n\n{bullets}"
    story.write(PATH, before)
    assert marks(story, "zebra") == [[]]
    story.replace(PATH, "2-3 min", "about 11 min")
    delete(story, PATH, "zebra")
    assert (marks(story, "runner"), marks(story, "zebra")) == ([["corrected"]], [["dropped"]])
    remove_with_caches(story.root / ".daywiki/cache")
    assert (marks(story, "zebra"), marks(story, "lint")) == ([["dropped"]], [[]])
    story.write(PATH, before)
    assert marks(story, "runner") == marks(story, "zebra") == [[]]
    newer = lint.replace("before", "after")
    story.log("2026-04-02", f"### Session (09:00)\n\n**Decisions Made:**\n- {newer}\n")
    story.compile(lambda r: [update("concepts/builds", change(r, "supersede", lint, newer))])
    assert newer in story.read(PATH) and ["corrected"] not in marks(story, "lint")


def test_a_draft_that_a_model_passed_over_was_not_dropped(story):
    story.learn("2026-03-01", "Builds", TIME)
    story.log("2026-04-01", f"### Session (09:00)\n\n**Decisions Made:**\n- {CACHE}\n")
    story.run("compile", "--backend", "offline")
    story.compile()
    assert marks(story, "zebra") == [[]]


def test_a_filed_answer_is_outdated_by_a_correction_until_it_is_filed_again(builds):
    question = "How long does the build take?"
    file_back(builds, says("It takes 2-3 min.", "2-3 min"), question=question)
    assert marks(builds, "build", "qa") == [[]]
    builds.replace(PATH, f"- {TIME}", "- The build takes about 11 min")
    assert marks(builds, "build", "qa") == [["outdated"]]
    file_back(builds, says("It takes about 11 min.", "11 min"), question=question)
    assert marks(builds, "build", "qa") == [[]]


def test_an_overview_is_outdated_by_a_correction_until_it_is_written_again(shop):  # noqa: F811
    tend(shop)
    shop.replace("knowledge/concepts/queue.md", "10 times.[", "3 times.[")
    assert marks(shop, "retries", "overview") == [["outdated"]]
    tend(shop)
    assert marks(shop, "retries", "overview") == [[]]


def captured(story, *points):
    origin = "**Project:** app · **Conversation:** `a`, turns 1–9"
    bullets = "".join(f"- {text} ({basis}, turn 2)\n" for text, basis in points)
    story.log("2026-04-01", f"### Session (09:00)\n\n{origin}\n\n{bullets}")


def test_what_only_the_assistant_said_is_marked_until_the_owner_corrects_it(story):
    def is_marked():
        (by_file,) = story.json("search", "--file", "zebra.py")["results"]
        return {
            marks(story, "zebra", "article") == [["assistant claimed"]],
            by_file["snippet"].startswith("[assistant claimed] "),
            "[assistant claimed] - " in lookup.read("Builds", 0, Searcher(story.wiki())).text,
            "*Assistant claimed:*"
            in story.json("query", "zebra", "--backend", "offline")["answer"],
            f"Added (assistant claimed): {CACHE}" in story.run("digest").stdout,
        }

    cache = f"{CACHE} in zebra.py"
    captured(story, (cache, "assistant claimed"), (LINT, "user said"))
    story.compile(lambda r: [new("Builds", add(r, cache), add(r, LINT))])
    assert is_marked() == {True} and marks(story, "lint", "article") == [[]]
    answer = ask(story, says("Both hold.", CACHE, LINT), question="zebra lint")["answer"]
    assert answer.startswith("*In part, assistant claimed:* Both hold.")
    story.replace(PATH, f"- {CACHE}", f"- {CACHE} enough")
    assert is_marked() == {False}


def test_the_owner_s_claim_is_not_marked_when_the_assistant_repeats_it(story):
    story.write(PATH, f"# Builds\n\n- {CACHE}\n")
    captured(story, (CACHE, "assistant claimed"))
    story.compile(lambda r: [update("concepts/builds", change(r, "confirm", CACHE, CACHE))])
    assert "[^" in story.read(PATH) and marks(story, "zebra", "article") == [[]]
    assert "assistant claimed" not in story.run("digest").stdout
