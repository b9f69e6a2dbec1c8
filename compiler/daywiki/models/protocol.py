"""What every backend that reaches a model offers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from daywiki.errors import DaywikiError

T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    system: str
    prompt: str
    for_scripts: Mapping[str, object] = field(default_factory=dict)
    """What the prompt shows, as data. Only the `agent` backend passes it on."""
    size_setting: str = "compile.request_kb"
    """What a user lowers to make such a question smaller."""


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    cost_usd: float | None
    """None where the server gives no price."""


class ModelError(DaywikiError):
    """No usable answer came. `cost_usd` is what the attempt cost all the same, if known."""

    def __init__(self, message: str, cost_usd: float | None = None) -> None:
        super().__init__(message)
        self.cost_usd = cost_usd

    @property
    def may_be_billed(self) -> bool:
        return bool(self.cost_usd)


class QuestionFailed(ModelError):
    """The account and the server work, so another question may well get an answer."""

    @property
    def may_be_billed(self) -> bool:
        return self.cost_usd != 0


class AnswerAwaited(Exception):
    """The question was handed over. Asking it again, in a later run, gives the answer."""


class Model(Protocol):
    @property
    def name(self) -> str:
        """The model's name, for the ledger."""

    def account(self) -> str:
        """Who answers and who pays, in words for the user. Never holds a secret."""

    def ask(self, question: Question, answer_type: type[T]) -> Reply[T]:
        """One whole answer, or `ModelError`, or `AnswerAwaited`."""

    def acknowledge(self) -> None:
        """The caller has stored the last answer, so the backend may forget it."""
