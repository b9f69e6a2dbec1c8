"""`session analyze` on a generated transcript, beside a bare msgspec decode of its lines.

    python -m bench.sessions [MEGABYTES] [ROUNDS]

Each is a process of its own, start-up included. They take turns, so that a busy machine slows
them alike, and each figure is the median over the rounds. ccusage and claude-code-log run once
if they are on the PATH; they do other work (prices, HTML), and see only a temporary home.
"""

import shutil
import sys
from functools import partial

from bench.measuring import Cost, Sandbox, in_turns, ratio, sandbox, typical

_BARE = "bare decode"


def show(name: str, costs: list[Cost], bare: list[Cost]) -> None:
    print(f"{name}: {typical(costs)}; {ratio(costs, bare):.2f}× the {_BARE}")


def compare(box: Sandbox, megabytes: float, rounds: int) -> None:
    path = box.home / ".claude/projects/-home-dev-shop/long.jsonl"
    path.parent.mkdir(parents=True)
    box.python("-m", "bench.transcript", path, megabytes)
    ours = {
        _BARE: partial(box.bare_decode, path),
        "analyze": partial(box.python, "-m", "daywiki", "session", "analyze", path, "--json"),
    }
    costs = in_turns(ours, rounds)
    for name in ours:
        show(name, costs[name], costs[_BARE])
    others = {
        "ccusage": ["session", "--offline", "--json"],
        "claude-code-log": [path, "--output", box.home / "long.html"],
    }
    for name, arguments in others.items():
        if program := shutil.which(name):
            show(name, [box.run(program, *arguments)], [box.bare_decode(path)])
        else:
            print(f"{name}: not on the PATH")


def main() -> None:
    megabytes = float(sys.argv[1]) if sys.argv[1:] else 100
    with sandbox() as box:
        compare(box, megabytes, int(sys.argv[2]) if sys.argv[2:] else 9)


if __name__ == "__main__":
    main()
