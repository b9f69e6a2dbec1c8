"""Drives a wiki through the real command, with the test in the model's place."""

import json
import subprocess
import sys

from click.testing import CliRunner

from daywiki.cli import daywiki
from daywiki.wiki.wiki import Wiki


def entry(time, *bullets, title=""):
    heading = f"### Session ({time})" + (f" - {title}" if title else "")
    return "\n".join([heading, "", "**Decisions Made:**", *(f"- {b}" for b in bullets), "", ""])


def cite(request, words):
    passage = next(p for p in request["passages"] if words in p["text"])
    return {"passage": passage["id"], "quote": words}


def add(request, text, quote=None, section="Key Points"):
    cites = [cite(request, quote or text)]
    return {"op": "add", "section": section, "block": None, "text": text, "cites": cites}


def change(request, op, old, text, quote=None):
    """An edit of the shown block that holds the words `old`."""
    blocks = (block for article in request["articles"] for block in article["blocks"])
    block = next(block for block in blocks if old in block["text"])
    return add(request, text, quote) | {"op": op, "block": block["id"]}


def new(title, *edits, **fields):
    return {"target": None, "kind": "concept", "title": title, "edits": list(edits)} | fields


def update(target, *edits, **fields):
    return {"target": target, "edits": list(edits)} | fields


def file_everything(request):
    return [new("Notes", *(add(request, p["text"]) for p in request["passages"]))]


def nothing(request):
    return []


class Story:
    def __init__(self, root):
        self.root = root
        self.requests = []
        (root / "daily").mkdir(parents=True, exist_ok=True)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, text):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, text))

    def log(self, date, *entries):
        path = f"daily/{date}.md"
        start = self.read(path) if (self.root / path).exists() else f"# Daily Log: {date}\n\n"
        self.write(path, start + "".join(entries))

    def text(self, article_id):
        return self.read(f"knowledge/{article_id}.md")

    def wiki(self):
        return Wiki(self.root)

    def claims(self, article_id):
        return [block.plain for block in self.wiki().article(article_id).claims()]

    def history(self, article_id):
        return [block.plain for block in self.wiki().article(article_id).blocks if block.period]

    def files(self):
        """All that git would track."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for path in paths
            if ".daywiki" not in path.parts
        }

    def run(self, *arguments, status=0, input=None):
        command = ["--wiki", str(self.root), *arguments]
        result = CliRunner().invoke(daywiki, command, input, catch_exceptions=False)
        assert result.exit_code in ([status] if isinstance(status, int) else status), result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def start(self, *arguments, environment):
        """The command as a process of its own."""
        command = [sys.executable, "-m", "daywiki", "--wiki", str(self.root), *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, env=environment, cwd=self.root, **pipes)

    def request(self):
        return json.loads(self.read(".daywiki/agent/request.json"))

    def answer(self, articles):
        self.write(".daywiki/agent/answer.json", json.dumps({"articles": articles}))

    def compile(self, *models, flags=()):
        """Answers each request with the next of `models`, and with nothing after the last."""
        self.requests, left_out, answers = [], [], iter(models)
        while True:
            report = self.json("compile", "--backend", "agent", *flags, status=(0, 3))
            left_out += [edit["reason"] for edit in report["left_out"]]
            if not report["stopped"]:
                return report | {"reasons": left_out}
            self.requests.append(self.request())
            assert len(self.requests) < 100
            self.answer(next(answers, nothing)(self.requests[-1]))

    def learn(self, date, title, *bullets, **fields):
        """Logs the bullets, and compiles them word for word into the article `title`."""
        self.log(date, entry("09:00", *bullets))
        return self.compile(lambda r: [new(title, *(add(r, b) for b in bullets), **fields)])
