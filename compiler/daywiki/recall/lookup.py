"""Looks up articles, logs, backlinks, recent changes and open items. It opens only listed files."""

import datetime
import re

from msgspec import Struct

from daywiki.activity.todo import open_items
from daywiki.activity.values import ItemKind, ItemState
from daywiki.errors import DaywikiError
from daywiki.graph.links import LinkGraph
from daywiki.markdown.links import Link
from daywiki.privacy.phrases import text_without_forgotten
from daywiki.search.memories import PREFIX
from daywiki.search.results import Flag, flags_of, standing_flags
from daywiki.search.searcher import Searcher
from daywiki.storage.text import decode, shorten
from daywiki.wiki.corrections import Corrections
from daywiki.wiki.history import dispute_note, dispute_sides
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.provenance import attributed
from daywiki.wiki.resolver import Target
from daywiki.wiki.values import LABEL_LENGTH, Article, Entry, Head, article_id_of, cited_labels
from daywiki.wiki.wiki import Wiki

_ITEMS_AT_ONCE = 40
_PAGE_BYTES = 24_000
"""Pages are cut by bytes, which track Claude Code's token limit better than characters do."""
_SUMMARY_FIELD = re.compile(r"^summary:.*\n(?:[ \t].*\n)*", re.MULTILINE)


class Page(Struct, frozen=True):
    id: str
    path: str
    marks: list[Flag]
    text: str
    next_offset: int | None


class Listed(Struct, frozen=True, omit_defaults=True):
    id: str
    title: str
    summary: str
    date: datetime.date | None
    draft: bool = False
    superseded: list[str] = []


class ListedEntry(Struct, frozen=True):
    """A log entry without its text, which only `read` gives, with its flags."""

    id: str
    title: str
    date: datetime.date
    time: str
    project: str


class Changes(Struct, frozen=True):
    articles: list[Listed]
    entries: list[ListedEntry]


class ListedItem(Struct, frozen=True, omit_defaults=True):
    id: str
    kind: ItemKind
    text: str
    date: datetime.date | None
    project: str
    path: str
    source: str
    state: ItemState = "open"
    against: str = ""


class TodoPage(Struct, frozen=True):
    items: list[ListedItem]
    left_behind: int
    chores: int
    next_offset: int | None
    ended: int = 0


def read(name: str, offset: int, searcher: Searcher) -> Page:
    """Reads an article, a log, a memory or (with `#label`) an entry. It flags doubtful text."""
    if name.strip().startswith(PREFIX):
        return _memory(name.strip(), searcher)
    wiki = searcher.wiki
    target, label = _find(name, wiki)
    lines = decode(wiki.read(target.path) or b"").split("\n")
    flags: list[Flag] = []
    if target.kind == "article":
        article = wiki.article(target.id)
        _flag_lines(lines, article, searcher)
        documents = searcher.store.articles([target.id]).values()
        is_outdated = any(map(searcher.is_outdated, documents))
        flags = flags_of(draft=article.head.draft) + flags_of(outdated=is_outdated)
    else:
        log = wiki.log(target.id)
        for passage in log.passages():
            if found := standing_flags(searcher.store.standing(passage.id[:LABEL_LENGTH])):
                lines[passage.start] = f"[{', '.join(found)}] {lines[passage.start]}"
        if label:
            holders = (e for e in log.entries if any(p.id.startswith(label) for p in e.passages))
            if not (entry := next(holders, None)):
                raise DaywikiError(f"{target.path} has no passage {label}. Search again.")
            lines = lines[entry.start : entry.end]
    text = "\n".join(lines)
    if searcher.store.has_stale_summary(target.id):
        text = _SUMMARY_FIELD.sub("", text, count=1)
    end = offset + len(text[offset:].encode()[:_PAGE_BYTES].decode(errors="ignore"))
    return Page(target.id, target.path, flags, text[offset:end], end if end < len(text) else None)


def _flag_lines(lines: list[str], article: Article, searcher: Searcher) -> None:
    for block in article.blocks:
        if searcher.store.is_only_claimed(cited_labels([block])):
            lines[block.start] = f"[assistant claimed] {lines[block.start]}"
        if block.period:
            lines[block.start] = f"[superseded] {lines[block.start]}"
    for line, side in dispute_sides(article).items():
        lines[line] = f"[{dispute_note(side)}] {lines[line]}"
    for line, doubt in searcher.store.doubts(article.head.id).items():
        lines[line] = f"[{doubt.kind}, {doubt.note}] {lines[line]}"
    for cited in article.citations.values():
        if searcher.store.standing(cited.label[:LABEL_LENGTH]).corrected:
            lines[cited.start] = f"[corrected] {lines[cited.start]}"
    used = {label for block in article.blocks for label in block.cites}
    for cited in (cited for cited in article.citations.values() if cited.label not in used):
        lines[cited.start] = ""  # it quotes the source of a deleted claim


