from tests.faults.promises import assert_consistent
from tests.story import add, change, entry, new, update
from tests.tend.auditing import adopt, word_for_word
from tests.tend.outlines import fold, page
from tests.tend.overviews import FACTS, OVERVIEW, PATH, due, public_text, retelling, say, tend
from tests.upkeep.history import commit, git, isolate_git

ACTION = "Ask Dana about the zebra contract"


def supersede(story):
    text = "The queue retries a job 12 times."
    story.log("2026-03-05", entry("09:00", text))
    story.compile(lambda r: [update("concepts/queue", change(r, "supersede", "10 times", text))])


def without_line(story, words):
    lines = story.read(PATH).splitlines(keepends=True)
    story.write(PATH, "".join(line for line in lines if words not in line))


def test_an_overview_cites_links_and_is_paid_for_once(shop):
    planned = shop.json("tend", "--dry-run")
    assert (planned["tasks"][0]["articles"], due(shop)) == ([OVERVIEW], ["is missing"])
    assert planned["estimated_cost_usd"] > 0

    def model(request):
        wrong = say(request, "A job is tried 11 times.", "retries")
        answer = retelling(request)
        return answer | {"traps": [wrong], "lead": [say(request, "It is a shop.", "cart", "SQL")]}

    tend(shop, model)
    wiki = shop.wiki()
    overview = wiki.article(OVERVIEW)
    assert (overview.head.kind, overview.head.projects) == ("overview", ("shop",))
    sources = [wiki.article(f"concepts/{key}").claims()[0].cites[0] for key in ("cart", "ledger")]
    assert sorted(overview.claims()[0].cites) == sorted(sources)
    assert all(block.links and block.cites for block in overview.claims())
    assert "11 times" not in shop.text(OVERVIEW)
    assert "It is a shop." in shop.audits[0]["prompt"]
    assert [
        f
        for f in shop.json("lint", "--structural-only", status=(0, 1))["findings"]
        if f["file"] == PATH
    ] == []
    assert_consistent(shop)

    files = shop.files()
    tend(shop, retelling, OVERVIEW)
    assert (shop.requests, shop.audits, shop.files()) == ([], [], files)


def test_a_wiki_without_projects_gets_a_hint_and_a_tiny_project_no_overview(story):
    story.learn("2026-03-01", "Queue", FACTS["Queue"])
    assert "projects assign" in story.run("tend", "--dry-run").stderr
    story.run("projects", "assign", "shop")
    assert "projects assign" not in story.run("tend", "--dry-run").stderr
    assert due(story) == []


def test_bad_answers_are_not_paid_for_again(shop):
    tend(shop, lambda request: {"lead": [{"claims": ["c99"], "text": "It is a shop."}]})
    assert "of the shown claims" in shop.requests[1]["prompt"]
    assert (len(shop.requests), OVERVIEW in shop.wiki().heads, due(shop)) == (2, False, [])


def test_compile_neither_sees_nor_changes_it(shop):
    tend(shop)
    before, fact = shop.text(OVERVIEW), "The shop cart holds parcels for a week."
    shop.log("2026-03-02", entry("09:00", fact))
    shop.compile(*[lambda r: [update(OVERVIEW, add(r, fact))]] * 2)
    assert "Note:" not in "".join(request["prompt"] for request in shop.requests)
    assert (shop.text(OVERVIEW), due(shop)) == (before, [])


def test_a_refresh_keeps_what_a_person_wrote_and_deleted(shop):
    tend(shop)
    without_line(shop, "Note: The mailer")
    shop.replace(PATH, "## How the parts fit", "Ask me first.\n\n## How the parts fit")
    assert due(shop) == []
    supersede(shop)
    assert due(shop) == ["rests on 1 claim that changed"]
    tend(shop)
    text = " ".join(shop.claims(OVERVIEW))
    assert ("12 times" in text, "Ask me first." in text) == (True, True)
    assert ("10 times" in text, "mailer" in text, due(shop)) == (False, False, [])


