"""`compile --jobs`: what waits, what runs together, and what is asked again."""

import re
import subprocess

import pytest

from tests.faults.promises import assert_consistent
from tests.models.side_by_side import PAID, CrowdedModel, stored, until
from tests.story import add, change, entry, new, update
from tests.system import require_git

JOBS = ("compile", *PAID, "--jobs", "4")
TOPICS = {
    "Kettle": "Descale the kettle monthly.",
    "Bicycle": "Chains want oil after rain.",
    "Garden": "Tomatoes need deep watering.",
    "Camera": "Shoot raw files at night.",
    "Piano": "Tune before every concert.",
}
REDIS, SQLITE = "The mail job queue runs on Redis.", "The mail job queue moved to SQLite."
# These two share no word, so only the answers show that they have one topic.
BROKER, FILE = "Redis is our broker.", "Everything lives in one SQLite file."


def log_each(story, *texts):
    for day, text in enumerate(texts, 1):
        story.log(f"2026-03-{day:02}", entry("09:00", text))


def editor(request):
    text = request["passages"][0]["text"]
    if title := next((title for title, known in TOPICS.items() if known == text), ""):
        return {"articles": [new(title, add(request, text))]}
    for article in request["articles"]:
        if "queue" in article["title"].lower():
            edit = change(request, "supersede", article["blocks"][0]["text"], text)
            return {"articles": [update(article["id"], edit)]}
    return {
        "articles": [
            new("Job queue" if "Redis" in text else "The job queue store", add(request, text))
        ]
    }


def test_other_topics_run_together(story, monkeypatch):
    log_each(story, *TOPICS.values())
    model = CrowdedModel(monkeypatch, None).crowding(editor, 4)
    report = story.json(*JOBS)
    assert (report["requests"], report["entries"], model.most_in_flight) == (5, 5, 4)
    assert report["created"] == [f"concepts/{title.lower()}" for title in TOPICS]
    assert not list(story.root.glob(".daywiki/jobs/*"))
    assert_consistent(story)


def test_other_projects_run_together_even_in_the_same_words(story, monkeypatch):
    def answer(request):
        project = re.search(r"^Project: (\w+)", request["prompt"], re.M)[1]
        return {"articles": [new(f"{project} queue", add(request, REDIS))]}

    for day, project in enumerate(["shop", "blog", "game", "bank", "farm"], 1):
        story.log(f"2026-03-0{day}", entry("09:00", REDIS, title=f"Queue [{project}]"))
    model = CrowdedModel(monkeypatch, None).crowding(answer, 4)
    assert len(story.json(*JOBS)["created"]) == 5
    assert not [request for request in model.requests if "same_topic_as" in request["prompt"]]


@pytest.mark.parametrize(("old", "current", "requests"), [(REDIS, SQLITE, 4), (BROKER, FILE, 5)])
def test_a_reversal_is_not_missed_and_makes_no_second_article(
    story, monkeypatch, old, current, requests
):
    def answer(request):
        if request["passages"][0]["text"] == old:
            model.hold(lambda: any(TOPICS["Piano"] in r["prompt"] for r in model.requests))
        return editor(request)

    log_each(story, TOPICS["Kettle"], old, current, TOPICS["Piano"])
    model = CrowdedModel(monkeypatch, answer)
    report = story.json(*JOBS)
    assert (report["requests"], report["rejected"], len(report["created"])) == (requests, 0, 3)
    assert story.claims("concepts/job-queue") == [current]
    assert story.history("concepts/job-queue") == [f"2026-03-02 to 2026-03-03: {old}"]
    assert_consistent(story)


def test_a_reversal_that_shares_only_the_name_of_what_it_replaces_is_asked_again(
    story, monkeypatch
):
    old = "Redis is the broker for all our mail, reports and thumbnails."
    current = "Background work now lives in one SQLite file on the server, replacing Redis."

    def answer(request):
        text = request["passages"][0]["text"]
        if text == old:
            model.hold_until_asked(3)
        if text == current and not any(
            a["id"] == "concepts/job-queue" for a in request["articles"]
        ):
            return {"articles": [new("Background work", add(request, text))]}
        return editor(request)

    log_each(story, TOPICS["Kettle"], old, current)
    model = CrowdedModel(monkeypatch, answer)
    assert story.json(*JOBS)["created"] == ["concepts/kettle", "concepts/job-queue"]
    assert story.claims("concepts/job-queue") == [current]