def _memory(memory_id: str, searcher: Searcher) -> Page:
    store = searcher.store
    if not (document := store.memory(memory_id)) or not (memory := document.memory):
        raise DaywikiError(f"The wiki has no {shorten(memory_id, 100)!r}. Search again.")
    lines = [
        f"{memory.type.capitalize()}: {attributed(memory.text, memory.basis, memory.turns)}",
        f"Conversation: {memory.session_id} ({memory.title}), {memory.timestamp}",
        f"Project: {memory.project}",
        f"Keywords: {', '.join(memory.keywords)}",
    ]
    flags: list[Flag] = []
    for passage in store.captured(document.says).values():
        lines.append(f"Logged as: {passage.id}#{passage.label}")
        flags = standing_flags(store.standing(passage.label))
    return Page(memory_id, document.transcript, flags, "\n".join(lines), None)


def backlinks(name: str, wiki: Wiki) -> list[Listed]:
    """Lists the articles that link to an article, or that cite a log."""
    target, _ = _find(name, wiki)
    linking = {edge.source for edge in LinkGraph.of(wiki).edges if edge.target == target.id}
    corrections, articles = Corrections(wiki, Ledger(wiki)), map(wiki.article, sorted(linking))
    return [_listed(article.head, corrections.description(article), []) for article in articles]


def recent_changes(wiki: Wiki, since: datetime.date, limit: int, project: str = "") -> Changes:
    """Lists the newest articles and entries, by the dates in the files so that clones agree."""
    index, ledger = ProjectIndex(wiki), Ledger(wiki)
    corrections, forgotten = Corrections(wiki, ledger), ledger.forgotten
    project = project and index.named(project)
    keys = index.articles.get(project, []) if project else wiki.heads
    heads = [h for h in map(wiki.heads.__getitem__, keys) if not h.redirect and _day(h) >= since]
    articles = []
    for head in sorted(heads, key=_day, reverse=True)[:limit]:
        article = wiki.article(head.id)
        history = [
            (block.period[1], block.plain)
            for block in article.blocks
            if block.period and (not project or project in index.of_block(block, article))
        ]
        ended = [text for day, text in history if day >= max(since, _day(head))]
        summary = corrections.description(article)
        if project and len(index.of_article(head.id)) > 1:
            own = (b.plain for b in article.claims() if project in index.of_block(b, article))
            summary = shorten(next(own, ""), 200)
        articles.append(_listed(head, summary, [shorten(text, 300) for text in ended]))
    entries: list[ListedEntry] = []
    for log in reversed(wiki.log_heads.values()):
        if log.date and log.date >= since and len(entries) < limit:
            for entry in reversed(wiki.log(log.id).entries):
                if entry.passages and project in ("", index.spelled(entry.project)):
                    key = f"{log.id}#{entry.passages[0].id[:LABEL_LENGTH]}"
                    title = shorten(text_without_forgotten(_title(entry), forgotten), 120)
                    entries.append(ListedEntry(key, title, log.date, entry.time, entry.project))
    return Changes(articles, entries[:limit])


def _title(entry: Entry) -> str:
    """Returns an entry's title, else its context. Its other text may be superseded."""
    context = (p.text for p in entry.passages[:1] if p.label.casefold() == "context")
    return entry.title or next(context, f"Session ({entry.time})" if entry.time else "Session")


def todo_page(wiki: Wiki, project: str, everything: bool, offset: int) -> TodoPage:
    """Lists some of the open items, each with a `source` that `read` takes."""
    todo, end = open_items(wiki, project, everything=everything), offset + _ITEMS_AT_ONCE
    items = [
        ListedItem(
            item.id,
            item.kind,
            shorten(item.text, 400),
            item.date,
            item.project,
            item.path,
            article_id_of(item.path) or f"{item.path.removesuffix('.md')}#{item.label}",
            item.state,
            shorten(item.against, 400),
        )
        for item in todo.items[offset:end]
    ]
    following = end if end < len(todo.items) else None
    return TodoPage(items, todo.left_behind, todo.chores, following, todo.ended)


def _find(name: str, wiki: Wiki) -> tuple[Target, str]:
    name = name.strip().removeprefix("[[").removesuffix("]]")
    for link in (Link(name), Link.from_wikilink(name)):
        target = wiki.resolver.resolve(link.name)
        if target and target.kind in ("article", "log"):
            return target, link.fragment
    raise DaywikiError(f"The wiki has no article or log {shorten(name, 100)!r}. Search for it.")


def _day(head: Head) -> datetime.date:
    return head.updated or head.created or datetime.date.min


def _listed(head: Head, summary: str, superseded: list[str]) -> Listed:
    day = head.updated or head.created
    return Listed(head.id, head.title, summary, day, head.draft, superseded)
