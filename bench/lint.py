"""Structural lint beside one bare markdown-it-py parse of the articles.

    python -m bench.lint [WIKI [ROUNDS]]

It works on a copy, or on a generated wiki. The commands take turns, and each figure is the median
over the rounds. A cold lint parses on all cores, so it takes less time than its CPU time.
"""

import shutil
import sys
from functools import partial
from pathlib import Path

from bench.measuring import Cost, Sandbox, in_turns, ratio, sandbox, typical

_ARTICLES = 500
# Prints the time of the parsing alone, without start-up, imports and reading.
_BARE_PARSE = """
import pathlib, sys, time
from markdown_it import MarkdownIt
paths = pathlib.Path(sys.argv[1], "knowledge").glob("*/**/*.md")
texts = [path.read_text("utf-8", "replace") for path in paths]
parser, cpu, wall = MarkdownIt(), time.process_time(), time.perf_counter()
for text in texts:
    parser.parse(text)
print(time.process_time() - cpu, time.perf_counter() - wall)
"""


def bare_parse(box: Sandbox, root: Path) -> Cost:
    whole = box.python("-c", _BARE_PARSE, root)
    return Cost(*map(float, whole.output.split()), whole.megabytes)


def warm(box: Sandbox, root: Path) -> Cost:
    return box.daywiki(root, "lint", "--structural-only", statuses=(0, 1))


def cold(box: Sandbox, root: Path) -> Cost:
    shutil.rmtree(root / ".daywiki", ignore_errors=True)
    return warm(box, root)


def after_an_edit(box: Sandbox, root: Path) -> Cost:
    with next((root / "knowledge").glob("*/*.md")).open("ab") as article:
        article.write(b"\nOne more line.\n")
    return warm(box, root)


def main() -> None:
    with sandbox() as box:
        root = box.real_or_generated_wiki(Path(sys.argv[1]) if sys.argv[1:] else None, _ARTICLES)
        jobs = {
            job.__name__.replace("_", " "): partial(job, box, root)
            for job in (bare_parse, cold, warm, after_an_edit)
        }
        costs = in_turns(jobs, int(sys.argv[2]) if sys.argv[2:] else 7)
    for name in jobs:
        cpu, wall = (ratio(costs[name], costs["bare parse"], figure) for figure in ("cpu", "wall"))
        print(f"{name}: {typical(costs[name])}; {cpu:.2f}× the bare parse, {wall:.2f}× elapsed")


if __name__ == "__main__":
    main()