@pytest.mark.parametrize("flags", [(), ("--commit",)])
def test_a_model_names_the_entry_in_flight_that_has_its_topic_in_other_words(
    story, monkeypatch, request, flags
):
    if flags:
        request.getfixturevalue("git")

    def answer(asked):
        text = asked["passages"][0]["text"]
        if text == BROKER:
            model.hold_until_asked(3)
        if text == FILE and (line := re.search(rf"^- (e\d+): .*{BROKER}", asked["prompt"], re.M)):
            return {"articles": [new("Storage", add(asked, text)) | {"same_topic_as": [line[1]]}]}
        return editor(asked)

    log_each(story, TOPICS["Kettle"], BROKER, FILE)
    model = CrowdedModel(monkeypatch, answer)
    report = story.json(*JOBS, *flags)
    assert (report["requests"], report["created"]) == (4, ["concepts/kettle", "concepts/job-queue"])
    assert story.claims("concepts/job-queue") == [FILE]
    assert "same_topic_as" not in model.requests[-1]["prompt"]
    assert_consistent(story)


def test_an_earlier_entry_that_starts_later_waits_for_the_one_that_it_names(story, monkeypatch):
    kettle = "Redis is our broker for the kettle."  # BROKER waits for it, and FILE does not

    def answer(asked):
        text = asked["passages"][0]["text"]
        if text == FILE:
            model.hold(lambda: any(BROKER in r["prompt"] for r in model.requests))
            return {"articles": [new("Storage", add(asked, text))]}
        if text == kettle:
            model.hold_until_asked(3)
        if line := text == BROKER and re.search(rf"^- (e\d+): .*{FILE}", asked["prompt"], re.M):
            return {"articles": [new("Broker", add(asked, text)) | {"same_topic_as": [line[1]]}]}
        return {"articles": [new("Storage" if text == BROKER else "Kettle", add(asked, text))]}

    log_each(story, TOPICS["Piano"], kettle, BROKER, FILE)
    model = CrowdedModel(monkeypatch, answer)
    assert story.json(*JOBS)["created"] == ["concepts/kettle", "concepts/storage"]
    assert (len(model.requests), FILE in model.requests[-1]["prompt"]) == (5, True)


def test_overtaken_edits_that_fill_more_than_one_retry_are_all_asked_again(story, monkeypatch):
    facts = [f"Pot {number} is glazed {'deep and ' * 15}blue." for number in range(90)]

    def answer(request):
        if BROKER in request["prompt"].partition("# New passages")[2]:
            model.hold_until_asked(3)
        cited = re.findall(r", citing (\w+):", request["prompt"])
        texts = [p["text"] for p in request["passages"] if not cited or p["id"] in cited]
        title = "Kettle" if request["number"] == 1 else "Notes"
        return {"articles": [new(title, *(add(request, text, text[:25]) for text in texts))]}

    log_each(story, TOPICS["Kettle"], BROKER)
    story.log("2026-03-03", entry("09:00", *facts))
    model = CrowdedModel(monkeypatch, answer)
    assert story.json(*JOBS)["rejected"] == 0 and len(model.requests) > 4
    assert sorted(story.claims("concepts/notes")) == sorted([BROKER, *facts])


def test_an_answer_that_waits_for_an_earlier_one_survives_ctrl_c(story, monkeypatch):
    def interrupted(request):
        if "Chains" in request["passages"][0]["text"]:
            model.hold(lambda: len(model.requests) == 5 and model.in_flight == 1)
            raise KeyboardInterrupt
        return editor(request)

    log_each(story, *TOPICS.values())
    model = CrowdedModel(monkeypatch, interrupted)
    story.run(*JOBS, status=(1, 130))
    model = CrowdedModel(monkeypatch, editor)
    story.run(*JOBS)
    assert [request["passages"][0]["text"] for request in model.requests] == [TOPICS["Bicycle"]]
    assert len(story.wiki().heads) == 5 and story.json("status")["cost_usd"] == 0.05


def test_a_forget_drops_the_answers_in_flight(story, monkeypatch, tmp_path):
    def answer(request):
        if "Tomatoes" in request["passages"][0]["text"] and not forgotten:
            forgotten.append(story.start("forget", "Tomatoes", "--yes", environment=None))
            assert forgotten[0].communicate() and forgotten[0].returncode == 0
        edit = add(request, request["passages"][0]["text"], request["passages"][0]["text"][-12:])
        return {"articles": [new(f"Note {edit['text'][-6:]}", edit)]}

    log_each(story, *TOPICS.values())
    forgotten = []
    CrowdedModel(monkeypatch, answer)
    assert story.json(*JOBS)["remaining"] == 0
    stored = (path for path in story.root.rglob("*") if path.is_file())
    assert not [path for path in stored if b"Tomatoes" in path.read_bytes()]


