"""What the benchmarks share: processes in a temporary home, and what each of them cost.

A child's peak memory starts at its parent's, so a benchmark that reports memory keeps its own
process small, and makes its data in another.
"""

import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

REPOSITORY = Path(__file__).parents[1]
_PASSED_ON = ("PATH", "HF_ENDPOINT", "SSL_CERT_FILE")
_BARE_DECODE = """
import sys, msgspec
decode = msgspec.json.Decoder().decode
with open(sys.argv[1], "rb", 1 << 20) as file:
    for line in file:
        decode(line)
"""
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    output: bytes = b""

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s of CPU, {self.wall:.2f} s in all, {self.megabytes:.0f} MB"


class Sandbox:
    """Its processes see no settings, keys or conversations of the machine."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self.environment |= {
            "PYTHONPATH": f"{REPOSITORY / 'compiler'}{os.pathsep}{REPOSITORY}",
            "HOME": str(home),
            "TMPDIR": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CODEX_HOME": str(home / ".codex"),
            "PYTHONPYCACHEPREFIX": str(home / "bytecode"),  # as an installed package has it
        }

    def run(self, *command: object, given: bytes = b"", statuses: Sequence[int] = (0,)) -> Cost:
        words, start = list(map(str, command)), time.perf_counter()
        with tempfile.TemporaryFile() as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            with subprocess.Popen(words, env=self.environment, cwd=self.home, **pipes) as process:
                with process.stdin:
                    process.stdin.write(given)
                output = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in statuses:
                errors.seek(0)
                sys.exit(f"{' '.join(words)} failed:\n{errors.read().decode(errors='replace')}")
        megabytes = usage.ru_maxrss * _MAXRSS_BYTES / 1e6
        return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes, output)

    def python(self, *arguments: object, statuses: Sequence[int] = (0,)) -> Cost:
        return self.run(sys.executable, *arguments, statuses=statuses)

    def bare_python(self) -> Cost:
        return self.python("-c", "pass")

    def daywiki(self, wiki: Path, *arguments: object, statuses: Sequence[int] = (0,)) -> Cost:
        return self.python("-m", "daywiki", "--wiki", wiki, *arguments, statuses=statuses)

    def generated_wiki(self, articles: int, *flags: str) -> Path:
        root = self.home / f"wiki-{articles}"
        self.python("-m", "bench.generate", root, articles, *flags)
        return root

    def real_or_generated_wiki(self, wiki: Path | None, articles: int) -> Path:
        return self.copied_wiki(wiki) if wiki else self.generated_wiki(articles)

    def bare_decode(self, transcript: Path) -> Cost:
        return self.python("-c", _BARE_DECODE, transcript)

    def copied_wiki(self, wiki: Path) -> Path:
        """Its logs, knowledge and settings, writable whatever the original is."""
        root = self.home / "copy"
        for top in ("daily", "knowledge"):
            shutil.copytree(wiki / top, root / top, copy_function=shutil.copyfile)
        if (wiki / "daywiki.toml").exists():
            shutil.copyfile(wiki / "daywiki.toml", root / "daywiki.toml")
        for path in root.rglob("*"):
            path.chmod(0o700)
        return root


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="daywiki-bench-") as home:
        yield Sandbox(Path(home).resolve())


def in_turns(jobs: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, list[Cost]]:
    """Turns make a busy machine slow all alike. A first round warms up, and is not counted."""
    turns = [{name: job() for name, job in jobs.items()} for _ in range(rounds + 1)][1:]
    return {name: [turn[name] for turn in turns] for name in jobs}


def typical(costs: Iterable[Cost]) -> Cost:
    """The median of each figure."""
    return Cost(*map(median, zip(*(cost[:3] for cost in costs), strict=True)))


def total(costs: Iterable[Cost]) -> Cost:
    """Of processes that ran one after another."""
    cpu, wall, megabytes, _ = zip(*costs, strict=True)
    return Cost(sum(cpu), sum(wall), max(megabytes))


def ratio(costs: Sequence[Cost], units: Sequence[Cost], figure: str = "cpu") -> float:
    """The median, over the turns, of each cost to the unit of its turn."""
    pairs = zip(costs, units, strict=True)
    return median(getattr(cost, figure) / getattr(unit, figure) for cost, unit in pairs)


def hardware() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"{next(models, platform.machine())}, {os.cpu_count()} cores, {memory / 1e9:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}; load {os.getloadavg()[0]:.1f}"
    )
