"""What `tend` tells its caller."""

from typing import Literal

from msgspec import Struct, field

from daywiki.tend.task import TaskKind, TendTask


class ListedTask(Struct):
    kind: TaskKind
    articles: list[str]
    reason: str
    outcome: str = ""
    """What came of it, in a few words. Empty in a dry run."""

    @classmethod
    def of(cls, task: TendTask, outcome: str = "") -> "ListedTask":
        return cls(task.kind, task.articles, task.reason, outcome)


class DoubtedFold(Struct):
    """A fold that its audit did not find supported."""

    article: str
    text: str
    verdict: str
    words: list[str]
    """The stretches of `text` that the logs lack or deny."""
    undone: bool = False
    """Whether the blocks that it was folded from are back in its place."""
    command: str = ""
    """If they are not, what takes the tending back."""


class TendReport(Struct):
    tasks: list[ListedTask] = field(default_factory=list)
    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    redirected: list[str] = field(default_factory=list)
    folded: int = 0
    """The blocks that were folded into new text."""
    retired: int = 0
    refused: list[str] = field(default_factory=list)
    """Why outlines, folds and retirements were not carried out."""
    doubts: list[DoubtedFold] = field(default_factory=list)
    requests: int = 0
    """With those of the audits before and after."""
    cost_usd: float | None = 0.0
    remaining: int = 0
    stopped: Literal["cap", "answer", "error"] | None = None
    message: str = ""
    ended: list[str] = field(default_factory=list)
    """The ids of the open items that later logs show to be over."""


class TendEstimate(Struct):
    tasks: list[ListedTask]
    requests: int
    cost_usd: float | None
    """None where the price is unknown."""
    seconds: int | None = 0
