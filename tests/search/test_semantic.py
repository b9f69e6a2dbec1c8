"""With the real model. Without the extra these tests are skipped, except in CI."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.search.finding import article, found
from tests.story import entry

needs_extra = pytest.mark.skipif(
    not find_spec("usearch") and os.environ.get("CI") != "true",
    reason="the extra [semantic] is not installed",
)
QUESTION = "automobile repair"


@pytest.fixture
def home(story):
    story.write("daywiki.toml", "[search]\nsemantic = true\n")
    article(story, "concepts/garage", "The mechanic fixed the car's brakes.", tags="[car]")
    article(story, "concepts/soup", "Lentils simmer for an hour with onions.")
    return story


@needs_extra
def test_meaning_finds_what_words_do_not(home):
    home.log("2026-03-02", entry("09:00", "The truck got new tyres at the workshop."))
    assert found(home, QUESTION, "--no-semantic") == []
    assert found(home, QUESTION) == ["concepts/garage", "daily/2026-03-02"]
    assert found(home, QUESTION, "--tag", "car") == ["concepts/garage"]
    assert home.json("query", QUESTION, "--backend", "offline")["consulted"][0] == "concepts/garage"


@needs_extra
def test_compile_is_shown_an_article_that_shares_no_word_with_the_log(home):
    home.log("2026-03-02", entry("09:00", "Automobile repair was costly."))
    home.compile()
    assert [shown["id"] for shown in home.requests[0]["articles"]] == ["concepts/garage"]


@needs_extra
def test_only_changed_text_is_embedded_again(home, monkeypatch):
    from daywiki.search.embedder import Embedder

    found(home, QUESTION)
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, t: texts.append(t) or embed(self, t))
    home.replace("knowledge/concepts/garage.md", "mechanic fixed the car's brakes", "roses bloom")
    assert found(home, "flowers")[0] == "concepts/garage"
    assert any("roses" in text for text in texts) and not any("Lentils" in text for text in texts)
    assert found(home, "braking") == []
    home.write(".daywiki/cache/articles.usearch", b"damaged" * 50)
    assert found(home, "flowers")[0] == "concepts/garage"


@needs_extra
def test_a_broken_model_leaves_search_by_words(home):
    home.write("daywiki.toml", '[search]\nsemantic = true\nmodel = "model"\n')
    home.write("model/tokenizer.json", "{")
    home.write("model/model.onnx", "")
    result = home.run("search", "lentils")
    assert "cannot be loaded" in result.stderr and "soup" in result.stdout


@needs_extra
def test_the_native_libraries_load_in_an_order_that_works():
    subprocess.run([sys.executable, "-c", "import daywiki.search.vectors"], check=True)


def test_without_the_extra_words_still_find_things(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "daywiki.search.embedder", None)
    assert "daywiki[semantic]" in home.run("search", "lentils").stderr
    assert home.json("search", "lentils")["semantic"] is False
    assert found(home, "lentils") == ["concepts/soup"]
    home.log("2026-03-02", entry("09:00", "Lentils need salt."))
    home.compile()
    assert home.requests[0]["articles"][0]["id"] == "concepts/soup"
