"""Picks the articles that need tending, and says how much each task is worth."""

from collections.abc import Collection, Iterator
from itertools import combinations

from daywiki.search.similarity import similar_articles
from daywiki.storage.text import counted
from daywiki.tend.reasons import Reasons, pair_key
from daywiki.tend.task import TendTask
from daywiki.wiki.ledger import Ledger
from daywiki.wiki.projects import ProjectIndex
from daywiki.wiki.tending import growth_of, is_tendable, is_too_long, may_tend
from daywiki.wiki.visibility import withheld_ids
from daywiki.wiki.wiki import Wiki

_MERGE_LIKENESS = 0.5
_LEAST_REPETITION = 3
_MOST_MERGED = 3


class TaskSelection:
    """Looks at the articles in `scope`. Those that are `named` are tended without a reason."""

    def __init__(
        self, wiki: Wiki, ledger: Ledger, scope: Collection[str], named: Collection[str], room: int
    ) -> None:
        self._wiki, self._ledger, self._scope, self._named = wiki, ledger, scope, named
        self._room, self._limit = room, wiki.settings.tend.max_article_kb * 1000
        self._reasons = Reasons(wiki, ledger)

    def tasks(self) -> list[TendTask]:
        """Returns at most one task for each article, the most useful first."""
        found = [*self._merges(), *filter(None, map(self.task_for, self._scope))]
        tasks, busy = [], set[str]()
        for task in sorted(found, key=lambda task: (-task.worth, task.articles)):
            if busy.isdisjoint(task.articles):
                busy.update(task.articles)
                tasks.append(task)
        return tasks

    def task_for(self, article_id: str) -> TendTask | None:
        """Returns the article's split or rewrite, if there is a reason that no model has seen."""
        task = self._wanted_for(article_id)
        return task if task and self._may_tend(article_id) else None

    def _wanted_for(self, article_id: str) -> TendTask | None:
        head = self._wiki.heads.get(article_id)
        if not head or not is_tendable(head):
            return None
        article, size = self._wiki.article(article_id), head.bulk.size
        is_changed = head.bulk.fingerprint not in self._ledger.settled
        if is_too_long(head, self._wiki.settings):
            reason = f"has {size:,} characters, over the limit of {self._limit:,}"
            worth = 3 + size / self._limit
            return TendTask("split", [article_id], reason, worth=worth) if is_changed else None
        is_large = head.kind == "concept" and size > self._limit // 2
        if is_changed and is_large and self._reasons.second_topic(article):
            return TendTask("split", [article_id], "seems to have two topics", worth=2)
        growth = growth_of(head, self._ledger) * is_changed
        repeats = self._reasons.repeats(article) if is_changed else {}
        repetition = sum(repeats.values())
        repetition *= repetition >= _LEAST_REPETITION
        passing = len(self._reasons.passing(article))
        reasons = {
            f"has gained {counted(growth, 'claim')} since it was last in order": growth / 20,
            f"repeats itself {counted(len(repeats), 'time')}": repetition / 6,
            f"holds {counted(passing, 'old passing state')}": passing / 4,
        }
        reason = " and ".join(words for words, worth in reasons.items() if worth)
        if not reason and not (is_changed and article_id in self._named):
            return None
        worth = min(3, sum(reasons.values()))
        return TendTask("rewrite", [article_id], reason or "was named", worth=round(worth, 3))

    def _may_tend(self, article_id: str) -> bool:
        return may_tend(self._wiki, self._ledger, article_id, is_named=article_id in self._named)

    def _merges(self) -> Iterator[TendTask]:
        """Groups similar articles that have the same folder, projects and privacy."""
        wiki, groups = self._wiki, dict[str, tuple[float, list[str]]]()
        projects, withheld = ProjectIndex(wiki), withheld_ids(wiki)
        articles = {a.head.id: a for a in wiki.articles() if is_tendable(a.head)}
        pairs = [
            (x, sorted((a.id, b.id))) for x, a, b in similar_articles(articles, _MERGE_LIKENESS)
        ]
        for likeness, pair in sorted(pairs, reverse=True):
            traits = {(k.rpartition("/")[0], projects.of_article(k), k in withheld) for k in pair}
            if len(traits) > 1 or not all(key in self._scope for key in pair):
                continue
            grouped = [groups[key] for key in pair if key in groups]
            members = sorted({*pair, *(key for _, keys in grouped for key in keys)})
            if len(grouped) < 2 and self._may_merge(members):
                groups.update(
                    dict.fromkeys(members, (max([likeness, *(g[0] for g in grouped)]), members))
                )
        for key, (likeness, members) in groups.items():
            if key == members[0]:
                yield TendTask(
                    "merge", members, "say much the same", worth=round(1 + 2 * min(likeness, 1), 3)
                )

    def _may_merge(self, members: list[str]) -> bool:
        size = sum(self._wiki.heads[key].bulk.size for key in members)
        is_declined = any(
            pair_key(*pair) in self._ledger.settled for pair in combinations(members, 2)
        )
        is_small = len(members) <= _MOST_MERGED and size <= min(
            self._limit * 1.25, self._room / 2.5
        )
        return is_small and not is_declined and all(map(self._may_tend, members))
