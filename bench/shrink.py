"""`session compact` and `session prune` beside a bare msgspec decode of the same lines.

    python -m bench.shrink [ROUNDS]

The commands take turns, each as a process of its own with its start-up, and each figure is the
median over the rounds. A conversation's tokens are its messages' bytes over four.

    python -m bench.shrink FOLDER

Shrinks a copy of every transcript under FOLDER, checks that the result is paired and that all can
be got back, has the real Claude Code resume it on the loopback model, and gives the median sizes.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

_BARE_DECODE = """
import sys, msgspec
decoder = msgspec.json.Decoder()
for line in open(sys.argv[1], "rb", 1 << 20):
    decoder.decode(line)
"""
_TOKENS = 600_000


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: bytes


def run(*arguments: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, output)


def shrink(command: str, path: Path, *flags: str) -> Run:
    output = path.with_name("shrunk.jsonl")
    result = run("-m", "daywiki", "session", command, path, "--json", "--output", output, *flags)
    shutil.rmtree(json.loads(result.output)["drawer"], ignore_errors=True)
    output.unlink(missing_ok=True)
    return result


def generate(path: Path, megabytes: float, *, one_context: bool) -> Path:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    whole = path.with_suffix(".whole")
    run("-m", "bench.transcript", whole, str(megabytes))
    with whole.open("rb") as lines, path.open("wb") as file:
        for line in lines:
            if not (one_context and (b'"compact_boundary"' in line or b"isCompactSummary" in line)):
                file.write(line)
    whole.unlink()
    return path


def tokens(path: Path) -> int:
    return int(json.loads(shrink("compact", path, "--dry-run").output)["context_before"]) // 4


def compare(title: str, path: Path, base: str, rounds: int) -> None:
    jobs = {
        "bare decode": lambda: run("-c", _BARE_DECODE, path),
        "compact": lambda: shrink("compact", path),
        "prune": lambda: shrink("prune", path),
    }
    turns = [{name: job() for name, job in jobs.items()} for _ in range(rounds + 1)][1:]
    print(f"{title}: {path.stat().st_size / 1e6:.0f} MB, {tokens(path):,} tokens in the context")
    for name in jobs:
        seconds = median(turn[name].seconds for turn in turns)
        ratio = median(turn[name].seconds / turn[base].seconds for turn in turns)
        cpu = median(turn[name].cpu_seconds / turn[base].cpu_seconds for turn in turns)
        peak = max(turn[name].megabytes for turn in turns)
        print(f"  {name}: {seconds:.2f} s, {ratio:.2f}× {base} ({cpu:.2f}× in CPU), {peak:.0f} MB")


def request_bytes(path: Path, home: Path) -> int:
    """Of the messages that Claude Code sends on resuming a copy."""
    from tests.loopback import LoopbackModel, Reply
    from tests.sessions.shrink.checks import assert_paired
    from tests.sessions.shrink.client import resume

    copy = shutil.copyfile(path, home / "resumed.jsonl")
    with LoopbackModel(lambda request: Reply(text="Yes.")) as model:
        resume(model, home, copy, "Go on", "--model", "opus", DISABLE_AUTO_COMPACT="1")
    (request,) = model.requests
    assert_paired(request.body["messages"])
    return len(json.dumps(request.body["messages"]))


def savings(samples: Path, home: Path) -> None:
    from daywiki.transcripts.finding import transcripts_under
    from daywiki.transcripts.reader import Transcript
    from tests.sessions.shrink.checks import assert_recoverable, assert_resumable
    from tests.talk import Talk

    overhead = request_bytes(Talk().round("A", "B").save(home), home)
    shares: dict[str, list[tuple[float, float]]] = {}
    for path in transcripts_under(shutil.copytree(samples, home / "samples")):
        if Transcript(path).opening.client != "claude" or not Transcript(path).opening.cwd:
            continue
        before = request_bytes(path, home) - overhead
        for command in ("compact --full-recent 1", "compact --full-recent 0", "prune"):
            flags = (path, "--json", "--output", home / "shrunk.jsonl")
            report = json.loads(run("-m", "daywiki", "session", *command.split(), *flags).output)
            assert_resumable(report)
            assert_recoverable(path.read_bytes(), report)
            after = request_bytes(Path(report["output"]), home) - overhead
            share = (report["bytes_after"] / report["bytes_before"], after / before)
            groups = ["all", *["over 500 kB"] * (report["bytes_before"] > 500_000)]
            groups += ["with an older round"] * ("1" in command and report["rounds_condensed"] > 0)
            for group in groups:
                shares.setdefault(f"{command}, {group}", []).append(share)
    for name, found in sorted(shares.items()):
        file, sent = (median(column) for column in zip(*found, strict=True))
        print(f"{name} ({len(found)}): {file:.0%} of the file, {sent:.0%} of what is sent")


def speed(path: Path, rounds: int) -> None:
    compare("As clients write it", generate(path, 100, one_context=False), "bare decode", rounds)
    compare("Never compacted", generate(path, 100, one_context=True), "bare decode", rounds)
    generate(path, 100 * _TOKENS / tokens(path), one_context=True)
    compare("One long conversation", path, "compact", 3 * rounds)


def main() -> None:
    argument = sys.argv[1] if sys.argv[1:] else "5"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        # Bytecode is compiled once, as an installed package has it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(root / "bytecode")
        for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "DAYWIKI_DIR"):
            os.environ[name] = folder
        if argument.isdecimal():
            speed(root / "long.jsonl", int(argument))
        else:
            savings(Path(argument), root)


if __name__ == "__main__":
    main()
