"""Chooses the claims that need a verdict, and the order of their articles."""

import datetime
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from daywiki.config.settings import ModelSettings
from daywiki.evidence.wording import content_words
from daywiki.graph.links import LinkGraph
from daywiki.privacy.phrases import text_without_forgotten
from daywiki.storage.text import digest, shorten
from daywiki.tend.audit.sources import LoggedPassage, SourceLogs, ToolLine, size_in_request
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.values import LABEL_LENGTH, Article, Block, cited_labels
from daywiki.wiki.wiki import Wiki

_FEWEST_KEPT_WORDS = 4
_ATTEMPTS = 2
"""How often one model is asked about a claim that its answers leave out."""
_FEW_ARTICLES = 10
"""Up to here, the order is not worth reading the whole wiki for its links."""
_EXACT_VALUE = re.compile(r"`|\d|://")
_ERROR_TEXT = re.compile(r'[`"“]([^`"”\n]{8,200})[`"”]|\b([A-Z]+_[A-Z]+)\b')
_HALF_AGE_DAYS = 60
_LONGEST_INTRODUCTION = 200


@dataclass(frozen=True, eq=False)
class OpenClaim:
    """A claim that has no verdict, or none that is final."""

    article: Article
    block: Block
    text: str
    """Its Markdown, without forgotten phrases."""
    cited: list[LoggedPassage]
    edited: list[str]
    """The labels of the passages that it cites and that their logs no longer have."""
    searched_logs: dict[str, datetime.date] | None
    """The logs to search first, with their dates. None if only `cited` counts."""
    attempt: str
    """The ledger's `settled` gets this key if an answer leaves the claim out."""
    tool_lines: list[ToolLine]
    """Of each searched log, a tool's line that has the claim's code, such as `FLUSH_ERROR`."""
    leads: list[str]
    """The `leads` of its verdict, if this is its second reading."""

    @cached_property
    def size(self) -> int:
        return size_in_request(self.text + self.introduction)

    @cached_property
    def introduction(self) -> str:
        """In a second reading, the line that leads into its list, which is not asked again."""
        if not self.leads or self.block.kind != "bullet":
            return ""
        above = [
            b for b in self.article.blocks if b.start < self.block.start and b.kind != "bullet"
        ]
        is_lead = above and above[-1].section == self.block.section and above[-1].plain[-1:] == ":"
        return shorten(above[-1].plain, _LONGEST_INTRODUCTION) if is_lead else ""

    @property
    def linked_names(self) -> set[str]:
        """The ids and file names of the articles that its article links to. No log needs them."""
        ids = {link.name for block in self.article.blocks for link in block.links}
        return {name for key in ids for name in (key, key.rpartition("/")[2]) if "-" in name}

    @property
    def heading(self) -> str:
        heading = self.article.heading_above(self.block)
        return heading.text if heading and heading.level > 1 else ""


