"""The time that each hook takes, as a multiple of starting a bare Python.

    python -m bench.hooks [ARTICLES ...]

Each runs as the process that `install` sets up, in turns with the bare one, and with bytecode
cached as an installation has it. The worker that it starts is not counted: that finds its lock
taken, and is given time to leave.
"""

import argparse
import json
import shlex
import time

from filelock import FileLock

from bench.measuring import Sandbox, sandbox, typical

ROUNDS = 25
WORKER_SECONDS = 0.3


def measure(box: Sandbox, articles: int) -> None:
    home, root = box.home, box.generated_wiki(articles)
    (root / "daywiki.toml").write_text(
        '[model]\nbackend = "offline"\n[capture]\nexclude = ["~/secret"]\n'
    )
    (home / "app/.git").mkdir(parents=True)
    print(f"{articles} articles: install {box.daywiki(root, 'install').cpu:.1f} s of CPU")
    hooks = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]
    with FileLock(root / ".daywiki/worker-lock"):
        for event, groups in hooks.items():
            command, bare, hook = shlex.split(groups[0]["hooks"][0]["command"]), [], []
            for number in range(ROUNDS):
                call = {"session_id": f"s{number}", "cwd": str(home / "app")}
                call["transcript_path"] = str(home / f"s{number}.jsonl")
                bare.append(box.bare_python())
                hook.append(box.run(*command, given=json.dumps(call).encode()))
                time.sleep(WORKER_SECONDS)
            unit, cost = typical(bare), typical(hook)
            print(
                f"  {event:<13}{cost.cpu * 1000:3.0f} ms against {unit.cpu * 1000:.0f} ms: "
                f"{cost.cpu / unit.cpu:.1f}× in CPU time, {cost.wall / unit.wall:.1f}× elapsed"
            )
        (root / ".daywiki/wake").unlink()  # or a late worker would begin to compile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=int, nargs="*", default=[100, 10_000])
    for articles in parser.parse_args().articles:
        with sandbox() as box:
            measure(box, articles)


if __name__ == "__main__":
    main()
