"""The structural rules: one a file, each a function from the subject to its findings."""

from collections.abc import Callable, Iterator

from daywiki.upkeep.lint.finding import Finding
from daywiki.upkeep.lint.rules import (
    broken_link,
    conflict,
    dispute,
    encoding,
    frontmatter,
    index,
    missing_backlink,
    near_duplicate,
    orphan,
    secret,
    sparse,
    stale,
    uncompiled_log,
    unread_file,
)
from daywiki.upkeep.lint.subject import Subject

Rule = Callable[[Subject], Iterator[Finding]]

RULES: dict[str, Rule] = {
    module.NAME: module.check
    for module in (
        conflict,
        secret,
        broken_link,
        stale,
        dispute,
        frontmatter,
        encoding,
        unread_file,
        uncompiled_log,
        index,
        near_duplicate,
        orphan,
        sparse,
        missing_backlink,
    )
}
