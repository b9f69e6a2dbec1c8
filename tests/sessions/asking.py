"""Runs `daywiki session …` where there is no wiki."""

import json

from click.testing import CliRunner

from daywiki.cli import daywiki


def run(*arguments, status=0):
    result = CliRunner().invoke(daywiki, ["session", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code in ([status] if isinstance(status, int) else status), result.output
    return result


def ask(*arguments, status=0):
    return json.loads(run(*arguments, "--json", status=status).stdout)


def last_ix(talk):
    return len(talk.records) - 1
