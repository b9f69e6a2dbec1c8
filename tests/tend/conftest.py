import pytest

from tests.tend.overviews import shop  # noqa: F401
from tests.tend.queue_article import LEAD, RETRIES, WAITING, WAITS


@pytest.fixture
def grown(story):
    story.learn("2026-03-02", "Queue", RETRIES, WAITING)
    story.learn("2026-03-09", "Queue", WAITS)
    story.learn("2026-05-01", "Queue", LEAD)
    return story
