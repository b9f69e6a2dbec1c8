"""Checks a model's judgement of a claim, and turns it into a verdict with its evidence."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from daywiki.evidence.exact_values import SourceText
from daywiki.evidence.quotes import locate, widen
from daywiki.evidence.wording import is_unrelated
from daywiki.markdown.escaping import literal
from daywiki.markdown.parser import parse_fragment, plain_text
from daywiki.storage.text import printable, shorten
from daywiki.tend.audit.packing import Portion
from daywiki.tend.audit.request import AuditAnswer, AuditRequest, Judgement
from daywiki.tend.audit.retrieval import PassageSearch
from daywiki.tend.audit.selection import OpenClaim
from daywiki.tend.audit.sources import LoggedPassage
from daywiki.tend.audit.spellings import CODE_NAME, is_respelled, unknown_names
from daywiki.wiki.ledger import Verdict
from daywiki.wiki.values import LABEL_LENGTH

_LONGEST_CORRECTION, _MOST_SEARCHES = 600, 3
_DISTINCTIVE_CHARACTERS = 3
"""A shorter value, such as `12`, may stand in another passage by chance."""


class FoundQuote(NamedTuple):
    source: LoggedPassage
    words: str


@dataclass(frozen=True)
class CheckedJudgement:
    claim: OpenClaim
    verdict: Verdict
    quotes: list[FoundQuote] = field(default_factory=list)
    """The new citations of the claim, or those of its dispute."""
    dispute: str = ""


def checked_judgements(
    request: AuditRequest, answer: AuditAnswer, search: Callable[[], PassageSearch]
) -> Iterator[CheckedJudgement]:
    """Yields a result for each claim that the answer judges. Its last word on a claim counts."""
    portions = {claim: portion for portion in request.pack.portions for claim in portion.claims}
    judgements = {judgement.claim.strip("[] "): judgement for judgement in answer.verdicts}
    for name, claim in request.claims.items():
        if name in judgements:
            yield _JudgementCheck(
                claim, judgements[name], portions[claim], request, search
            ).result()


@dataclass(frozen=True)
class _JudgementCheck:
    claim: OpenClaim
    judgement: Judgement
    portion: Portion
    request: AuditRequest
    search: Callable[[], PassageSearch]

    def result(self) -> CheckedJudgement:
        match self.judgement.verdict:
            case "unsupported":
                return self._unsupported(self.judgement.doubted, self._leads())
            case "contradicted":
                return self._contradicted()
            case _ if self.claim.searched_logs is None:  # compile has checked its quotes
                return CheckedJudgement(self.claim, Verdict("supported"))
            case "supported":
                return self._supported()
            case "no_fact":
                shown = list(self.request.passages.values())
                if missing := self._missing_values(self.claim.text, shown):
                    return self._unsupported(missing)
                return CheckedJudgement(self.claim, Verdict("supported", no_fact=True))

    def _supported(self) -> CheckedJudgement:
        claim, quotes = self.claim, self._quotes()
        sources = [*claim.cited, *(quote.source for quote in quotes)]
        if len(quotes) < len(self.judgement.cites) or self._is_unrelated(sources):
            return self._unsupported(self._missing_values(claim.text, sources) if sources else [])
        missing = self._missing_values(claim.text, sources)
        while missing and (extra := self._quote_nearby(missing, sources)):
            quotes.append(extra)
            sources.append(extra.source)
            missing = self._missing_values(claim.text, sources)
        if missing:
            return self._unsupported(missing)
        new = [quote for quote in quotes if quote.source not in claim.cited]
        return CheckedJudgement(claim, Verdict("supported"), new)

    def _unsupported(self, words: Sequence[str], leads: Sequence[str] = ()) -> CheckedJudgement:
        verdict = Verdict("unsupported", self._spans(words), leads=list(leads))
        return CheckedJudgement(self.claim, verdict)

    def _leads(self) -> list[str]:
        """Runs the model's searches. If they find what it has not read, its quotes are kept too."""
        claim, shown = self.claim, {item.passage.id for item in self.request.passages.values()}
        if claim.leads or claim.searched_logs is None:
            return []
        searches = self.judgement.search[:_MOST_SEARCHES]
        rows = (self.search().leads(words, claim, self.portion.may_cite) for words in searches)
        found = [item for row in zip_longest(*rows) for item in row if item]
        if all(item.passage.id in shown for item in found):
            return []
        found = [quote.source for quote in self._quotes()] + found
        return list(dict.fromkeys(item.passage.id[:LABEL_LENGTH] for item in found))

    def _contradicted(self) -> CheckedJudgement:
        quotes = [quote for quote in self._quotes() if not self._is_outdated(quote.source)]
        if not quotes:
            return self._unsupported(self.judgement.doubted)
        text = literal(shorten(printable(self.judgement.correction), _LONGEST_CORRECTION))
        sources = [quote.source for quote in quotes]
        is_founded = not self._is_unrelated(sources, text)
        if not (text and is_founded) or self._missing_values(text, sources):
            text = literal(quotes[0].words)
        verdict = Verdict("contradicted", self._spans(self.judgement.doubted))
        return CheckedJudgement(self.claim, verdict, quotes, text)

    def _quotes(self) -> list[FoundQuote]:
        """Returns the judgement's quotes that pass the checks, widened to their clauses."""
        found = filter(
            None, (cite.found_in(self.request.passages) for cite in self.judgement.cites)
        )
        return [
            FoundQuote(source, widen(words, source.passage.text))
            for source, words in found
            if self.portion.may_cite(source)
        ]

    def _quote_nearby(self, values: list[str], sources: list[LoggedPassage]) -> FoundQuote | None:
        """Quotes a shown passage that has one of the values. Models seldom quote for a name alone.

        A number means little by itself, so it must stand in an entry that is quoted already.
        """
        shown = [x for x in self.request.passages.values() if self.portion.may_cite(x)]
        shown = [item for item in shown if item not in sources]
        entries = {source.entry.id for source in sources}
        nearby = [item for item in shown if item.entry.id in entries]
        quoted = "\n".join(source.evidence for source in sources)
        for value in (value for value in values if len(value) >= _DISTINCTIVE_CHARACTERS):
            name = value.removesuffix("()")
            for item in [*nearby, *shown] if re.search(r"[^\W\d]", name) else nearby:
                text = item.passage.text
                if name in text and value not in self._missing_values(self.claim.text, [item]):
                    return FoundQuote(item, widen(name, text))
            for name in filter(CODE_NAME.search, unknown_names(value, quoted)):
                for item in [*nearby, *shown]:
                    if name in item.passage.text and not unknown_names(name, item.evidence):
                        return FoundQuote(item, widen(name, item.passage.text))
        return None

    def _missing_values(self, markdown: str, sources: Sequence[LoggedPassage]) -> list[str]:
        """Returns the text's exact values that the sources lack. It may name their dates."""
        tokens, title = parse_fragment(markdown).tokens, self.claim.article.head.title
        times = [source.entry.time for source in sources if source.entry.time in markdown]
        text = "\n".join([*times, *(source.evidence for source in sources)])
        if markdown == self.claim.text:
            logs = {source.log_id for source in sources}
            text += "".join(f"\n{x.text}" for x in self.request.tool_lines if x.log_id in logs)
        dates: list[datetime.date | None] = [*sorted({source.date for source in sources})] or [None]
        first, *others = (SourceText(text, day).lacks(tokens, title) for day in dates)
        missing = (value for value in first if all(value in other for other in others))
        missing = (value for value in missing if value not in self.claim.linked_names)
        return [value for value in missing if not is_respelled(value, markdown, text)]

    def _is_unrelated(self, sources: Sequence[LoggedPassage], text: str = "") -> bool:
        """Also compares their entries as one text, since a summary may share one word with each."""
        texts = [source.evidence for source in sources]
        context = "\n".join(p.text for source in sources for p in source.entry.passages)
        claim = text or self.claim.block.plain
        together = ["\n".join([*texts, context])] if texts else []
        return all(is_unrelated(claim, evidence, context) for evidence in [*texts, *together])

    def _is_outdated(self, source: LoggedPassage) -> bool:
        """Tells whether a passage is older than the claim's source, which may have replaced it."""
        if self.claim.cited:
            return source.date < max(item.date for item in self.claim.cited)
        own_logs = self.claim.searched_logs or {}
        return source.log_id not in own_logs and any(source.date < day for day in own_logs.values())

    def _spans(self, stretches: Sequence[str]) -> list[tuple[int, int]]:
        """Finds words in the claim's plain text. If none is found, all of the claim is in doubt."""
        plain, spans = self.claim.block.plain, list[tuple[int, int]]()
        found = sorted(filter(None, (_span_of(words, plain) for words in stretches)))
        for start, end in found:
            if spans and start <= spans[-1][1] + 1:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return spans or [(0, len(plain))]


def _span_of(words: str, plain: str) -> tuple[int, int] | None:
    """Finds Markdown, or a table's cells, in plain text. A match of whole words comes first."""
    words = shorten(words, 2 * len(plain) + 100)
    readings = (words, plain_text(parse_fragment(words).tokens), words.replace("|", " "))
    spelled = next(filter(None, (locate(reading, plain) for reading in readings)), "")
    for pattern in (
        rf"(?<![\w.]){re.escape(spelled or words)}(?!\w)",
        re.escape(spelled.strip("`")),
    ):
        if (found := re.search(pattern, plain)) and found[0]:
            return found.span()
    return None
