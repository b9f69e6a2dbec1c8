"""The size of requests, and daywiki's own time for one more log, as the wiki grows.

    python -m bench.compile [ARTICLES...]

Times are CPU seconds with a warm cache, and are given as ratios within this run.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.generate import generate_wiki
from daywiki.wiki.wiki import Wiki


def cpu_seconds(*command: str) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    finished = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    if finished.returncode not in (0, 3):
        sys.exit(finished.stderr)
    return used() - before


def compile_one_log(root: Path, day: int) -> tuple[float, int]:
    """Repeats an old log as a new one, and adds a block to the best article of each request."""
    wiki = Wiki(root)
    old = list(wiki.log_heads.values())[day]
    (root / f"daily/2099-01-{day + 1:02}.md").write_bytes(wiki.read(old.path) or b"")
    command = ("-m", "daywiki", "--wiki", str(root), "compile", "--backend", "agent")
    seconds, largest = cpu_seconds(*command), 0
    while (path := root / ".daywiki/agent/request.json").exists():
        request = json.loads(path.read_bytes())
        sent = {key: request[key] for key in ("system", "prompt", "schema")}
        largest = max(largest, len(json.dumps(sent, ensure_ascii=False).encode()))
        passage = request["passages"][0]
        cites = [{"passage": passage["id"], "quote": passage["text"]}]
        edit = {"op": "add", "section": "Details", "text": "One more claim.", "cites": cites}
        answer = {"articles": [{"target": request["articles"][0]["id"], "edits": [edit]}]}
        path.with_name("answer.json").write_text(json.dumps(answer))
        seconds += cpu_seconds(*command)
    return seconds, largest


def main() -> None:
    bare = min(cpu_seconds("-c", "pass") for _ in range(10))
    first = None
    for articles in map(int, sys.argv[1:] or ["90", "1000", "10000"]):
        with tempfile.TemporaryDirectory() as folder:
            generate_wiki(Path(folder), articles)
            runs = [compile_one_log(Path(folder), day) for day in range(4)]
            status = min(cpu_seconds("-m", "daywiki", "--wiki", folder, "status") for _ in range(3))
        seconds = min(seconds for seconds, _ in runs)
        first = first or seconds
        print(
            f"{articles} articles: largest request {max(size for _, size in runs)} bytes; "
            f"one more log {seconds:.1f} s, {seconds / first:.1f}× the first size; "
            f"status {status / bare:.0f}× a bare Python"
        )


if __name__ == "__main__":
    main()
