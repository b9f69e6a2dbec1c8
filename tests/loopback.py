"""A scripted model on 127.0.0.1 that speaks Anthropic Messages and OpenAI chat completions.

    def answer(request: Request) -> Reply:
        return Reply(data={"title": "Tea"})

    with LoopbackModel(answer) as model:  # OpenAI clients use model.url + "/v1"
        subprocess.run(["daywiki", "compile"], env=model.environment(tmp_path))
    assert "tea" in model.requests[0].text

claude-agent-sdk merges os.environ into the CLI's environment, so start the Python process itself
with environment(), or clear os.environ first: ClaudeAgentOptions(env=...) does not isolate it.
`answer` runs on server threads; if it raises, the client gets HTTP 400 and `with` re-raises.
Token counts are bytes / 4.
"""

import json
import os
import shutil
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Literal, Self

Json = dict[str, Any]
PROTOCOLS = {"/v1/messages": "anthropic", "/v1/chat/completions": "openai"}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
OUTPUT_TOOL = "StructuredOutput"
_WINDOWS_PROGRAMS = ("cmd", "powershell", "git")
_WINDOWS_NEEDS = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "WINE")  # or OpenSSL, for one, cannot start


def bare_environment(*folders: Path) -> dict[str, str]:
    """The least with which a program starts, and finds a shell, git and what is in `folders`."""
    path = [*map(str, folders), os.defpath]
    if sys.platform == "win32":  # `os.defpath` names no useful folder there
        path[-1:] = [str(Path(p).parent) for p in map(shutil.which, _WINDOWS_PROGRAMS) if p]
    needed = {name: os.environ[name] for name in os.environ if name.startswith(_WINDOWS_NEEDS)}
    return needed | {"PATH": os.pathsep.join(path)}


@dataclass(frozen=True)
class Request:
    """One model call. Token counting and connection probes are answered but not recorded."""

    protocol: str  # "anthropic" or "openai"
    body: Json
    size: int  # bytes
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case

    @property
    def text(self) -> str:
        """The system prompt and all message text, tool results included."""
        return _text([self.body.get("system"), self.body.get("messages")])

    @property
    def schema(self) -> Json | None:
        """The JSON schema that the answer is asked to follow, if any."""
        for tool in self.body.get("tools", []):
            if tool["name"] == OUTPUT_TOOL:
                return tool["input_schema"]
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass(frozen=True)
class Reply:
    """Plain text, structured data, or an HTTP error."""

    text: str = ""  # with an error status, the error message
    data: Any = None
    tool: str = ""  # with this, `data` is the input of a call of that tool
    stop: Literal["done", "cut_off", "refusal", "content_filter"] = "done"
    cost: float | None = None  # OpenRouter's `usage.cost`
    status: int = 200
    body: str | None = None  # sent as it is, in place of a well-formed response
    retry_after: int | None = None  # seconds
    delay: float = 0.0  # seconds before the first byte
    trickle: float = 0.0  # seconds between two bytes

    @property
    def payload(self) -> str:
        return self.text if self.data is None else json.dumps(self.data)


def _text(node: Any) -> str:
    if isinstance(node, dict):
        return _text(node.get("text", node.get("content")))
    if isinstance(node, list):
        return "\n".join(filter(None, map(_text, node)))
    return node if isinstance(node, str) else ""


