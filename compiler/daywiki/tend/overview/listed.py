"""Words a project's open disputes and the open items of its logs as lines of its overview.

Each line links to its log, so a public site drops it.
"""

from collections.abc import Iterator, Set
from itertools import islice
from typing import NamedTuple

from daywiki.activity.values import OpenItem
from daywiki.markdown.escaping import literal, wikilink
from daywiki.storage.text import one_line, shorten
from daywiki.tend.overview.claims import ProjectClaims, is_unpublished
from daywiki.wiki.editor import Text, written_block
from daywiki.wiki.forgotten import without_forgotten
from daywiki.wiki.history import disputes_in
from daywiki.wiki.provenance import without_attribution
from daywiki.wiki.values import DISPUTED, Block, Citation
from daywiki.wiki.visibility import has_spanning_comment
from daywiki.wiki.wiki import Wiki

_MOST_DISPUTES, _LONGEST_DISPUTE = 5, 200
_MOST_ACTIONS, _LONGEST_ACTION, _LONGEST_QUOTE = 12, 300, 60


class ListedLine(NamedTuple):
    markdown: str
    citations: list[Citation]

    @property
    def hash(self) -> str:
        return written_block(Text(self.markdown, [], "- "), "")[1].hash


def action_lines(wiki: Wiki, items: list[OpenItem], forgotten: Set[str]) -> Iterator[ListedLine]:
    """Copies the first items. One more line says so if there are others."""
    for number, item in enumerate(items[: _MOST_ACTIONS + 1]):
        log = without_forgotten(wiki.log(item.path.removesuffix(".md")), forgotten)
        text = literal(shorten(item.text, _LONGEST_ACTION))
        if number == _MOST_ACTIONS and len(items) > number + 1:
            text = "More items are open from this day and before. `daywiki todo` lists them."
        found = ((e, p) for e in log.entries for p in e.passages if p.id.startswith(item.label))
        for entry, passage in islice(found, 1):
            words = without_attribution(passage.open_text).removeprefix("[ ]")
            quote = shorten(words, _LONGEST_QUOTE).rstrip("… ")
            cited = Citation(passage.id, log.head.id, entry.time, quote, 0, 0)
            yield ListedLine(f"{wikilink(log.head.id, str(item.date))}: {text}", [cited])


def _side(block: Block) -> str:
    return shorten(one_line(block.plain.removeprefix(DISPUTED)), _LONGEST_DISPUTE)


def dispute_lines(wiki: Wiki, claims: ProjectClaims) -> list[ListedLine]:
    """Returns the newest."""
    paths = {item.path for item in claims.open_items if item.kind == "dispute"}
    ids = (key for key in claims.article_ids if wiki.heads[key].path in paths)
    dated = []
    for article in (wiki.article(key) for key in ids if not has_spanning_comment(wiki, key)):
        for _, contested, (*_, block) in disputes_in(article):
            cited = [article.citations[x] for x in block.cites if x in article.citations]
            target = wiki.resolver.find(cited[-1].log) if cited else None
            log = wiki.log_heads.get(target.id) if target else None
            is_usable = all(map(claims.is_own, cited)) and not is_unpublished(block, article)
            if log and log.date and is_usable:
                words = _side(block)
                if not contested.disputes and claims.may_show(contested, article):
                    words = f"“{_side(contested)}” against “{words}”"
                where = wikilink(article.head.id)
                text = f"{wikilink(log.id, str(log.date))}: Settle a dispute in {where}"
                dated.append((log.date, ListedLine(f"{text}: {literal(words)}", cited)))
    return [line for _, line in sorted(dated, key=lambda x: x[0], reverse=True)[:_MOST_DISPUTES]]
