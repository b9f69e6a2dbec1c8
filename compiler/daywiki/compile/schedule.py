"""Decides which jobs may be asked, and which answers applied, while others are in flight."""

from collections.abc import Iterator, Sequence, Set
from itertools import islice, takewhile

from daywiki.compile.batches import Excerpt
from daywiki.compile.job import Job
from daywiki.compile.topics import BatchTopics, share_a_project
from daywiki.wiki.values import LABEL_LENGTH

_REACH_PER_REQUEST, _REACH_LOG_BY_LOG = 12, 2


class Schedule:
    """Holds the unfinished jobs by their place in the order of the logs.

    A job waits for every earlier one on one of its topics, and may pass the others. With
    `log_by_log`, its answer waits until all earlier logs are written.
    """

    def __init__(self, jobs: Sequence[Job], most_in_flight: int, *, log_by_log: bool) -> None:
        self.unfinished = dict(enumerate(jobs))
        self.running: list[int] = []
        """In the order in which they started."""
        self._cited_by_retry: dict[int, set[str]] = {}
        self._topics, self._log_by_log = BatchTopics([job.batch for job in jobs]), log_by_log
        self._reach = most_in_flight * (_REACH_LOG_BY_LOG if log_by_log else _REACH_PER_REQUEST)

    def start_next(self) -> int | None:
        """Returns the place of the first job that can start now."""
        earlier: list[int] = []
        for place in islice(self.unfinished, self._reach):
            is_free = (not self._topics.overlap(other, place) for other in reversed(earlier))
            if place not in self.running and all(is_free):
                self.running.append(place)
                return place
            earlier.append(place)
        return None

    def note_retry(self, place: int, retry: Job) -> None:
        self._cited_by_retry[place] = {
            key for r in retry.failed for key in retry.batch.cited_by(r.edit)
        }

    def beside(self, place: int) -> Iterator[Excerpt]:
        """Yields the entries that are not written yet, but may be before this batch is."""
        for other in self._ahead(place):
            left = self._cited_by_retry.get(other)
            for excerpt in self.unfinished[other].batch.excerpts:
                if not left or any(passage.id in left for passage in excerpt.passages):
                    yield excerpt

    def may_apply(self, place: int, awaited: Set[str] = frozenset()) -> bool:
        """An answer waits for the earlier ones of its project that were asked for before it.

        It also waits for the batches with the passages that its model has `awaited`.
        """
        batch, started_first = self.unfinished[place].batch, self._started_before(place)
        for other in self._ahead(place):
            theirs = self.unfinished[other].batch
            if self._log_by_log and theirs.log_id != batch.log_id:
                return False
            is_asked_first = other < place and other in started_first
            if is_asked_first and share_a_project(theirs.excerpts, batch.excerpts):
                return False
            if any(key[:LABEL_LENGTH] in awaited for key in theirs.passage_ids()):
                return False
        return True

    def _ahead(self, place: int) -> list[int]:
        """Returns the jobs that a job may wait for. None of them waits for it in turn."""
        if self._log_by_log:
            return list(takewhile(lambda other: other < place, self.unfinished))
        return self._started_before(place)

    def _started_before(self, place: int) -> list[int]:
        return self.running[: self.running.index(place)]

    def is_last_of_log(self, place: int) -> bool:
        log_id = self.unfinished[place].batch.log_id
        jobs = self.unfinished.items()
        return not any(job.batch.log_id == log_id for other, job in jobs if other != place)
