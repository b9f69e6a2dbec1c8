"""On macOS and Windows a worker process starts afresh, and inherits nothing from the build."""

import shutil

import pytest

from daywiki.storage import parallel
from tests.site.reading import BuiltSite
from tests.story import Story
from tests.talk import Talk


@pytest.mark.parametrize("flags", [(), ("--public",)], ids=["private", "public"])
def test_spawned_workers_give_the_files_of_one_process(sample, claude_home, monkeypatch, flags):
    for number in range(100):
        sample.write(f"knowledge/concepts/note-{number}.md", f"# Note {number}\n\n[[logout]] é\n")
    for number in range(12):
        Talk("/code/shop").round(f"We decided to use queue {number}.", "Done.").save(claude_home)
    sample.run("capture", "--backend", "offline")
    copy = Story(shutil.copytree(sample.root, sample.root.parent / "copy" / sample.root.name))
    monkeypatch.setattr("threading.active_count", lambda: 2)  # rules out a fork

    def built(story, workers):
        monkeypatch.setattr(parallel, "worker_count", lambda: workers)
        report = story.json("build", *flags)
        return BuiltSite(story.root / report["site_dir"]).files()

    spawned, alone = built(sample, 2), built(copy, 1)
    assert [path for path in spawned | alone if spawned.get(path) != alone.get(path)] == []
    assert "concepts/note-99/index.html" in spawned
    pages = {path.split("/")[2] for path in spawned if path.startswith("-/conversations/")}
    assert flags or len(pages) >= 12
