"""Picks the projects whose overviews are due."""

from collections.abc import Iterator

from daywiki.tend.options import TendOptions, chosen_articles
from daywiki.tend.overview.ended import EndingsRequest
from daywiki.tend.overview.request import OverviewRequest
from daywiki.tend.overview.state import OverviewState
from daywiki.tend.task import TendTask
from daywiki.wiki.adoption import open_ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.wiki import Wiki

CLOSED_ITEMS = "has an outdated list of action items"
UNCHECKED_ITEMS = "has action items that later logs may have ended"
LIST_ONLY = (CLOSED_ITEMS, UNCHECKED_ITEMS)
"""The reasons of the tasks that leave the statements as they are."""

_NO_PROJECTS = "To get an overview, name this wiki's project: `daywiki projects assign NAME`."
_WORTH_IF_MISSING, _WORTH_IF_OUTDATED = 6, 0.2
"""A refresh waits for most other tasks, as they may change what it rests on."""


def overview_tasks(wiki: Wiki, options: TendOptions) -> Iterator[TendTask]:
    """If articles are named, only the overviews among them count. They need no reason."""
    index, ledger = ProjectIndex(wiki), open_ledger(wiki)
    named = chosen_articles(wiki, options) if options.articles else []
    for project in index.names if options.project is None else [index.named(options.project)]:
        state = OverviewState(wiki, ledger, project)
        if (options.articles and state.id not in named) or not state.may_write:
            continue
        reason = " and ".join(state.reasons()) or ("was named" if named else "")
        if reason and OverviewRequest(state).is_worth_asking:
            worth = _WORTH_IF_OUTDATED if state.writings else _WORTH_IF_MISSING
            yield TendTask("overview", [state.id], reason, project, worth)
        elif state.written and EndingsRequest(state).items:
            yield TendTask("overview", [state.id], UNCHECKED_ITEMS, project, _WORTH_IF_OUTDATED)
        elif state.has_outdated_items():
            yield TendTask("overview", [state.id], CLOSED_ITEMS, project, _WORTH_IF_OUTDATED)


def project_hint(wiki: Wiki) -> str:
    return _NO_PROJECTS if wiki.heads and wiki.log_heads and not ProjectIndex(wiki).names else ""
