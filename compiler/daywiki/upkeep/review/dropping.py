"""Takes changes of the compiler back.

The ledger keeps their blocks and passages, so they count as deleted by a person: no compile writes
them again, and none pays for them again.
"""

from collections.abc import Sequence

from daywiki.errors import DaywikiError
from daywiki.upkeep.changeset import ChangeSet
from daywiki.upkeep.git import Repository
from daywiki.upkeep.review.comparison import ArticleComparison, Comparison, compare_span
from daywiki.upkeep.review.differences import Claim, Difference
from daywiki.upkeep.tidying import (
    delete_emptied,
    take_back_names,
    take_back_sources,
    take_back_summary,
)
from daywiki.wiki.editor import ArticleEditor, Text
from daywiki.wiki.ledger import LEDGER_PATH, Record, Written
from daywiki.wiki.values import DETAILS, Block, article_path
from daywiki.wiki.wiki import Wiki


def made_by(records: Sequence[Record], article_id: str, difference: Difference) -> bool:
    written = _written(records, article_id)
    cited = [key for item in written for key in item.cited]
    own = [any(key.startswith(label) for key in cited) for label in difference.added_cites]
    if difference.kind == "confirmed":
        return any(own)
    if difference.kind == "removed":
        return False
    claim = difference.shown
    is_past = difference.new is None or difference.kind == "history"
    is_written = any(
        (claim.block if is_past else claim.said).hash in item.blocks for item in written
    )
    # Not theirs is a block that they only reworded, after a compile that git has not seen.
    return is_written and all(own[:1])


class Dropper:
    def __init__(self, changes: ChangeSet, comparison: Comparison) -> None:
        self._changes, self._comparison = changes, comparison
        self._dropped: dict[str, list[Difference]] = {}
        self._withdrawn: list[Record] = []

    def drop(self, article_id: str, difference: Difference) -> None:
        self._dropped.setdefault(article_id, []).append(difference)

    def drop_compile(self, records: Sequence[Record]) -> None:
        self._withdrawn += records
        for article_id, article in self._comparison.articles.items():
            if _written(records, article_id) and not article.is_deleted:
                own = (d for d in article.differences if made_by(records, article_id, d))
                self._dropped.setdefault(article_id, []).extend(own)

    def finish(self) -> int:
        """Plans what was asked for, and says how many changes that took back."""
        count = 0
        for article_id, dropped in self._dropped.items():
            # The latest first: it may have superseded another that is dropped too.
            for difference in sorted(dropped, key=_lateness, reverse=True):
                with self._changes.editing(article_id) as editor:
                    count += self._undo(difference, editor)
            self._tidy(article_id, self._comparison.articles[article_id], dropped)
        created = [k for k in self._dropped if self._comparison.articles[k].old_bytes is None]
        delete_emptied(self._changes, created)
        return count

    def _undo(self, difference: Difference, editor: ArticleEditor) -> bool:
        new, old = (_find(claim, editor) for claim in (difference.new, difference.old))
        if difference.kind == "superseded" and old and old.period:
            _reinstate(Claim.of(old), new, difference.origin, editor)
        elif new is None or difference.kind == "superseded":
            return False
        elif difference.kind == "confirmed":
            editor.uncite(new, self._withdrawn_cites(difference, editor.article.head.id))
        elif difference.kind == "reworded" and difference.old:
            earlier = difference.old.block
            editor.replace(new, [Text(earlier.text, earlier.cites, earlier.marker)])
        else:
            editor.remove(new)
        return True

    def _withdrawn_cites(self, difference: Difference, article_id: str) -> list[str]:
        cited = [key for item in _written(self._withdrawn, article_id) for key in item.cited]
        own = [x for x in difference.added_cites if any(key.startswith(x) for key in cited)]
        return own or difference.added_cites

    def _tidy(self, article_id: str, article: ArticleComparison, dropped: list[Difference]) -> None:
        compiles = self._comparison.compiles
        kept = [
            d for d in article.differences if d not in dropped and made_by(compiles, article_id, d)
        ]
        written = _written(self._withdrawn if kept else compiles, article_id)
        if article.new.head.redirect and not article.old.head.redirect and written:
            self._changes.write(article_path(article_id), article.old_bytes)  # the draft it emptied
            return
        with self._changes.editing(article_id) as editor:
            take_back_names(editor, written)
            is_outdated = any(difference.kind == "superseded" for difference in dropped)
            summaries = _written(compiles, article_id) if is_outdated else written
            take_back_summary(editor, summaries, article.old.head.summary)
        logs = {record.log for record in compiles}
        logs -= {source.removesuffix(".md") for source in article.old.head.sources}
        take_back_sources(self._changes, article_id, logs, article.old.head)


