"""Whatever is done to a wiki, in whatever order, it stays in one piece."""

import pytest

from tests.faults.busy_life import PRIVATE_WORD, BusyLife
from tests.faults.life import Life
from tests.faults.promises import EFFORT, assert_consistent
from tests.faults.tended_life import TendedLife
from tests.system import remove_with_caches

RARE_SEEDS = (31, 82)
"""`forget` rewords a claim from its quotes; a drop meets two claims that are merely alike."""


def assert_in_one_piece(life):
    assert_consistent(life.story, by_hand=["Mine is"], deleted=life.deleted)
    articles = life.story.wiki().articles()
    assert life.mine <= {claim.plain for article in articles for claim in article.claims()}


@pytest.mark.parametrize("seed", sorted({*range(EFFORT - 1), *RARE_SEEDS}))
def test_links_index_and_ledger_agree_after_every_command(story, seed):
    life = Life(story, seed)
    for _ in life.live(30):
        assert_in_one_piece(life)


@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_git_and_moved_files_break_nothing_and_publish_nothing_private(story, seed):
    life, published = BusyLife(story, seed), None
    for _ in life.live(25):
        assert_in_one_piece(life)
        if (articles := story.wiki().listing.articles) != published:
            site, published = built(story, "--public"), articles
            assert [path for path, data in site.items() if PRIVATE_WORD.encode() in data] == []


@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_audits_and_tendings_break_nothing_and_can_be_taken_back(story, seed):
    life = TendedLife(story, seed)
    for _ in life.live(35):
        assert_in_one_piece(life)


def built(story, *flags):
    story.run("build", *flags)
    return {path: data for path, data in story.files().items() if path.startswith("site")}


@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_a_warm_build_equals_a_cold_one(story, seed):
    life, flags = Life(story, -1 - seed), ["--public"] * (seed % 2)
    for number, _ in enumerate(life.live(20), 1):
        if number % 5 == 0:
            warm = built(story, *flags)
    for folder in (".daywiki/cache", "site-public" if flags else "site"):
        remove_with_caches(story.root / folder)
    assert built(story, *flags) == warm
