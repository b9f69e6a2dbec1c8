"""Audits claims request by request, and commits the verdicts of each."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from functools import cache, partial

from daywiki.models.paid import PaidAnswer, PaidRequests
from daywiki.models.pricing import estimate_usd
from daywiki.models.steps import Steps, side_by_side
from daywiki.models.timing import estimate_seconds, request_seconds
from daywiki.storage.text import json_size
from daywiki.storage.writer import LOCK_WAIT_SECONDS, again_if_changed
from daywiki.tend.audit.checks import CheckedJudgement, checked_judgements
from daywiki.tend.audit.packing import Packer
from daywiki.tend.audit.recording import record_judgements
from daywiki.tend.audit.report import AuditEstimate, AuditReport
from daywiki.tend.audit.request import AuditAnswer, AuditPrompter, AuditRequest
from daywiki.tend.audit.retrieval import PassageSearch
from daywiki.tend.audit.selection import ClaimSelection, OpenClaim, most_useful_first
from daywiki.tend.audit.sources import SourceLogs
from daywiki.tend.listener import TendListener
from daywiki.wiki.adoption import open_ledger
from daywiki.wiki.changeset import ChangeSet
from daywiki.wiki.checkpoint import Checkpoint
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.values import Block
from daywiki.wiki.wiki import Wiki

Wanted = Callable[[Block], bool]

_ANSWER_BYTES_PER_CLAIM, _QUOTE_BYTES_PER_CLAIM = 100, 200
_LARGEST_CLAIM_SHARE = 0.4
_SECOND_READINGS = 0.2
"""What they add to the cost of adopted claims. It was less with logs in the wiki's language."""


def any_claim(block: Block) -> bool:
    return True


@dataclass
class _Quiet(TendListener):
    """Leaves the progress bar to the tasks of `tend`."""

    listener: TendListener

    def notice(self, message: str) -> None:
        self.listener.notice(message)

    def finished(self) -> None:
        self.listener.finished()


@dataclass
class _Shared:
    """What the auditors of one command have in common."""

    asked: set[str] = field(default_factory=set)
    """The hashes of the claims in the requests that are in flight."""
    logs: tuple[SourceLogs, Callable[[], PassageSearch]] | None = None


