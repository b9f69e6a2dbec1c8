"""One file of the site."""

from collections.abc import Callable
from typing import NamedTuple


class Route(NamedTuple):
    address: str
    content: Callable[[], bytes]
