"""How much of a wiki is compiled."""

from msgspec import Struct

from daywiki.compile.spending import paid_records
from daywiki.wiki.adoption import open_ledger
from daywiki.wiki.wiki import Wiki


class Status(Struct):
    logs: int
    articles: int
    pending: int
    """Entries with a passage that was never compiled."""
    drafted: int
    """Other entries with a passage that only the offline backend has filed."""
    pending_logs: list[str]
    cost_usd: float
    problems: list[str]


def wiki_status(wiki: Wiki) -> Status:
    ledger = open_ledger(wiki)
    pending, drafted, pending_logs = 0, 0, []
    for log in wiki.log_heads.values():
        open_entries = [
            set(entry) - ledger.compiled
            for entry in (log.passage_ids if log.date else ())
            if not ledger.compiled.issuperset(entry)
        ]
        new = sum(not entry <= ledger.drafted for entry in open_entries)
        pending, drafted = pending + new, drafted + len(open_entries) - new
        pending_logs += [log.path] * bool(new)
    return Status(
        logs=len(wiki.log_heads),
        articles=sum(not head.redirect for head in wiki.heads.values()),
        pending=pending,
        drafted=drafted,
        pending_logs=pending_logs,
        cost_usd=round(sum(record.cost_usd or 0.0 for record in paid_records(wiki, ledger)), 6),
        problems=[str(problem) for problem in wiki.problems()],
    )
