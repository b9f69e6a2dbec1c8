import os
from unittest import mock

import pytest

from tests.hooks.machine import OPENAI, Machine
from tests.loopback import LoopbackModel


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """The test's own process gets the machine's environment too."""
    with LoopbackModel(lambda request: made.model(request)) as server:
        made = Machine(tmp_path.resolve() / "home", server)
        made.configure(OPENAI)
        monkeypatch.chdir(made.app)
        with mock.patch.dict(os.environ, made.environment, clear=True):
            yield made
        made.settle()
