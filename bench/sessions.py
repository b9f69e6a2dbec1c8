"""`session analyze` on a generated transcript, beside a bare msgspec decode of its lines.

    python -m bench.sessions [MEGABYTES] [ROUNDS]

Each is a process of its own, start-up included. They take turns, so that a busy machine slows
them alike, and each figure is the median over the rounds. ccusage and claude-code-log run once
if they are on the PATH; they do other work (prices, HTML), and see only a temporary home.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.transcript import generate_transcript

_BARE = "bare decode"
_BARE_DECODE = """
import sys, msgspec
decode = msgspec.json.Decoder().decode
with open(sys.argv[1], "rb", 1 << 20) as file:
    for line in file:
        decode(line)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(command: list[str], home: Path) -> Cost:
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CODEX_HOME": str(home / ".codex"),
        "PYTHONPYCACHEPREFIX": str(home / "bytecode"),  # as an installed package has it
    }
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, cwd=home, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} failed with {process.returncode}.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, peak / 1e6)


def show(name: str, costs: list[Cost], bare: list[Cost]) -> None:
    cpu, wall, megabytes = map(median, zip(*costs, strict=True))
    ratio = median(cost.cpu / other.cpu for cost, other in zip(costs, bare, strict=True))
    print(f"{name}: {cpu:.2f} s of CPU ({ratio:.2f}×), {wall:.2f} s in all, {megabytes:.0f} MB")


def compare(home: Path, megabytes: float, rounds: int) -> None:
    path = home / ".claude/projects/-home-dev-shop/long.jsonl"
    path.parent.mkdir(parents=True)
    generate_transcript(path, megabytes)
    ours = {
        _BARE: [sys.executable, "-c", _BARE_DECODE, str(path)],
        "analyze": [sys.executable, "-m", "daywiki", "session", "analyze", str(path), "--json"],
    }
    taken = [{name: measure(ours[name], home) for name in ours} for _ in range(rounds + 1)][1:]
    bare = [costs[_BARE] for costs in taken]
    for name in ours:
        show(name, [costs[name] for costs in taken], bare)
    others = {
        "ccusage": ["session", "--offline", "--json"],
        "claude-code-log": [str(path), "--output", str(home / "long.html")],
    }
    for name, arguments in others.items():
        if program := shutil.which(name):
            show(name, [measure([program, *arguments], home)], [measure(ours[_BARE], home)])
        else:
            print(f"{name}: not on the PATH")


def main() -> None:
    megabytes = float(sys.argv[1]) if sys.argv[1:] else 100
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), megabytes, int(sys.argv[2]) if sys.argv[2:] else 9)


if __name__ == "__main__":
    main()
