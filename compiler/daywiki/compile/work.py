"""What a compile is asked to do, and the jobs that this comes to."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from daywiki.compile.drafts import refused_passages
from daywiki.compile.job import Job, stored_jobs, storing
from daywiki.compile.pending import pending
from daywiki.compile.repeat import Repeat
from daywiki.errors import DaywikiError
from daywiki.models.options import ModelOptions
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.values import LogHead
from daywiki.wiki.wiki import Wiki

_OFFLINE_BATCH_BYTES = 60_000


@dataclass(frozen=True, kw_only=True)
class CompileOptions(ModelOptions):
    all: bool = False
    file: str | os.PathLike[str] | None = None
    background: bool = False


def jobs_for(wiki: Wiki, ledger: Ledger, options: CompileOptions, passage_bytes: int) -> list[Job]:
    """Jobs that an earlier run began, then the rest, oldest first."""
    logs = _chosen_logs(wiki, options)
    if options.over(wiki.settings).model.backend == "offline":
        seen = ledger.compiled | ledger.drafted
        return [Job(b) for b in pending(wiki, logs, lambda k: k not in seen, _OFFLINE_BATCH_BYTES)]
    begun = [job for job in stored_jobs(wiki) if _is_alive(job, logs, ledger)]
    done = Repeat(wiki).done() if options.all else set(ledger.compiled)
    done.update(key for job in begun for key in job.batch.passage_ids())
    return begun + list(_new_jobs(wiki, ledger, logs, done, passage_bytes, options.all))


def drop_dead_jobs(wiki: Wiki, ledger: Ledger) -> None:
    """A job holds log text, which must not outlast its removal from the log."""
    logs = list(wiki.log_heads.values())
    if dead := [job for job in stored_jobs(wiki) if not _is_alive(job, logs, ledger)]:
        wiki.writer.commit([storing(wiki, job.batch.log_id, None) for job in dead])


def _new_jobs(
    wiki: Wiki, ledger: Ledger, logs: list[LogHead], done: set[str], limit: int, is_repeat: bool
) -> Iterator[Job]:
    for batch in pending(wiki, logs, lambda key: key not in done, limit):
        used = ledger.cited.intersection(batch.passage_ids())
        yield Job(batch, sorted(used | refused_passages(batch, wiki, ledger)), is_repeat)


def _is_alive(job: Job, logs: list[LogHead], ledger: Ledger) -> bool:
    """Its passages are still in the log, and no other clone has compiled them meanwhile."""
    ids = set(job.batch.passage_ids())
    log = next((log for log in logs if log.id == job.batch.log_id), None)
    is_intact = log is not None and not ids.difference(*log.passage_ids)
    return is_intact and (job.is_repeat or ids.isdisjoint(ledger.compiled))


def _chosen_logs(wiki: Wiki, options: CompileOptions) -> list[LogHead]:
    if options.file is None:
        return list(wiki.log_heads.values())
    name, daily = os.fspath(options.file), (wiki.root / "daily").resolve()
    if (path := Path(name).resolve()).is_file() and path.is_relative_to(daily):
        name = f"daily/{path.relative_to(daily).as_posix()}"
    target = wiki.resolver.find(name if name.startswith("daily") else f"daily/{name}")
    if target is None or target.kind != "log":
        raise DaywikiError(f"{name} is no log. Logs are the Markdown files under {daily}.")
    log = wiki.log_heads[target.id]
    if log.date is None:
        raise DaywikiError(f"{log.path}: {log.problems[-1]}")
    return [log]
