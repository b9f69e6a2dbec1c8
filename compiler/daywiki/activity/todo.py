"""Gives the cached list of open items, and closes items by a line in the ledger."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from daywiki.activity.values import OpenItem, TodoList
from daywiki.config.settings import archive_folder
from daywiki.errors import DaywikiError
from daywiki.storage.cache import remembered, stamp_of
from daywiki.storage.paths import NOTES
from daywiki.storage.text import shorten
from daywiki.storage.writer import LOCK_WAIT_SECONDS
from daywiki.wiki.ledger import LEDGER_PATH
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.wiki import Wiki

_SHORTEST_ID = 4


def open_items(wiki: Wiki, project: str = "", *, everything: bool = False) -> TodoList:
    """Lists what is open, newest first. `everything` adds the items of the other states."""
    name = project and ProjectIndex(wiki).named(project)

    @cache
    def found() -> list[OpenItem]:
        return [item for item in all_items(wiki) if not name or name in item.projects]

    def current() -> TodoList:
        states = Counter(item.state for item in found())
        items = [item for item in found() if item.state == "open"]
        return TodoList(items, states["left behind"], states["chore"], states["ended"])

    if everything:
        return TodoList(found())
    return remembered(wiki.cache_dir, "todo", (stamps(wiki), name), TodoList, current)


def all_items(wiki: Wiki) -> list[OpenItem]:
    def read() -> list[OpenItem]:
        from daywiki.activity.items import OpenItems  # slow to import

        return OpenItems(wiki).everything()

    return remembered(wiki.cache_dir, "open items", stamps(wiki), list[OpenItem], read)


def stamps(wiki: Wiki) -> object:
    """Returns a value that changes with any file that open items and digests are read from."""
    notes = sorted(map(stamp_of, archive_folder(wiki.root, wiki.settings).glob(f"*/{NOTES}")))
    listing, ledger = wiki.listing, stamp_of(wiki.root / LEDGER_PATH)
    return listing.articles, listing.logs, ledger, notes, wiki.settings.projects


def close_items(wiki: Wiki, ids: Iterable[str]) -> list[OpenItem]:
    """Closes items with their repeats, and returns those that were open until now.

    If one id is wrong, nothing is closed. No log and no article is changed.
    """
    from daywiki.activity.items import withdrawn_items
    from daywiki.wiki.changeset import ChangeSet

    with wiki.writer.lock(LOCK_WAIT_SECONDS):
        wiki.refresh()
        changes, items = ChangeSet(wiki, "todo"), all_items(wiki)
        withdrawn = withdrawn_items(wiki)
        closed = changes.ledger.closed | withdrawn
        named = [item for key in ids for item in _named(key, items, closed)]
        chosen = list({item.id: item for item in named}.values())
        if chosen:
            keys = withdrawn.union(*(item.mentions for item in chosen))
            changes.record(closed=sorted(keys - changes.ledger.closed))
            changes.commit()
    return chosen


def keep_items(wiki: Wiki, ids: Iterable[str]) -> list[OpenItem]:
    """Overrules a model that took items for ended, for good. Returns those items."""
    from daywiki.wiki.changeset import ChangeSet

    with wiki.writer.lock(LOCK_WAIT_SECONDS):
        wiki.refresh()
        changes, items = ChangeSet(wiki, "todo"), all_items(wiki)
        named = (item for key in ids for item in _named(key, items, set()))
        chosen = {item.id: item for item in named if item.ended_by}
        if chosen:
            changes.record(ended={item.label: "" for item in chosen.values()})
            changes.commit()
    return list(chosen.values())


def _named(name: str, items: list[OpenItem], closed: set[str]) -> list[OpenItem]:
    """Finds an item by the start of any mention's id. An id that is already closed gives none."""
    start, shown = name.rpartition("#")[2].strip().lower(), shorten(name, 40)
    if len(start) < _SHORTEST_ID:
        raise DaywikiError(f"{shown!r} is too short for an id. `daywiki todo` shows the ids.")
    found = [item for item in items if any(key.startswith(start) for key in item.mentions)]
    if not found and not any(key.startswith(start) for key in closed):
        raise DaywikiError(f"No open item has the id {shown!r}. `daywiki todo --all` lists them.")
    if len(choices := sorted({k for i in found for k in i.mentions if k.startswith(start)})) > 1:
        raise DaywikiError(f"{shown!r} could be {' or '.join(choices)}. Give the whole id.")
    for item in found:
        if item.kind == "dispute":
            raise DaywikiError(
                f"{item.id} is a dispute, which is closed by choosing a side. Run `daywiki review "
                f"-i`, or delete the wrong claim near {item.path}:{item.line}. Nothing was closed."
            )
    return found
