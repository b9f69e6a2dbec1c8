import click

from daywiki.cli.common import counted, json_option, open_wiki, print_json, warn
from daywiki.compile.status import wiki_status

_LOGS_SHOWN = 10


@click.command("status")
@json_option
def status_command(as_json: bool) -> None:
    """Show what is compiled and what is pending.

    Example: daywiki status --json
    """
    wiki = open_wiki()
    status = wiki_status(wiki)
    warn(wiki.problems())
    if as_json:
        print_json(status)
        return
    click.echo(f"{wiki.root}: {counted(status.logs, 'log')}, {counted(status.articles, 'article')}")
    click.echo(f"Spent:   ${status.cost_usd:.2f}")
    if status.drafted:
        click.echo(f"Drafted: {counted(status.drafted, 'entry', 'entries')}, waiting for a model")
    click.echo(f"Pending: {counted(status.pending, 'entry', 'entries')}")
    for path in status.pending_logs[:_LOGS_SHOWN]:
        click.echo(f"  {path}")
    if more := status.pending_logs[_LOGS_SHOWN:]:
        click.echo(f"  and {counted(len(more), 'more log')}")
