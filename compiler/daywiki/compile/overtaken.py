"""Finds the parts of an answer that another answer has overtaken since the request was made."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from daywiki.compile.destinations import Destination, Names
from daywiki.compile.glimpses import awaited_passages
from daywiki.compile.job import Job
from daywiki.search.similarity import cosine, vectors_of
from daywiki.search.terms import terms
from daywiki.storage.text import fold
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.proposals import Answer
from daywiki.wiki.rejected import Rejection
from daywiki.wiki.values import Block, cited_labels
from daywiki.wiki.wiki import Wiki

_REASON = "while you answered, another log was written into"
_REMEDY = "so edit that, superseding what is now false, or repeat the edit if its topic is another"
_ALIKE_TEXTS, _ALIKE_TITLES = 0.15, 0.6
_GIVEN_UP = re.compile(
    r"\b(?:replac(?:e[sd]?|ing)|dropp(?:ed|ing)|abandon\w*|revert\w*|no longer|instead of"
    r"|(?:mov|switch|migrat)\w+ (?:away from|from|off))\s+([^,.:;()]+)",
    re.IGNORECASE,
)
_NAMING_TERMS = 2


class Overtaken:
    """Compares an answer with the claims that were compiled after its request was made."""

    def __init__(self, job: Job, answer: Answer, wiki: Wiki, ledger: Ledger) -> None:
        self._job, self._wiki = job, wiki
        self.reasons: dict[str, str] = {}
        """Why the edits of each article must go back to the model."""
        self.to_show: dict[str, list[str]] = {}
        """The hashes of the claims that the model must then see, by article."""
        self._unseen = self._unseen_claims(ledger)
        if self._unseen:
            destinations = Names(wiki, ledger).destinations(answer)
            self._compare([each for each in destinations if _writes_text(each)])

    def explained(self, rejection: Rejection) -> Rejection:
        """Puts the reason first where an edit of an overtaken article failed a check as well."""
        reason = self.reasons.get(rejection.article_id)
        if not reason or rejection.is_final or is_overtaken(rejection):
            return rejection
        return replace(rejection, reason=f"{reason}; also, {rejection.reason}")

    def _unseen_claims(self, ledger: Ledger) -> dict[str, list[Block]]:
        if self._job.records_seen is None:
            return {}
        hashes = defaultdict(set)
        for record in ledger.records[self._job.records_seen :]:
            for key, written in record.articles.items() if record.author == "model" else ():
                hashes[key].update(written.blocks)
        present = (key for key in hashes if key in self._wiki.heads)
        claims = {
            key: [b for b in self._wiki.article(key).claims() if b.hash in hashes[key]]
            for key in present
        }
        return {key: blocks for key, blocks in claims.items() if blocks}

    def _compare(self, destinations: list[Destination]) -> None:
        heads, shown = self._wiki.heads, self._job.request.shown if self._job.request else []
        # The shown articles only tell which words are common.
        texts = {("shown", article.id): [b.text for b in article.blocks] for article in shown}
        for key, blocks in self._unseen.items():
            texts["unseen", key] = [heads[key].title, *(block.plain for block in blocks)]
        for each in destinations:
            texts["new", each.id] = [each.title, *(edit.text for edit in each.proposal.edits)]
        vectors = vectors_of({key: Counter(terms(" ".join(own))) for key, own in texts.items()})
        known = {word for (kind, _), own in vectors.items() if kind == "shown" for word in own}
        near = list(filter(self._is_of_its_project, self._unseen))
        for destination in destinations:
            vector = vectors["new", destination.id]
            given_up = [words for words in self._given_up(destination) if not words <= known]
            awaited = awaited_passages([destination.proposal], self._job.glimpses)
            rivals = [
                key
                for key in self._unseen
                if key == destination.id
                or awaited & cited_labels(self._unseen[key])
                or (destination.is_new and _are_alike(destination.title, heads[key].title))
                or (key in near and cosine(vector, vectors["unseen", key]) >= _ALIKE_TEXTS)
                or (key in near and self._mentions(key, given_up))
            ]
            if rivals:
                self.reasons[destination.id] = f"{_REASON} {', '.join(rivals[:2])}, {_REMEDY}"
                self.to_show |= {key: [b.hash for b in self._unseen[key]] for key in rivals}

    def _given_up(self, destination: Destination) -> list[set[str]]:
        """Returns the words for each thing that its passages give up, as in "replacing Redis".

        A reversal may have no other word in common with the claim that it reverses.
        """
        batch = self._job.batch
        cited = {key for edit in destination.proposal.edits for key in batch.cited_by(edit)}
        texts = (passage.text for passage in batch.passages() if passage.id in cited)
        named = (terms(phrase) for text in texts for phrase in _GIVEN_UP.findall(text))
        return [set(words[:_NAMING_TERMS]) for words in named if words]

    def _mentions(self, article_id: str, things: list[set[str]]) -> bool:
        claims = (set(terms(block.plain)) for block in self._unseen[article_id] if things)
        return any(words <= claim for claim in claims for words in things)

    def _is_of_its_project(self, article_id: str) -> bool:
        ours = {fold(excerpt.project) for excerpt in self._job.batch.excerpts}
        theirs = set(map(fold, ProjectIndex(self._wiki).of_article(article_id)))
        return "" in ours or not theirs or not ours.isdisjoint(theirs)


def is_overtaken(rejection: Rejection) -> bool:
    return rejection.reason.startswith(_REASON)


def _writes_text(destination: Destination) -> bool:
    return bool(destination.id) and any(e.op != "confirm" for e in destination.proposal.edits)


def _are_alike(one_title: str, other_title: str) -> bool:
    one, other = set(terms(one_title)), set(terms(other_title))
    return len(one & other) >= _ALIKE_TITLES * max(1, len(one | other))
