"""The articles of one task, and what an outline may do with each of their parts."""

import datetime
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from daywiki.evidence.dates import block_span
from daywiki.storage.text import decode, fold, json_size
from daywiki.tend.parts import ArticlePart, CutArticle, cut_article
from daywiki.tend.reasons import repeats_in
from daywiki.tend.task import TendTask
from daywiki.wiki.editor import ArticleEditor
from daywiki.wiki.footnotes import with_free_labels
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.resolver import Target
from daywiki.wiki.values import Article, Block, article_path, cited_labels
from daywiki.wiki.wiki import Wiki

_BLOCK_NAME = re.compile(r"(?:^|\s)\^([\w-]+)\s*$", re.MULTILINE)
_UNFOLDABLE = re.compile(r"%%|<!--|\[\^|!\[|~~|\]\[|^\[[ xX]\] ")
"""Comments, a person's footnotes, pictures, strikethrough, reference links and task boxes."""
_LONGEST_SHOWN = 4000
_LONGEST_LABEL = 80
_PART_OVERHEAD_BYTES = 80


@dataclass(frozen=True, eq=False)
class ShownPart:
    id: str
    part: ArticlePart
    text: str
    dates: tuple[datetime.date, datetime.date] | None
    """Of its first and its latest source."""
    notes: list[str]
    """Parts fold together only if these are equal."""
    is_fixed: bool
    """It is neither folded nor retired."""
    disputed_by: set[str]
    """The passages that its disputes cite, if only a dispute makes it fixed."""
    keeps_heading: bool
    keeps_article: bool
    """A link leads to it, or from it to a heading of its article."""


class Material:
    """`linked` has an article's id with each heading or `^block` that some link leads to."""

    def __init__(
        self, task: TendTask, wiki: Wiki, ledger: Ledger, linked: Set[tuple[str, str]], room: int
    ) -> None:
        self.task, self.wiki, self.ledger, self.linked = task, wiki, ledger, linked
        self._projects = ProjectIndex(wiki)
        self.files = {key: wiki.read(article_path(key)) or b"" for key in task.articles}
        self.cuts: dict[str, CutArticle] = {}
        earlier = ""
        for key, data in self.files.items():
            closed = ArticleEditor(key, data).result()[0]  # with its open fences closed
            text = with_free_labels(decode(closed), earlier, wiki)
            self.cuts[key] = cut_article(key, text)
            earlier += "\n\n" + text
        claims = [part for cut in self.cuts.values() for part in cut.parts if part.is_claim]
        parts = [self._shown(f"b{number}", part) for number, part in enumerate(claims, 1)]
        fitting = self._fitting(parts, room, self.ledger.settled)
        self.is_second_look = task.kind == "split" and not fitting
        """Every part was shown once, and those that stayed are still too many."""
        if self.is_second_look:
            fitting = self._fitting(parts, room, set())
        self.shown = {shown.id: shown for shown in fitting}
        self.introduced = dict(introductions(list(self.shown.values())))
        """For the id of each introduction, the ids of the list or other block below it."""
        self.repeated = _repeated_parts(fitting)
        """For the id of each part that has nearly the words of an earlier one, the id of that."""
        self.is_whole = len(self.shown) == len(parts)

    def unshown(self) -> list[ArticlePart]:
        shown = {item.part for item in self.shown.values()}
        return [part for cut in self.cuts.values() for part in cut.parts if part not in shown]

    def _fitting(self, parts: list[ShownPart], room: int, seen: Set[str]) -> list[ShownPart]:
        """All parts if they fit, else the first of those that no earlier request showed."""
        sizes = [json_size(p.text) + 2 * p.text.count("\n") + _PART_OVERHEAD_BYTES for p in parts]
        if sum(sizes) <= room:
            return parts
        fitting = []
        for shown, size in zip(parts, sizes, strict=True):
            if any(block.hash not in seen for block in shown.part.blocks):
                if (room := room - size) < 0:
                    break
                fitting.append(shown)
        return fitting

    def _shown(self, part_id: str, part: ArticlePart) -> ShownPart:
        article, text = self.cuts[part.article_id].article, part.text
        spans = [span for b in part.blocks if (span := block_span(b, article, self.wiki))]
        dates = (min(spans)[0].date, max(span[1] for span in spans).date) if spans else None
        names = [f"^{name}" for name in _BLOCK_NAME.findall(text)]
        headings = [heading_key(line) for line in part.place]
        is_linked = any((part.article_id, name) in self.linked for name in headings)
        is_persons = any(self.ledger.author(block) == "person" for block in part.blocks)
        links_inward = any(not link.name for block in part.blocks for link in block.links)
        notes = {tuple(self._notes(block, article)) for block in part.blocks}
        is_untouchable = bool(
            is_persons
            or names
            or part.has_extras
            or len(text) > _LONGEST_SHOWN
            or any(_UNFOLDABLE.search(b.text) for b in part.blocks if b.kind != "code")
        )
        disputes = [block for block in part.blocks if block.disputes]
        is_doubted = any(map(self._is_doubted, part.blocks))
        return ShownPart(
            part_id,
            part,
            text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN // 4] + " …",
            dates,
            list(min(notes)),
            is_fixed=is_untouchable or len(notes) > 1 or bool(disputes) or is_doubted,
            disputed_by=set() if is_untouchable else cited_labels(disputes),
            keeps_heading=is_persons or is_linked,
            keeps_article=is_linked or links_inward or bool(names),
        )

    def _notes(self, block: Block, article: Article) -> list[str]:
        verdict = self.ledger.verdict(block)
        notes = [] if block.cites or (verdict and verdict.no_fact) else ["no source"]
        if len(self._projects.of_article(article.head.id)) > 1:
            notes += [f"project {name}" for name in sorted(self._projects.of_block(block, article))]
        return notes

    def _is_doubted(self, block: Block) -> bool:
        """A cited claim that the audit doubts must not hide among supported ones."""
        return bool(block.cites) and self.ledger.doubt(block) is not None