def _anthropic(request: Request, reply: Reply) -> str:
    key, payload = uuid.uuid4().hex, reply.payload
    usage = {"input_tokens": request.size // 4, "output_tokens": len(payload.encode()) // 4 + 1}
    head = {"id": f"msg_{key}", "type": "message", "role": "assistant", "usage": usage}
    head["model"] = request.body["model"]
    if reply.data is not None and (request.schema or reply.tool):
        name = reply.tool or OUTPUT_TOOL
        empty: Json = {"type": "tool_use", "id": f"toolu_{key}", "name": name, "input": {}}
        block, done = empty | {"input": reply.data}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": payload}
    else:
        empty = {"type": "text", "text": ""}
        block, done = empty | {"text": payload}, "end_turn"
        delta = {"type": "text_delta", "text": payload}
    stop = {"done": done, "cut_off": "max_tokens"}.get(reply.stop, "refusal")
    if not request.body.get("stream"):
        return json.dumps(head | {"content": [block], "stop_reason": stop})
    events: list[Json] = [
        {"type": "message_start", "message": head | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _openai(request: Request, reply: Reply) -> str:
    read, wrote = request.size // 4, len(reply.payload.encode()) // 4 + 1
    usage: Json = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
    if reply.cost is not None:
        usage["cost"] = reply.cost
    message = {"role": "assistant", "content": reply.payload}
    if reply.stop == "refusal":
        message |= {"content": None, "refusal": reply.payload}
    stop = {"cut_off": "length", "content_filter": "content_filter"}.get(reply.stop, "stop")
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 0, "model": request.body["model"]}
    choice = {"index": 0, "message": message, "finish_reason": stop}
    return json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": usage})


class _Handler(BaseHTTPRequestHandler):
    server: "LoopbackModel"

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet."""

    def do_HEAD(self) -> None:
        self._send(Reply(), "")

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self._send(Reply(), json.dumps({"input_tokens": len(raw) // 4}))
        if path not in PROTOCOLS:
            return self._fail(Reply(text=f"no such path: {path}", status=404))
        try:
            headers = {name.lower(): value for name, value in self.headers.items()}
            request = Request(PROTOCOLS[path], json.loads(raw), len(raw), headers)
            self.server.requests.append(request)
            reply = self.server._answer(request)
        except Exception as error:  # noqa: BLE001 - `with` raises it again
            self.server._errors.append(error)
            return self._fail(Reply(text=repr(error), status=400))
        self.server._closing.wait(reply.delay)  # leaving the `with` block cuts it short
        if reply.body is not None:
            return self._send(reply, reply.body)
        if reply.status != 200:
            return self._fail(reply)
        render = _anthropic if request.protocol == "anthropic" else _openai
        return self._send(reply, render(request, reply), streamed=request.body.get("stream", False))

    def _fail(self, reply: Reply) -> None:
        error = {"type": ERROR_TYPES.get(reply.status, "api_error"), "message": reply.text}
        self._send(reply, json.dumps({"type": "error", "error": error}))

    def _send(self, reply: Reply, body: str, streamed: bool = False) -> None:
        data = body.encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(reply.status)
            self.send_header(
                "Content-Type", "text/event-stream" if streamed else "application/json"
            )
            self.send_header("Content-Length", str(len(data)))
            if reply.retry_after is not None:
                self.send_header("Retry-After", str(reply.retry_after))
            self.end_headers()
            while data and reply.trickle and not self.server._closing.wait(reply.trickle):
                self.wfile.write(data[:1])
                data = data[1:]
            self.wfile.write(data)


class LoopbackModel(ThreadingHTTPServer):
    """Serve `answer` at `url` inside a `with` block and keep every call in `requests`."""

    def __init__(self, answer: Callable[[Request], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self._answer, self._closing = answer, threading.Event()
        self._errors: list[Exception] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self.shutdown()
        self.server_close()
        if self._errors:
            raise self._errors[0]

    def environment(self, home: Path) -> dict[str, str]:
        """A whole environment (do not merge it with yours) that confines the CLI to this server."""
        (home / ".claude").mkdir(parents=True, exist_ok=True)
        return {
            **bare_environment(Path(sys.executable).parent),
            **dict.fromkeys(["HOME", "TMPDIR", "USERPROFILE", "TEMP"], str(home.resolve())),
            "CLAUDE_CONFIG_DIR": str(home.resolve() / ".claude"),
            **dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "dummy"),
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            **{f"DISABLE_{name}": "1" for name in ["AUTOUPDATER", "ERROR_REPORTING", "TELEMETRY"]},
        }
