import pytest

from daywiki.activity.items import OpenItems
from tests.faults.promises import assert_consistent
from tests.story import cite, entry
from tests.tend.overviews import OVERVIEW, due, public_text, tend

ALERT, INDEX = "Add an alert for failed payments", "Rebuild the walrus index"
PROOF = "The new alert for failed payments fired"


def actions(time, *items):
    return entry(time, *items).replace("Decisions Made", "Action Items")


def ending(words, proof=PROOF, **changed):
    def answer(request):
        items = [item["id"] for item in request["items"] if words in item["text"]]
        return [
            {"item": key, "cite": cite(request, proof) | changed, "outcome": "done"}
            for key in items
        ]

    return answer


def listed(story):
    return [item["text"] for item in story.json("todo")["items"]]


@pytest.fixture
def busy(shop):
    shop.log("2026-03-02", actions("09:00", ALERT, INDEX))
    shop.log("2026-03-03", entry("09:00", f"{PROOF} twice.", "The walrus index is still slow."))
    return shop


def test_an_item_that_a_later_log_ends_leaves_every_list_and_is_paid_for_once(busy):
    tend(busy, ender=ending("alert"))
    everything = {item["text"]: item for item in busy.json("todo", "--all")["items"]}
    assert (everything[ALERT]["state"], listed(busy)) == ("ended", [INDEX])
    assert everything[ALERT]["ended_by"] == "daily/2026-03-03.md:6"
    assert "1 item that later logs have ended" in busy.run("todo").stdout
    assert (ALERT in busy.text(OVERVIEW), INDEX in busy.text(OVERVIEW)) == (False, True)
    assert [item.text for item in OpenItems(busy.wiki()).actions("shop")] == [INDEX]
    assert "walrus" not in public_text(busy)
    assert_consistent(busy)

    files = busy.files()
    tend(busy)
    assert (busy.checks, busy.requests, busy.files()) == ([], [], files)


def test_a_new_entry_has_only_the_items_checked_that_it_may_end(busy):
    tend(busy)
    proof = "Rebuilt the walrus index overnight"
    busy.log("2026-03-04", entry("09:00", "Lunch was late."))
    assert due(busy) == []
    busy.log("2026-03-05", entry("09:00", proof))
    assert due(busy) == ["has action items that later logs may have ended"]
    assert busy.json("tend", "--dry-run")["estimated_cost_usd"] > 0
    tend(busy, ender=ending("walrus", proof))
    assert [[item["text"] for item in check["items"]] for check in busy.checks] == [[INDEX]]
    assert (busy.requests, INDEX in busy.text(OVERVIEW), due(busy)) == ([], False, [])


@pytest.mark.parametrize("wrong", [{"quote": "The alert was added"}, {"passage": "p99"}])
def test_an_item_stays_open_without_a_true_quote(busy, wrong):
    tend(busy, ender=ending("alert", **wrong))
    assert (len(busy.checks), listed(busy)) == (1, [ALERT, INDEX])


def test_an_earlier_passage_ends_nothing(busy):
    again = "Silence the alert for failed payments"
    busy.log("2026-03-04", actions("09:00", again))
    busy.log("2026-03-05", entry("09:00", "Payments failed again."))
    tend(busy, ender=ending("Silence"))
    assert again in listed(busy)


def test_another_projects_log_is_not_shown(busy):
    busy.log("2026-04-01", entry("09:00", "The garden has an alert for failed payments too."))
    busy.run("projects", "assign", "garden")
    tend(busy)
    assert "garden" not in busy.checks[0]["prompt"]


def test_an_item_is_open_again_when_its_proof_is_gone(busy):
    tend(busy, ender=ending("alert"))
    busy.replace("daily/2026-03-03.md", PROOF, "Nothing rang")
    assert listed(busy) == [ALERT, INDEX]
    tend(busy)
    assert ALERT in busy.text(OVERVIEW)


def test_the_owner_keeps_an_item_for_good(busy):
    tend(busy)
    busy.log("2026-03-03", entry("15:00", "The alert for failed payments is live."))
    (key,) = tend(busy, ender=ending("alert"))["ended"]
    assert ALERT in busy.run("todo", "keep", key).stdout
    busy.log("2026-03-04", entry("09:00", f"{PROOF} again, for the walrus index."))
    tend(busy, ender=ending("alert"))
    assert (listed(busy), ALERT in busy.text(OVERVIEW)) == ([ALERT, INDEX], True)
    assert "not taken for ended" in busy.run("todo", "keep", key).stdout


def test_the_overview_gains_new_items_and_says_when_there_are_more(shop):
    tend(shop)
    shop.log("2026-03-02", actions("09:00", *(f"Order crate number {n}" for n in range(20))))
    tend(shop)
    text = shop.text(OVERVIEW)
    assert (shop.requests, shop.checks, text.count("]]: Order crate")) == ([], [], 12)
    assert ("More items are open" in text, due(shop)) == (True, [])
    assert "More items" not in public_text(shop)


def test_an_earlier_hour_in_another_log_of_the_day_ends_nothing(shop):
    shop.write("daily/2026-03-02-desk.md", actions("15:00", ALERT))
    shop.write("daily/2026-03-02-laptop.md", entry("08:00", PROOF) + entry("16:00", "No alert."))
    tend(shop)
    assert [passage["text"] for passage in shop.checks[0]["passages"]] == ["No alert."]


def test_items_that_fill_several_requests_fit_and_are_all_estimated(shop):
    shop.write("daywiki.toml", shop.read("daywiki.toml") + "\n[compile]\nrequest_kb = 32\n")
    tend(shop)
    for hour in range(20):
        listing = actions(f"{hour:02}:00", *(f"Order crate {hour}x{n}" for n in range(8)))
        shop.log("2026-03-02", listing.replace(":00)", f":00) - {'漢字' * 60}"))
    planned = shop.json("tend", "--dry-run")
    tend(shop)
    assert planned["estimated_requests"] == len(shop.checks) > 1


def test_a_forgotten_phrase_that_is_logged_again_stays_out_of_the_overview(shop):
    shop.log("2026-03-02", entry("09:00", "Met Zebulon Crane."))
    shop.run("forget", "Zebulon Crane", "--yes")
    shop.log("2026-03-04", actions("09:00", "Call Zebulon Crane about the lease"))
    tend(shop)
    assert ("the lease" in shop.text(OVERVIEW), "Zebulon" in shop.text(OVERVIEW)) == (True, False)


def test_the_line_for_more_items_does_not_quote_one_that_is_gone(shop):
    shop.log("2026-03-02", actions("09:00", *(f"Order crate number {n}" for n in range(20))))
    tend(shop)
    shop.replace("daily/2026-03-02.md", "- Order crate number 12\n", "")
    tend(shop)
    assert ("number 12" in shop.text(OVERVIEW), due(shop)) == (False, [])


def test_items_under_a_renamed_heading_are_renewed_and_not_listed_twice(busy):
    tend(busy)
    busy.replace(f"knowledge/{OVERVIEW}.md", "## Action items in the logs", "## Tasks")
    busy.run("todo", "done", busy.json("todo")["items"][0]["id"])
    tend(busy)
    assert [busy.text(OVERVIEW).count(f"]]: {text}") for text in (ALERT, INDEX)] == [0, 1]
