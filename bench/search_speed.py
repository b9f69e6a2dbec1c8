"""The CPU time of a warm `daywiki search`, as a multiple of starting a bare Python.

    python -m bench.search_speed WIKI [QUESTIONS] [--semantic]

Both run as processes, in turns, with bytecode cached as an installation has it. Without QUESTIONS
(see bench.search_recall) the queries are stretches of 1 to 12 words from the wiki's own articles.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from daywiki.wiki.wiki import Wiki

ROUNDS = 40


def cpu_seconds(command: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def queries_for(wiki: Wiki, questions: Path | None) -> list[str]:
    rng = random.Random(0)
    if questions:
        lines = rng.choices(questions.read_text("utf-8").splitlines(), k=ROUNDS)
        return [json.loads(line)["question"] for line in lines]
    openings = [head.opening.split() for head in wiki.heads.values() if head.opening]
    return [" ".join(words[: rng.randint(1, 12)]) for words in rng.choices(openings, k=ROUNDS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wiki", type=Path)
    parser.add_argument("questions", type=Path, nargs="?")
    parser.add_argument("--semantic", action="store_true")
    arguments = parser.parse_args()
    wiki = Wiki(arguments.wiki)
    search = [sys.executable, "-m", "daywiki", "--wiki", str(wiki.root), "search"]
    search.append("--semantic" if arguments.semantic else "--no-semantic")
    with tempfile.TemporaryDirectory() as bytecode:
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
        print(f"first search: {cpu_seconds([*search, 'cache'], environment):.1f} s")
        bare, warm = [], []
        for query in queries_for(wiki, arguments.questions):
            bare.append(cpu_seconds([sys.executable, "-c", "pass"], environment))
            warm.append(cpu_seconds([*search, query], environment))
    unit, median = statistics.median(bare), statistics.median(warm)
    ninth = statistics.quantiles(warm, n=10)[-1]
    print(
        f"{len(wiki.listing.articles)} articles: bare Python {unit * 1000:.0f} ms, "
        f"search {median * 1000:.0f} ms; median {median / unit:.1f}×, "
        f"90th percentile {ninth / unit:.1f}×"
    )


if __name__ == "__main__":
    main()
