"""One cycle of the worker: sweep, archive, capture, compile, tend, and prepare the briefs."""

import datetime
import time
from contextlib import suppress
from pathlib import Path

from daywiki.archive.queue import queued_jobs, rewrite
from daywiki.automation.brief.preparation import prepare_briefs
from daywiki.automation.hooks.failures import Failures
from daywiki.automation.hooks.losses import is_lost, record_loss
from daywiki.automation.hooks.steps import StepResult, Steps
from daywiki.automation.hooks.sweep import sweep
from daywiki.automation.hooks.tending import may_tend_in_background, tend_once_a_day
from daywiki.compile.status import wiki_status
from daywiki.storage.atomic import delete
from daywiki.storage.worker_state import state_path, write_trouble
from daywiki.wiki.wiki import Wiki

_COMPILE, _TEND = "compile", "tending"
_FAILURES_IN_A_ROW = 2
"""One failure may be the conversation's fault. More point to the account or the server."""
_TRIES_AT_READING = 3
_SECONDS_TO_ANSWER = 30 * 60
_FOR_THE_AGENT = (
    "Work waits for the `agent` backend, which nobody answers in the background. "
    "The user can have it done with /daywiki:compile, or `daywiki hook catch-up`."
)


class WorkerCycle:
    """Works through the queue under the worker's lock. A job is deleted once its work is saved."""

    def __init__(self, wiki: Wiki, steps: Steps) -> None:
        self._wiki, self._steps, self._failures = wiki, steps, Failures(wiki.root)
        self._files: dict[str, Path] = {}
        self.stop = StepResult()
        """The last step that stopped early, if any."""

    def run(self) -> None:
        prepare_briefs(self._wiki)
        sweep(self._wiki)
        self._archive()
        if self._steps.background and (self._steps.is_agent or self._is_being_answered()):
            self._leave_to_the_agent()
        elif self._capture():
            prepare_briefs(self._wiki)
            self._compile()
            self._tend()
        prepare_briefs(self._wiki)
        tasks = {_COMPILE, _TEND} if may_tend_in_background(self._wiki, self._steps) else {_COMPILE}
        self._failures.keep_only({*tasks, *self._files})
        write_trouble(self._wiki.root, self._trouble())

    def _archive(self) -> None:
        """Archive the queued transcripts first: clients delete them even while requests fail.

        One job is left for each conversation, and its instructions move to the archive.
        """
        for file, job in queued_jobs(self._wiki.root).items():
            path = job.transcript
            if is_lost(job):
                record_loss(self._wiki.root, path)
            if job.archived:
                is_done = self._steps.is_captured(path)  # by hand, in the meantime
            elif (outcome := self._steps.archive(path, job.instructions)).stopped == "error":
                self._files.setdefault(path, file)
                self._settle(path, outcome)
                continue
            else:
                is_done = not outcome.stopped
                rewrite(file, job._replace(instructions="", archived=True))
            if is_done or self._files.setdefault(path, file) != file:
                delete(file)

    def _capture(self) -> bool:
        """Capture the due jobs, failed ones last. Return whether a compile may follow."""
        jobs, in_a_row = queued_jobs(self._wiki.root), 0
        archived = [path for path, file in self._files.items() if jobs[file].archived]
        for path in sorted(
            filter(self._is_due, archived), key=lambda p: self._failures.of(p).count
        ):
            outcome = self._steps.capture(path)
            self._settle(path, outcome)
            if outcome.stopped and (outcome.stopped != "error" or self._steps.is_agent):
                return False
            in_a_row = in_a_row + 1 if outcome.stopped else 0
            if in_a_row == _FAILURES_IN_A_ROW:
                break
        return True

    def _compile(self) -> None:
        if self._is_due(_COMPILE):
            self._settle(_COMPILE, self._steps.compile(self._last_day()))
        elif not self._has_late_logs():
            self._failures.drop(_COMPILE)
        elif self._failures.of(_COMPILE).is_only_refused:
            outcome = self._steps.compile(self._last_day(), skips_refused=True)
            if outcome.stopped:
                self._settle(_COMPILE, outcome)

    def _tend(self) -> None:
        """Tends only when nothing more urgent has stopped."""
        is_free = not self.stop.stopped and self._is_due(_COMPILE) and self._is_due(_TEND)
        if is_free and may_tend_in_background(self._wiki, self._steps):
            self._settle(_TEND, tend_once_a_day(self._wiki, self._steps))

    def _leave_to_the_agent(self) -> None:
        self._failures.drop(_COMPILE)
        if self._steps.is_agent and (self._files or self._has_late_logs()):
            self.stop = StepResult("answer", _FOR_THE_AGENT)

    def _has_late_logs(self) -> bool:
        pending = set(wiki_status(self._wiki).pending_logs)
        days = (log.date for log in self._wiki.log_heads.values() if log.path in pending)
        return any(day and day <= self._last_day() for day in days)

    def _settle(self, task: str, outcome: StepResult) -> None:
        tries = self._failures.of(task).count + 1
        is_hopeless = outcome.is_unreadable and tries >= _TRIES_AT_READING
        if outcome.stopped:
            self.stop = outcome
        if not outcome.stopped or is_hopeless:
            self._failures.drop(task)
            if task in self._files:
                delete(self._files.pop(task))
        elif outcome.stopped == "error" and (self._steps.background or not self._steps.is_agent):
            self._failures.add(
                task,
                outcome.message,
                was_paid=outcome.was_paid,
                is_only_refused=outcome.is_only_refused,
            )

    def _is_due(self, task: str) -> bool:
        return not self._steps.background or self._failures.is_due(task)

    def _last_day(self) -> datetime.date:
        """Return the last day to compile. The worker waits with today until `compile_after`."""
        now = datetime.datetime.now()
        hour, minute = map(int, self._wiki.settings.capture.compile_after.split(":"))
        is_early = self._steps.background and now.time() < datetime.time(hour, minute)
        return now.date() - datetime.timedelta(days=is_early)

    def _is_being_answered(self) -> bool:
        """Whether someone is answering a `--backend agent` request, which work would outdate."""
        with suppress(FileNotFoundError):
            asked = state_path(self._wiki.root, "agent/request.json").stat().st_mtime
            return asked > time.time() - _SECONDS_TO_ANSWER
        return False

    def _trouble(self) -> str:
        troubles = []
        if latest := self._failures.latest():
            task, failure = latest
            what = task if task in (_COMPILE, _TEND) else f"capture of {Path(task).stem}"
            when = datetime.datetime.fromtimestamp(failure.at)
            troubles.append(f"The {what} failed on {when:%Y-%m-%d at %H:%M}. {failure.message}")
        if self.stop.stopped == "cap":
            troubles.append(f"Work was left on {datetime.date.today()}. {self.stop.message}")
        elif self.stop.stopped == "answer" and self._wiki.settings.model.backend == "agent":
            troubles.append(_FOR_THE_AGENT)
        return " ".join(troubles)
