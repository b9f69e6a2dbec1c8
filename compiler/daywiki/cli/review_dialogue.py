"""The questions of `review --interactive`. Nothing is written until they are all answered."""

import click

from daywiki.cli.review_display import show_change, show_claim, show_title
from daywiki.errors import DaywikiError
from daywiki.storage.text import counted, printable
from daywiki.upkeep.cleanup import written_to
from daywiki.upkeep.review.comparison import Comparison
from daywiki.upkeep.review.differences import TENDED
from daywiki.upkeep.review.disputes import Ruling, settle
from daywiki.upkeep.review.doubts import doubtful_claims, drop_claim, keep_as_own
from daywiki.upkeep.review.drops import Dropper, conclude, made_by
from daywiki.upkeep.review.overviews import earlier_page, take_overview_back, versions_among
from daywiki.upkeep.review.report import claim_change, doubt_change, quotes_of, review_of
from daywiki.upkeep.review.untended_view import UntendedView
from daywiki.upkeep.review.untending import files_now, restore_index_rows, take_back
from daywiki.upkeep.review.wording import log_note
from daywiki.wiki.changeset import ChangeSet
from daywiki.wiki.history import dispute_sides, disputes_in
from daywiki.wiki.ledger import Record
from daywiki.wiki.wiki import Wiki

_RULINGS: dict[str, Ruling] = {"o": "old", "n": "new", "b": "both"}


def decide(wiki: Wiki, comparison: Comparison) -> ChangeSet:
    changes = ChangeSet(wiki, "review")
    lines = _ask_about_overviews(changes, comparison) + _ask_about_tendings(changes, comparison)
    view = UntendedView(changes, comparison)
    comparison = view.comparison
    dropper = Dropper(changes, comparison)
    to_read: list[Record] = []
    for log in review_of(comparison, wiki).logs:
        records = [record for record in comparison.compiles if f"{record.log}.md" == log.log]
        click.secho(printable(f"{log.log}: {log_note(log)}"), bold=True)
        choice = _ask("[r]ead each change, [k]eep all, [d]rop the whole compile", "rkd")
        if choice == "d":
            dropper.drop_compile(records)
            lines.append(f"- Dropped the compile of {log.log}")
        to_read += records if choice == "r" else []
    _read_changes(wiki, comparison, to_read, dropper)
    if dropped := dropper.finish():
        lines.append(f"- Dropped: {counted(dropped, 'change')}")
    view.restore()
    if settled := _settle_disputes(changes):
        lines.append(f"- Settled: {counted(settled, 'dispute')}")
    if settled := _settle_doubts(changes):
        lines.append(f"- Settled: {counted(settled, 'doubt')}")
    conclude(changes, lines)
    restore_index_rows(changes, comparison.start)
    return changes


def _ask_about_overviews(changes: ChangeSet, comparison: Comparison) -> list[str]:
    lines = []
    for version in versions_among(changes, comparison.records):
        for article in review_of(comparison, changes.wiki).articles:
            if article.id == version.id:
                show_title(article)
                for change in article.changes:
                    show_change(change, article.id)
        try:
            earlier_page(changes, version)
        except DaywikiError as error:
            click.echo(printable(str(error)))
            continue
        if _ask("[k]eep this overview, [t]ake it back", "kt") == "t":
            lines.append(take_overview_back(changes, version))
    return lines


def _ask_about_tendings(changes: ChangeSet, comparison: Comparison) -> list[str]:
    lines, articles = [], review_of(comparison, changes.wiki).articles
    for tending in reversed(comparison.tendings):
        for article in (article for article in articles if article.id in tending.was):
            show_title(article)
            for change in (change for change in article.changes if change.kind in TENDED):
                show_change(change, article.id)
        try:
            files_now(changes, comparison, tending)
        except DaywikiError as error:
            click.echo(printable(str(error)))
            continue
        if _ask("[k]eep this tending, [t]ake it back", "kt") == "t":
            lines.append(take_back(changes, comparison, tending))
    return lines


def _settle_doubts(changes: ChangeSet) -> int:
    """Ask about every doubted claim in the wiki, and return how many were settled."""
    settled = 0
    for article_id in changes.article_ids():
        article = changes.article(article_id)
        for claim in doubtful_claims(changes, article_id):
            if not (verdict := changes.ledger.doubt(claim)):
                continue
            click.secho(printable(f"\nA doubt in {article.head.title}"), bold=True)
            show_change(doubt_change(claim, verdict, article, changes.wiki), article_id)
            choice = _ask("[l]eave it, [k]eep as my own, [d]rop, leave [a]ll the rest", "lkda")
            if choice == "a":
                return settled
            if choice != "l":
                (keep_as_own if choice == "k" else drop_claim)(changes, claim)
                settled += 1
    return settled


def _read_changes(
    wiki: Wiki, comparison: Comparison, records: list[Record], dropper: Dropper
) -> None:
    for shown in review_of(comparison, wiki).articles:
        if not (article := comparison.articles.get(shown.id)):  # an audit only doubted it
            continue
        written = written_to(records, shown.id, wiki)
        own = [d for d in article.differences if made_by(written, d)]
        if own:
            show_title(shown)
        for difference in own:
            show_change(claim_change(difference, article, wiki), shown.id)
            choice = _ask("[k]eep, [d]rop, keep [a]ll the rest", "kda")
            if choice == "a":
                return
            if choice == "d":
                dropper.drop(shown.id, difference)


def _settle_disputes(changes: ChangeSet) -> int:
    """Ask about every open dispute in the wiki, and return how many were settled."""
    settled = 0
    for article_id in changes.article_ids():
        article = changes.article(article_id)
        for dispute in disputes_in(article):
            click.secho(printable(f"\nA dispute in {article.head.title}"), bold=True)
            for label, block in (("old", dispute.contested), ("new", dispute.blocks[-1])):
                show_claim(label, block.text, quotes_of(block.cites, article, changes.wiki))
            if side := dispute_sides(article)[dispute.blocks[-1].start]:
                click.echo(f"  The second claim comes from the {side} log.")
            choice = _ask("[l]eave it, [o]ld is right, [n]ew is right, [b]oth are", "lonb")
            if choice in _RULINGS:
                settle(changes, dispute, _RULINGS[choice])
                settled += 1
    return settled


def _ask(question: str, letters: str) -> str:
    choices = click.Choice(list(letters), case_sensitive=False)
    answer: str = click.prompt(question, type=choices, default=letters[0], show_choices=False)
    return answer
