"""The manual and the example say what the product does."""

import re
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import msgspec
import pytest

import daywiki
from daywiki.config.settings import Settings
from tests.command_reference import PAGE, command_reference
from tests.story import Story

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_command_reference_is_current():
    assert PAGE.read_text("utf-8") == command_reference(), "run `make docs`"


def test_every_command_shows_an_example():
    helps = command_reference().split("\n## ")[1:]
    assert [text.partition("\n")[0] for text in helps if "Example:" not in text] == []


def test_every_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for group in msgspec.structs.fields(Settings):
        for name in group.type.__struct_fields__:
            assert re.search(rf"`({group.name}\.)?{name}`|^{name} =", manual, re.MULTILINE), name


def test_no_two_classes_share_a_name():
    source = "\n".join(path.read_text("utf-8") for path in ROOT.glob("compiler/**/*.py"))
    names = Counter(re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^):#]+)[)#]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_source_paths_exist(page):
    """A path may start at the repository, at `compiler/` or at the package."""
    package = ROOT / "compiler/daywiki"
    folders = "|".join(["compiler", "tests", "bench", *(path.name for path in package.iterdir())])
    source = rf"[\w/]+\.py|(?:{folders})/[\w/.]*|templates/(?:site|prompts)/[\w/.-]*"
    paths = set(re.findall(rf"`({source})`", page.read_text("utf-8"))) - {"__init__.py"}
    bases = (ROOT, package.parent, package)
    assert [path for path in paths if not any((base / path).exists() for base in bases)] == []


def test_the_architecture_lists_the_layers_that_are_enforced():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    table = (ROOT / "docs/architecture.md").read_text("utf-8").split("\n## ")[1]
    rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    listed = [set(re.findall(r"`(\w+)", row)) for row in rows]
    assert listed == [set(layer.split(" | ")) for layer in layers]


def test_the_api_page_runs_and_names_the_whole_api(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs/api.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "on every use. ['daily/2026-04-12']" in capsys.readouterr().out
    assert all(f"`{getattr(daywiki, name).__name__}" in page for name in daywiki.__all__)


def test_the_example_is_cited_and_nothing_but_its_last_log_is_pending(tmp_path):
    for folder in ("daily", "knowledge"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "daywiki.toml", tmp_path)
    example = Story(tmp_path)
    assert example.wiki().heads["projects/parcelhook"].kind == "overview"
    assert set(example.json("status")["pending_logs"]) <= {"daily/2026-03-13.md"}
    assert example.json("compile", "--backend", "offline")["rejected"] == 0
    assert "overview" not in [task["kind"] for task in example.json("tend", "--dry-run")["tasks"]]
    wiki = example.wiki()
    assert any(block.period for article in wiki.articles() for block in article.blocks)
    for article in wiki.articles():
        assert all(block.cites for block in article.claims())
        for citation in article.citations.values():
            assert any(p.id.startswith(citation.label) for p in wiki.log(citation.log).passages())
