"""The rules that every edit must pass, one a file. Each is pure and gives a refusal or None."""

from collections.abc import Callable

from daywiki.compile.checks.authorship import authorship
from daywiki.compile.checks.candidate import Candidate, Refusal
from daywiki.compile.checks.deletion import deletion
from daywiki.compile.checks.facts import facts
from daywiki.compile.checks.quotes import quotes
from daywiki.compile.checks.repetition import repetition
from daywiki.compile.checks.shape import shape
from daywiki.compile.checks.target import target

RULES: list[Callable[[Candidate], Refusal | None]] = [
    repetition,
    deletion,
    target,
    authorship,
    quotes,
    shape,
    facts,
]


def first_refusal(edit: Candidate) -> Refusal | None:
    return next(filter(None, (rule(edit) for rule in RULES)), None)


def with_faults_of_quotes(refusal: Refusal, edit: Candidate) -> Refusal:
    """There is only one more round, so a model must hear of both its target and its sources."""
    other = None if refusal.is_final else quotes(edit)
    return Refusal(f"{refusal.reason}; {other.reason}") if other and other != refusal else refusal
