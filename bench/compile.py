"""What a day's use costs as the wiki grows: `status`, an idle `compile`, and one more log.

    python -m bench.compile [ARTICLES ARTICLES...] [--rounds N]

Each wiki has a year of compiled logs for each 1,000 articles, and a warm cache. The new log has
the entries of an old one, and each scripted answer adds to one article and begins another.
The `openai` backend asks a local server from one process, as a usual run does; its figure is
given without the import of the client too. The `agent` backend starts a process for each request
and one for the last answer. Times are CPU times, and all sizes take turns.
"""

import argparse
import datetime
import json
import re
from functools import partial
from pathlib import Path

from bench.measuring import Cost, Sandbox, in_turns, ratio, sandbox, total, typical
from tests.loopback import LoopbackModel, Reply, Request

_ENTRIES = 6
_LATER = datetime.date(2099, 1, 1)


def add_log(wiki: Path) -> None:
    """With the same number of entries in a wiki of any size."""
    logs = sorted((wiki / "daily").glob("*.md"))
    added = sum(log.stem >= str(_LATER) for log in logs)
    repeated = (logs[(added * _ENTRIES + number) % len(logs)] for number in range(_ENTRIES))
    text = "".join(log.read_text("utf-8") for log in repeated)
    entries = re.findall(r"^### Session.*?\n(?=#)", text + "#", re.MULTILINE | re.DOTALL)
    day = _LATER + datetime.timedelta(added)
    (wiki / f"daily/{day}.md").write_text("".join(entries[:_ENTRIES]), "utf-8")


def answer(article_id: str, passage_id: str, quote: str) -> dict[str, object]:
    cites = [{"passage": passage_id, "quote": quote}]
    edit = {"op": "add", "section": "Details", "text": f"Again: {quote}", "cites": cites}
    title = f"Note {passage_id}"
    opening = edit | {"section": "", "text": f"Anew: {quote}"}
    new = {"target": None, "title": title, "edits": [opening], "related": [{"article": article_id}]}
    old = {"target": article_id, "edits": [edit], "related": [{"article": title}]}
    return {"articles": [old, new]}


def reply(request: Request) -> Reply:
    prompt = request.body["messages"][-1]["content"]
    passage = re.search(r"^\[(\w{8})\] (.+)", prompt, re.MULTILINE)
    article = re.search(r'<article id="(.+?)"', prompt)
    return Reply(data=answer(article[1], passage[1], passage[2]))


def updating(cost: Cost) -> Cost:
    report = json.loads(cost.output)
    if not (report["updated"] and report["created"]):
        raise SystemExit(f"The answer was not applied: {cost.output.decode()}")
    return cost


def by_server(box: Sandbox, wiki: Path, url: str) -> Cost:
    add_log(wiki)
    flags = ("--backend", "openai", "--model", "scripted", "--base-url", f"{url}/v1")
    return updating(box.daywiki(wiki, "compile", "--json", *flags))


def by_agent(box: Sandbox, wiki: Path) -> Cost:
    add_log(wiki)
    run = partial(box.daywiki, wiki, "compile", "--json", "--backend", "agent", statuses=(0, 3))
    costs = [run()]
    while (path := wiki / ".daywiki/agent/request.json").exists():
        request = json.loads(path.read_bytes())
        passage, article = request["passages"][0], request["articles"][0]
        answered = answer(article["id"], passage["id"], passage["text"])
        path.with_name("answer.json").write_text(json.dumps(answered))
        costs.append(updating(run()))
    if len(costs) == 1:
        raise SystemExit("The compile made no request.")
    return total(costs)


def measure_idle(box: Sandbox, wikis: dict[int, Path], rounds: int) -> None:
    for articles, wiki in wikis.items():
        jobs = {name: partial(box.daywiki, wiki, name) for name in ("status", "compile")}
        costs = in_turns({"bare": box.bare_python} | jobs, 3 * rounds)
        for name in jobs:
            starts = ratio(costs[name], costs["bare"])
            print(f"{articles} articles, {name}, nothing pending: {typical(costs[name])}", end="")
            print(f"; {starts:.1f}× a bare Python")


def measure_one_log(box: Sandbox, wikis: dict[int, Path], rounds: int) -> None:
    with LoopbackModel(reply) as model:
        backends = {"openai": partial(by_server, url=model.url), "agent": by_agent}
        jobs = {
            f"{articles} articles, one more log, {name}": partial(backend, box, wiki)
            for name, backend in backends.items()
            for articles, wiki in wikis.items()
        }
        costs = in_turns(jobs | {"client": partial(box.python, "-c", "import openai")}, rounds)
    for name in jobs:
        first = costs[re.sub(r"^\d+", str(next(iter(wikis))), name)]
        print(f"{name}: {typical(costs[name])}; {ratio(costs[name], first):.2f}× the first", end="")
        if name.endswith("openai"):
            own = (typical(of).cpu - typical(costs["client"]).cpu for of in (costs[name], first))
            print(f", {next(own) / next(own):.2f}× without the client", end="")
        print()
    print(f"The largest request had {max(request.size for request in model.requests)} bytes.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with sandbox() as box:
        wikis = {size: box.generated_wiki(size, "--compiled") for size in arguments.articles}
        measure_idle(box, wikis, arguments.rounds)
        measure_one_log(box, wikis, arguments.rounds)


if __name__ == "__main__":
    main()