def test_a_deleted_overview_stays_deleted_until_an_empty_one_is_made(shop):
    tend(shop)
    (shop.root / PATH).unlink()
    supersede(shop)
    shop.run("projects", "rename", "shop", "store")
    assert due(shop) == []
    shop.write(PATH, "---\noverview: store\n---\n")
    tend(shop)
    assert len(shop.claims(OVERVIEW)) == len(FACTS)


def test_a_persons_file_keeps_its_place(shop):
    shop.write(PATH, "# My notes\n")
    tend(shop)
    assert shop.read(PATH) == "# My notes\n"
    assert shop.wiki().heads["projects/shop-overview"].kind == "overview"


def test_folds_and_renames_do_not_make_it_due_but_many_new_articles_do(shop):
    tend(shop)

    def outliner(request):
        item = fold(request, "A job is retried 10 times by the queue.", "retries")
        return {"articles": [page("concepts/queue", {"Details": [item]})]}

    tend(shop, retelling, "concepts/queue", outliner=outliner)
    assert "is retried" in shop.text("concepts/queue")
    shop.run("rename", "concepts/mailer", "Receipts")
    assert due(shop) == []
    facts = {name: f"The {name} is painted blue." for name in ("van", "door", "box", "pen", "mug")}
    shop.log("2026-03-09", entry("09:00", *facts.values()))
    shop.compile(lambda r: [new(title, add(r, fact)) for title, fact in facts.items()])
    assert due(shop) == ["lacks 5 new articles"]


def test_adopted_claims_are_audited_first_and_doubted_ones_left_out(story):
    story.log("2026-03-01", entry("09:00", *FACTS.values()))
    for title, fact in FACTS.items():
        adopt(story, fact, f"The {title} was written on the moon.", name=title.lower())
    story.run("projects", "assign", "shop")
    tend(story, auditor=word_for_word)
    assert "moon" not in story.requests[0]["prompt"]
    assert [bool(block.cites) for block in story.wiki().article(OVERVIEW).claims()] == [True] * 5


def test_a_statement_on_an_uncited_claim_says_so(shop):
    shop.write(
        "knowledge/concepts/till.md", "---\nprojects: [shop]\n---\nThe till is in the hall.\n"
    )
    tend(shop)
    assert [text for text in shop.claims(OVERVIEW) if "unsourced" in text] == [
        "Note: The till is in the hall. (till) (unsourced)"
    ]


def test_nothing_withheld_or_foreign_gets_in_and_action_items_stay_private(shop):
    shop.learn("2026-03-02", "Salaries", "Dana earns more than the others.", tags=["private"])
    shop.learn("2026-04-01", "Garden", "The garden app waters the roses.")
    shop.run("projects", "assign", "garden")
    shop.replace(
        "knowledge/concepts/cart.md", "## Key", "The cart hides %%a walrus%% here.\n\n## Key"
    )
    shop.log("2026-03-03", f"### Session (09:00)\n\n**Action Items:**\n- [ ] {ACTION}\n")
    tend(shop)
    assert not [w for w in ("Dana", "roses", "walrus") if w in shop.requests[0]["prompt"]]
    assert ACTION in shop.text(OVERVIEW)
    text = public_text(shop)
    assert ("Note: The queue" in text, "zebra" in text) == (True, False)

    shop.run("todo", "done", shop.json("todo")["items"][0]["id"])
    tend(shop)
    assert (shop.requests, "zebra" in shop.text(OVERVIEW)) == ([], False)

    shop.replace("knowledge/concepts/mailer.md", "title:", "private: true\ntitle:")
    assert "receipts at night" not in public_text(shop)


def test_forgetting_an_entry_removes_each_statement_that_used_it(shop):
    shop.learn("2026-03-02", "Zoo", "The zoo ships a walrus each week.")

    def model(request):
        return retelling(request) | {"traps": [say(request, "Mind the walrus.", "cart", "zoo")]}

    tend(shop, model)
    shop.run("forget", "--entry", "2026-03-02", "09:00", "--yes")
    assert "walrus" not in shop.text(OVERVIEW)
    assert len(due(shop)) == 1


