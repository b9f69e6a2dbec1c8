"""An SQLite FTS5 index of the articles, which follows the files one by one."""

import logging
import math
from collections import Counter
from collections.abc import Iterable

from daywiki.search.semantic import Meanings, open_meanings
from daywiki.search.store import DocumentStore
from daywiki.search.terms import terms
from daywiki.wiki.cache import open_database, reporting_failures
from daywiki.wiki.values import LABEL_LENGTH, Article
from daywiki.wiki.wiki import Wiki

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY, id TEXT UNIQUE, stamp TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS names USING fts5(words, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE IF NOT EXISTS bodies USING fts5(words, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(bodies, row);
CREATE TABLE IF NOT EXISTS cites (number INTEGER, label TEXT, PRIMARY KEY (number, label));
CREATE INDEX IF NOT EXISTS cites_by_label ON cites (label)
"""
_QUERY_TERMS = 80
_FUSION_DAMPING = 3
_NEAR_ARTICLES = 5
_MEANING_HANDICAP = 3
"""In places. A log's own words tell more than a small model's reading of them."""
_log = logging.getLogger(__name__)


class ArticleIndex:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._database = open_database(wiki.cache_dir, "search", _SCHEMA)
        self._frequencies: dict[str, int] = {}
        self._is_semantic = wiki.settings.search.semantic
        self._meanings: Meanings | None = None

    def sync(self) -> None:
        """Reads the articles that changed since, as the wiki now lists them."""
        stamps = self._wiki.listing.articles
        with reporting_failures(), self._database as database:
            known = set()
            for number, article_id, stamp in database.execute("SELECT * FROM files").fetchall():
                if stamps.get(article_id) == stamp:
                    known.add(article_id)
                    continue
                for table in ("files", "names", "bodies"):
                    database.execute(f"DELETE FROM {table} WHERE rowid = ?", [number])
                database.execute("DELETE FROM cites WHERE number = ?", [number])
            for article_id in sorted(stamps.keys() - known):
                self._add(self._wiki.article(article_id), stamps[article_id])
        self._frequencies.clear()

    def sync_meanings(self) -> None:
        """Call it before `sync`. With `search.semantic`, `ranked` then weighs a text's meaning."""
        if self._is_semantic:
            store = DocumentStore(self._wiki, _log.debug)
            self._meanings = open_meanings(self._wiki, store, ["article"], _log.warning)
            self._is_semantic = self._meanings is not None

    def weights(self, text: str) -> dict[str, float]:
        """The most telling terms of `text` among those that some article has."""
        total = len(self._wiki.listing.articles)
        weights = {
            term: (1 + math.log(count)) * math.log(1 + total / frequency)
            for term, count in Counter(terms(text)).items()
            if (frequency := self._frequency(term))
        }
        return dict(sorted(weights.items(), key=lambda item: -item[1])[:_QUERY_TERMS])

    def ranked(self, query_terms: Iterable[str], limit: int, text: str = "") -> list[str]:
        """Article ids, best first: BM25 over names and over texts, and meaning, fused by rank."""
        query = " OR ".join(f'"{term}"' for term in query_terms)
        ranks: dict[str, list[int]] = {}
        for table in ("names", "bodies") if query else ():
            rows = self._database.execute(
                f"SELECT id FROM (SELECT rowid, rank FROM {table}(?) ORDER BY rank LIMIT ?) AS hits"
                " JOIN files ON number = hits.rowid ORDER BY hits.rank, id",
                [query, limit],
            )
            for rank, (article_id,) in enumerate(rows):
                ranks.setdefault(article_id, []).append(rank)
        near = self._meanings.near_articles(text, _NEAR_ARTICLES) if self._meanings and text else []
        for rank, article_id in enumerate(near):
            ranks.setdefault(article_id, []).append(rank + _MEANING_HANDICAP)
        return sorted(ranks, key=lambda article_id: -_fused(ranks[article_id]))[:limit]

    def citing(self, passage_ids: Iterable[str]) -> list[str]:
        query = "SELECT id FROM cites JOIN files USING (number) WHERE label = ?"
        found = (self._database.execute(query, [key[:LABEL_LENGTH]]) for key in passage_ids)
        return sorted({article_id for rows in found for (article_id,) in rows})

    def _frequency(self, term: str) -> int:
        if term not in self._frequencies:
            row = self._database.execute("SELECT doc FROM vocabulary WHERE term = ?", [term])
            self._frequencies[term] = (row.fetchone() or [0])[0]
        return self._frequencies[term]

    def _add(self, article: Article, stamp: str) -> None:
        head, execute = article.head, self._database.execute
        number = execute("INSERT INTO files (id, stamp) VALUES (?, ?)", [head.id, stamp]).lastrowid
        if head.redirect:
            return
        names = " ".join([head.title, head.id.rpartition("/")[2], *head.aliases, *head.tags])
        body = [names, head.summary, *(block.plain for block in article.claims())]
        for table, text in (("names", names), ("bodies", " ".join(body))):
            words = " ".join(terms(text))
            execute(f"INSERT INTO {table} (rowid, words) VALUES (?, ?)", [number, words])
        labels = {label[:LABEL_LENGTH] for block in article.claims() for label in block.cites}
        self._database.executemany("INSERT INTO cites VALUES (?, ?)", [(number, x) for x in labels])


def _fused(ranks: list[int]) -> float:
    """The better rank counts most, so that a short article with the right title is found too."""
    shares = [1 / (_FUSION_DAMPING + rank) for rank in ranks]
    return 2 * max(shares) + sum(shares)
