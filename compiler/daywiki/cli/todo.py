"""`daywiki todo`, with `done` and `keep`."""

from collections.abc import Iterator

import click

from daywiki.activity.todo import close_items, keep_items, open_items
from daywiki.activity.values import OpenItem, TodoList
from daywiki.cli.common import json_option, open_wiki, print_json, say
from daywiki.storage.text import counted, printable, shorten

_LONGEST_TEXT = 300


@click.group("todo", invoke_without_command=True)
@click.option("--project", metavar="NAME", default="", help="Only this project.")
@click.option("--all", "everything", is_flag=True, help="Also the items that are only counted.")
@json_option
@click.pass_context
def todo_command(context: click.Context, project: str, everything: bool, as_json: bool) -> None:
    """List open action items, questions and disputes, newest first.

    Repeats are shown once. Items that their project has left behind are only counted.

    Example: daywiki todo --project shop
    """
    if context.invoked_subcommand:
        return
    todo = open_items(open_wiki(), project, everything=everything)
    if as_json:
        print_json(todo)
    else:
        click.echo("\n".join(_listing(todo)))


@todo_command.command("done")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
def done_command(ids: tuple[str, ...], as_json: bool) -> None:
    """Close items and their repeats. The ledger records it, and no log is changed.

    Example: daywiki todo done 9f3a2c1b
    """
    from daywiki.automation.brief.preparation import refresh_briefs  # slow to import

    wiki = open_wiki()
    closed = close_items(wiki, ids)
    refresh_briefs(wiki)
    if as_json:
        print_json({"closed": closed})
        return
    for item in closed:
        repeats = len(item.mentions) - 1
        also = f" (and {counted(repeats, 'repeat')})" if repeats else ""
        click.echo(f"Closed {item.id}: {_line(item.text)}{also}")
        if not item.label:
            say(f"It stays in {printable(item.path)} until you log its answer or delete it.")
    if not closed:
        click.echo("That was already closed.")


@todo_command.command("keep")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
def keep_command(ids: tuple[str, ...], as_json: bool) -> None:
    """List items again that `tend` wrongly took for ended. `todo --all` shows their ids.

    Example: daywiki todo keep 9f3a2c1b
    """
    from daywiki.automation.brief.preparation import refresh_briefs  # slow to import

    wiki = open_wiki()
    kept = keep_items(wiki, ids)
    refresh_briefs(wiki)
    if as_json:
        print_json({"kept": kept})
        return
    for item in kept:
        click.echo(f"Kept {item.id}: {_line(item.text)}")
    if not kept:
        click.echo("That was not taken for ended.")


def _listing(todo: TodoList) -> Iterator[str]:
    by_project: dict[str, list[OpenItem]] = {}
    for item in todo.items:
        by_project.setdefault(", ".join(item.projects), []).append(item)
    for project, items in by_project.items():
        if project or len(by_project) > 1:
            yield click.style(f"{_line(project) or 'No project'} ({len(items)})", bold=True)
        yield from (line for item in items for line in _item(item))
        yield ""
    yield f"{counted(len(todo.items), 'open item')}." if todo.items else "Nothing is open."
    hidden = [f"{counted(todo.left_behind, 'older item')} left behind"] * bool(todo.left_behind)
    hidden += [counted(todo.chores, "passing chore")] * bool(todo.chores)
    hidden += [f"{counted(todo.ended, 'item')} that later logs have ended"] * bool(todo.ended)
    if hidden:
        yield f"Not shown: {' and '.join(hidden)}. --all lists them."
    if todo.items:
        yield "`daywiki todo done ID` closes one."
    if any(item.ended_by for item in todo.items):
        yield "`daywiki todo keep ID` brings back one that has not ended."


def _item(item: OpenItem) -> Iterator[str]:
    kind = "" if item.kind == "action" else f"{item.kind.capitalize()}: "
    yield f"{click.style(item.id, fg='yellow')}  {kind}{_line(item.text)}"
    if item.against:
        yield f"{'':10}Against: {_line(item.against)}"
    facts = [f"{printable(item.path)}:{item.line}"]
    if item.date and str(item.date) not in item.path:
        facts.append(str(item.date))
    if len(item.mentions) > 1:
        facts.append(f"said {len(item.mentions)} times since {item.since}")
    if item.state != "open":
        facts.append(f"ended by {printable(item.ended_by)}" if item.ended_by else item.state)
    yield click.style(f"{'':10}{', '.join(facts)}", dim=True)


def _line(text: str) -> str:
    return shorten(printable(text), _LONGEST_TEXT)