def test_forgetting_the_project_removes_its_overview(shop):
    tend(shop)
    shop.run("forget", "--project", "shop", "--yes")
    assert not (shop.root / PATH).exists()
    assert OVERVIEW not in shop.read("knowledge/index.md")


def test_a_public_site_of_the_project_has_it(shop):
    tend(shop)
    assert "Note: The queue" in public_text(shop, "--project", "shop")


def test_it_follows_a_renamed_project_and_joined_projects_share_one(shop):
    facts = {name: f"The {name} is painted blue." for name in ("van", "door", "box", "pen", "mug")}
    shop.log("2026-04-01", entry("09:00", *facts.values()))
    shop.compile(lambda r: [new(title, add(r, fact)) for title, fact in facts.items()])
    shop.run("projects", "assign", "depot")
    tend(shop)
    shop.run("projects", "rename", "shop", "store")
    head = shop.wiki().heads["projects/store"]
    assert (head.title, head.projects, due(shop)) == ("Overview of store", ("store",), [])

    shop.run("projects", "rename", "depot", "store")
    tend(shop)
    heads = shop.wiki().heads.values()
    assert [h.id for h in heads if h.kind == "overview"] == ["projects/store"]
    assert (len(shop.requests), len(shop.claims("projects/store"))) == (1, 10)
    assert [project["name"] for project in shop.json("projects")["projects"]] == ["store"]


def test_an_open_dispute_is_listed_without_a_request(shop):
    shop.learn("2026-03-02", "Rota", "The rota changes on Mondays.")
    tend(shop, lambda r: {"lead": [say(r, FACTS["Cart"], "cart")]})
    rival = "The rota changes on walrus days."
    shop.log("2026-03-05", entry("09:00", rival))
    shop.compile(lambda r: [update("concepts/rota", change(r, "dispute", "Mondays", rival))])
    tend(shop)
    line = (
        f"Settle a dispute in [[concepts/rota]]: “The rota changes on Mondays.” against “{rival}”"
    )
    assert (shop.requests, line in shop.text(OVERVIEW), due(shop)) == ([], True, [])
    assert "Settle a dispute" not in public_text(shop)
    rota = "knowledge/concepts/rota.md"
    lines = shop.read(rota).splitlines(keepends=True)
    shop.write(rota, "".join(line for line in lines if "Disputed" not in line))
    tend(shop)
    assert (shop.requests, "dispute" in shop.text(OVERVIEW)) == ([], False)


def test_review_takes_back_a_refresh_and_keeps_what_a_person_added(shop, monkeypatch):
    isolate_git(monkeypatch)
    git(shop, "init", "-q", "--template=")
    commit(shop)
    tend(shop)
    first = shop.claims(OVERVIEW)
    supersede(shop)
    commit(shop)
    tend(shop)
    assert shop.claims(OVERVIEW) != first
    shop.write(PATH, shop.read(PATH).replace("## How", "Ask me.\n\n## How"))
    shop.run("review", "--drop", "tend", "--yes")
    assert sorted(shop.claims(OVERVIEW)) == sorted([*first, "Ask me."])
    assert all(b.cites or b.plain == "Ask me." for b in shop.wiki().article(OVERVIEW).claims())
    assert due(shop) == []
    assert_consistent(shop, by_hand=["Ask me."])


def test_review_takes_back_a_new_overview_for_good(shop, monkeypatch):
    isolate_git(monkeypatch)
    git(shop, "init", "-q", "--template=")
    commit(shop)
    tend(shop)
    shop.run("review", "--interactive", input="t\n")
    assert (OVERVIEW in shop.wiki().heads, OVERVIEW in shop.text("index")) == (False, False)
    assert due(shop) == []
