"""The flags of `capture` and `session compress`."""

import datetime
import os
from collections.abc import Sequence
from dataclasses import dataclass

from daywiki.models.options import ModelOptions


@dataclass(frozen=True, kw_only=True)
class PassOptions(ModelOptions):
    instructions: str = ""
    """What to pay attention to. They stay with the conversation."""
    target_ratio: float | None = None
    """The size of the notes that is asked for, as a share of the conversation's."""
    verbose: bool = False
    """Keeps each prompt and answer in the archive."""
    background: bool = False


@dataclass(frozen=True, kw_only=True)
class CaptureOptions(PassOptions):
    transcripts: Sequence[str | os.PathLike[str]] = ()
    """Files, folders or ids. With none, all that the clients and the archive have."""
    since: datetime.date | None = None
    project: str = ""
    """Its name, or a folder in it."""
