"""Finds each place where a log or an article mentions something that is open."""

import datetime
import re
from collections.abc import Iterator
from typing import NamedTuple

from daywiki.activity.chores import is_chore, says_nothing
from daywiki.activity.values import ItemKind
from daywiki.evidence.dates import block_span
from daywiki.markdown.escaping import CODE_SPAN
from daywiki.storage.text import fold, one_line
from daywiki.wiki.history import disputes_in
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.provenance import without_attribution
from daywiki.wiki.values import (
    DISPUTED,
    LABEL_LENGTH,
    OPEN_QUESTIONS,
    Article,
    Block,
    Entry,
    LogHead,
    Passage,
)
from daywiki.wiki.wiki import Wiki

_ACTION_LABEL = re.compile(r"(action items?|to-?dos?|next steps?|follow-?ups?)\b", re.IGNORECASE)
_BOX = re.compile(r"\[([ xX/-])\]\s*")
_DONE = re.compile(r"✅|~~.*~~|(done|готово|сделано):|.*\(done\)\.?$", re.IGNORECASE)
_MARKUP = re.compile(
    rf"(?P<code>{CODE_SPAN})|\\(?P<escaped>[!-/:-@\[-`{{-~])|%%(?s:.*?)%%"
    r"|(?<![\w*/])(?P<stress>\*\*?|_)(?P<stressed>[^\s*_][^*_]*)(?<!\s)(?P=stress)(?![\w*])"
)


class Mention(NamedTuple):
    id: str
    kind: ItemKind
    text: str
    date: datetime.date | None
    projects: list[str]
    path: str
    line: int
    label: str = ""
    is_ticked: bool = False
    against: str = ""
    cites: tuple[str, ...] = ()
    ended_by: str = ""

    @property
    def is_chore(self) -> bool:
        return self.kind == "action" and is_chore(self.text)


def mentions_in_entry(entry: Entry, log: LogHead, project: str) -> Iterator[Mention]:
    parents = {passage.under for passage in entry.passages}
    for passage in entry.passages:
        if not (kind := _kind(passage)):
            continue
        box, text = _BOX.match(passage.open_text), _text(passage.open_text)
        introduces_others = text.endswith(":") and one_line(passage.open_text) in parents
        if not text or says_nothing(text) or introduces_others:
            continue
        is_ticked = bool((box and box[1] in "xX-") or _DONE.match(text))
        if passage.under.endswith(":"):
            is_ticked |= passage.under.lower().startswith("[x]")
            text = f"{_text(passage.under)} {text}"
        label, projects = passage.id[:LABEL_LENGTH], [project] if project else []
        line = passage.start + 1
        yield Mention(label, kind, text, log.date, projects, log.path, line, label, is_ticked)


def mentions_in_article(article: Article, wiki: Wiki, index: ProjectIndex) -> Iterator[Mention]:
    """Yields an article's open questions and disputes."""

    def mention(kind: ItemKind, block: Block, text: str, against: str = "") -> Mention:
        span = block_span(block, article, wiki)
        return Mention(
            block.hash[:LABEL_LENGTH],
            kind,
            one_line(text),
            span[1].date if span else article.head.updated,
            sorted(index.of_block(block, article)),
            article.head.path,
            block.start + 1,
            against=one_line(against),
            cites=tuple(label[:LABEL_LENGTH] for label in block.cites),
        )

    for block in article.blocks:
        if is_question(block) and not block.disputes and not says_nothing(block.plain):
            yield mention("question", block, block.plain)
    for _, contested, (*_, block) in disputes_in(article):
        against = "" if contested.disputes else contested.plain
        yield mention("dispute", block, block.plain.removeprefix(DISPUTED), against)


def is_question(block: Block) -> bool:
    return block.section.casefold() == OPEN_QUESTIONS.casefold()


def _kind(passage: Passage) -> ItemKind | None:
    if passage.kind not in ("bullet", "paragraph"):
        return None
    if fold(passage.label) == fold(OPEN_QUESTIONS):
        return "question"
    return "action" if _ACTION_LABEL.match(passage.label) or _BOX.match(passage.open_text) else None


def _text(markdown: str) -> str:
    """Removes an item's box, attribution, comments, emphasis and escapes. Code spans stay."""
    box = _BOX.match(markdown)
    bare = without_attribution(markdown[box.end() :] if box else markdown)
    return one_line(_MARKUP.sub(lambda m: m["code"] or m["escaped"] or m["stressed"] or "", bare))
