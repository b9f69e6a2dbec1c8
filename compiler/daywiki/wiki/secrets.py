"""Finds what looks like a credential. It never asks a server whether one is real."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from daywiki.wiki.text import digest

# Newer than detect-secrets' last release, or beyond its patterns.
_OWN_PATTERNS = {
    "Anthropic API key": r"sk-ant-[\w-]{20,}",
    "API key": r"sk-(?:proj-|or-v1-|svcacct-)?[A-Za-z0-9][\w-]{31,}",
    "GitHub token": r"github_pat_\w{30,}",
    "Google API key": r"AIza[\w-]{35}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "npm token": r"npm_[A-Za-z0-9]{36}",
    "Private Key": r"BEGIN ENCRYPTED PRIVATE KEY",
}
_ASSIGNED = re.compile(
    r"""(?:(?:password|passwd|secret|token|(?:api|access|private|secret)[_ -]?key)["']?\s*[:=]
    |bearer\ )\s*["']?([\w+/=!@#%^&*~-]{10,})(?![\w(]|\.\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_UNBROKEN = re.compile(r"[\w+/=.:@-]*")
_PLACEHOLDER = re.compile(
    r"[$<{*…].*|pass(word|wd)?|pwd?|secret|token|x+|.*(example|your[_-]|xxxx|redacted).*",
    re.IGNORECASE,
)
# Their keys are never told by a prefix, and their patterns take ordinary words for keys.
_NOISY_DETECTORS = {"IPPublicDetector", "ArtifactoryDetector"}
# Their patterns are slow, and match only on a line that has one of the cues.
_CUED_KINDS = {
    "Cloudant Credentials": ("cloudant", "key", "pw", "pass", "token"),
    "IBM COS HMAC Credentials": ("secret",),
    "IBM Cloud IAM Key": ("key", "pw", "pass", "token"),
    "Mailchimp Access Key": ("-us",),
    "Slack Token": ("xox", "hooks.slack"),
    "SoftLayer Credentials": ("softlayer", "key", "pw", "pass", "token"),
}
_ASSIGNED_CUES = ("pass", "secret", "token", "key", "bearer")


class Secret(NamedTuple):
    kind: str
    value: str
    start: int

    @property
    def fingerprint(self) -> str:
        """Names the secret in a message or a setting without giving it away."""
        return digest(self.value)[:12]


def find_secrets(text: str) -> list[Secret]:
    """In order of position, and none inside another."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].start + len(found[-1].value):
            found.append(secret)
    return found


class _CuedLines:
    """Narrows a text to where a slow pattern can match, by plain searches for its words."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lowered = text.encode("ascii", "replace").lower().decode()  # keeps every position

    def lines(self, cues: Iterable[str]) -> list[tuple[int, int]]:
        text = self._text
        starts = sorted({text.rfind("\n", 0, at) + 1 for cue in cues for at in self._places(cue)})
        return [(start, text.find("\n", start) + 1 or len(text)) for start in starts]

    def assignments(self) -> Iterator[re.Match[str]]:
        """A value may stand on a later line, so these are matched from each cue on."""
        places = (at for cue in _ASSIGNED_CUES for at in self._places(cue))
        end = 0
        for at in sorted(places):
            # `key` ends a name such as `private_key`, which starts up to 8 characters earlier.
            starts = range(max(0, at - 8), at) if self._lowered.startswith("key", at) else [at]
            for start in starts:
                if start >= end and (match := _ASSIGNED.match(self._text, start)):
                    end = match.end()
                    yield match

    def _places(self, cue: str) -> Iterator[int]:
        at = self._lowered.find(cue)
        while at >= 0:
            yield at
            at = self._lowered.find(cue, at + 1)


def _candidates(text: str) -> Iterator[Secret]:
    cued = _CuedLines(text)
    for kind, pattern in _patterns():
        stretches = cued.lines(_CUED_KINDS[kind]) if kind in _CUED_KINDS else [(0, len(text))]
        for match in (m for stretch in stretches for m in pattern.finditer(text, *stretch)):
            start = match.start()
            inside_word = text[start].isalnum() and text[start - 1 : start].isalnum()
            is_example = kind == "Basic Auth Credentials" and _PLACEHOLDER.fullmatch(match[1])
            if not inside_word and not is_example:
                rest = _UNBROKEN.match(text, match.end())
                yield Secret(kind, (match[0] + (rest[0] if rest else "")).rstrip(".:"), start)
    for match in cued.assignments():
        value = match[1]
        mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
        if mixed and not _PLACEHOLDER.fullmatch(value):
            yield Secret("password or key", value, match.start(1))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    patterns = [(kind, re.compile(pattern)) for kind, pattern in _OWN_PATTERNS.items()]
    detectors: dict[str, type] = get_mapping_from_secret_type_to_class()
    for kind, detector in sorted(detectors.items()):
        if issubclass(detector, RegexBasedDetector) and detector.__name__ not in _NOISY_DETECTORS:
            patterns += [(kind, pattern) for pattern in detector().denylist]
    return patterns