def plan_compile_drop(wiki: Wiki, log_name: str) -> ChangeSet:
    """The latest compile of that log, whether it is committed or not."""
    changes, repository = ChangeSet(wiki, "review"), Repository(wiki.root)
    log = wiki.named_log(log_name)
    records = [record for record in changes.ledger.of_log(log.id) if record.type == "compile"]
    if not records:
        raise DaywikiError(f"daywiki has not compiled {log.path}, so there is nothing to drop.")
    first = len(records) - 1
    while first and records[first - 1].unfinished:
        first -= 1
    line_start = f'"at":"{records[first].at}","log":"{log.id}"'
    commit = repository.commit_that_added(line_start, LEDGER_PATH)
    start = repository.parent(commit) if commit else repository.revision("HEAD")
    comparison = compare_span(wiki, repository, start, None)
    dropper = Dropper(changes, comparison)
    dropper.drop_compile(records[first:])
    dropper.finish()
    conclude(changes, [f"- Dropped the compile of {log.path}"])
    changes.notes += _built_upon(changes, records[first:])
    return changes


def conclude(changes: ChangeSet, lines: list[str]) -> None:
    if changes.changes:
        changes.renew_index()
        changes.log("review", lines)


def _built_upon(changes: ChangeSet, records: Sequence[Record]) -> list[str]:
    present = set(changes.article_ids())
    notes = []
    for article_id in sorted({key for record in records for key in record.articles} & present):
        cited = [key for item in _written(records, article_id) for key in item.cited]
        labels = changes.article(article_id).citations
        if any(key.startswith(label) for label in labels for key in cited):
            notes.append(f"{article_id} still cites this log, in text that others have a share in.")
    return notes


def _written(records: Sequence[Record], article_id: str) -> list[Written]:
    return [record.articles[article_id] for record in records if article_id in record.articles]


def _lateness(difference: Difference) -> tuple[bool, int]:
    """History is in the order of compiling."""
    is_superseded = difference.kind == "superseded"
    return is_superseded, difference.old.block.start if is_superseded and difference.old else 0


def _find(claim: Claim | None, editor: ArticleEditor) -> Block | None:
    """The claim as it stands now, which an earlier drop may have taken out of History."""
    blocks = editor.article.blocks if claim else []
    same = (b for b in blocks if claim and b.statement == claim.block.statement)
    restored = (b for b in blocks if claim and claim.block.period and b.hash == claim.said.hash)
    return next(same, None) or next(restored, None)


def _reinstate(
    past: Claim, heir: Block | None, origin: Block | None, editor: ArticleEditor
) -> None:
    if heir and heir.period:  # superseded in turn, by a change that stays
        editor.remove(heir)
        return
    is_unchanged = origin and origin.hash == past.said.hash
    cites = origin.cites if origin and is_unchanged and heir is None else past.block.cites
    text = Text(past.said.text, cites, origin.marker if origin else "")
    editor.remove(past.block)
    if heir and (origin is None or origin.section == heir.section):
        editor.replace(heir, [text])
        return
    if heir:
        editor.remove(heir)
    editor.append(origin.section if origin else DETAILS, [text])
