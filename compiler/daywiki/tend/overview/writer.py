"""Does one overview task: checks the open items and the claims, asks and commits the page."""

from collections.abc import Callable

from msgspec.structs import replace

from daywiki.models.paid import PaidAnswer, PaidRequests
from daywiki.models.pricing import estimate_usd
from daywiki.models.steps import Steps
from daywiki.storage.text import counted, json_size
from daywiki.storage.writer import LOCK_WAIT_SECONDS, ChangedMeanwhile
from daywiki.tend.audit.auditor import Auditor
from daywiki.tend.overview.ended import EndingsAnswer, EndingsRequest
from daywiki.tend.overview.page import OverviewPage
from daywiki.tend.overview.request import OverviewAnswer, OverviewRequest
from daywiki.tend.overview.selection import LIST_ONLY
from daywiki.tend.overview.state import UNSOURCED, OverviewState
from daywiki.tend.overview.statements import CheckedOverview, checked_overview
from daywiki.tend.report import ListedTask, TendReport
from daywiki.tend.task import TendTask, storing
from daywiki.wiki.adoption import open_ledger
from daywiki.wiki.changeset import ChangeSet
from daywiki.wiki.checkpoint import Checkpoint
from daywiki.wiki.editor import UnsafeEdit
from daywiki.wiki.values import Block
from daywiki.wiki.wiki import Wiki

_MOST_AUDITS = 6
"""Requests for the chosen claims that have no citation. Those that are left count as unsourced."""
_ANSWER_BYTES, _ENDINGS_BYTES = 10_000, 1500


def is_audited_statement(block: Block) -> bool:
    """An unsourced statement is left to `audit`, since its claims come first."""
    return not block.text.endswith(UNSOURCED)


