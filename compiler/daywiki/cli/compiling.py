"""Shows a compile, while it runs and afterwards."""

from collections.abc import Iterator

from daywiki.cli.common import counted
from daywiki.cli.model_flags import paid_for, say_why_stopped
from daywiki.cli.progress import progress_bar
from daywiki.compile.estimate import Estimate
from daywiki.compile.report import CompileReport, Listener
from daywiki.compile.run import compile_wiki
from daywiki.compile.work import CompileOptions
from daywiki.upkeep.commits import Committer
from daywiki.wiki.text import shorten
from daywiki.wiki.wiki import Wiki

_LINES_SHOWN = 12


def compile_with_bar(
    wiki: Wiki, options: CompileOptions, committer: Committer | None = None
) -> CompileReport:
    class Shown(Listener):
        def notice(self, message: str) -> None:
            bar.notice(message)

        def progress(self, log_id: str, done: int, total: int) -> None:
            bar.progress(f"{log_id}.md", done, total)

        def compiled(self, log_id: str) -> None:
            if committer:
                committer.commit(log_id)

    with progress_bar() as bar:
        return compile_wiki(wiki, options, Shown())


def amount_of(work: Estimate | CompileReport) -> str:
    return f"{counted(work.entries, 'entry', 'entries')} of {counted(len(work.logs), 'log')}"


def compile_summary(report: CompileReport) -> Iterator[str]:
    if not report.logs:
        yield from ["Nothing is pending."] * (not report.stopped)
        return
    lines = [f"  created {key}" for key in report.created]
    lines += [f"  updated {key}" for key in report.updated]
    yield from lines[:_LINES_SHOWN]
    if len(lines) > _LINES_SHOWN:
        yield f"  and {len(lines) - _LINES_SHOWN} more; see knowledge/log.md"
    for edit in report.left_out[:_LINES_SHOWN]:
        yield f"  left out of {edit.article!r}: {shorten(edit.text, 60)!r}: {edit.reason}"
    changed = f"{len(report.created)} created, {len(report.updated)} updated"
    yield f"Compiled {amount_of(report)}{paid_for(report.requests, report.cost_usd)}: {changed}."
    if report.rejected:
        yield f"{counted(report.rejected, 'edit')} failed the checks; see `daywiki review`."


def say_compile_stopped(report: CompileReport) -> None:
    say_why_stopped(report.stopped, report.message, counted(report.remaining, "entry", "entries"))
