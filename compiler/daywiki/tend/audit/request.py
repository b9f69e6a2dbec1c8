"""Renders a pack of claims and passages as a request, and defines the answer."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Literal

from msgspec import Struct, field

from daywiki.errors import DaywikiError
from daywiki.evidence.quotes import is_telling, locate
from daywiki.models import Question
from daywiki.models.prompts import Prompts, prompt_room
from daywiki.privacy.phrases import text_without_forgotten
from daywiki.storage.text import json_size
from daywiki.tend.audit.packing import Pack
from daywiki.tend.audit.sources import LoggedPassage, by_entry, numbered
from daywiki.wiki.wiki import Wiki

_MOST_TOOL_LINES = 6
_MARGIN = 0.97
"""Sizes are estimated while a request is packed, so a little room is kept free."""


class QuotedPassage(Struct):
    passage: str
    """The passage's id, such as p12."""
    quote: str
    """One unbroken stretch of that passage, copied exactly, in its own language."""

    def found_in(self, shown: Mapping[str, LoggedPassage]) -> tuple[LoggedPassage, str] | None:
        """Returns its passage and its words as they stand there, if they pass the checks."""
        source = shown.get(self.passage.strip("[] "))
        words = locate(self.quote, source.passage.text) if source else ""
        return (
            (source, words) if source and words and is_telling(words, source.passage.text) else None
        )


class Judgement(Struct, kw_only=True):
    claim: str
    """The claim's id, such as c3."""
    cites: list[QuotedPassage] = field(default_factory=list)
    """The passages that support the claim, or the one that contradicts it."""
    doubted: list[str] = field(default_factory=list)
    """Each stretch of the claim that the passages lack or deny, copied exactly from the claim."""
    verdict: Literal["supported", "unsupported", "contradicted", "no_fact"]
    correction: str = ""
    """Only for `contradicted`: what the passage says, as one sentence in the claim's language."""
    search: list[str] = field(default_factory=list)
    """Only for `unsupported`: for each missing fact, the words that its passage would have."""


class AuditAnswer(Struct):
    verdicts: list[Judgement] = field(default_factory=list)
    """One for each claim, in order."""


class AuditPrompter:
    def __init__(self, wiki: Wiki) -> None:
        self.render = Prompts(wiki.root).render
        self.system = self.render("audit-system")
        self.limit = prompt_room(wiki.settings, self.system, AuditAnswer)
        self.fixed_bytes = wiki.settings.compile.request_kb * 1000 - self.limit
        frame = self.render("audit-request", entries=[], tool_lines=[], articles=[])
        self.room = int((self.limit - json_size(frame)) * _MARGIN)
        """The bytes that claims and passages may take."""


class AuditRequest:
    def __init__(self, pack: Pack, prompter: AuditPrompter, forgotten: set[str]) -> None:
        self.pack, self._prompter = pack, prompter
        self._clean = partial(text_without_forgotten, fingerprints=forgotten)
        self.claims = {f"c{number}": claim for number, claim in enumerate(pack.claims, 1)}
        cited = {x for portion in pack.portions for own in portion.claims.values() for x in own}
        shown = list(pack.passages)
        lines = dict.fromkeys(line for claim in pack.claims for line in claim.tool_lines)
        self.tool_lines = sorted(list(lines)[:_MOST_TOOL_LINES])
        while (excess := json_size(prompt := self._render(shown)) - prompter.limit) > 0:
            while excess > 0 and shown and shown[-1] not in cited:
                excess -= shown.pop().size
            if excess > 0 and self.tool_lines:
                self.tool_lines = []
            elif excess > 0:
                raise DaywikiError(
                    f"The claims of {pack.claims[0].article.head.path} do not fit in a request "
                    "with their passages. Raise `compile.request_kb` in daywiki.toml."
                )
        self._prompt = prompt

    @cached_property
    def question(self) -> Question:
        claims = [claim for article in self._articles() for claim in article["claims"]]
        passages = [
            {"id": name, "log": f"{item.log_id}.md", "text": item.passage.text}
            for name, item in self.passages.items()
        ]
        return Question(
            self._prompter.system, self._prompt, {"claims": claims, "passages": passages}
        )

    def _render(self, shown: list[LoggedPassage]) -> str:
        self.passages = numbered(shown)
        entries = by_entry(self.passages)
        return self._prompter.render(
            "audit-request", entries=entries, tool_lines=self.tool_lines, articles=self._articles()
        )

    def _articles(self) -> list[dict[str, Any]]:
        claim_ids = {claim: name for name, claim in self.claims.items()}
        passage_ids = {item: name for name, item in self.passages.items()}
        articles = []
        for portion in self.pack.portions:
            head = next(iter(portion.claims)).article.head
            claims = [
                {
                    "id": claim_ids[claim],
                    "article": self._clean(head.id),
                    "section": self._clean(claim.heading),
                    "text": claim.text,
                    "under": self._clean(claim.introduction),
                    "cites": [passage_ids[item] for item in cited if item in passage_ids],
                    "needs_quotes": claim.searched_logs is not None,
                    "is_last_try": bool(claim.leads),
                }
                for claim, cited in portion.claims.items()
            ]
            articles.append({"title": self._clean(head.title), "claims": claims})
        return articles