def _repeated_parts(shown: Sequence[ShownPart]) -> dict[str, str]:
    ids = {(block.article, block.start): each.id for each in shown for block in each.part.blocks}
    repeated = {}
    for repeat in repeats_in(block for each in shown for block in each.part.blocks):
        later, first = (ids[block.article, block.start] for block in (repeat.block, repeat.first))
        if repeat.weight == 1 and later != first:
            repeated[later] = first
    return repeated


def introductions(shown: Sequence[ShownPart]) -> Iterator[tuple[str, list[str]]]:
    """Finds the paragraphs that end in a colon or only label a list, with what they introduce."""
    for position, (above, first) in enumerate(pairwise(shown)):
        last, kind = above.part.blocks[-1], first.part.blocks[0].kind
        is_label = kind == "bullet" and len(last.plain) <= _LONGEST_LABEL and last.plain[-1:] != "."
        if last.kind == "paragraph" and (last.plain.endswith(":") or is_label):
            below = []
            for item in shown[position + 1 : None if kind == "bullet" else position + 2]:
                is_beside = (item.part.article_id, item.part.place) == (
                    above.part.article_id,
                    above.part.place,
                )
                if not is_beside or item.part.blocks[0].kind != kind:
                    break
                below.append(item.id)
            if below:
                yield above.id, below


def heading_key(line: str) -> str:
    """Reduces a heading, with or without its markup, to the words by which it is compared."""
    return fold(re.sub(r"[#*_`\\]|\n[-=]+\s*$", "", line))


def linked_fragments(wiki: Wiki) -> set[tuple[str, str]]:
    """Finds each article's id with the headings and named blocks in it that links lead to."""
    found = set()
    for article in wiki.articles():
        origin = Target("article", article.head.id)
        for link in (link for block in article.blocks for link in block.links if link.fragment):
            if target := wiki.resolver.resolve(link.name, origin):
                for name in link.fragment.split("#"):
                    found.add((target.id, name if name[:1] == "^" else heading_key(name)))
                    found.add((target.id, heading_key(name.replace("-", " "))))
    return found
