"""The patterns of `--preserve`."""

import fnmatch
import re
from collections.abc import Iterable

from daywiki.errors import DaywikiError


class Preserve:
    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._globs: dict[str, list[re.Pattern[str]]] = {"tool": [], "type": []}
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            kind, _, glob = (part.strip() for part in pattern.partition(":"))
            if kind not in self._globs or not glob:
                raise DaywikiError(
                    f"Cannot preserve {pattern!r}. Give tool:GLOB or type:GLOB, as in tool:mcp__*."
                )
            self._globs[kind].append(re.compile(fnmatch.translate(glob)))

    def has_tool(self, name: str) -> bool:
        return self._has("tool", name)

    def has_type(self, name: str) -> bool:
        return self._has("type", name)

    def _has(self, kind: str, name: str) -> bool:
        globs = self._globs[kind]
        return bool(globs) and any(glob.match(name) for glob in globs)