@pytest.fixture
def git(story):
    require_git()

    def run(*arguments):
        return subprocess.check_output(["git", "-C", story.root, *arguments], text=True)

    story.run("init")
    run("init", "-q")
    run("config", "user.name", "Owner")
    run("config", "user.email", "owner@example.com")
    run("add", "-A")
    run("commit", "-qm", "Begin")
    return run


def interrupt_behind_redis(story, monkeypatch, *flags):
    """Leaves the first log compiled, the second unanswered, and the answer to the last stored."""

    def interrupted(request):
        if request["passages"][0]["text"] == REDIS:
            until(lambda: '"paid":{' in stored(story, ".daywiki/jobs/*.json"))
            raise KeyboardInterrupt
        return editor(request)

    log_each(story, TOPICS["Kettle"], REDIS, SQLITE, TOPICS["Piano"])
    CrowdedModel(monkeypatch, interrupted)
    story.run(*JOBS, *flags, status=(1, 130))
    return CrowdedModel(monkeypatch, editor)


@pytest.mark.parametrize("ending", ["forget", "deletion"])
def test_an_answer_that_was_never_applied_counts_as_spent(story, monkeypatch, ending):
    story.write("daywiki.toml", "[compile]\nmax_cost_per_day = 0.045")
    model = interrupt_behind_redis(story, monkeypatch, "--background")
    assert story.json("status")["cost_usd"] == 0.02
    story.write("daywiki.toml", "[compile]\nmax_cost_per_day = 0.015")
    assert story.json(*JOBS, "--background", "--file", "daily/2026-03-02.md", status=3)["stopped"]
    assert not model.requests
    if ending == "forget":
        story.run("forget", "concert", "--yes")
    (story.root / "daily/2026-03-04.md").unlink()
    story.run(*JOBS)
    assert story.json("status")["cost_usd"] == 0.04


def test_commits_stay_in_order_after_ctrl_c(story, monkeypatch, git):
    interrupt_behind_redis(story, monkeypatch, "--commit")
    assert story.json(*JOBS, "--commit")["requests"] == 2
    assert re.findall(r"03-0(\d)", git("log", "--reverse", "--format=%s")) == list("1234")


def test_each_log_gets_its_own_commit_in_order(story, monkeypatch, git):
    for day, (title, text) in enumerate(TOPICS.items(), 1):
        story.log(f"2026-03-0{day}", entry("09:00", text, title=f"Notes [{title}]"))
    CrowdedModel(monkeypatch, None).crowding(editor, 4)
    story.run(*JOBS, "--commit")
    subjects = git("log", "--reverse", "--format=%s").splitlines()[1:]
    assert subjects == [f"Compile daily/2026-03-0{n}.md: {t}" for n, t in enumerate(TOPICS, 1)]


def test_the_progress_goes_on_after_the_last_request_has_started(story, monkeypatch):
    log_each(story, *TOPICS.values())
    CrowdedModel(monkeypatch, None).crowding(editor, 4)
    shown = []
    monkeypatch.setattr("daywiki.cli.progress.Bar.progress", lambda *step: shown.append(step[2:]))
    story.run(*JOBS)
    assert shown[-3:] == [(2, 5), (3, 5), (4, 5)]


def test_catch_up_shows_the_progress_and_the_spend_of_its_compile(story, monkeypatch):
    log_each(story, *TOPICS.values())
    CrowdedModel(monkeypatch, editor)
    shown = story.run("hook", "catch-up", *PAID, "--jobs", "1").stderr
    assert "[3/5] daily/2026-03-03.md ($0.02" in shown


def test_a_dry_run_estimates_the_time_and_the_bar_shows_the_spend(story, monkeypatch):
    log_each(story, *TOPICS.values(), REDIS, SQLITE, "The mail job queue moved to Postgres.")
    one, four = (
        story.json("compile", *PAID, "--dry-run", "--jobs", jobs)["estimated_seconds"]
        for jobs in "14"
    )
    assert one / 3 < four < one / 1.5  # the three on the queue take turns
    CrowdedModel(monkeypatch, editor)
    assert "[3/8] daily/2026-03-03.md ($0.02" in story.run("compile", *PAID, "--jobs", "1").stderr
