import pytest

from tests.story import Story


@pytest.fixture(autouse=True)
def _no_default_wiki(monkeypatch):
    monkeypatch.delenv("DAYWIKI_DIR", raising=False)


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path / "my wiki é")