class Auditor:
    """Follows one list of claims at a time. Use it while holding `purpose_lock("tend")`."""

    def __init__(
        self,
        wiki: Wiki,
        requests: PaidRequests,
        listener: TendListener,
        shared: _Shared | None = None,
    ) -> None:
        self._wiki, self._requests, self._listener = wiki, requests, listener
        self._prompter = AuditPrompter(wiki)
        self._shared = shared or _Shared()
        self._waiting: dict[str, list[OpenClaim]] = {}
        self.report = AuditReport()

    def run(self, article_ids: Iterable[str], wanted: Wanted = any_claim) -> None:
        """Audits the wanted claims that have no verdict. Raises one of `STOPS` if it must stop."""
        self._begin(article_ids, wanted)
        side_by_side(self._requests, self._next_task)

    def within_task(
        self, article_ids: Iterable[str], wanted: Wanted, *, once: bool = False
    ) -> Steps[bool]:
        """Audits one request at a time, or only `once`. Returns whether it made a request."""
        own = Auditor(self._wiki, self._requests, _Quiet(self._listener), self._shared)
        own._begin(article_ids, wanted)
        has_asked = False
        while not (once and has_asked) and (task := own._next_task()):
            yield from task
            has_asked = True
        return has_asked

    def estimate(self, article_ids: Iterable[str], wanted: Wanted = any_claim) -> AuditEstimate:
        """Packs every request that `run` would make. It asks nothing and writes nothing."""
        self._plan(open_ledger(self._wiki), list(article_ids), wanted)
        articles: dict[str, None] = {}
        claims = requests = sent = written = 0
        while self._waiting:
            request = self._request_for(list(self._waiting.values()))
            asked = request.claims.values()
            articles |= dict.fromkeys(claim.article.head.id for claim in asked)
            claims, requests = claims + len(asked), requests + 1
            quoted = sum(claim.searched_logs is not None for claim in asked)
            readings = 1 + _SECOND_READINGS * quoted / len(asked)
            sent += int(
                readings * (self._prompter.fixed_bytes + json_size(request.question.prompt))
            )
            answer = _ANSWER_BYTES_PER_CLAIM * len(asked) + _QUOTE_BYTES_PER_CLAIM * quoted
            written += int(readings * answer)
            done = {claim.block.hash for claim in asked}
            for key in self._holding(done):
                self._wait(key, [c for c in self._waiting[key] if c.block.hash not in done])
        model, skipped = self._requests.settings.model, self.report.skipped
        cost = estimate_usd(model, sent, written) if requests else 0.0
        seconds = estimate_seconds(
            model, [request_seconds(1, written / max(1, requests))] * requests
        )
        return AuditEstimate(list(articles), claims, skipped, requests, cost, seconds)

    def _begin(self, article_ids: Iterable[str], wanted: Wanted) -> None:
        with self._wiki.writer.lock(LOCK_WAIT_SECONDS):
            self._wiki.refresh()
            self._plan(open_ledger(self._wiki, writing=True), list(article_ids), wanted)

    def _next_task(self) -> Steps[None] | None:
        if not (unasked := self._unasked()):
            return None
        self._requests.spending.check()
        self._show(unasked[0][0].article.head.id)
        return self._audit(self._request_for(unasked))

    def _show(self, article_id: str) -> None:
        done = self.report.claims
        self._listener.progress(article_id, done, done + self.report.remaining)

    def _audit(self, request: AuditRequest) -> Steps[None]:
        hashes, asked_at = {claim.block.hash for claim in request.claims.values()}, self._checkpoint
        self._shared.asked |= hashes
        answer = yield from self._requests.asking(request.question, AuditAnswer)
        with self._wiki.writer.lock(LOCK_WAIT_SECONDS):
            is_as_planned = self._store(request, answer, asked_at)
            self._shared.asked -= hashes
            if is_as_planned:
                self._reconsider(hashes)
            else:
                self._plan(self._ledger, self._article_ids, self._wanted)
        self._listener.finished()
        if self._shared.asked and self._waiting:
            self._show(next(iter(self._waiting)))

    def _plan(self, ledger: Ledger, article_ids: list[str], wanted: Wanted) -> None:
        wiki, room = self._wiki, self._prompter.room
        if not (self._shared.logs and self._shared.logs[0].is_current(ledger.forgotten)):
            logs = SourceLogs(wiki, ledger.forgotten)
            self._shared.logs = logs, cache(partial(PassageSearch, logs))
        logs, self._search = self._shared.logs
        self._ledger, self._checkpoint = ledger, Checkpoint(wiki)
        self._article_ids, self._wanted = article_ids, wanted
        model, largest = self._requests.settings.model, int(room * _LARGEST_CLAIM_SHARE)
        self._selection = ClaimSelection(ledger, logs, model, largest)
        self._packer = Packer(room, self._search, ProjectIndex(wiki))
        targets = filter(None, (wiki.resolver.resolve(key) for key in article_ids))
        ids = list(dict.fromkeys(target.id for target in targets if target.kind == "article"))
        claims = {key: own for key in ids if (own := self._open_claims(key))}
        order = most_useful_first(wiki, ledger, ids) if len(claims) > 1 else claims
        self._waiting = {key: claims[key] for key in order if key in claims}
        self._count()

    def _open_claims(self, article_id: str) -> list[OpenClaim]:
        return list(self._selection.open_claims(self._wiki.article(article_id), self._wanted))

    def _unasked(self) -> list[list[OpenClaim]]:
        """Returns each article's claims that are not in flight. The packer knows a list again."""
        asked = self._shared.asked
        rests = (
            (own, [claim for claim in own if claim.block.hash not in asked])
            for own in self._waiting.values()
        )
        return [own if len(rest) == len(own) else rest for own, rest in rests if rest]

    def _request_for(self, waiting: list[list[OpenClaim]]) -> AuditRequest:
        return AuditRequest(self._packer.pack(waiting), self._prompter, self._ledger.forgotten)

    def _store(
        self, request: AuditRequest, answer: PaidAnswer[AuditAnswer], asked_at: Checkpoint
    ) -> bool:
        """Commits an answer. Returns False if the wiki changed meanwhile, so the plan is stale."""
        wiki, listing = self._wiki, self._wiki.listing
        if is_outdated := self._checkpoint.is_outdated():
            wiki.close_caches()
            self._ledger = open_ledger(wiki, writing=True)
        wiki.refresh()
        is_as_planned = not is_outdated and wiki.listing == listing
        if asked_at.saw_forget():
            answer.write_off()
            return False
        judgements = list(checked_judgements(request, answer.value, self._search))
        answered = {judgement.claim.block.hash for judgement in judgements}
        left_out = {c.attempt for c in request.claims.values() if c.block.hash not in answered}

        def commit() -> list[CheckedJudgement]:
            changes = ChangeSet(wiki, "audit", self._ledger)
            fields = answer.accounting() | {"settled": sorted(left_out)}
            recorded = record_judgements(changes, judgements, **fields)
            changes.commit()
            for note in changes.notes:
                self._listener.notice(note)
            return recorded

        recorded = again_if_changed(commit)
        answer.acknowledge()
        for judgement in recorded:
            if not judgement.verdict.leads:
                self.report.add(judgement)
        self._checkpoint = Checkpoint(wiki)
        return is_as_planned

    def _reconsider(self, hashes: Set[str]) -> None:
        for article_id in self._holding(hashes):
            self._wait(article_id, self._open_claims(article_id))
        self._count()

    def _holding(self, hashes: Set[str]) -> list[str]:
        """Returns the waiting articles that have one of these claims."""
        waiting = self._waiting.items()
        return [key for key, own in waiting if any(claim.block.hash in hashes for claim in own)]

    def _wait(self, article_id: str, claims: list[OpenClaim]) -> None:
        if claims:
            self._waiting[article_id] = claims
        else:
            del self._waiting[article_id]

    def _count(self) -> None:
        self.report.remaining = sum(map(len, self._waiting.values()))
        self.report.skipped = len(self._selection.skipped)
