"""Makes the lines of a transcript fit to keep, and leaves each of them one line."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import lru_cache, partial
from typing import Any

import msgspec

from daywiki.capture.redaction import Redactor, is_secret_field
from daywiki.transcripts.lines import decode_line
from daywiki.wiki.phrases import REDACTED, text_without_forgotten

_JSON = msgspec.json.Decoder()
_SEALED = {"signature", "encrypted_content"}
_PICTURE = re.compile(r"(data:[\w/+.-]+;base64,)?[A-Za-z0-9+/]{2000,}={0,2}")
_PICTURE_CUE = b"base64"
_STRUCTURAL = re.compile(
    r"(toolu|msg|req|call)_\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z"
)
_STRUCTURAL_FIELD = re.compile(r"(?i)(id|timestamp)$")
_KINDS = {"type", "subtype", "role", "operation"}


def rewritten_line(line: bytes, rewrite: Callable[[str, str], str]) -> bytes:
    """Passes each text through `rewrite`, with its field's name. Ids and types stay."""

    def walk(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            # A key can be prose: a person's answers are filed under the questions.
            return {rewrite("", k) if " " in k else k: walk(item, k) for k, item in value.items()}
        if isinstance(value, list):
            return [walk(item, field) for item in value]
        return rewrite(field, value) if isinstance(value, str) and _is_text(field, value) else value

    try:
        return msgspec.json.encode(walk(decode_line(line, _JSON), "")) + b"\n"
    except (ValueError, RecursionError):
        text = rewrite("", line.decode(errors="replace").strip())
        return text.replace("\n", " ").encode() + b"\n"


def _is_text(field: str, value: str) -> bool:
    if field in _SEALED and " " not in value:
        return False
    if field in _KINDS and len(value) < 30 and value.replace("-", "_").isidentifier():
        return False
    return not (_STRUCTURAL_FIELD.search(field) and _STRUCTURAL.fullmatch(value))


class Scrubber:
    """Takes out secrets, forgotten phrases, and pictures, in which nothing can be redacted."""

    def __init__(self, forgotten: Set[str]) -> None:
        self._redactor = Redactor()
        self._forgets = bool(forgotten)
        self._without_forgotten = lru_cache(maxsize=4096)(
            partial(text_without_forgotten, fingerprints=forgotten)
        )

    def learn(self, lines: Iterable[bytes]) -> set[int]:
        """Returns the numbers of the lines in which a secret gives itself away."""
        return {ix for ix, line in enumerate(lines) if self._learn(line)}

    def _learn(self, line: bytes) -> bool:
        try:
            texts = set(_texts(decode_line(line, _JSON), ""))
        except (ValueError, RecursionError):
            texts = {("", line.decode(errors="replace"))}
        named = [text for field, text in texts if is_secret_field(field, text)]
        self._redactor.remember(named)
        return self._redactor.learn(list({text for _, text in texts})) or bool(named)

    def scrub(self, line: bytes, *, has_secret: bool) -> bytes:
        if has_secret or self._forgets or self._redactor.known or _PICTURE_CUE in line:
            return rewritten_line(line, partial(self.text, has_secret=has_secret))
        return line.rstrip(b"\r\n") + b"\n"

    def text(self, field: str, text: str, *, has_secret: bool = True) -> str:
        if _PICTURE.fullmatch(text):
            return ""
        if has_secret and is_secret_field(field, text):
            return REDACTED
        text = self._redactor.redact(text) if has_secret else self._redactor.without_known(text)
        return self._without_forgotten(text) if self._forgets else text


def _texts(value: Any, field: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            if " " in key:
                yield "", key
            yield from _texts(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, field)
    elif isinstance(value, str) and _is_text(field, value) and not _PICTURE.fullmatch(value):
        yield field, value
