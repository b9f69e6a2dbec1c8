"""The time that each hook takes, as a multiple of starting a bare Python.

    python -m bench.hooks [ARTICLES ...]

Each runs as the process that `install` sets up, in turns with the bare one, and with bytecode
cached as an installation has it. The worker that it starts is not counted: that finds its lock
taken, and is given time to leave.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from filelock import FileLock

from bench.generate import generate_wiki

ROUNDS = 25
WORKER_SECONDS = 0.3


def seconds(command: list[str], call: bytes, environment: dict[str, str]) -> tuple[float, float]:
    """CPU time and elapsed time."""
    start = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        with process.stdin:
            process.stdin.write(call)
        process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start


def measure(home: Path, articles: int) -> None:
    root = home / "wiki"
    environment = {"HOME": str(home), "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    generate_wiki(root, articles)
    (root / "daywiki.toml").write_text(
        '[model]\nbackend = "offline"\n[capture]\nexclude = ["~/secret"]\n'
    )
    (home / "app/.git").mkdir(parents=True)
    install = [sys.executable, "-m", "daywiki", "--wiki", str(root), "install"]
    print(f"{articles} articles: install {seconds(install, b'', environment)[0]:.1f} s of CPU")
    hooks = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]
    with FileLock(root / ".daywiki/worker-lock"):
        for event, groups in hooks.items():
            command, bare, hook = shlex.split(groups[0]["hooks"][0]["command"]), [], []
            for number in range(ROUNDS):
                call = {"session_id": f"s{number}", "cwd": str(home / "app")}
                call["transcript_path"] = str(home / f"s{number}.jsonl")
                bare.append(seconds([sys.executable, "-c", "pass"], b"", environment))
                hook.append(seconds(command, json.dumps(call).encode(), environment))
                time.sleep(WORKER_SECONDS)
            (unit, unit_wall), (cpu, wall) = (
                map(statistics.median, zip(*times, strict=True)) for times in (bare, hook)
            )
            print(
                f"  {event:<13}{cpu * 1000:3.0f} ms against {unit * 1000:.0f} ms: "
                f"{cpu / unit:.1f}× in CPU time, {wall / unit_wall:.1f}× elapsed"
            )
        (root / ".daywiki/wake").unlink()  # or a late worker would begin to compile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=int, nargs="*", default=[100, 10_000])
    for articles in parser.parse_args().articles:
        with tempfile.TemporaryDirectory() as home:
            measure(Path(home), articles)


if __name__ == "__main__":
    main()