class ClaimSelection:
    def __init__(self, ledger: Ledger, logs: SourceLogs, model: ModelSettings, room: int) -> None:
        """`room` is the size of the largest claim that a request can hold."""
        self._ledger, self._logs, self._model, self._room = ledger, logs, model, room
        self.skipped: set[str] = set()
        """Hashes of the claims seen so far that need a verdict but cannot get one."""

    def open_claims(self, article: Article, wanted: Callable[[Block], bool]) -> Iterator[OpenClaim]:
        for block in filter(wanted, () if article.head.draft else article.claims()):
            if self._is_auditable(block) and self._needs_verdict(block, article):
                if (claim := self._claim(block, article)) and claim.size <= self._room:
                    yield claim
                else:
                    self.skipped.add(block.hash)

    def _is_auditable(self, block: Block) -> bool:
        """A dispute is left out, as it waits for the owner anyway."""
        is_generated = self._ledger.author(block) in ("model", "adopted")
        return is_generated and bool(block.plain) and not block.disputes

    def _needs_verdict(self, block: Block, article: Article) -> bool:
        verdict = self._ledger.verdict(block)
        if not verdict or verdict.leads:
            return True
        return not set(self._edited(block, article)) <= set(verdict.edited)

    def _cited_logs(self, block: Block, article: Article) -> dict[str, str]:
        """Returns the log of each citation, by label. Logs that are not there are left out."""
        citations = (article.citations[x] for x in block.cites if x in article.citations)
        return {c.label: log_id for c in citations if (log_id := self._logs.named(c.log))}

    def _edited(self, block: Block, article: Article) -> list[str]:
        cited = self._cited_logs(block, article).items()
        return [x[:LABEL_LENGTH] for x, log_id in cited if not self._logs.cited(log_id, x)]

    def _claim(self, block: Block, article: Article) -> OpenClaim | None:
        """Returns None if this clone lacks the claim's logs, or the model keeps skipping it."""
        logs, ledger, sources = self._logs, self._ledger, article.head.sources
        model, cited_logs = self._model, self._cited_logs(block, article)
        keys = (digest(block.hash, model.backend, model.model, str(n)) for n in range(_ATTEMPTS))
        attempt = next((key for key in keys if key not in ledger.settled), None)
        cited = [item for x, log_id in cited_logs.items() if (item := logs.cited(log_id, x))]
        edited = self._edited(block, article)
        earlier = [self._cited_logs(line, article) for line in _forerunners(block, article)]
        own_logs = [log_id for each in (cited_logs, *earlier) for log_id in each.values()]
        searched = logs.dates(own_logs) if edited or earlier else None
        if ledger.author(block) == "adopted" or not block.cites:
            searched = (searched or {}) | logs.dates(filter(None, map(logs.source, sources)))
            has_logs = bool(searched or cited or (not sources and logs.ids()))
        else:
            has_logs = len(cited_logs) == len(block.cites)
        if not (attempt and has_logs):
            return None
        text = text_without_forgotten(block.text, ledger.forgotten)
        lines = [line for log_id in searched or () for line in self._tool_lines(log_id, block)]
        verdict = ledger.verdict(block)
        cited, leads = list(dict.fromkeys(cited)), verdict.leads if verdict else []
        return OpenClaim(article, block, text, cited, edited, searched, attempt, lines, leads)

    def _tool_lines(self, log_id: str, claim: Block) -> Iterator[ToolLine]:
        for spelled in _ERROR_TEXT.findall(claim.text):
            lines = (
                line for line in self._logs.tool_lines(log_id) if "".join(spelled) in line.text
            )
            yield from islice(lines, 1)


def _forerunners(claim: Block, article: Article) -> Iterator[Block]:
    """Yields the lines of History that may hold the citations of words that the claim has kept.

    A wiki of format 1 left all of a superseded block's citations in History.
    """
    lines = [x for x in article.blocks if x.period and cited_labels([x]) - cited_labels([claim])]
    words = content_words(claim.plain) if lines else set()
    for line in lines:
        shared = len(words & (own := content_words(line.plain)))
        if shared >= max(_FEWEST_KEPT_WORDS, min(len(words), len(own)) / 3):
            yield line


def most_useful_first(wiki: Wiki, ledger: Ledger, article_ids: Sequence[str]) -> list[str]:
    """Sorts articles by links to them, age, and their share of adopted claims and exact values.

    An audit changes none of these, so a run that resumes has the order of the one that stopped.
    """
    backlinks = LinkGraph.of(wiki).backlinks if len(article_ids) > _FEW_ARTICLES else {}
    days = {key: wiki.heads[key].updated or datetime.date.min for key in article_ids}
    newest = max(days.values(), default=datetime.date.min)

    def usefulness(article_id: str) -> float:
        claims = [block for block in wiki.article(article_id).claims() if not block.disputes]
        risks = [
            (1 + 2 * (ledger.author(block) == "adopted"))
            * (1 + bool(_EXACT_VALUE.search(block.text)))
            for block in claims
        ]
        recency = 1 / (1 + (newest - days[article_id]).days / _HALF_AGE_DAYS)
        readers = math.log(3 + len(backlinks.get(article_id, ())))
        return readers * (1 + recency) * sum(risks) / max(1, len(risks))

    return sorted(article_ids, key=lambda key: (-usefulness(key), key))
