"""Turns a job and what was retrieved for it into a request that stays within the budget."""

from functools import cached_property, partial

from msgspec.structs import replace

from daywiki.compile.batches import Batch
from daywiki.compile.job import CompileRequest, Job, ListedArticle, ShownArticle
from daywiki.compile.retriever import Retriever
from daywiki.compile.retry import narrowed
from daywiki.errors import DaywikiError
from daywiki.evidence.quotes import needs_quote
from daywiki.models.prompts import Prompts, prompt_room
from daywiki.models.rules import editorial_rules, editorial_rules_of
from daywiki.storage.text import decode, json_size
from daywiki.wiki.proposals import Answer
from daywiki.wiki.rejected import Rejection
from daywiki.wiki.wiki import Wiki

_PASSAGE_SHARE = 0.36
_FAILED_SHARE = 0.25
_SHORTEST_REPEAT = 40
"""A shorter passage costs no more than a reference to its first occurrence."""


class Prompter:
    def __init__(self, wiki: Wiki) -> None:
        self._settings = wiki.settings
        self.budget_bytes = wiki.settings.compile.request_kb * 1000
        self.own_rules = editorial_rules(decode(wiki.read("AGENTS.md") or b""))
        self._rules = editorial_rules_of(wiki)
        self._render = Prompts(wiki.root).render

    @cached_property
    def system(self) -> str:
        return self._render(
            "compile-system", rules=self._rules, language=self._settings.compile.language
        )

    @cached_property
    def room(self) -> int:
        """The bytes that the prompt may take."""
        room = prompt_room(self._settings, self.system, Answer)
        if room < self.budget_bytes // 3:
            raise DaywikiError(
                "The Editorial rules in AGENTS.md leave too little of a request for the logs. "
                "Shorten them, or raise `compile.request_kb` in daywiki.toml."
            )
        return room

    @property
    def passage_bytes(self) -> int:
        return int(self.room * _PASSAGE_SHARE)

    def request(self, job: Job, retriever: Retriever) -> CompileRequest:
        labels = job.batch.labels()  # a retry shows fewer passages, under the same labels
        failed = self._fitting(job.failed)
        left_out = len(job.failed) - len(failed)
        if failed:
            job = replace(job, batch=narrowed(job.batch, failed), failed=failed)
        render = partial(self._prompt, job, labels)
        room = self.room - json_size(render([], []))
        while room > 0:
            shown, listed = retriever.retrieve(job, room)
            while shown and json_size(render(shown, [])) > self.room + 2000:
                shown.pop()
            prompt = render(shown, listed)
            if (excess := json_size(prompt) - self.room) <= 0:
                return CompileRequest(self.system, prompt, shown, left_out)
            room -= excess + 500
        raise DaywikiError(
            f"A passage of {job.batch.log_id}.md does not fit in a request. "
            "Raise `compile.request_kb` in daywiki.toml."
        )

    def _fitting(self, failed: list[Rejection]) -> list[Rejection]:
        failed = [replace(r, edit=replace(r.edit, cites=[*r.edit.citations()])) for r in failed]
        while json_size(self._render("compile-failed", failed=failed)) > self.room * _FAILED_SHARE:
            failed = failed[: len(failed) * 9 // 10]
        return failed

    def _prompt(
        self,
        job: Job,
        labels: dict[str, str],
        shown: list[ShownArticle],
        listed: list[ListedArticle],
    ) -> str:
        return self._render(
            "compile-request",
            batch=job.batch,
            labels=labels,
            to_quote={p.id for p in job.batch.passages() if needs_quote(p.text)},
            repeats=_repeats(job.batch),
            used=set(job.used),
            failed=job.failed,
            glimpses=job.glimpses,
            shown=shown,
            listed=listed,
        )


def _repeats(batch: Batch) -> dict[str, str]:
    """Maps the id of each passage that repeats an earlier one to the id of that one."""
    passages = [passage for passage in batch.passages() if len(passage.text) >= _SHORTEST_REPEAT]
    first = {passage.text: passage.id for passage in reversed(passages)}
    return {p.id: first[p.text] for p in passages if first[p.text] != p.id}
