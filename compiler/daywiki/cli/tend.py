"""`daywiki tend`."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from daywiki.automation.brief.preparation import refresh_briefs
from daywiki.cli.common import json_option, open_wiki, print_json
from daywiki.cli.model_flags import (
    EXIT_STATUS,
    estimate_json,
    estimated_cost,
    jobs_flag,
    model_flags,
    paid_for,
    say_why_stopped,
)
from daywiki.cli.tend_display import first_lines, tend_display
from daywiki.models.spending import Spent
from daywiki.storage.text import counted, printable, shorten
from daywiki.tend.options import TendOptions
from daywiki.tend.overview.selection import project_hint
from daywiki.tend.report import DoubtedFold, ListedTask, TendEstimate, TendReport
from daywiki.tend.run import estimate_tend, tend_wiki
from daywiki.wiki.doubts import FINDINGS

_NOTHING_TO_DO = "No article needs tending."


@click.command("tend")
@click.argument("articles", nargs=-1, metavar="[ARTICLE]...")
@click.option("--project", metavar="NAME", help="Only this project's articles.")
@click.option("--dry-run", is_flag=True, help="List the tasks and estimate the cost. No request.")
@model_flags
@jobs_flag
@click.option("--background", is_flag=True, help="For unattended runs: keep to the daily cap too.")
@click.option("--commit", is_flag=True, help="Make a git commit for each task.")
@json_option
def tend_command(dry_run: bool, commit: bool, as_json: bool, **flags: Any) -> None:
    """Have a model rewrite, merge and split articles, and write each project's overview.

    Code checks that every block, citation and exact value is kept. Your own text is not reworded.

    Example: daywiki tend --max-cost 1
    """
    wiki, options = open_wiki(), TendOptions(**flags, spent=Spent())
    if not as_json and not options.articles and (hint := project_hint(wiki)):
        click.echo(hint, err=True)
    if dry_run:
        _show_estimate(estimate_tend(wiki, options), as_json)
        return
    with tend_display(wiki, commit, options.spent) as listener:
        report = tend_wiki(wiki, options, listener)
    if as_json:
        print_json(report)
    elif lines := list(_summary(report)):
        click.echo(printable("\n".join(lines)))
    say_why_stopped(report.stopped, report.message, counted(report.remaining, "task"))
    refresh_briefs(wiki)
    click.get_current_context().exit(EXIT_STATUS[report.stopped])


def _show_estimate(estimate: TendEstimate, as_json: bool) -> None:
    tasks = estimate.tasks
    if as_json:
        report = TendReport(tasks, remaining=len(tasks))
        print_json(estimate_json(report, estimate))
        return
    cost = estimated_cost(estimate.requests, estimate.cost_usd, estimate.seconds)
    total = f"Estimate: {counted(len(tasks), 'task')} {cost}." if tasks else _NOTHING_TO_DO
    click.echo(printable("\n".join([*_task_lines(tasks), total])))


def _summary(report: TendReport) -> Iterator[str]:
    yield from _task_lines(report.tasks)
    yield from first_lines([f"  {refusal}" for refusal in report.refused])
    yield from first_lines(list(map(_doubt_line, report.doubts)))
    if report.ended:
        items = counted(len(report.ended), "open item")
        yield f"Later logs have ended {items}. `daywiki todo --all` shows where."
    if report.tasks:
        yield (
            f"Finished {counted(len(report.tasks), 'task')}"
            f"{paid_for(report.requests, report.cost_usd)}: {len(report.created)} created, "
            f"{len(report.updated)} updated, {len(report.redirected)} redirected. "
            "`daywiki review` shows what changed."
        )
    elif not (report.stopped or report.doubts):
        yield _NOTHING_TO_DO


def _doubt_line(doubt: DoubtedFold) -> str:
    words = shorten(" … ".join(doubt.words) or doubt.text, 100)
    subject = "A fold was undone" if doubt.undone else "A fold is in doubt"
    remedy = f" `{doubt.command}` takes the tending back." * (not doubt.undone)
    return f"  {doubt.article}: {subject}: {FINDINGS[doubt.verdict]}: “{words}”.{remedy}"


def _task_lines(tasks: Sequence[ListedTask]) -> list[str]:
    lines = [f"  {t.kind:<8} {', '.join(t.articles)}: {t.outcome or t.reason}" for t in tasks]
    return first_lines(lines)
