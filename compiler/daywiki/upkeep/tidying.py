"""What an article no longer needs once blocks have been taken out of it."""

from collections.abc import Collection, Sequence

from daywiki.upkeep.changeset import ChangeSet
from daywiki.upkeep.relinking import follow_moves
from daywiki.wiki.editor import ArticleEditor
from daywiki.wiki.ledger import Written, mark
from daywiki.wiki.sources import drop_uncited_sources
from daywiki.wiki.values import RELATED, Head, article_path


def take_back_names(editor: ArticleEditor, written: Sequence[Written]) -> None:
    """The tags, aliases and related links that these records added."""
    head, fields = editor.article.head, editor.frontmatter
    marks = {item for record in written for item in record.marks}
    hashes = {item for record in written for item in record.blocks}
    editor.change_fields(
        *fields.without_items("tags", {x for x in head.tags if mark("tag", x) in marks}),
        *fields.without_items("aliases", {x for x in head.aliases if mark("alias", x) in marks}),
    )
    for block in editor.kept_blocks():
        if block.section == RELATED and block.hash in hashes:
            editor.remove(block)


def take_back_summary(editor: ArticleEditor, written: Sequence[Written], earlier: str = "") -> None:
    summary, fields = editor.article.head.summary, editor.frontmatter
    is_theirs = any(mark("summary", summary) in record.marks for record in written)
    if is_theirs and "summary" in fields:
        editor.change_fields(
            fields.with_text("summary", earlier) if earlier else fields.without("summary")
        )


def take_back_sources(
    changes: ChangeSet, article_id: str, log_ids: Collection[str], earlier: Head | None = None
) -> None:
    """Logs that nothing cites any more, and the date of the last update with them."""
    with changes.editing(article_id) as editor:
        author = changes.ledger.author
        drop_uncited_sources(editor, lambda log, line: log in log_ids and author(line) != "person")
    with changes.editing(article_id) as editor:
        head, logs = editor.article.head, changes.wiki.log_heads
        sources = filter(None, map(changes.wiki.resolver.find, head.sources))
        dates = [logs[log.id].date for log in sources if log.id in logs]
        latest = max(filter(None, [*dates, earlier.updated if earlier else None]), default=None)
        taken_back = {logs[key].date for key in log_ids if key in logs}
        if latest and head.updated and latest < head.updated and head.updated in taken_back:
            editor.change_fields(editor.frontmatter.with_text("updated", str(latest)))


def delete_emptied(changes: ChangeSet, article_ids: Collection[str]) -> list[str]:
    """Those that have nothing left but what code lists. Links to them become plain text."""
    author = changes.ledger.author
    emptied = [
        key
        for key in article_ids
        if not any(
            b.is_claim or b.period or author(b) == "person" for b in changes.article(key).blocks
        )
    ]
    for article_id in emptied:
        changes.write(article_path(article_id), None)
    if emptied:
        follow_moves(changes, dict.fromkeys(emptied))
    return emptied
