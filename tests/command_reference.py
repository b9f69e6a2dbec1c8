"""Writes the help of each command into docs/commands.md, below its introduction."""

from pathlib import Path

import click

from daywiki.cli import daywiki

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def command_reference():
    root = click.Context(
        daywiki, info_name="daywiki", terminal_width=90, **daywiki.context_settings
    )
    contexts = [root] + [
        click.Context(daywiki.get_command(root, name), info_name=name, parent=root)
        for name in daywiki.list_commands(root)
    ]
    sections = [f"\n## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in contexts]
    return PAGE.read_text("utf-8").partition("\n## daywiki\n")[0] + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(command_reference(), "utf-8")
