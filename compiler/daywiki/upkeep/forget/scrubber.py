"""Takes what was made of forgotten entries out of the articles."""

from collections.abc import Mapping

from daywiki.upkeep.changeset import ChangeSet
from daywiki.upkeep.tidying import (
    take_back_names,
    take_back_sources,
    take_back_summary,
)
from daywiki.wiki.editor import ArticleEditor, Text
from daywiki.wiki.ledger import Written, mark
from daywiki.wiki.names import title_key
from daywiki.wiki.phrases import letters_of, redacted
from daywiki.wiki.resolver import Target
from daywiki.wiki.values import LABEL_LENGTH, SOURCES, Article, Block, Entry, article_path
from daywiki.wiki.writing import wikilink

_TELLING_LETTERS = 24
"""Text of this length does not stand in two places by chance."""


class Scrubber:
    def __init__(self, changes: ChangeSet, chosen: Mapping[str, list[Entry]]) -> None:
        self._changes, self._log_ids = changes, set(chosen)
        entries = [entry for own in chosen.values() for entry in own]
        passages = [passage for entry in entries for passage in entry.passages]
        self._labels = {passage.id[:LABEL_LENGTH] for passage in passages}
        self._titles = [entry.title for entry in entries if letters_of(entry.title)]
        texts = (letters_of(passage.text) for passage in passages)
        self._texts = [text for text in texts if len(text) >= _TELLING_LETTERS]

    def is_tainted(self, text: str) -> bool:
        return self._repeats(text) or self._is_titled(text)

    def _repeats(self, text: str) -> bool:
        letters = letters_of(text)
        return any(own in letters for own in self._texts)

    def scrub(self, article: Article) -> bool:
        """Says whether the article had anything of the entries."""
        article_id, changes = article.head.id, self._changes
        if not any(self._cited(block) or self._copies(block) for block in article.blocks):
            return False
        records = (record for log_id in self._log_ids for record in changes.ledger.of_log(log_id))
        written = [
            own
            for record in records
            if (own := record.articles.get(article_id))
            and any(key[:LABEL_LENGTH] in self._labels for key in own.cited)
        ]
        with changes.editing(article_id) as editor:
            for block in editor.article.blocks:
                self._scrub_block(block, editor, written)
            take_back_names(editor, written)
            all_marks = [Written(marks=list(changes.ledger.marks(article_id)))]
            take_back_summary(
                editor, all_marks if self._is_titled(article.head.summary) else written
            )
        take_back_sources(changes, article_id, self._log_ids)
        changes.respell(article_id, self._without_titles_in_sources(article_id))
        if changes.article(article_id).claims() and self._named_it(article, written):
            changes.notes.append(f"{article_id} stays, and got its title from what is forgotten.")
        return True

    def unchecked(self) -> list[str]:
        """Adopted text cites no passage, so nothing tells which entry it came from."""
        wiki, logs = self._changes.wiki, {Target("log", key) for key in self._log_ids}
        names = [
            article.head.id
            for article in wiki.articles()
            if not logs.isdisjoint(map(wiki.resolver.find, article.head.sources))
            and any(not block.cites for block in article.claims())
        ]
        note = "These articles draw on the same log without citations; read them yourself: "
        return [note + ", ".join(names)] if names else []

    def _scrub_block(self, block: Block, editor: ArticleEditor, written: list[Written]) -> None:
        """A block stays only if it stood before the entries, and they merely confirmed it."""
        cited, author = self._cited(block), self._changes.ledger.author(block)
        is_theirs = any(block.hash in own.blocks for own in written) and not block.period
        began_there = block.cites[:1] == cited[:1] and author != "adopted"
        if self._copies(block) or (cited and (is_theirs or began_there or block.period)):
            editor.remove(block)
        elif cited:
            editor.uncite(block, cited)

    def _without_titles_in_sources(self, article_id: str) -> bytes:
        editor = ArticleEditor(article_id, self._changes.read(article_path(article_id)) or b"")
        for block in editor.article.blocks:
            if block.section == SOURCES and block.links and self._is_titled(block.plain):
                editor.replace(block, [Text(wikilink(block.links[0].name))])
        return editor.result()[0]

    def _cited(self, block: Block) -> list[str]:
        return [label for label in block.cites if label[:LABEL_LENGTH] in self._labels]

    def _copies(self, block: Block) -> bool:
        """It repeats a passage word for word, and has no other source."""
        return not block.cites and self._repeats(block.text)

    def _is_titled(self, text: str) -> bool:
        return any(redacted(text, title) != text for title in self._titles)

    def _named_it(self, article: Article, written: list[Written]) -> bool:
        name = mark("name", title_key(article.head.title))
        return any(name in own.marks for own in written)
