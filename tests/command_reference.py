"""Writes the help of each command into docs/commands.md, below its introduction."""

from pathlib import Path

import click

from daywiki.cli import daywiki

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def below(context):
    """The context of a command, and those of all commands under it."""
    yield context
    group = context.command
    for name in group.list_commands(context) if isinstance(group, click.Group) else []:
        command = group.get_command(context, name)
        # With its own settings: Click keeps the help option that a command's first context gave.
        own = click.Context(command, info_name=name, parent=context, **command.context_settings)
        yield from below(own)


def command_reference():
    root = click.Context(
        daywiki, info_name="daywiki", terminal_width=90, **daywiki.context_settings
    )
    sections = [f"\n## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in below(root)]
    return PAGE.read_text("utf-8").partition("\n## daywiki\n")[0] + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(command_reference(), "utf-8")
