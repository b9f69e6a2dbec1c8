"""Keeps an article's lists of sources in step with its citations."""

from collections.abc import Callable

from daywiki.wiki.editor import ArticleEditor
from daywiki.wiki.values import SOURCES, Block


def drop_uncited_sources(editor: ArticleEditor, may_go: Callable[[str, Block], bool]) -> None:
    """Takes out each log that no block cites any more, if `may_go` says so of its id and line."""
    kept, citations = editor.kept_blocks(), editor.article.citations
    labels = {label for block in kept for label in editor.cites_of(block)}
    cited = {citations[label].log for label in labels & citations.keys()}
    dropped = set()
    for block in kept:
        log_id = block.links[0].name if block.links and block.section == SOURCES else ""
        if log_id and log_id not in cited and may_go(log_id, block):
            dropped.add(f"{log_id}.md")
            editor.remove(block)
    editor.change_fields(*editor.frontmatter.without_items("sources", dropped))
