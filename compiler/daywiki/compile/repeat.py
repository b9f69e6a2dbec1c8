"""How far `--all` has come, so that it goes on from there after a cap or an awaited answer."""

from collections.abc import Sequence

from daywiki.wiki.wiki import Wiki
from daywiki.wiki.writer import STATE_FOLDER, Change

_PATH = f"{STATE_FOLDER}/repeated.txt"


class Repeat:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki

    def done(self) -> set[str]:
        return set((self._wiki.read(_PATH) or b"").decode("ascii", "replace").split())

    def noting(self, passage_ids: Sequence[str]) -> list[Change]:
        if not passage_ids:
            return []
        before = self._wiki.read(_PATH)
        added = "".join(f"{key}\n" for key in passage_ids).encode()
        return [Change(_PATH, before, (before or b"") + added)]

    def finish(self) -> None:
        (self._wiki.root / _PATH).unlink(missing_ok=True)
