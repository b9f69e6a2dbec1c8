"""How often `search` has the right article among its first results.

    python -m bench.search_recall [WIKI QUESTIONS] [--semantic] [--misses]

QUESTIONS has one JSON object a line: {"question": "…", "article": "concepts/…"}. Only that one
article counts, and a log passage takes up a place as it does in the command's output. The default
is the example wiki. It works on a copy.
"""

import argparse
import json
import sys
from pathlib import Path

from bench.measuring import REPOSITORY, sandbox
from daywiki.search.filters import Filters
from daywiki.search.searcher import Searcher
from daywiki.wiki.wiki import Wiki

_EXAMPLE_QUESTIONS = Path(__file__).with_name("search_questions.jsonl")
PLACES = (1, 5, 10, 20)
MODES = {"with passages": Filters(), "--kind article": Filters(kinds=("article",))}


def place_of(article: str, question: str, searcher: Searcher, filters: Filters) -> int:
    ids = [hit.document.id for hit in searcher.search(question, max(PLACES), filters)]
    return ids.index(article) + 1 if article in ids else sys.maxsize


def measure(root: Path, arguments: argparse.Namespace) -> None:
    cases = [json.loads(line) for line in arguments.questions.read_text("utf-8").splitlines()]
    for name in ("BM25", "hybrid") if arguments.semantic else ("BM25",):
        searcher = Searcher(Wiki(root), print, semantic=name == "hybrid")
        if searcher.is_semantic != (name == "hybrid"):
            sys.exit(1)
        for mode, filters in MODES.items():
            places = [place_of(c["article"], c["question"], searcher, filters) for c in cases]
            shares = (f"first {n}: {sum(p <= n for p in places) / len(cases):.1%}" for n in PLACES)
            print(f"{name}, {mode}, {len(cases)} questions: {', '.join(shares)}")
            for case, place in zip(cases, places, strict=True) if arguments.misses else ():
                if place > 5:
                    print(f"  {case['article']}: {case['question']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wiki", type=Path, nargs="?", default=REPOSITORY)
    parser.add_argument("questions", type=Path, nargs="?", default=_EXAMPLE_QUESTIONS)
    parser.add_argument("--semantic", action="store_true", help="measure the hybrid too")
    parser.add_argument("--misses", action="store_true", help="list what is not in the first five")
    arguments = parser.parse_args()
    with sandbox() as box:
        measure(box.copied_wiki(arguments.wiki), arguments)


if __name__ == "__main__":
    main()
