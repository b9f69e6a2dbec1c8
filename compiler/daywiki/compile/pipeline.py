"""Runs compile's five steps: pending, retrieve, propose, check, apply."""

from contextlib import ExitStack
from functools import partial

from msgspec.structs import replace

from daywiki.compile.applier import Applier, ArticleInConflict
from daywiki.compile.glimpses import awaited_passages
from daywiki.compile.job import Job
from daywiki.compile.offline.proposer import OfflineProposer
from daywiki.compile.prompt import Prompter
from daywiki.compile.proposer import ModelProposer, PlanOutdated
from daywiki.compile.redo import reopen
from daywiki.compile.refusals import set_refused
from daywiki.compile.repeat import Repeat
from daywiki.compile.report import CompileReport, Listener, count_entries
from daywiki.compile.retriever import Retriever
from daywiki.compile.schedule import Schedule
from daywiki.compile.worklist import CompileOptions, chosen_logs, jobs_for, prune_jobs
from daywiki.models.flights import allowed_jobs
from daywiki.models.paid import STOPS, PaidRequests, stop_of
from daywiki.models.protocol import QUESTION_ERRORS, ModelError, ServerFailed
from daywiki.models.steps import Steps, side_by_side
from daywiki.storage.writer import again_if_changed
from daywiki.wiki.adoption import open_ledger
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.wiki import Wiki

Proposer = ModelProposer | OfflineProposer

FAILURES_IN_A_ROW = 3
"""One failure may be the log's fault. This many point to the model or the settings."""
_ALL_REJECTED = (
    f"The checks rejected every edit of {FAILURES_IN_A_ROW} requests in a row. `daywiki review` "
    "shows why. Choose a stronger model with --model, and add --redo to send those entries again."
)


