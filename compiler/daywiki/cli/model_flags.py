"""The flags of every command that asks a model. Their names are those of `ModelOptions`."""

import math
from collections.abc import Callable
from typing import TypeVar, get_args

import click

from daywiki.wiki.settings import Backend

F = TypeVar("F", bound=Callable[..., None])


def _a_number(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("is not a number")
    return value


_FLAGS = [
    click.option("--backend", type=click.Choice(get_args(Backend)), help="Default: claude."),
    click.option("--model", help="The model's name, as the backend knows it."),
    click.option("--base-url", metavar="URL", help="The server of the backend."),
    click.option(
        "--max-cost",
        type=click.FloatRange(min=0),
        callback=_a_number,
        metavar="USD",
        help="Default: 5.",
    ),
    click.option(
        "--max-requests",
        type=click.IntRange(min=1),
        metavar="N",
        help="The cap where a server gives no price. Default: 200.",
    ),
]


def model_flags(command: F) -> F:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command
