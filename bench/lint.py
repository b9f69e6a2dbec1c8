"""Structural lint beside one bare markdown-it-py parse of the articles.

    python -m bench.lint WIKI [ROUNDS]

It works on a copy. The commands take turns, so that a busy machine slows them alike, and each
figure is the median over the rounds. A cold lint parses on all cores, so its CPU time is given too.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

# Prints the time of the parsing alone, without start-up, imports and reading.
_BARE_PARSE = """
import pathlib, sys, time
from markdown_it import MarkdownIt
paths = pathlib.Path(sys.argv[1], "knowledge").glob("*/**/*.md")
texts = [path.read_text("utf-8", "replace") for path in paths]
parser, start = MarkdownIt(), time.perf_counter()
for text in texts:
    parser.parse(text)
print(time.perf_counter() - start)
"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*arguments: str) -> tuple[float, str]:
    """How long one Python process takes, and its output."""
    start = time.perf_counter()
    finished = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if finished.stderr:
        sys.exit(finished.stderr)
    return time.perf_counter() - start, finished.stdout


def one_round(root: Path) -> dict[str, float]:
    lint = ("-m", "daywiki", "--wiki", str(root), "lint", "--structural-only")
    shutil.rmtree(root / ".daywiki", ignore_errors=True)
    whole, parsing = run("-c", _BARE_PARSE, str(root))
    times = {"bare parse": float(parsing), "bare parse with its start-up": whole}
    cpu_before = cpu_seconds()
    times |= {"cold": run(*lint)[0], "cold, CPU time": cpu_seconds() - cpu_before}
    times["warm"] = run(*lint)[0]
    with next((root / "knowledge").glob("*/*.md")).open("ab") as article:
        article.write(b"\nOne more line.\n")
    return times | {"warm, after an edit": run(*lint)[0]}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for top in ("daily", "knowledge"):
            shutil.copytree(Path(sys.argv[1], top), root / top, copy_function=shutil.copyfile)
        for path in root.rglob("*"):
            path.chmod(0o700)
        # Bytecode is compiled once, as an installed package has it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(root / "bytecode")
        one_round(root)
        rounds = [one_round(root) for _ in range(int(sys.argv[2]) if sys.argv[2:] else 7)]
    for name in rounds[0]:
        seconds = median(times[name] for times in rounds)
        ratio = median(times[name] / times["bare parse"] for times in rounds)
        print(f"{name}: {seconds:.2f} s, {ratio:.2f}× the bare parse")


if __name__ == "__main__":
    main()
