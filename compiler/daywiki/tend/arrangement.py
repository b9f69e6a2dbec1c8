"""Gives every part of a task's articles its place, as an outline says and the rules allow."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from daywiki.markdown.escaping import literal
from daywiki.search.terms import terms
from daywiki.storage.text import fold, shorten, visible_line
from daywiki.tend.faults import as_name, invented_values
from daywiki.tend.folding import RefusedFold, folded_blocks
from daywiki.tend.material import Material, ShownPart, heading_key
from daywiki.tend.outline import Outline, OutlineArticle, OutlineItem, OutlineSection, Retirement
from daywiki.tend.parts import ArticlePart, Place
from daywiki.tend.retiring import retirement_refusal
from daywiki.wiki.editor import Text, written_block
from daywiki.wiki.history import history_line
from daywiki.wiki.names import slug
from daywiki.wiki.sections import takes_bullets
from daywiki.wiki.values import HISTORY, KEY_POINTS, Block


@dataclass(eq=False)
class Placement:
    """Lines at a place in an article, with the parts that they were made from."""

    place: Place
    lines: list[str]
    blocks: list[Block]
    cites: list[str]
    origins: list[ArticlePart]
    is_new_text: bool = False

    @classmethod
    def kept(cls, part: ArticlePart, place: Place) -> "Placement":
        return cls(place, part.lines, part.blocks, part.cites, [part])


@dataclass(eq=False)
class ArrangedArticle:
    id: str
    title: str = ""
    summary: str = ""
    placements: list[Placement] = field(default_factory=list)


class Arrangement:
    """Takes an outline that has no faults. What the rules refuse is kept as it was."""

    def __init__(self, outline: Outline, material: Material) -> None:
        self._material = material
        self.articles: dict[str, ArrangedArticle] = {}
        self.refusals: list[str] = []
        self.folded = 0
        self.retired: dict[ArticlePart, Placement | None] = {}
        """For each retired part, what made it obsolete."""
        proposed = [(self._start(article), article) for article in outline.articles]
        self.heirs = {key: self._heir(key, proposed) for key in material.cuts}
        """For each shown article, the one that takes its lists, and its links if it goes."""
        unshown = material.unshown()
        fixed = [shown.part for shown in material.shown.values() if shown.keeps_heading]
        # A section that is named like a heading which stays goes under that heading.
        staying = (part.place for part in (*unshown, *fixed) if part.place and part.is_claim)
        self._places = {heading_key(place[-1]): place for place in staying}
        self._placement_of: dict[str, Placement] = {}
        self._left_alone = _left_alone(outline)
        for arranged, article in proposed:
            for place, section in self._sections(article):
                for item in section.items:
                    self._place_item(item, arranged, place)
        self._place_unshown(unshown)
        # An introduction may only go once it is known whether its list goes.
        for retirement in sorted(outline.retired, key=lambda r: r.block in material.introduced):
            self._retire(retirement)
        self._join_introductions()
        # An article whose parts all had to stay elsewhere is not made.
        for key in self.articles.keys() - {heir.id for heir in self.heirs.values()}:
            if not self.articles[key].placements:
                del self.articles[key]

    def _start(self, article: OutlineArticle) -> ArrangedArticle:
        material, title = self._material, as_name(article.title)
        stem = posixpath.join(posixpath.dirname(material.task.articles[0]), slug(title))
        taken = set(
            map(fold, [*material.wiki.heads, *material.ledger.gone_articles(), *self.articles])
        )
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        key = article.target or next(name for name in names if fold(name) not in taken)
        summary = shorten(visible_line(article.summary), 400)
        summary = "" if invented_values(summary, material) else summary
        return self.articles.setdefault(key, ArrangedArticle(key, title, summary))

    def _heir(
        self, key: str, proposed: Sequence[tuple[ArrangedArticle, OutlineArticle]]
    ) -> ArrangedArticle:
        if key in self.articles or not self._material.is_whole:
            return self.articles.setdefault(key, ArrangedArticle(key))
        shares = Counter(
            arranged
            for arranged, article in proposed
            for section in article.sections
            for item in section.items
            for name in item.blocks
            if self._material.shown[name].part.article_id == key
        )
        return max((arranged for arranged, _ in proposed), key=shares.__getitem__)

    def _sections(self, article: OutlineArticle) -> Iterator[tuple[Place, OutlineSection]]:
        """A heading that starts with `###` goes under the section before it."""
        above: Place = ()
        for section in article.sections:
            name = as_name(section.heading)
            if name and above and section.heading.lstrip().startswith("###"):
                place: Place = (above[0], f"### {literal(name)}")
            else:
                place = (f"## {literal(name)}",) * bool(name)
            above = self._places.get(heading_key(name)) or place
            yield above, section

    def _place_item(self, item: OutlineItem, arranged: ArrangedArticle, place: Place) -> None:
        parts = [self._material.shown[name] for name in item.blocks]
        if parts and item.text.strip():
            homes = {self._home(shown, arranged, place) for shown in parts}
            try:
                if homes != {(arranged, place)}:
                    raise RefusedFold("one of its blocks must stay where it is")
                blocks = folded_blocks(item.text, parts, self._material)
                if self._strands_a_list(item, blocks[-1]):
                    raise RefusedFold("a list would lose its introduction")
            except RefusedFold as refusal:
                self.refusals.append(f"A fold of {_opening(parts[0])} was refused: {refusal}.")
            else:
                cites = list(dict.fromkeys(label for p in parts for label in p.part.cites))
                texts = [Text(block.text, cites, block.marker) for block in blocks]
                placement = _written(place, texts, [shown.part for shown in parts])
                arranged.placements.append(placement)
                self.folded += len(parts)
                self._placement_of.update(dict.fromkeys(item.blocks, placement))
                return
        for shown in parts:
            self._keep(shown, *self._home(shown, arranged, place))

    def _strands_a_list(self, fold: OutlineItem, last: Block) -> bool:
        lists = (self._material.introduced.get(name, []) for name in fold.blocks)
        is_needed = any(self._left_alone.intersection(below) for below in lists)
        return is_needed and last.kind == "paragraph" and not last.plain.endswith(":")

    def _join_introductions(self) -> None:
        """Puts an introduction back above its list, if the outline has parted them.

        The last goes first, since an introduction may introduce another.
        """
        for name, below in reversed(self._material.introduced.items()):
            lead = self._placement_of.get(name)
            items = [self._placement_of[x] for x in below if x in self._placement_of]
            if not lead or not items or lead in items:
                continue
            beside = [x for x in self._article_of(lead).placements if x.place == lead.place]
            if any(each in items for each in beside[beside.index(lead) + 1 :][:1]):
                continue
            if not lead.is_new_text and self._may_move(name):
                first = next((x for x in items if not _is_key_point(x.place)), items[0])
                self._move(lead, first, 0)
            else:
                for key in [x for x in below[::-1] if x in self._left_alone and self._may_move(x)]:
                    self._move(self._placement_of[key], lead, 1)

    def _rejoin_neighbour(self, shown: ShownPart) -> None:
        """Puts a part that has no place in the outline beside the one that it stood next to."""
        origin = shown.part.article_id, shown.part.place
        parts = self._material.shown.values()
        names = [each.id for each in parts if (each.part.article_id, each.part.place) == origin]
        at = names.index(shown.id)
        neighbours = [(name, 0) for name in names[at + 1 :]] + [
            (name, 1) for name in names[:at][::-1]
        ]
        for name, offset in neighbours if self._may_move(shown.id) else ():
            beside = self._placement_of.get(name)
            if beside and beside.place and _is_key_point(beside.place) == _is_key_point(origin[1]):
                self._move(self._placement_of[shown.id], beside, offset)
                return

    def _may_move(self, name: str) -> bool:
        shown = self._material.shown[name]
        return not (shown.keeps_heading or shown.keeps_article)

    def _article_of(self, placement: Placement) -> ArrangedArticle:
        return next(each for each in self.articles.values() if placement in each.placements)

    def _move(self, placement: Placement, neighbour: Placement, offset: int) -> None:
        self._article_of(placement).placements.remove(placement)
        placements = self._article_of(neighbour).placements
        placements.insert(placements.index(neighbour) + offset, placement)
        placement.place = neighbour.place

    def _home(
        self, shown: ShownPart, arranged: ArrangedArticle, place: Place
    ) -> tuple[ArrangedArticle, Place]:
        return (
            self.heirs[shown.part.article_id] if shown.keeps_article else arranged,
            shown.part.place if shown.keeps_heading else place,
        )

    def _keep(self, shown: ShownPart, arranged: ArrangedArticle, place: Place) -> None:
        self._placement_of[shown.id] = Placement.kept(shown.part, place)
        arranged.placements.append(self._placement_of[shown.id])

    def _place_unshown(self, parts: Sequence[ArticlePart]) -> None:
        """Leaves each under its heading. A line of History follows the claims that it is like."""
        for part in (part for part in parts if not _is_past(part)):
            self.heirs[part.article_id].placements.append(Placement.kept(part, part.place))
        self._vocabularies = {
            arranged: Counter(t for p in arranged.placements for t in _terms(p.blocks, claims=True))
            for arranged in self.articles.values()
            if arranged.placements
        }
        for part in filter(_is_past, parts):
            self._nearest(part).placements.append(Placement.kept(part, part.place))

    def _nearest(self, part: ArticlePart) -> ArrangedArticle:
        heir, words = self.heirs[part.article_id], _terms(part.blocks, claims=False)
        shared = {
            arranged: sum(known[word] / (known[word] + 1) for word in words)
            for arranged, known in self._vocabularies.items()
        }
        return max([heir, *shared], key=lambda arranged: shared.get(arranged, 0))

    def _retire(self, retirement: Retirement) -> None:
        shown = self._material.shown[retirement.block]
        by = retirement.by if retirement.why != "passing" else None
        later, successor = self._material.shown.get(by or ""), self._placement_of.get(by or "")
        refusal = retirement_refusal(retirement.why, shown, later if successor else None)
        below = map(self._placement_of.get, self._material.introduced.get(shown.id, []))
        if any(item and not item.is_new_text for item in below):
            refusal = "it introduces a block that stays"
        part = shown.part
        if refusal or not shown.dates:
            self.refusals.append(f"{_opening(shown)} was not retired: {refusal}.")
            self._keep(shown, self.heirs[part.article_id], part.place)
            self._rejoin_neighbour(shown)
            return
        until = max(shown.dates[1], ((later and later.dates) or shown.dates)[1])
        reason = _reason(retirement, successor)
        line = Text(history_line(part.text, shown.dates[0], until, reason), part.cites, "- ")
        self._nearest(part).placements.append(_written((f"## {HISTORY}",), [line], [part]))
        self.retired[part] = successor


def _left_alone(outline: Outline) -> set[str]:
    """Returns the blocks that keep their words outside Key Points, where each stands by itself."""
    sections = (section for article in outline.articles for section in article.sections)
    items = (item for s in sections if not _is_key_point((s.heading,)) for item in s.items)
    return {name for item in items if not item.text.strip() for name in item.blocks}


def _is_key_point(place: Place) -> bool:
    return list(map(heading_key, place)) == [heading_key(KEY_POINTS)]


def _written(place: Place, texts: Sequence[Text], origins: list[ArticlePart]) -> Placement:
    marker = "- " if place and takes_bullets(heading_key(place[-1])) else ""
    placement = Placement(place, [], [], list(texts[0].cites), origins, is_new_text=True)
    for text in texts:
        lines, block = written_block(text, marker)
        in_one_list = placement.blocks and placement.blocks[-1].marker and block.marker
        placement.lines += [""] * bool(placement.blocks and not in_one_list) + lines
        placement.blocks.append(block)
    return placement


def _reason(retirement: Retirement, successor: Placement | None) -> str:
    if not successor:
        return "passing state"
    where = f"under {successor.place[-1].lstrip('# ')}" if successor.place else "in the lead"
    return f"{'repeats' if retirement.why == 'repeat' else 'made obsolete by'} a claim {where}"


def _is_past(part: ArticlePart) -> bool:
    return bool(part.blocks and part.blocks[0].period)


def _terms(blocks: Sequence[Block], *, claims: bool) -> set[str]:
    return {term for b in blocks if b.is_claim or not claims for term in terms(b.plain)}


def _opening(shown: ShownPart) -> str:
    return f"“{shorten(shown.part.blocks[0].plain, 50)}”"
