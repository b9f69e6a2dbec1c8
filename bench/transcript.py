"""Generates a Claude Code transcript of any size, with the shape of real ones.

As in those, about half of the lines are progress records, most bytes are tool results, a reply
is split over lines, and a line is 2 kB on average. Reads and edits agree about each file.

    python -m bench.transcript /tmp/long.jsonl 100
"""

import datetime
import json
import random
import sys
import uuid
from pathlib import Path
from typing import Any, BinaryIO

_VOCABULARY = (
    "the a to of and in is it for on that with when not request cache build test server client "
    "error timeout retry queue index query token config deploy worker lock file path schema table "
    "fails returns keeps drops reads writes starts stops slow stale empty missing default remote"
)
_WORDS = _VOCABULARY.split()
_COMMANDS = (
    "uv run pytest tests/test_{}.py -x",
    "git diff --stat",
    "git commit -m 'Mend the {}'",
    "cd web && npm run build 2>&1 | tail -40",
    "grep -rn {} src | head",
    "ls src/{}",
)
_CWD = "/home/dev/shop"
_FILES = 200
_POOL = 4000
_CONTEXT_LIMIT = 170_000
Json = dict[str, Any]


class _Writer:
    """Writes records in one chain."""

    def __init__(self, file: BinaryIO, rng: random.Random) -> None:
        self.file, self.rng = file, rng
        self.session = self.uuid()
        self.last: str | None = None
        self.time = datetime.datetime(2026, 3, 2, 9)
        self.context = 15_000

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def name(self, prefix: str) -> str:
        return f"{prefix}_01{self.rng.randbytes(11).hex()}"

    def stamp(self) -> Json:
        self.time += datetime.timedelta(milliseconds=self.rng.randrange(2000))
        return {"uuid": self.uuid(), "timestamp": f"{self.time.isoformat('T', 'milliseconds')}Z"}

    def line(self, record: Json) -> None:
        self.file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode())
        self.file.write(b"\n")

    def add(self, kind: str, **fields: Any) -> None:
        place = {"parentUuid": self.last, "isSidechain": False, "userType": "external"}
        place |= {"cwd": _CWD, "sessionId": self.session, "version": "2.1.39", "gitBranch": "main"}
        record = place | {"slug": "quiet-amber-river", "type": kind} | fields | self.stamp()
        self.line(record)
        self.last = record["uuid"]

    def message(self, message_id: str, block: Json) -> Json:
        usage = {
            "input_tokens": 3,
            "cache_creation_input_tokens": self.rng.randrange(3000),
            "cache_read_input_tokens": self.context,
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0},
            "output_tokens": self.rng.randrange(20, 600),
            "service_tier": "standard",
        }
        head = {"model": "claude-sonnet-4-5-20250929", "id": message_id, "type": "message"}
        tail = {"stop_reason": None, "stop_sequence": None, "usage": usage}
        return head | {"role": "assistant", "content": [block]} | tail

    def reply(self, message_id: str, block: Json) -> None:
        message = self.message(message_id, block)
        self.add("assistant", message=message, requestId=message_id.replace("msg", "req"))

    def user(self, content: str | list[Json], **fields: Any) -> None:
        self.add("user", message={"role": "user", "content": content}, **fields)

    def progress(self, call_id: str, **data: Any) -> None:
        self.add("progress", data=data, parentToolUseID=call_id, toolUseID=call_id)


