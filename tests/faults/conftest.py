import os

import pytest

from tests.upkeep.history import isolate_git


@pytest.fixture(autouse=True)
def quick_disk_and_plain_git(monkeypatch):
    """A process that dies loses nothing that it has written, synced or not."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
    isolate_git(monkeypatch)
