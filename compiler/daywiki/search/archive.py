"""Where the archive is, for readers that should not pay for importing capture."""

from pathlib import Path

from daywiki.wiki.cache import stamp
from daywiki.wiki.wiki import Wiki


def archive_folder(wiki: Wiki) -> Path:
    return wiki.root / Path(wiki.settings.capture.archive).expanduser()


def stamp_of(path: Path) -> str:
    """Empty for a file that is not there."""
    try:
        return stamp(path.stat())
    except OSError:
        return ""
