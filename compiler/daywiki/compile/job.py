"""A job is a batch with its request and answer. It is stored, so nothing is paid for twice."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct, field

from daywiki.compile.batches import Batch
from daywiki.compile.glimpses import EntryGlimpse
from daywiki.models.spending import Payment, job_files
from daywiki.storage.paths import JOBS_FOLDER
from daywiki.storage.text import digest
from daywiki.storage.writer import Change
from daywiki.wiki.proposals import Answer
from daywiki.wiki.rejected import Rejection
from daywiki.wiki.wiki import Wiki


class ShownBlock(Struct, frozen=True):
    id: str
    section: str
    text: str
    notes: list[str]
    is_cut: bool


class ShownArticle(Struct, frozen=True):
    id: str
    title: str
    summary: str
    tags: list[str]
    aliases: list[str]
    outline: list[str]
    links: list[str]
    blocks: list[ShownBlock]
    hidden_blocks: int
    hidden_links: int = 0


class ListedArticle(Struct, frozen=True):
    id: str
    title: str
    summary: str


class CompileRequest(Struct, frozen=True):
    system: str
    prompt: str
    shown: list[ShownArticle]
    failed_left_out: int = 0
    """How many of the job's failed edits, from the end, did not fit."""


class Paid(Payment, frozen=True):
    answer: Answer


class Job(Struct, frozen=True):
    batch: Batch
    used: list[str] = field(default_factory=list)
    """Passages that must give no new block: they gave one already, or a person deleted it."""
    is_repeat: bool = False
    """Whether `--all` started it."""
    failed: list[Rejection] = field(default_factory=list)
    """The edits of the first answer that failed the checks. A job that has any is a retry."""
    request: CompileRequest | None = None
    paid: Paid | None = None
    name: str = ""
    """Tells the stored jobs of one log apart. Earlier versions stored one, without a name."""
    records_seen: int | None = None
    """How many records the ledger had when the request was made."""
    unseen: dict[str, list[str]] = field(default_factory=dict)
    """By article, the hashes of the claims that the last answer was made without."""
    glimpses: list[EntryGlimpse] = field(default_factory=list)
    """The entries that were being compiled when the request was made."""


def storing(wiki: Wiki, job: Job, *, is_done: bool = False) -> Change:
    """Returns the change that stores the job, or deletes it if it `is_done`."""
    path = f"{JOBS_FOLDER}/{digest(job.batch.log_id)}{job.name and '-'}{job.name}.json"
    return Change(path, wiki.read(path), None if is_done else msgspec.json.encode(job))


def stored_jobs(wiki: Wiki) -> Iterator[Job]:
    for path in job_files(wiki):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(path.read_bytes(), type=Job)
