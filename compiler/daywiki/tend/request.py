"""Turns a task's material into a request that stays within the budget."""

from functools import cached_property
from typing import Any

import msgspec

from daywiki.errors import DaywikiError
from daywiki.models import Question
from daywiki.models.prompts import Prompts, prompt_room
from daywiki.models.rules import editorial_rules_of
from daywiki.storage.text import json_size, shorten
from daywiki.tend.material import Material, ShownPart
from daywiki.tend.outline import Outline
from daywiki.wiki.resolver import Target
from daywiki.wiki.values import RELATED, Head
from daywiki.wiki.wiki import Wiki

_BLOCK_SHARE = 0.7
"""Of a prompt. The rest is for headings, titles, the task and the faults of a first answer."""
_MOST_NEIGHBOURS = 25


class OutlinePrompter:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki, self._render = wiki, Prompts(wiki.root).render

    @cached_property
    def system(self) -> str:
        limit = f"{self._wiki.settings.tend.max_article_kb * 1000:,}"
        return self._render("tend-system", rules=editorial_rules_of(self._wiki), limit=limit)

    @cached_property
    def block_bytes(self) -> int:
        """The room for a request's blocks."""
        return int(prompt_room(self._wiki.settings, self.system, Outline) * _BLOCK_SHARE)

    def question(self, material: Material) -> Question:
        articles = [_shown_article(key, material) for key in material.cuts]
        dates = (log.date for log in self._wiki.log_heads.values() if log.date)
        prompt = self._render(
            "tend-request",
            task=material.task,
            articles=articles,
            neighbours=self._neighbours(material),
            today=max(dates, default="an unknown day"),
        )
        if json_size(prompt) > prompt_room(self._wiki.settings, self.system, Outline):
            raise DaywikiError(
                f"{material.task.articles[0]} does not fit in a request. Shorten the Editorial "
                "rules in AGENTS.md, or raise `compile.request_kb` in daywiki.toml."
            )
        task = {"kind": material.task.kind, "articles": material.task.articles}
        shown = msgspec.to_builtins({"task": task, "articles": articles})
        # Another task may rename a neighbour meanwhile. The checks catch a title that is taken.
        return Question(self.system, prompt, shown, essence=repr([shown, material.task.faults]))

    def _neighbours(self, material: Material) -> list[Head]:
        """Returns the related articles, the newest first, as a split may have just made them."""
        targets = [
            self._wiki.resolver.resolve(link.name, Target("article", key))
            for key, cut in material.cuts.items()
            for block in cut.article.blocks
            for link in (block.links if block.section == RELATED else ())
        ]
        ids = (target.id for target in reversed(targets) if target and target.kind == "article")
        heads = [self._wiki.heads[key] for key in dict.fromkeys(ids) if key not in material.cuts]
        return heads[:_MOST_NEIGHBOURS]


def _shown_article(key: str, material: Material) -> dict[str, Any]:
    article = material.cuts[key].article
    unseen = [part for part in material.unshown() if part.is_claim and part.article_id == key]
    return {
        "id": key,
        "title": shorten(article.head.title, 300),
        "summary": shorten(article.head.summary, 300),
        "size": article.head.bulk.size,
        "unseen": len(unseen),
        "headings": list(dict.fromkeys(shorten(p.heading, 60) for p in unseen if p.heading))[:30],
        "blocks": [
            _shown_block(s, material) for s in material.shown.values() if s.part.article_id == key
        ],
    }


def _shown_block(shown: ShownPart, material: Material) -> dict[str, Any]:
    notes = [str(shown.dates[1])] if shown.dates else []
    notes += shown.notes + ["keep only"] * shown.is_fixed
    notes += ["stays under its heading"] * shown.keeps_heading
    if below := material.introduced.get(shown.id):
        notes.append("introduces " + " to ".join(dict.fromkeys([below[0], below[-1]])))
    if first := material.repeated.get(shown.id):
        notes.append(f"like {first}")
    heading, level = shorten(shown.part.heading, 100), 3 if len(shown.part.place) > 1 else 2
    return {"id": shown.id, "heading": heading, "level": level, "notes": notes, "text": shown.text}
