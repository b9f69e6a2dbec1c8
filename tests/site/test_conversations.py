import json
import shutil
from urllib.parse import urljoin

import pytest

from tests.site.test_serve import served
from tests.story import add, new
from tests.system import remove_with_caches
from tests.talk import Talk

WISH = "Use <script>alert(1)</script> and {{ 6 * 7 }} for **retries**."
PROOF = "all 41 retry tests passed"


@pytest.fixture
def talk(story, claude_home):
    """A long conversation, whose proof lies deep in a tool's output near the end."""
    talk = Talk("/code/moonshot").round(WISH, "I will.")
    for number in range(200):
        talk.tool("Read", {"file_path": f"file{number}.py"}, "line of code\n" * 500)
    talk.tool("Bash", {"command": "pytest"}, "noise\n" * 2000 + PROOF + "\nnoise" * 2000)
    talk.save(claude_home)
    story.write("daywiki.toml", "[capture]\nchunk_tokens = 900000\n")
    story.run("capture", "--backend", "agent", status=3)
    notes = {
        "title": "Quiet <b>backoff</b>",
        "summary": "They settled on retries.",
        "points": [
            {"section": "decision", "text": "Requests are retried.", "quote": WISH, "turns": [0]},
            {"section": "lesson", "text": "Retries work.", "quote": PROOF, "basis": "tool"},
        ],
        "tasks": [{"title": "Add retries", "status": "completed", "turns": [0, 1]}],
    }
    story.write(".daywiki/agent/answer.json", json.dumps(notes))
    story.run("capture", "--backend", "agent")
    story.compile(lambda r: [new("Retries", add(r, "Retries work."))])
    return talk


def follow(site, address, link):
    address, _, anchor = urljoin(f"/{address}", link["href"])[1:].partition("#")
    page = site.page(address)
    return address, page.one(f"#{anchor}") if anchor else page


def test_a_claim_leads_to_its_passage_and_on_to_the_words_of_the_turn(story, talk, build):
    site = build()
    article = site.page("concepts/retries")
    assert article.one(".quotes .word").text == "tool confirmed, turn 403"
    log, passage = follow(site, "concepts/retries/", article.one(".cite"))
    address, words = follow(site, log, passage.one(".word a"))
    assert address == f"-/conversations/{talk.session}/page_2/"
    assert words.text == PROOF
    assert len(site.page(address).one("#t_403").text) < 1500
    assert "turn 403" not in str([fold.text for fold in site.page(address).all("details")])

    _, page = follow(site, log, site.page(log).all(".origin a")[0])
    assert page.one("h1").text == "Quiet <b>backoff</b>"
    assert page.one("#t_0 mark").text == WISH
    assert "Add retries completed turns 0, 1" in page.texts(".story")
    assert "Tool calls201" in page.one(".figures").text
    assert "Retries" in page.texts(".rows a")
    assert site.page("-/conversations").texts(".rows a") == ["Quiet <b>backoff</b>"]
    assert list(site.faults()) == []


def test_a_passage_finds_its_words_after_an_edit_and_in_its_second_turn(story, talk, build):
    log = "daily/2026-04-12.md"
    story.replace(log, "Requests are retried.", "All requests are retried.")
    story.replace(log, "Retries work. (tool confirmed, turn", f"{PROOF} (tool confirmed, turns 1,")
    story.replace(log, "**Decisions", "**Context:** They wanted retries.\n\n**Decisions")
    site = build()
    context, edited, second = site.page("daily/2026-04-12").all(".word")
    assert context.texts("a") == ["sums up turns 0–403"]
    assert second.text == "tool confirmed, turns 1, 403"
    assert follow(site, "daily/2026-04-12/", edited.one("a"))[1].text == WISH
    assert follow(site, "daily/2026-04-12/", second.all("a")[0])[1].text == PROOF


def test_a_build_after_an_edit_of_an_entrys_turns_equals_a_cold_one(story, talk, build):
    log = "daily/2026-04-12.md"
    story.replace(log, "**Decisions", f"**Context:** {WISH}\n\n**Decisions")
    build()
    story.replace(log, "turns 0–403", "turns 9–400")
    warm = build().files()
    remove_with_caches(story.root / ".daywiki/cache")
    shutil.rmtree(story.root / "site")
    assert build().files() == warm


def test_without_the_archive_or_a_turn_marks_are_text(story, talk, build):
    story.replace("daily/2026-04-12.md", "(user said, turn 0)", "(user said,\n  turns 0, 9999)")
    mark = build().page("daily/2026-04-12").all(".word")[0]
    assert (mark.text, mark.texts("a")) == ("user said, turns 0, 9999", ["user said, turns 0"])
    story.write(f".daywiki-archive/{talk.session}/transcript.jsonl.gz", b"\x1f\x8b damaged")
    assert "has no page" in story.run("build").stderr
    shutil.rmtree(story.root / ".daywiki-archive")
    site = build()
    assert talk.session in site.page("daily/2026-04-12").one(".origin").text
    assert not site.has("-/conversations")
    assert list(site.faults()) == []


def test_a_public_site_has_nothing_of_conversations(story, talk, build):
    story.run("build", "--site-dir", str(story.root / "site-public"))
    site = build("--public")
    assert site.has("concepts/retries")
    words = (talk.session[:8], "moonshot", "backoff", PROOF, "conversations", "tool confirmed")
    for path, data in site.files().items():
        assert not [word for word in words if word.encode() in data.lower() + path.encode()]


def test_a_transcript_is_read_again_only_when_its_archive_changes(story, talk, build, monkeypatch):
    build()
    story.log("2026-04-13", "An edit elsewhere.\n")
    with monkeypatch.context() as patch:
        patch.setattr("daywiki.transcripts.lines._open", None)
        assert build().has(f"-/conversations/{talk.session}")
    with served(story, "daywiki") as get:
        get(f"-/conversations/{talk.session}/", until="file77.py")
        story.run("forget", "file77.py", "--yes")
        assert "file77" not in get(f"-/conversations/{talk.session}/", until="REDACTED")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_mark_shows_its_turn_on_a_phone(talk, build, visit, axe_script, scheme):
    phone = {"width": 360, "height": 740}
    page = visit("daily/2026-04-12/", built=build(), color_scheme=scheme, viewport=phone)
    page.get_by_text("user said, turn 0").click()
    assert page.locator("mark:target").inner_text() == WISH
    assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]
    page.add_script_tag(path=axe_script)
    violations = page.evaluate("axe.run()")["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []
