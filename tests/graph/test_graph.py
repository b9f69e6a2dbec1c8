import json

import networkx as nx
import pytest

from daywiki.graph.links import LinkGraph
from daywiki.graph.topics import topics


@pytest.fixture
def linked(story):
    story.write("daily/2026-01-01.md", "A note.")
    story.write(
        "knowledge/concepts/a.md",
        '---\ntitle: Say "A" \\\nsources: [daily/2026-01-01.md, daily/gone.md]\n---\n'
        "[[b]] [[b|again]] [[old]] [[a]] [[missing]] [[index]] `[[c]]`",
    )
    story.write("knowledge/concepts/b.md", 'Claim.[^0123abcd]\n\n[^0123abcd]: [[2026-01-01]]: "A"')
    story.write("knowledge/concepts/c.md", "End.")
    story.write("knowledge/concepts/old.md", "---\nredirect: concepts/c\n---\n")
    story.write("knowledge/connections/ab.md", "---\nconnects: [a, b]\ntags: [x]\n---\n[[a]]")
    return story


def test_json_has_typed_edges_and_no_phantom_nodes(linked):
    graph = nx.node_link_graph(json.loads(linked.run("graph").stdout), edges="edges")
    assert set(graph.edges(data="type")) == {
        ("concepts/a", "concepts/b", "link"),
        ("concepts/a", "concepts/c", "link"),
        ("concepts/a", "daily/2026-01-01", "source"),
        ("concepts/b", "daily/2026-01-01", "source"),
        ("connections/ab", "concepts/a", "link"),
        ("connections/ab", "concepts/a", "connects"),
        ("connections/ab", "concepts/b", "connects"),
    }
    assert len(graph) == 5
    assert [node for node, orphan in graph.nodes(data="orphan") if orphan] == ["connections/ab"]


def test_graphml_and_dot_hold_the_same_graph(linked):
    graph = nx.parse_graphml(linked.run("graph", "--format", "graphml").stdout)
    assert (len(graph), len(graph.edges)) == (5, 7)
    assert graph.nodes["concepts/a"]["title"] == 'Say "A" \\'
    dot = linked.run("graph", "--format", "dot").stdout
    assert dot.count(" -> ") == 7
    assert r'"concepts/a" [label="Say \"A\" \\"' in dot


def test_an_empty_wiki_has_an_empty_graph(story):
    assert story.json("graph")["nodes"] == []


def test_backlinks_orphans_and_pagerank(story):
    story.write("knowledge/a.md", "[[b]]")
    story.write("knowledge/b.md", "End.")
    graph = LinkGraph.of(story.wiki())
    assert (graph.backlinks, graph.orphans()) == ({"a": [], "b": ["a"]}, ["a"])
    assert graph.ranks == pytest.approx({"a": 1 / 2.85, "b": 1.85 / 2.85}, abs=1e-5)


def test_topics_are_named_by_what_sets_them_apart(story):
    titles = {
        "sqlite": ["SQLite locks", "Journals", "Vacuum"],
        "": ["Bread one", "Bread two", "Oven"],
    }
    for tag, group in titles.items():
        for title in group:
            links = " ".join(f"[[{other}]]" for other in group)
            story.write(f"knowledge/{title}.md", f"---\ntags: [{tag}]\n---\n{links}")
    story.write("knowledge/alone.md", "No links.")
    found = {topic.name: set(topic.articles) for topic in topics(LinkGraph.of(story.wiki()))}
    assert found == {
        "SQLite": set(titles["sqlite"]),
        "Bread": set(titles[""]),
        "Other articles": {"alone"},
    }