class _Conversation:
    def __init__(self, file: BinaryIO) -> None:
        self.rng = rng = random.Random(1)
        self.out = _Writer(file, rng)
        shapes = ('    {} = {}("{}")', "def {}({}, {}):", "        return {}.{}[{}]", "# {} {} {}")
        self.pool = [rng.choice(shapes).format(*rng.choices(_WORDS, k=3)) for _ in range(_POOL)]
        self.files = {
            f"{_CWD}/src/{rng.choice(_WORDS)}/part_{number}.py": self.code(300)
            for number in range(_FILES)
        }
        self.backups: Json = {}

    def prose(self, words: int) -> str:
        return " ".join(self.rng.choices(_WORDS, k=1 + int(self.rng.expovariate(1 / words)))) + "."

    def code(self, lines: int) -> str:
        return "\n".join(self.rng.choices(self.pool, k=2 + int(self.rng.expovariate(1 / lines))))

    def round(self) -> None:
        out, name = self.out, self.out.uuid()
        snapshot = {"messageId": name, "trackedFileBackups": dict(list(self.backups.items())[-10:])}
        out.line({"type": "file-history-snapshot", "messageId": name, "snapshot": snapshot})
        out.user(self.prose(40), permissionMode="acceptEdits")
        tools = [self.read, self.edit, self.shell, self.search, self.delegate]
        for tool in self.rng.choices(tools, (24, 22, 38, 15, 1), k=self.rng.randrange(2, 40)):
            self.step(tool)
        out.reply(out.name("msg"), {"type": "text", "text": self.prose(150)})
        if out.context > _CONTEXT_LIMIT:
            before, out.last = out.last, None
            metadata = {"trigger": "auto", "preTokens": out.context}
            fields = {"logicalParentUuid": before, "compactMetadata": metadata}
            out.add("system", subtype="compact_boundary", **fields)
            out.user(self.prose(1500), isCompactSummary=True)
            out.context = 15_000

    def step(self, tool: Any) -> None:
        out, rng = self.out, self.rng
        message_id, call_id = out.name("msg"), out.name("toolu")
        if rng.random() < 0.12:
            thought = {"thinking": self.prose(120), "signature": rng.randbytes(400).hex()}
            out.reply(message_id, {"type": "thinking"} | thought)
        if rng.random() < 0.52:
            out.reply(message_id, {"type": "text", "text": self.prose(30)})
        name, arguments, text, detail = tool()
        out.reply(message_id, {"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        self.work(name, call_id, text)
        result = {"tool_use_id": call_id, "type": "tool_result", "content": text}
        out.user([result | {"is_error": isinstance(detail, str)}], toolUseResult=detail)
        out.context += len(text) // 4 + 150

    def work(self, name: str, call_id: str, text: str) -> None:
        out = self.out
        for event in ("PreToolUse", "PostToolUse", "PostToolUse")[: self.rng.choice((2, 3, 3, 3))]:
            hook = {"hookEvent": event, "hookName": f"{event}:{name}", "command": "hooks/notify.sh"}
            out.progress(call_id, type="hook_progress", **hook)
        for _ in range(self.rng.randrange(4) if name == "Bash" else 0):
            out.progress(call_id, type="bash_progress", output=text[:200], fullOutput=text[:600])
        agent = self.rng.randbytes(4).hex()
        for _ in range(6 if name == "Task" else 0):
            inner = out.name("toolu")
            tool, arguments, found, _detail = self.read()
            call = {"type": "tool_use", "id": inner, "name": tool, "input": arguments}
            result = {"tool_use_id": inner, "type": "tool_result", "content": found}
            asked = out.message(out.name("msg"), call)
            for message in (asked, {"role": "user", "content": [result]}):
                nested = {"type": message["role"], "message": message} | out.stamp()
                out.progress(call_id, type="agent_progress", agentId=agent, message=nested)

    def read(self) -> tuple[str, Json, str, Json]:
        path = self.rng.choice(list(self.files))
        lines = self.files[path].split("\n")
        shown = lines if self.rng.random() < 0.6 else lines[:60]
        text = "\n".join(f"{number:6}→{line}" for number, line in enumerate(shown, 1))
        file = {"filePath": path, "content": "\n".join(shown), "numLines": len(shown)}
        file |= {"startLine": 1, "totalLines": len(lines)}
        return "Read", {"file_path": path}, text, {"type": "text", "file": file}

    def edit(self) -> tuple[str, Json, str, Json]:
        path = self.rng.choice(list(self.files))
        before = self.files[path]
        old, new = "\n".join(before.split("\n")[:8]), "\n".join(self.rng.choices(self.pool, k=8))
        self.files[path] = before.replace(old, new, 1)
        backup = {"backupFileName": f"{self.rng.randbytes(8).hex()}@v1", "version": 1}
        self.backups[path.removeprefix(f"{_CWD}/")] = backup
        changed = [f"-{line}" for line in old.split("\n")] + [f"+{x}" for x in new.split("\n")]
        hunk = {"oldStart": 1, "oldLines": 8, "newStart": 1, "newLines": 8, "lines": changed}
        detail = {"filePath": path, "oldString": old, "newString": new, "originalFile": before}
        detail |= {"structuredPatch": [hunk], "userModified": False, "replaceAll": False}
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        return "Edit", arguments, f"The file {path} has been updated successfully.", detail

    def shell(self) -> tuple[str, Json, str, Json | str]:
        command = self.rng.choice(_COMMANDS).format(self.rng.choice(_WORDS))
        arguments, text = {"command": command, "description": self.prose(5)}, self.code(50)
        if self.rng.random() < 0.12:
            return "Bash", arguments, f"Exit code 1\n✗ {text}", f"Error: Exit code 1\n✗ {text}"
        detail = {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
        return "Bash", arguments, text, detail

    def search(self) -> tuple[str, Json, str, Json]:
        text = self.code(40)
        detail = {"mode": "content", "numFiles": 0, "filenames": [], "content": text}
        return "Grep", {"pattern": self.rng.choice(_WORDS), "path": _CWD}, text, detail

    def delegate(self) -> tuple[str, Json, str, Json]:
        arguments = {"description": self.prose(4), "prompt": self.prose(100)}
        text = self.prose(600)
        detail = {"status": "completed", "content": [{"type": "text", "text": text}]}
        return "Task", arguments | {"subagent_type": "Explore"}, text, detail


def generate_transcript(path: Path, megabytes: float) -> None:
    """The same bytes for the same size. It ends with the round that passes the size."""
    with path.open("wb") as file:
        conversation = _Conversation(file)
        while file.tell() < megabytes * 1_000_000:
            conversation.round()


if __name__ == "__main__":
    generate_transcript(Path(sys.argv[1]), float(sys.argv[2]))
