"""Step 3: asks a model about a job, and stores the answer before anything else uses it."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from msgspec.structs import replace

from daywiki.compile.batches import Excerpt
from daywiki.compile.glimpses import glimpses
from daywiki.compile.job import CompileRequest, Job, Paid, storing
from daywiki.compile.prompt import Prompter
from daywiki.compile.retriever import Retriever
from daywiki.models import Question
from daywiki.models.paid import PaidRequests
from daywiki.models.protocol import QUESTION_ERRORS
from daywiki.models.steps import Steps
from daywiki.storage.writer import LOCK_WAIT_SECONDS
from daywiki.wiki.checkpoint import Checkpoint
from daywiki.wiki.ledger import Ledger, now
from daywiki.wiki.proposals import Answer
from daywiki.wiki.wiki import Wiki


class PlanOutdated(Exception):
    """The jobs must be planned again. The answers so far are stored."""


class ModelProposer:
    """Serves one plan. `lock` holds the wiki's lock, which is released while the model thinks."""

    def __init__(
        self,
        wiki: Wiki,
        ledger: Ledger,
        requests: PaidRequests,
        prompter: Prompter,
        retriever: Retriever,
        lock: ExitStack,
    ) -> None:
        self._wiki, self._ledger, self._requests, self._lock = wiki, ledger, requests, lock
        self._prompter, self._retriever = prompter, retriever
        self.is_outdated = self._saw_forget = False
        if requests.backend != "agent":  # it answers between two runs, so nothing waits for it
            requests.while_waiting = self._unlocked

    def answered(self, job: Job, beside: Iterable[Excerpt]) -> Steps[Job]:
        """Returns the job with its request and its answer. A retry is not told what is `beside`."""
        requests = self._requests
        if job.paid:
            return job
        yield from requests.turn()
        self.check_plan()
        requests.spending.check()
        request = job.request
        if not request or not self._is_awaited(job, request):
            shown = [] if job.failed else glimpses(job.batch, beside, self._prompter.room)
            job = replace(job, glimpses=shown)
            request = self._prompter.request(job, self._retriever)
            job = replace(job, request=request, records_seen=len(self._ledger.heads))
        # The next run could not make this request again, once other answers have changed the wiki.
        if requests.backend == "agent" or not requests.is_serial:
            self._store(job)
        answer = yield from requests.asking(_question(job, request), Answer)
        if self._saw_forget:
            answer.write_off()
            raise PlanOutdated
        paid = Paid(answer.value, at=now(), **answer.accounting())
        self._store(job := replace(job, paid=paid))
        answer.acknowledge()
        return job

    def check_plan(self) -> None:
        """Raises `PlanOutdated` if another command has written since the plan was made."""
        if self.is_outdated:
            raise PlanOutdated

    def _is_awaited(self, job: Job, request: CompileRequest) -> bool:
        """Tells whether an earlier run's request has its answer, or is an agent's to answer."""
        requests = self._requests
        return requests.backend == "agent" or requests.is_answered(_question(job, request), Answer)

    @contextmanager
    def _unlocked(self) -> Iterator[None]:
        checkpoint = Checkpoint(self._wiki)
        self._lock.close()
        try:
            yield
        except QUESTION_ERRORS:  # the pipeline writes down which log failed
            self._lock_again(checkpoint)
            raise
        self._lock_again(checkpoint)

    def _lock_again(self, checkpoint: Checkpoint) -> None:
        self._lock.enter_context(self._wiki.writer.lock(LOCK_WAIT_SECONDS))
        if checkpoint.is_outdated():
            self.is_outdated = True
            self._saw_forget |= checkpoint.saw_forget()

    def _store(self, job: Job) -> None:
        self._wiki.writer.commit([storing(self._wiki, job)])


def _question(job: Job, request: CompileRequest) -> Question:
    labels = job.batch.labels()
    passages = [
        {"id": labels[passage.id], "text": passage.text} for passage in job.batch.passages()
    ]
    articles = [
        {"id": a.id, "title": a.title, "blocks": [{"id": b.id, "text": b.text} for b in a.blocks]}
        for a in request.shown
    ]
    return Question(request.system, request.prompt, {"passages": passages, "articles": articles})
