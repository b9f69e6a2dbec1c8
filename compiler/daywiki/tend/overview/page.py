"""Writes an overview's file into a change set. A person's blocks stay where they are."""

import datetime

from daywiki.markdown.escaping import literal, wikilink
from daywiki.markdown.frontmatter import with_frontmatter
from daywiki.tend.overview.request import OverviewRequest
from daywiki.tend.overview.state import OverviewState
from daywiki.tend.overview.statements import CheckedLine
from daywiki.wiki.changeset import ChangeSet
from daywiki.wiki.editor import ArticleEditor, Text, written_block
from daywiki.wiki.ledger import Written, mark
from daywiki.wiki.moves import keep_private
from daywiki.wiki.overviews import overview_title
from daywiki.wiki.tended_copies import keep_copy, prune_copies
from daywiki.wiki.values import LOGGED_ACTIONS, Block, Citation, article_path


class OverviewPage:
    def __init__(self, state: OverviewState, changes: ChangeSet) -> None:
        self._state, self._changes, self._path = state, changes, article_path(state.id)
        self._editor = ArticleEditor(state.id, changes.read(self._path) or self._skeleton())
        self._written = Written(marks=[mark("overview", state.project)])
        self._taken = state.deleted | {b.hash for b in state.blocks if b not in state.written}

    def replace_statements(self, lines: list[CheckedLine], request: OverviewRequest) -> None:
        state, editor = self._state, self._editor
        self._remove([block for block in state.written if block not in state.written_items])
        for line in lines:
            labels = list(map(self._label, line.citations))
            text = Text(line.markdown, labels, "- " if line.section else "")
            if key := self._append(line.section, text):
                self._written.rests[key] = [claim.block.hash for claim in line.claims]
        # A public site withholds the overview as soon as it withholds one of these.
        used = {claim.article.head.id for line in lines for claim in line.claims}
        used |= state.claims.withheld.intersection(request.article_ids)
        fields, heads = editor.frontmatter, state.wiki.heads
        renew = fields.with_only if "consulted" in fields else fields.with_items
        days = (heads[key].updated for key in state.claims.article_ids)
        day = str(max(filter(None, days), default=datetime.date.today()))
        editor.change_fields(renew("consulted", sorted(used)))
        for name in ("created", "updated")["created" in fields :]:
            editor.change_fields(fields.with_text(name, day))

    def replace_actions(self) -> None:
        state = self._state
        self._remove(state.written_items)
        for line in state.listed.values():
            labels = list(map(self._label, line.citations))
            self._append(LOGGED_ACTIONS, Text(line.markdown, labels, "- "))

    def finish(self, **fields: object) -> None:
        """Adds the file, its index row and its ledger record, which gets `fields` too."""
        state, changes, written = self._state, self._changes, self._written
        if written.rests:
            prune_copies(changes)
            written.was = keep_copy(changes, changes.read(self._path))
        changes.write(self._path, self._editor.result()[0])
        if not state.blocks:
            written.removed = sorted(state.ledger.standing_blocks(state.id))
        written.removed = [key for key in written.removed if key not in written.blocks]
        if len(state.written) < len(state.blocks):
            keep_private(changes, [(state.id, state.id)])  # their text may retell old sources
        changes.renew_index()
        changes.log("tend | overview", [f"- Wrote: {wikilink(state.id)}"])
        changes.record(by="model", articles={state.id: written}, **fields)

    def _skeleton(self) -> bytes:
        title = overview_title(self._state.project)
        fields = {"title": title, "overview": self._state.project}
        return with_frontmatter(fields, f"# {literal(title)}")

    def _remove(self, blocks: list[Block]) -> None:
        for block in blocks:
            self._editor.remove(block)
            self._written.removed.append(block.hash)

    def _append(self, section: str, text: Text) -> str | None:
        """Returns the new block's hash, or None if the page has it or a person deleted it."""
        key = written_block(text, "")[1].hash
        if key in self._taken:
            return None
        self._taken.add(key)
        self._written.blocks.append(key)
        self._editor.append(section, [text])
        return key

    def _label(self, citation: Citation) -> str:
        wiki = self._state.wiki
        target = wiki.resolver.find(citation.log)
        log_id = target.id if target and target.kind == "log" else citation.log
        passages = wiki.log(log_id).passages() if log_id in wiki.log_heads else ()
        full = next((p.id for p in passages if p.id.startswith(citation.label)), citation.label)
        return self._editor.citation(full, log_id, citation.time, citation.quote)
