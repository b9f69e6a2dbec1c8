import json

from bench.generate import generate_compiled_wiki, generate_wiki
from daywiki.search.index import ArticleIndex
from tests.loopback import bare_environment


def test_a_process_of_its_own_reads_a_large_wiki_on_all_cores_to_the_same_result(story):
    generate_wiki(story.root, 130)
    process = story.start("lint", "--structural-only", "--json", environment=bare_environment())
    output, errors = process.communicate(timeout=120)
    assert errors == ""
    for path in story.root.rglob("*.md"):
        path.touch()
    assert json.loads(output) == story.json("lint", "--structural-only", status=process.returncode)


def test_a_wiki_with_a_history_is_whole_and_has_nothing_pending(story):
    generate_compiled_wiki(story.root, 20)
    status = story.json("status")
    assert (status["articles"], status["pending"], status["cost_usd"] > 0) == (20, 0, True)
    findings = story.json("lint", "--structural-only", status=(0, 1))["findings"]
    assert not {"index", "stale", "uncompiled-log"} & {finding["rule"] for finding in findings}


def test_status_and_compile_see_each_change_by_hand_at_once(story):
    story.learn("2026-03-02", "Tea", "Green tea steeps for 2 minutes.")
    assert story.json("status")["pending"] == story.json("compile")["entries"] == 0

    story.write("knowledge/concepts/coffee.md", b"# Caf\xe9\n")
    assert story.json("status")["articles"] == 2
    assert "coffee.md" in story.run("compile").stderr

    story.replace("daily/2026-03-02.md", "2 minutes", "3 minutes")
    assert story.json("status")["pending"] == 1
    assert story.json("compile", "--backend", "offline")["entries"] == 1
    assert story.json("status")["drafted"] == 1
    assert story.json("compile", "--backend", "offline")["entries"] == 0

    ledger = story.read("knowledge/.ledger.jsonl")
    story.write("knowledge/.ledger.jsonl", ledger.splitlines(keepends=True)[0])
    assert story.json("status")["pending"] == 1


def test_an_idle_compile_loads_no_parser_templates_or_bar(story):
    story.learn("2026-03-02", "Tea", "Green tea steeps for 2 minutes.")
    environment = bare_environment() | {"PYTHONPROFILEIMPORTTIME": "1"}
    story.start("status", environment=environment).communicate(timeout=60)
    output, imports = story.start("compile", environment=environment).communicate(timeout=60)
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert output == "Nothing is pending.\n"
    assert {"click", "markdown_it", "jinja2", "rich"} & loaded == {"click"}


def test_ranking_only_the_texts_with_a_rare_word_still_finds_an_entrys_article(story, monkeypatch):
    generate_wiki(story.root, 60)
    wiki = story.wiki()
    index = ArticleIndex(wiki)
    index.sync()
    entries = [entry for entry in wiki.log(next(iter(wiki.log_heads))).entries if entry.passages]
    queries = [index.weights(" ".join(p.text for p in entry.passages)) for entry in entries]
    everything = [index.ranked(query, 60) for query in queries]
    monkeypatch.setattr("daywiki.search.index._TEXTS_PER_PLACE", 0)
    monkeypatch.setattr("daywiki.search.index._FEWEST_TEXTS", 20)
    narrowed = [index.ranked(query, 60) for query in queries]
    assert sum(map(len, narrowed)) < sum(map(len, everything))
    for entry, found in zip(entries, narrowed, strict=True):
        assert entry.title in [wiki.heads[article_id].title for article_id in found[:3]]


def test_an_index_that_followed_edits_weighs_words_as_a_new_one_does(story):
    for name, text in [("a", "tea and milk"), ("b", "tea and lemon"), ("c", "only milk")]:
        story.write(f"knowledge/concepts/{name}.md", text)
    wiki, words = story.wiki(), "tea milk lemon honey"
    index = ArticleIndex(wiki)
    index.sync()
    before = index.weights(words)
    story.write("knowledge/concepts/a.md", "tea with honey, more honey")
    (story.root / "knowledge/concepts/b.md").unlink()
    wiki.refresh()
    index.sync()
    assert before != index.weights(words) == ArticleIndex(wiki).weights(words)
