"""Finds what looks like a credential. It never asks a server whether one is real."""

import re
from collections.abc import Iterator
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


def _candidates(text: str) -> Iterator[Secret]:
    for kind, pattern in _patterns():
        for match in pattern.finditer(text):
            start = match.start()
            inside_word = text[start].isalnum() and text[start - 1 : start].isalnum()
            is_example = kind == "Basic Auth Credentials" and _PLACEHOLDER.fullmatch(match[1])
            if not inside_word and not is_example:
                rest = _UNBROKEN.match(text, match.end())
                yield Secret(kind, (match[0] + (rest[0] if rest else "")).rstrip(".:"), start)
    for match in _ASSIGNED.finditer(text):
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
