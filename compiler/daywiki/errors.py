"""What users are told when something goes wrong."""

from typing import NamedTuple


class DaywikiError(Exception):
    """A failure that a user can act on. The message names the place, the problem and the remedy."""


class Problem(NamedTuple):
    """Something wrong with one file, which does not stop the work on the others."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"
