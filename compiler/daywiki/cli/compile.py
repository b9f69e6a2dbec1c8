from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from daywiki.cli.common import counted, json_option, open_wiki, print_json, say, warn
from daywiki.cli.model_flags import model_flags
from daywiki.compile.estimate import Estimate, estimate_compile
from daywiki.compile.report import CompileReport, Listener
from daywiki.compile.run import compile_wiki
from daywiki.compile.work import CompileOptions
from daywiki.upkeep.commits import Committer
from daywiki.wiki.text import shorten

_EXIT_STATUS = {None: 0, "error": 1, "cap": 3, "answer": 3}
_LINES_SHOWN = 12


@click.command("compile")
@click.option("--all", is_flag=True, help="Send compiled entries again, after an estimate.")
@click.option("--file", metavar="LOG", help="Only this log.")
@click.option("--dry-run", is_flag=True, help="List the logs and estimate the cost. No request.")
@model_flags
@click.option("--background", is_flag=True, help="For unattended runs: keep to the daily cap too.")
@click.option("--commit", is_flag=True, help="Make a git commit for each log.")
@json_option
def compile_command(dry_run: bool, commit: bool, as_json: bool, **flags: Any) -> None:
    """Compile pending log entries into articles.

    Example: daywiki compile --file daily/2026-03-13.md --max-cost 1
    """
    wiki, options = open_wiki(), CompileOptions(**flags)
    warn(wiki.problems())
    if dry_run:
        _show_estimate(estimate_compile(wiki, options), as_json)
        return
    if options.all:
        say(_described(estimate_compile(wiki, options)))
    committer = Committer(wiki) if commit else None
    with _progress_bar(committer) as listener:
        report = compile_wiki(wiki, options, listener)
    if committer and not report.stopped:
        committer.commit_leftovers()
    _show_report(report, as_json)
    click.get_current_context().exit(_EXIT_STATUS[report.stopped])


@contextmanager
def _progress_bar(committer: Committer | None) -> Iterator[Listener]:
    """A bar on a terminal, and a line for each log elsewhere."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Reading the wiki", total=None)

    class Shown(Listener):
        def notice(self, message: str) -> None:
            console.print(message)

        def progress(self, log_id: str, done: int, total: int) -> None:
            bar.update(task, description=f"{log_id}.md", completed=done, total=total)
            if bar.disable:
                console.print(f"[{done + 1}/{total}] {log_id}.md")

        def compiled(self, log_id: str) -> None:
            if committer:
                committer.commit(log_id)

    with bar:
        yield Shown()


def _show_estimate(estimate: Estimate, as_json: bool) -> None:
    if as_json:
        report = CompileReport(logs=estimate.logs, entries=estimate.entries)
        estimated = {
            "estimated_requests": estimate.requests,
            "estimated_cost_usd": estimate.cost_usd,
        }
        print_json(msgspec.structs.asdict(report) | estimated)
    else:
        click.echo("\n".join([*estimate.logs, _described(estimate)]))


def _described(estimate: Estimate) -> str:
    if not estimate.entries:
        return "Nothing is pending."
    cost = "no known price" if estimate.cost_usd is None else f"about ${estimate.cost_usd:.2f}"
    return f"Estimate: {_work(estimate)} in {counted(estimate.requests, 'request')}, {cost}."


def _work(done: Estimate | CompileReport) -> str:
    return f"{counted(done.entries, 'entry', 'entries')} of {counted(len(done.logs), 'log')}"


def _show_report(report: CompileReport, as_json: bool) -> None:
    if as_json:
        print_json(report)
    elif report.logs:
        click.echo("\n".join(_summary(report)))
    elif not report.stopped:
        click.echo("Nothing is pending.")
    left = f"{counted(report.remaining, 'entry', 'entries')} still pending"
    if report.stopped == "error":
        say(f"Error: {report.message} ({left})")
    elif report.stopped == "cap":
        say(f"Stopped with {left}. {report.message} Run the command again to go on.")
    elif report.stopped:
        say(f"{report.message}\n({left})")


def _summary(report: CompileReport) -> Iterator[str]:
    lines = [f"  created {key}" for key in report.created]
    lines += [f"  updated {key}" for key in report.updated]
    yield from lines[:_LINES_SHOWN]
    if len(lines) > _LINES_SHOWN:
        yield f"  and {len(lines) - _LINES_SHOWN} more; see knowledge/log.md"
    for edit in report.left_out[:_LINES_SHOWN]:
        yield f"  left out of {edit.article!r}: {shorten(edit.text, 60)!r}: {edit.reason}"
    price = "" if report.cost_usd is None else f", ${report.cost_usd:.2f}"
    paid = f" in {counted(report.requests, 'request')}{price}" if report.requests else ""
    changed = f"{len(report.created)} created, {len(report.updated)} updated"
    yield f"Compiled {_work(report)}{paid}: {changed}."
    if report.rejected:
        yield f"{counted(report.rejected, 'edit')} failed the checks; see `daywiki review`."
