"""What must hold for every shrunk transcript. It reads with `json` alone, not with our reader."""

import html
import json
import re
import shlex
from base64 import b64decode
from pathlib import Path

from click.testing import CliRunner
from xopen import xopen

from daywiki.cli import daywiki

LABEL = re.compile(r"\[daywiki moved this result \((\d+) characters.*?\) to (.+\.txt) - ")
ELEMENT = re.compile(r'<(\w+) ix="(\d+)"')


def run(*arguments, status=0, input=None):
    arguments = [str(argument) for argument in arguments]
    result = CliRunner().invoke(daywiki, arguments, input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def shrink(command, *arguments):
    return json.loads(run("session", command, *arguments, "--json").stdout)


def records(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def blocks(record):
    content = record.get("message", {}).get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def results(path):
    found = (block for record in records(path) for block in blocks(record))
    return {b["tool_use_id"]: b["content"] for b in found if b["type"] == "tool_result"}


def assert_paired(messages):
    """Of a transcript's messages, or a request's."""
    turns = []
    for message in (m for m in messages if m["role"] != "system"):
        if not turns or turns[-1][0] != message["role"]:
            turns.append((message["role"], []))
        turns[-1][1].extend(blocks({"message": message}))
    asked = []
    for _, content in turns:
        answered = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        assert sorted(answered) == sorted(asked)
        asked = [block["id"] for block in content if block["type"] == "tool_use"]
    assert not asked


def assert_resumable(report):
    rows = records(report["output"])
    assert {row["sessionId"] for row in rows} == {report["session_id"]}
    last, context = None, []
    for row in (row for row in rows if "uuid" in row):
        if row.get("subtype") == "compact_boundary":
            assert_paired(context)
            last, context = None, []
        assert row["parentUuid"] == last
        last = row["uuid"]
        context += [row["message"]] if "message" in row else []
    assert_paired(context)
    calls = [b["id"] for m in context for b in blocks({"message": m}) if b["type"] == "tool_use"]
    assert len(calls) == len(set(calls))


def assert_recoverable(original, report):
    """`original` are the source's bytes. All else comes from the new transcript and its drawer.

    Returns how many blocks were found in each way.
    """
    rows = records(report["output"])
    (copy,) = Path(rows[-1]["daywikiDrawer"]).glob("*.jsonl.*")
    with xopen(copy, "rb") as file:
        assert file.read() == original
    kept = {_key(block) for row in rows for block in blocks(row)}
    labels = [(b["tool_use_id"], b["content"]) for r in rows for b in blocks(r) if _is_label(b)]
    digest = _digest(rows)
    listed = {int(ix) for _, ix in ELEMENT.findall(digest)}
    counts = dict.fromkeys(["kept", "labelled", "fetched", "in the copy alone"], 0)
    for ix, line in enumerate(original.splitlines()):
        record = json.loads(line)
        for block in blocks(record):
            label = [text for call_id, text in labels if call_id == block.get("tool_use_id")]
            if _key(block) in kept:
                counts["kept"] += 1
            elif label:
                _assert_in_drawer(block["content"], label[-1])
                counts["labelled"] += 1
            elif ix in listed:
                _assert_fetched(block, ix, digest)
                counts["fetched"] += 1
            else:
                _assert_fetched(block, ix, Path(copy.parent, "INDEX.md").read_text("utf-8"))
                counts["in the copy alone"] += 1
    return counts


def fetch(digest, ix, *flags):
    """Runs the command that the structured message or the index gives."""
    command = re.findall(r"daywiki (session query .* show) IX", digest)[-1]
    return run(*shlex.split(command), ix, *flags).stdout_bytes.decode()


def _digest(rows):
    text = blocks(rows[0])[0].get("text", "") if blocks(rows[0]) else ""
    return text[text.rfind("<earlier-conversation>") :] if "<earlier-conv" in text else ""


def _key(block):
    return json.dumps(block, sort_keys=True)


def _is_label(block):
    return block["type"] == "tool_result" and LABEL.match(str(block.get("content")))


def _assert_in_drawer(content, label):
    size, path = LABEL.match(label).groups()
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
    assert (Path(path).read_bytes().decode(), int(size)) == (text, len(text))
    pictures = [b64decode(part["source"]["data"]) for part in parts if part["type"] == "image"]
    beside = sorted(Path(path).parent.glob(f"{Path(path).stem}-*"))
    assert [file.read_bytes() for file in beside] == pictures


def _assert_fetched(block, ix, digest):
    fields = [block.get(name) for name in ("text", "thinking", "input", "content")]
    if cut := [text for text in _strings(fields) if html.escape(text, False) not in digest]:
        shown = [fetch(digest, ix)]
        if not all(text in shown[0] for text in cut):  # arguments are JSON, and tags are taken off
            shown = list(_strings(json.loads(fetch(digest, ix, "--json"))))
        assert all(any(text in whole for whole in shown) for text in cut), ix


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) or (isinstance(value, dict) and value.get("type") != "image"):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item.get("text", item) if _is_text(item) else item)


def _is_text(item):
    return isinstance(item, dict) and item.get("type") == "text"