class OverviewWriter:
    def __init__(
        self, wiki: Wiki, requests: PaidRequests, auditor: Auditor, report: TendReport
    ) -> None:
        self._wiki, self._requests, self._auditor, self._report = wiki, requests, auditor, report

    def do(self, task: TendTask) -> Steps[TendTask | None]:
        """Makes at most one request. Returns the task again if it needs another."""
        wiki = self._wiki
        if (yield from self._check_items(task)):
            return task
        yield from self._requests.turn()
        with wiki.writer.lock(LOCK_WAIT_SECONDS):
            wiki.refresh()
            changes = ChangeSet(wiki, "tend")
            state = OverviewState(wiki, changes.ledger, task.project)
            if task.reason in LIST_ONLY and state.article and state.may_write:
                self._renew_actions(task, state, changes)
                return None
            request, checkpoint = OverviewRequest(state), Checkpoint(wiki)
            if not (state.may_write and request.is_worth_asking):
                self._end(changes, task)
                return None
            question = request.question(task)
        if task.audits < _MOST_AUDITS and not task.faults and (yield from self._audit(request)):
            with wiki.writer.lock(LOCK_WAIT_SECONDS):
                return self._end(
                    ChangeSet(wiki, "tend"), task, replace(task, audits=task.audits + 1)
                )
        answer = yield from self._requests.asking(question, OverviewAnswer)
        with wiki.writer.lock(LOCK_WAIT_SECONDS):
            if checkpoint.is_outdated():
                wiki.close_caches()
            wiki.refresh()
            changes = ChangeSet(wiki, "tend")
            request = OverviewRequest(OverviewState(wiki, changes.ledger, task.project))
            is_same = request.state.may_write and request.question(task) == question
            if checkpoint.saw_forget() or not is_same:
                answer.write_off()
                return task
            try:
                again = self._conclude(task, answer, request, changes)
            except ChangedMeanwhile:
                answer.write_off(keep=True)
                return task
            answer.acknowledge()
        return again

    def estimate(self, task: TendTask) -> tuple[int, float | None]:
        """Returns the number of requests and their cost, with the audits before and after."""
        state = OverviewState(self._wiki, open_ledger(self._wiki), task.project)
        checks, sent, planned = 0, 0, set[str]()
        while (endings := EndingsRequest(state, planned)).items:
            checks += 1
            sent += json_size(endings.question.system + endings.question.prompt)
            planned.update(endings.keys)
        model, answered = self._requests.settings.model, checks * _ENDINGS_BYTES
        if task.reason in LIST_ONLY:
            return checks, estimate_usd(model, sent, answered) if checks else 0.0
        request = OverviewRequest(state)
        question = request.question(task)
        audit = self._auditor.estimate(request.article_ids, _uncited_in(request))
        audits = min(audit.requests, _MOST_AUDITS)
        sent += 2 * json_size(question.system + question.prompt)
        cost = estimate_usd(model, sent, answered + 3 * _ANSWER_BYTES // 2)
        audit_cost = (audit.cost_usd or 0) * audits / max(1, audit.requests)
        return 2 + checks + audits, None if cost is None else cost + audit_cost

    def _check_items(self, task: TendTask) -> Steps[bool]:
        """Makes one request about the open items, if a later passage may have ended any."""
        wiki = self._wiki
        yield from self._requests.turn()
        with wiki.writer.lock(LOCK_WAIT_SECONDS):
            wiki.refresh()
            request = EndingsRequest(OverviewState(wiki, open_ledger(wiki), task.project))
            checkpoint = Checkpoint(wiki)
        if not request.items:
            return False
        answer = yield from self._requests.asking(request.question, EndingsAnswer)
        with wiki.writer.lock(LOCK_WAIT_SECONDS):
            if checkpoint.saw_forget():
                wiki.close_caches()
                answer.write_off()
                return True
            wiki.refresh()
            changes, ended = ChangeSet(wiki, "tend"), request.ended_by(answer.value)
            changes.record(ended=ended, settled=request.keys, **answer.accounting())
            self._end(changes, task, task)
            answer.acknowledge()
        self._report.ended += [item.id for item, _ in request.items.values() if item.label in ended]
        return True

    def _audit(self, request: OverviewRequest) -> Steps[bool]:
        """Makes one request about the shown claims without citations, if any needs a verdict."""
        if all(claim.block.cites for claim in request.claims.values()):
            return False
        wanted = _uncited_in(request)
        return (yield from self._auditor.within_task(request.article_ids, wanted, once=True))

    def _conclude(
        self,
        task: TendTask,
        answer: PaidAnswer[OverviewAnswer],
        request: OverviewRequest,
        changes: ChangeSet,
    ) -> TendTask | None:
        state, report = request.state, self._report
        checked = checked_overview(answer.value, request)
        fields = answer.accounting() | {"rejected": len(checked.refusals)}
        if not (faults := _faults(checked, state)):
            try:
                page = OverviewPage(state, changes)
                page.replace_statements(checked.lines, request)
                page.replace_actions()
                page.finish(settled=request.keys, **fields)
            except UnsafeEdit as error:
                changes, faults = ChangeSet(self._wiki, "tend"), [str(error)]
        if faults:
            changes.record(settled=request.keys if task.faults else [], **fields)
        retry = replace(task, faults=faults) if faults and not task.faults else None
        if again := self._end(changes, task, retry):
            return again
        report.refused += [f"{state.id}: {fault}" for fault in faults or checked.refusals]
        outcome = "not written, since both answers failed the checks"
        if not faults:
            (report.updated if state.article else report.created).append(state.id)
            unsourced = sum(line.markdown.endswith(UNSOURCED) for line in checked.lines)
            outcome = counted(len(checked.lines), "statement")
            outcome += f", {unsourced} unsourced until `daywiki audit` has run" * bool(unsourced)
        report.tasks.append(ListedTask.of(task, outcome))
        return None

    def _renew_actions(self, task: TendTask, state: OverviewState, changes: ChangeSet) -> None:
        if is_outdated := state.has_outdated_items():
            page = OverviewPage(state, changes)
            page.replace_actions()
            page.finish()
        self._end(changes, task)
        self._report.updated += [state.id] * is_outdated
        outcome = "action items updated" if is_outdated else "action items checked"
        self._report.tasks.append(ListedTask.of(task, outcome))

    def _end(
        self, changes: ChangeSet, task: TendTask, following: TendTask | None = None
    ) -> TendTask | None:
        changes.add(storing(self._wiki, following or task, is_done=not following))
        changes.commit()
        return following


def _uncited_in(request: OverviewRequest) -> Callable[[Block], bool]:
    uncited = {claim.block.hash for claim in request.claims.values() if not claim.block.cites}
    return lambda block: block.hash in uncited


def _faults(checked: CheckedOverview, state: OverviewState) -> list[str]:
    """Returns why an answer cannot be used. A few refused statements are only left out."""
    kept = [block.section for block in state.blocks if block not in state.written]
    has_lead = state.deleted or "" in [*kept, *(line.section for line in checked.lines)]
    if not has_lead:
        return ["The overview has no lead.", *checked.refusals[:7]]
    if len(checked.lines) <= 2 * len(checked.refusals):
        return ["Too few statements passed the checks.", *checked.refusals[:7]]
    return []
