"""Copies records into a new conversation, as one chain with ids of its own."""

import datetime
import uuid
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

import msgspec
from msgspec import Raw

from daywiki.sessions.shrink.rows import BOUNDARY, MISSING, Row
from daywiki.transcripts.lines import decode_line

Fields = dict[str, Any]
"""A JSON object whose values stay undecoded unless they are replaced."""

NO_RESULT = "[No result was recorded: the call was interrupted or was still running.]"

_FIELDS = msgspec.json.Decoder(dict[str, Raw])
_BLOCKS = msgspec.json.Decoder(list[dict[str, Raw]])
_TEXT: msgspec.json.Decoder[Any] = msgspec.json.Decoder(str | None)
_PLACE = ("timestamp", "cwd", "version", "gitBranch", "userType", "entrypoint")
# The client would take the old figures for the size of the context, and cost tools would
# count them twice.
_NO_USAGE = Raw(
    b'{"input_tokens":0,"output_tokens":0,'
    b'"cache_creation_input_tokens":0,"cache_read_input_tokens":0}'
)
_LARGEST_DETAIL_BYTES = 1000


class Copier:
    """`labels` replace results, by line and call. A large `toolUseResult` is left out: it is
    the client's second copy of a result, and is never sent to the model.
    """

    def __init__(
        self,
        session_id: str,
        write: Callable[[bytes], object],
        *,
        is_subagent: bool,
        labels: Mapping[tuple[int, str], str],
    ) -> None:
        self.size = 0
        self._session_id, self._write, self._is_subagent = session_id, write, is_subagent
        self._labels = labels
        self._names = _uuids()
        self._last: str | None = None
        self._renamed: dict[str, str] = {}

    def copy(self, row: Row, line: bytes) -> None:
        if row.type == MISSING:
            result = {"type": "tool_result", "tool_use_id": row.results[0], "content": NO_RESULT}
            return self.say([result | {"is_error": True}], line, isMeta=True)
        record: Fields = decode_line(line, _FIELDS)
        if not row.uuid and row.type not in ("user", "assistant"):
            return self.add(record)
        if row.type == "assistant" or row.results or row.is_partial:
            self._revise(row, record)
        elif row.type == BOUNDARY:
            self._restart(record)
        if self._is_subagent:
            record.pop("agentId", None)
            record |= {"isMeta": True} if row.opener else {}  # no person typed its task
        if row.uuid and "copyOf" not in record:
            record["copyOf"] = row.uuid
        self._renamed[row.uuid] = self._chain(record)
        return None

    def say(self, content: object, beside: bytes, **flags: bool) -> None:
        """A user message of our own, with the time and place of the record `beside`."""
        source = decode_line(beside, _FIELDS)
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        record: Fields = {"type": "user", "timestamp": now.replace("+00:00", "Z"), **flags}
        # The client lists a conversation by its first bytes, so the long part comes last.
        record |= dict.fromkeys(("parentUuid", "isSidechain", "uuid", "sessionId"))
        record |= {name: source[name] for name in _PLACE if name in source}
        self._chain(record | {"message": {"role": "user", "content": content}})

    def add(self, record: Fields) -> None:
        """A record outside the chain."""
        record["sessionId"] = self._session_id
        line = msgspec.json.encode(record)
        self.size += len(line) + 1
        self._write(line)
        self._write(b"\n")

    def _chain(self, record: Fields) -> str:
        record["parentUuid"] = self._last
        record["isSidechain"] = False
        self._last = name = record["uuid"] = next(self._names)
        self.add(record)
        return name

    def _restart(self, record: Fields) -> None:
        record["logicalParentUuid"], self._last = self._last, None
        if bytes(record.get("compactMetadata", b"")).startswith(b"{"):
            metadata = record["compactMetadata"] = _FIELDS.decode(record["compactMetadata"])
            for name in ("preservedMessages", "preservedSegment"):  # they now follow it
                metadata.pop(name, None)

    def _revise(self, row: Row, record: Fields) -> None:
        if row.type == "assistant":
            record.pop("requestId", None)
            self._revise_message(row, record, has_new_blocks=row.is_partial)["usage"] = _NO_USAGE
            return
        is_labelled = any((row.ix, call_id) in self._labels for call_id in row.results)
        if is_labelled or row.is_partial:
            self._revise_message(row, record, has_new_blocks=True)
        if is_labelled or len(record.get("toolUseResult", b"")) > _LARGEST_DETAIL_BYTES:
            record.pop("toolUseResult", None)
        if asker := record.pop("sourceToolAssistantUUID", None):
            record["sourceToolAssistantUUID"] = self._renamed.get(_TEXT.decode(asker), asker)

    def _revise_message(self, row: Row, record: Fields, *, has_new_blocks: bool) -> Fields:
        message: Fields = _FIELDS.decode(record["message"])
        record["message"] = message
        if has_new_blocks:
            message["content"] = self._blocks(row, message["content"])
        return message

    def _blocks(self, row: Row, content: Raw) -> list[Fields]:
        blocks: list[Fields] = []
        for block in _BLOCKS.decode(content):
            kind = _TEXT.decode(block.get("type", b"null"))
            if kind not in ("tool_use", "tool_result"):
                blocks += [block] * row.has_text
                continue
            call_id = _TEXT.decode(block.get("id" if row.calls else "tool_use_id", b'""'))
            if call_id in row.calls + row.results:
                label = self._labels.get((row.ix, call_id))
                blocks.append({**block, "content": label} if label else block)
        return blocks


def _uuids() -> Iterator[str]:
    """Counted up from a random one, which takes a tenth of the time of drawing each."""
    first = uuid.uuid4()
    rest = str(first)[8:]
    return (f"{number & 0xFFFFFFFF:08x}{rest}" for number in count(first.time_low))
