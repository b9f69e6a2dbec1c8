import time

import pytest


@pytest.fixture(autouse=True)
def time_zone(monkeypatch):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set")
    move_to("UTC")
    yield move_to
    monkeypatch.undo()
    time.tzset()
