import pytest

from tests.story import entry, file_everything

# Put together here, so that no scanner takes this file for a leak.
GITHUB_TOKEN = "ghp" + "_" + "a1B2" * 9


def places_of(site, *words):
    return [
        (path, word)
        for path, data in site.files().items()
        for word in words
        if word.encode() in data.lower() or word in path.lower()
    ]


def test_logs_quotes_history_and_drafts_are_in_no_file(sample, build):
    sample.write("knowledge/log.md", "## [2026-04-12T10:00:00] compile | bilby")
    private = ("quokka", "wombat", "fortnightly", "platypus", "echidna", "sketch", "daily/")
    assert {word for _, word in places_of(build(), *private)} == set(private)
    site = build("--public")
    assert places_of(site, *private, "bilby", "on each use", "14:30") == []
    page = site.page("concepts/token-rotation")
    assert page.texts(".prose h2") == ["Key Points", "Related Concepts"]
    assert page.texts(".prose li")[0] == "Refresh tokens rotate on every use."
    assert site.has("concepts/old-name")
    assert list(site.faults()) == []


@pytest.mark.parametrize(
    ("frontmatter", "setting"),
    [
        ("private: true", ""),
        ("publish: false", ""),
        ("draft: yes", ""),
        ("tags: [Private]", ""),
        ("tags: '#private/work'", ""),
        ("tags: [hr]", 'private_tags = ["HR"]'),
        ("", 'private = ["people"]'),
        ("", 'private = ["knowledge/people/numb*.md"]'),
    ],
)
def test_no_word_of_a_private_article_is_left(story, build, frontmatter, setting):
    story.write("knowledge/people/numbat.md", "Dingo [[open]] ![[cassowary.png]]")
    story.write("knowledge/cassowary.png", b"\0")
    story.write("knowledge/moved-galah.md", "---\nredirect: people/numbat\n---\n")
    story.write("knowledge/connections/c.md", "---\nconnects: [open, numbat]\n---\n# Numbat and it")
    story.write("knowledge/qa/q.md", "---\nconsulted: [connections/c]\n---\nDingo, it says.")
    story.write(
        "knowledge/open.md",
        "---\nsummary: On [[numbat]]\n---\n# Open [[numbat]]\n\n"
        "Kept [[people/numbat]] [[numbat|the Dingo]] [**Dingo**](people/numbat.md) [[moved-galah]] "
        "![a [[numbat]]](x.png) ![[numbat]] [[numbat#Dingo]][^1]\n\n## On [[numbat]]\n\n"
        "| [[numbat]] |\n|-|\n\n## Related Concepts\n\n- [[numbat]] — about the dingo\n\n"
        "[^1]: [[numbat]] says dingo",
    )
    words = ("numbat", "dingo", "cassowary", "galah")
    assert {word for _, word in places_of(build("--public"), *words)} == set(words)
    story.write("daywiki.toml", f"[site]\n{setting}")
    story.replace("knowledge/people/numbat.md", "Dingo", f"---\n{frontmatter}\n---\nDingo")
    site = build("--public")
    assert places_of(site, *words) == []
    assert site.page("open").one(".prose").text.startswith("Kept (private) (private)")
    assert list(site.faults()) == []


def test_a_private_site_in_the_same_folder_is_cleared(sample, build, tmp_path):
    build("--site-dir", str(tmp_path / "out"))
    site = build("--public", "--site-dir", str(tmp_path / "out"))
    assert places_of(site, "quokka", "platypus", "daily/") == []


def test_a_hashtag_in_the_text_counts_and_a_plain_mention_is_reported(story):
    story.write("knowledge/a.md", "# Falcon deal\n\n#private")
    story.write("knowledge/b.md", "In `class A { #private }`, for the falcon deal.")
    result = story.run("build", "--public")
    assert "Built 1 article for the public, and left out 1." in result.stdout
    assert "b.md: is published with the title of knowledge/a.md" in result.stderr


def test_the_redirect_of_a_former_draft_is_left_out_and_links_pass_it(story, build):
    story.log("2026-01-05", entry("09:00", "Backups run nightly at two.", title="Numbat scribbles"))
    story.run("compile", "--backend", "offline")
    (draft,) = story.wiki().heads
    story.write("knowledge/other.md", f"See [[{draft}]].")
    story.compile(file_everything)
    story.replace(f"knowledge/{draft}.md", story.wiki().heads[draft].redirect, "concepts/notes")
    site = build("--public")
    assert places_of(site, "numbat") == []
    assert site.page("other").texts(".prose a") == ["Notes"]


def test_a_pattern_that_matches_nothing_is_reported(sample):
    sample.write("daywiki.toml", '[site]\nprivate = ["peeple"]')
    assert "`peeple` in site.private matches no file" in sample.run("build", "--public").stderr


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (f"One.\n\nTwo\nand `{GITHUB_TOKEN}`.", "a.md:4"),
        (f"```\n\nexport T={GITHUB_TOKEN}\n```", "a.md:3"),
        (f"[link](https://example.com/?t={GITHUB_TOKEN})", "a.md:1"),
        (f"---\ntitle: A\nsummary: {GITHUB_TOKEN}\n---\n", "a.md:3"),
        (GITHUB_TOKEN.replace("_", "\\_"), "a.md:1"),
        ("See [[notes.txt]].", "notes.txt:2"),
    ],
)
def test_a_secret_stops_the_build_and_its_place_is_named(story, text, place):
    story.write("knowledge/a.md", text)
    story.write("knowledge/notes.txt", f"\n{GITHUB_TOKEN}")
    message = story.run("build", "--public", status=1).stderr
    assert f"knowledge/{place}: GitHub Token" in message and GITHUB_TOKEN not in message
    assert not (story.root / "site-public").exists()
    fingerprint = message.split("(fingerprint ")[1][:12]
    story.write("daywiki.toml", f'[site]\nnot_secrets = ["{fingerprint}"]')
    story.run("build", "--public")


def test_a_secret_that_is_not_published_stops_nothing(story, build):
    story.write("daily/2026-01-01.md", GITHUB_TOKEN)
    story.write("knowledge/a.md", f"Text %%{GITHUB_TOKEN}%%\n\n## Sources\n\n- {GITHUB_TOKEN}")
    assert places_of(build("--public"), GITHUB_TOKEN.lower()) == []
