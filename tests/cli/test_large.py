import json
import os

from bench.generate import generate_wiki


def test_a_process_of_its_own_reads_a_large_wiki_on_all_cores_to_the_same_result(story):
    generate_wiki(story.root, 130)
    process = story.start("lint", "--structural-only", "--json", environment={"PATH": os.defpath})
    output, errors = process.communicate(timeout=120)
    assert errors == ""
    for path in story.root.rglob("*.md"):
        path.touch()
    assert json.loads(output) == story.json("lint", "--structural-only", status=process.returncode)