class Pipeline:
    """One compile. `lock` holds the wiki's lock."""

    def __init__(
        self, wiki: Wiki, lock: ExitStack, options: CompileOptions, listener: Listener
    ) -> None:
        self._wiki, self._lock, self._options, self._listener = wiki, lock, options, listener
        self._requests = PaidRequests(wiki, options, "compile", listener.notice)
        self._prompter, self._repeat, self._report = Prompter(wiki), Repeat(wiki), CompileReport()
        self._schedule = self._scheduled([])
        self._finished: list[Job] = []
        self._skipped: list[Job] = []
        self._refusals: dict[str, str] = {}
        """The error for each log that this run skips: it was refused, or waits for a conflict."""
        self._refused_in_a_row = 0

    def run(self, ledger: Ledger) -> CompileReport:
        wiki, options, report = self._wiki, self._options, self._report
        if options.redo:
            reopen(wiki, ledger, chosen_logs(wiki, options), writing=True)
        self._plan(ledger)
        if options.all and self._repeat.done():
            self._listener.notice("Resuming an --all that was not finished.")
        if self._waiting and self._requests.backend != "offline" and not self._prompter.own_rules:
            self._listener.notice('AGENTS.md has no "Editorial rules"; using the built-in ones.')
        try:
            while self._waiting and not self._compile(ledger):
                wiki.close_caches()
                self._plan(ledger := open_ledger(wiki, writing=True))
            if options.all and not self._refusals:
                self._repeat.finish(chosen_logs(wiki, options), whole_wiki=options.file is None)
        except STOPS as stop:
            report.stopped, report.message = stop_of(stop)
        report.refused = [f"{log_id}.md" for log_id in self._refusals]
        if self._refusals and not report.stopped:
            report.stopped, report.message = "error", self._refusal_message()
            report.is_only_refused = True
        spent, left = self._requests.spent, self._waiting + self._skipped
        report.requests, report.cost_usd = spent.requests, spent.cost_usd
        report.remaining = count_entries(left)
        report.entries = count_entries(self._finished + left) - report.remaining
        return report

    def _plan(self, ledger: Ledger) -> None:
        prune_jobs(self._wiki, ledger)
        jobs = jobs_for(self._wiki, ledger, self._options, self._prompter.passage_bytes)
        self._skipped = [job for job in jobs if job.batch.log_id in self._refusals]
        self._schedule = self._scheduled([j for j in jobs if j.batch.log_id not in self._refusals])

    def _scheduled(self, jobs: list[Job]) -> Schedule:
        most_in_flight = allowed_jobs(self._requests.settings.model)
        return Schedule(jobs, most_in_flight, log_by_log=self._options.log_by_log)

    @property
    def _waiting(self) -> list[Job]:
        return list(self._schedule.unfinished.values())

    def _note_refusal(self, log_id: str, error: ModelError) -> None:
        """Skips a refused log for the rest of this run, or stops the run if many were refused.

        A failing server stops the run at once, as it may be down. The next run sends that log last.
        """
        set_refused(self._wiki, log_id, True)
        self._refusals[log_id] = str(error)
        has_others = any(job.batch.log_id not in self._refusals for job in self._waiting)
        if isinstance(error, ServerFailed) and has_others:
            raise ModelError(f"{self._refusal_message()} The next run sends the other logs first.")
        self._refused_in_a_row += 1
        if self._refused_in_a_row >= FAILURES_IN_A_ROW and has_others:
            raise ModelError(f"{FAILURES_IN_A_ROW} logs in a row failed. {self._refusal_message()}")

    def _refusal_message(self) -> str:
        paths: dict[str, list[str]] = {}
        for log_id, message in self._refusals.items():
            paths.setdefault(message, []).append(f"{log_id}.md")
        return " ".join(f"{', '.join(logs)}: {message}" for message, logs in paths.items())

    def _compile(self, ledger: Ledger) -> bool:
        """Compiles the waiting jobs. Returns False as soon as they must be planned again."""
        wiki, requests, retriever = self._wiki, self._requests, Retriever(self._wiki, ledger)
        applier = Applier(wiki, ledger, retriever.index, self._repeat, self._options.background)
        schedule = self._schedule
        proposer = (
            OfflineProposer(wiki, ledger, retriever.index, self._waiting)
            if requests.backend == "offline"
            else ModelProposer(wiki, ledger, requests, self._prompter, retriever, self._lock)
        )

        def next_task() -> Steps[None] | None:
            place = schedule.start_next()
            return None if place is None else self._do(place, proposer, applier)

        try:
            side_by_side(requests, next_task)
        except PlanOutdated:
            return False
        return True

    def _do(self, place: int, proposer: Proposer, applier: Applier) -> Steps[None]:
        """Takes one job through its request, and its retry if it needs one."""
        schedule = self._schedule
        job: Job | None = schedule.unfinished[place]
        log_id = schedule.unfinished[place].batch.log_id
        self._show(place)
        try:
            while job:
                job = yield from self._ready(job, place, proposer)
                assert job.paid
                outcome = again_if_changed(partial(applier.check_and_apply, job, job.paid))
                self._report.add(job, outcome.created, outcome.updated, outcome.left_out)
                self._report.unlinked += outcome.unlinked
                ends_log, job = job.batch.ends_log, outcome.retry
                if job:
                    schedule.note_retry(place, job)
        except ArticleInConflict as error:  # the stored answer is applied by a later run
            self._refusals[log_id] = str(error)
            raise PlanOutdated from error
        finally:
            schedule.running.remove(place)
        self._finished.append(schedule.unfinished.pop(place))
        self._refused_in_a_row = 0
        if schedule.running:
            self._show(min(schedule.running))
        if ends_log:
            set_refused(self._wiki, log_id, False)
            self._listener.compiled(log_id)
        if outcome.has_failed:
            self._note_failure(log_id, applier.ledger)

    def _show(self, place: int) -> None:
        unfinished, done = self._schedule.unfinished, len(self._finished)
        self._listener.progress(unfinished[place].batch.log_id, done, done + len(unfinished))

    def _ready(self, job: Job, place: int, proposer: Proposer) -> Steps[Job]:
        """Returns the job with its answer, once it is its turn to be applied."""
        if isinstance(proposer, OfflineProposer):
            return proposer.answered(job)
        try:
            job = yield from proposer.answered(job, self._schedule.beside(place))
        except QUESTION_ERRORS as error:
            if self._requests.backend == "agent":  # it is to correct this very answer
                raise
            self._note_refusal(job.batch.log_id, error)
            raise PlanOutdated from error
        assert job.paid
        awaited = awaited_passages(job.paid.answer.articles, job.glimpses)
        while not self._schedule.may_apply(place, awaited):
            yield
        proposer.check_plan()
        return replace(job, batch=replace(job.batch, ends_log=self._schedule.is_last_of_log(place)))

    def _note_failure(self, log_id: str, ledger: Ledger) -> None:
        """Stops the run after too many. The ledger has the count, as `agent` takes many runs."""
        if f"{log_id}.md" not in self._report.failed:
            self._report.failed.append(f"{log_id}.md")
        ends = [h for h in ledger.heads if h.reopened or (h.type == "compile" and h.passages)]
        latest = ends[-FAILURES_IN_A_ROW:]
        if self._waiting and sum(head.failed for head in latest) == FAILURES_IN_A_ROW:
            raise ModelError(_ALL_REJECTED)
