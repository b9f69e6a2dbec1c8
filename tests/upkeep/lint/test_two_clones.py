"""Two clones compile different logs, merge with real git, and `lint --fix` settles the rest."""

import os
import shutil
import subprocess

import pytest

from daywiki.wiki.ledger import Ledger
from tests.loopback import bare_environment
from tests.story import Story, add, change, entry, new, update
from tests.system import require_git
from tests.upkeep.lint.linting import fix, found, lint

TOKENS = "concepts/tokens"
PATH = f"knowledge/{TOKENS}.md"
OLD = ["Tokens last 30 days.", "Tokens are signed.", "Tokens are stored hashed."]

both_styles = pytest.mark.parametrize("style", ["merge", "diff3"])


class Clone(Story):
    def git(self, *arguments, check=True):
        require_git()
        who = ["-c", "user.name=Tess", "-c", "user.email=tess@example.org"]
        environment = bare_environment() | {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *who, *arguments]
        return subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True, check=check
        )

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def merge(self, other, style="merge"):
        """Return the paths that have conflicts."""
        self.commit()
        other.commit()
        self.git("fetch", "-q", str(other.root))
        self.git("-c", f"merge.conflictStyle={style}", "merge", "FETCH_HEAD", check=False)
        return self.git("diff", "--name-only", "--diff-filter=U").stdout.split()

    def rebase(self, other):
        """Rebase onto the other clone, with `lint --fix` at each stop. Return the conflicts."""
        self.commit()
        other.commit()
        self.git("fetch", "-q", str(other.root))
        conflicted, result = [], self.git("rebase", "FETCH_HEAD", check=False)
        while result.returncode:
            conflicted += self.git("diff", "--name-only", "--diff-filter=U").stdout.split()
            fix(self, status=0)
            self.git("add", "-A")
            result = self.git("-c", "core.editor=true", "rebase", "--continue", check=False)
            assert len(conflicted) < 20, result.stderr
        return conflicted

    def files(self):
        return {path: data for path, data in super().files().items() if ".git/" not in path}

    def edit(self, date, op, old, text, **fields):
        self.log(date, entry("09:00", text))
        made = (lambda r: add(r, text)) if op == "add" else lambda r: change(r, op, old, text)
        assert self.compile(lambda r: [update(TOKENS, made(r), **fields)])["reasons"] == []


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    wiki = Clone(tmp_path_factory.mktemp("origin"))
    wiki.run("init")
    wiki.learn("2026-03-01", "Tokens", *OLD, summary="How tokens work.", tags=["auth", "old"])
    wiki.git("init", "-q", "--template=")
    wiki.run("init")
    wiki.commit()
    return wiki


@pytest.fixture
def clones(origin, tmp_path):
    return [Clone(shutil.copytree(origin.root, tmp_path / name)) for name in ("ann", "bob")]


def assert_sound(wiki):
    """Check for no errors, nothing pending, all claims cited and no block counted as a person's."""
    rules = {finding["rule"] for finding in lint(wiki, status=0)["findings"]}
    assert rules <= {"sparse", "orphan", "dispute"}
    assert wiki.json("compile", "--backend", "agent")["requests"] == 0
    ledger = Ledger(wiki.wiki())
    for article in wiki.wiki().articles():
        assert {ledger.author(block) for block in article.claims()} == {"model"}
        assert {label for b in article.blocks for label in b.cites} == article.citations.keys()


@pytest.mark.parametrize("style", ["merge", "diff3", "merge committed", "zdiff3 committed"])
def test_both_update_one_article(clones, style):
    ann, bob = clones
    ann.edit("2026-03-03", "add", "", "Tokens rotate.", summary="Ann's view.", tags=["rotation"])
    bob.edit("2026-03-02", "add", "", "Tokens have scopes.", summary="Bob's view.", tags=["scope"])
    ann.learn("2026-03-04", "Queues", "Queues are durable.")
    bob.learn("2026-03-05", "Clocks", "Clocks drift.")
    assert ann.merge(bob, style.split()[0]) == [PATH, "knowledge/index.md"]
    if style.endswith("committed"):
        ann.commit()
    before = ann.files()
    conflicts = [f for f in lint(ann, status=1)["findings"] if f["severity"] == "error"]
    assert {(f["rule"], f["fixable"]) for f in conflicts} == {("conflict", True)}
    assert ann.files() == before

    assert fix(ann, status=0)["fixed"] == [PATH, "knowledge/index.md"]
    assert ann.claims(TOKENS) == [*OLD, "Tokens have scopes.", "Tokens rotate."]
    head = ann.wiki().heads[TOKENS]
    assert (str(head.updated), head.summary) == ("2026-03-03", "Ann's view.")
    assert head.tags == ["auth", "old", "rotation", "scope"]
    assert sorted(head.sources) == [f"daily/2026-03-0{day}.md" for day in "123"]
    assert "- [[daily/2026-03-02]]\n- [[daily/2026-03-03]]\n\n[^" in ann.text(TOKENS)
    rows = ann.read("knowledge/index.md").splitlines()[4:]
    assert len(rows) == 3
    assert f"| Ann's view. | {', '.join(head.sources)} | 2026-03-03 |" in rows[0]
    assert_sound(ann)


def test_one_moves_the_logs_while_the_other_compiles(clones):
    ann, bob = clones
    (ann.root / "daily/2026").mkdir()
    ann.git("mv", "daily/2026-03-01.md", "daily/2026")
    fix(ann, status=0)
    bob.edit("2026-03-02", "add", "", "Tokens have scopes.")
    assert PATH in bob.merge(ann)
    fix(bob, status=0)
    assert bob.claims(TOKENS) == [*OLD, "Tokens have scopes."]
    assert "daily/2026-03-01" not in bob.text(TOKENS)
    assert_sound(bob)


@both_styles
def test_a_superseded_claim_does_not_come_back(clones, style):
    ann, bob = clones
    ann.edit("2026-03-05", "supersede", "30 days", "Tokens last 7 days.")
    bob.edit("2026-03-02", "confirm", "30 days", "Tokens still last 30 days.")
    ann.merge(bob, style)
    fix(ann, status=0)
    assert ann.claims(TOKENS) == ["Tokens last 7 days.", *OLD[1:]]
    (history,) = (block for block in ann.wiki().article(TOKENS).blocks if block.period)
    assert len(history.cites) == 2
    assert_sound(ann)


def test_both_confirm_one_claim(clones):
    ann, bob = clones
    ann.edit("2026-03-02", "confirm", "signed", "Still signed.")
    bob.edit("2026-03-03", "confirm", "signed", "Signed as ever.")
    ann.merge(bob)
    fix(ann, status=0)
    assert [len(block.cites) for block in ann.wiki().article(TOKENS).claims()] == [1, 3, 1]
    assert_sound(ann)


def test_two_replacements_of_one_claim_become_a_dispute(clones):
    ann, bob = clones
    ann.edit("2026-03-05", "supersede", "30 days", "Tokens last 7 days.")
    bob.edit("2026-03-02", "supersede", "30 days", "Tokens last 14 days.")
    ann.merge(bob, "diff3")
    fix(ann, status=0)
    assert ann.claims(TOKENS) == ["Tokens last 14 days.", "Disputed: Tokens last 7 days.", *OLD[1:]]
    assert ann.text(TOKENS).count("## History") == 1
    assert_sound(ann)


@pytest.mark.parametrize("how", ["merge", "merge committed", "rebase"])
def test_each_pair_of_replacements_becomes_a_dispute(clones, how):
    ann, bob = clones
    ann.edit("2026-03-02", "supersede", "30 days", "Tokens last 14 days.")
    ann.edit("2026-03-07", "supersede", "signed", "Tokens are sealed.")
    bob.edit("2026-03-03", "supersede", "30 days", "Tokens last 7 days.")
    bob.commit()
    bob.edit("2026-03-04", "supersede", "signed", "Tokens are stamped.")
    if how == "rebase":
        bob.rebase(ann)
    else:
        bob.merge(ann)
        if how.endswith("committed"):
            bob.commit()
        fix(bob, status=0)
    assert bob.claims(TOKENS) == [
        *("Tokens last 14 days.", "Disputed: Tokens last 7 days."),
        *("Tokens are stamped.", "Disputed: Tokens are sealed.", OLD[2]),
    ]
    assert_sound(bob)


@pytest.mark.parametrize("later", ["2026-03-02", "2026-03-09"])
def test_a_rebase_disputes_nothing_unrelated(clones, later):
    ann, bob = clones
    ann.edit(later, "supersede", "30 days", "Tokens last 14 days.")
    bob.edit("2026-03-03", "supersede", "30 days", "Tokens last 7 days.")
    bob.commit()
    bob.edit("2026-03-04", "supersede", "signed", "Tokens are stamped.")
    bob.commit()
    bob.edit("2026-03-05", "supersede", "7 days", "Tokens last 3 days.")
    bob.rebase(ann)
    first, second = (14, 3) if later < "2026-03-05" else (3, 14)
    assert bob.claims(TOKENS) == [
        *(f"Tokens last {first} days.", f"Disputed: Tokens last {second} days."),
        *("Tokens are stamped.", OLD[2]),
    ]
    assert_sound(bob)


def test_both_create_one_article(clones):
    ann, bob = clones
    for clone, date, section in ((ann, "2026-03-03", "Details"), (bob, "2026-03-02", "Limits")):
        texts = [f"Lead of {section}.", "Queues are durable.", f"More on {section}."]
        clone.log(date, entry("09:00", *texts))
        places = list(zip(texts, ["", "Key Points", section], strict=True))
        clone.compile(lambda r, p=places: [new("Queues", *(add(r, t, section=s) for t, s in p))])
    ann.merge(bob)
    fix(ann, status=0)
    article = ann.wiki().article("concepts/queues")
    assert [(block.section, block.plain, len(block.cites)) for block in article.claims()] == [
        ("", "Lead of Limits.", 1),
        ("", "Lead of Details.", 1),
        ("Key Points", "Queues are durable.", 2),
        ("Details", "More on Details.", 1),
        ("Limits", "More on Limits.", 1),
    ]
    assert (str(article.head.created), str(article.head.updated)) == ("2026-03-02", "2026-03-03")
    assert_sound(ann)


def test_a_claim_that_git_put_under_the_other_clone_s_heading_goes_back(clones):
    ann, bob = clones
    ann.log("2026-03-02", entry("09:00", "First.", "Last."))
    ann.compile(
        lambda r: [update(TOKENS, *(add(r, t, section="Details") for t in ("First.", "Last.")))]
    )
    ann.commit()
    bob.git("pull", "-q", str(ann.root))
    ann.edit("2026-03-03", "dispute", "Last.", "Tokens are not last.")
    bob.edit("2026-03-04", "supersede", "Last.", "Tokens come later.")
    ann.merge(bob)
    assert ann.text(TOKENS).index("## History") < ann.text(TOKENS).index("Tokens are not last.")
    fix(ann, status=0)
    details = [b.plain for b in ann.wiki().article(TOKENS).blocks if b.section == "Details"]
    assert details == ["First.", "Tokens come later.", "Disputed: Tokens are not last."]


def test_what_was_settled_by_hand_first_stays(clones):
    ann, bob = clones
    ann.edit("2026-03-02", "add", "", "Tokens rotate.")
    bob.edit("2026-03-03", "add", "", "Tokens have scopes.")
    ann.merge(bob)
    ann.replace(PATH, "# Tokens\n", "# Tokens\n\nMy lead.\n")
    fix(ann, status=0)
    assert ann.claims(TOKENS) == ["My lead.", *OLD, "Tokens rotate.", "Tokens have scopes."]


@both_styles
def test_a_conflict_in_people_s_words_is_reported_and_left(clones, style):
    ann, bob = clones
    for clone, date, word in ((ann, "2026-03-02", "sealed"), (bob, "2026-03-03", "stamped")):
        clone.edit(date, "add", "", f"Tokens have fact {date}.")
        clone.replace(PATH, "Tokens are signed.[", f"Tokens are {word}.[")
    ann.merge(bob, style)
    (left,) = (f for f in fix(ann, status=1)["findings"] if f["file"] == PATH)
    assert "person" in left["message"]
    lines = ann.text(TOKENS).split("\n")[left["line"] - 1 :]
    starts = ["<<<<<<< ", "- Tokens are sealed.", "=======", "- Tokens are stamped.", ">>>>>>> "]
    assert all(map(str.startswith, lines, starts))
    assert ann.text(TOKENS).count("<<<<<<<") == 1
    assert "- Tokens have fact 2026-03-03." in ann.text(TOKENS)


def test_a_file_with_only_people_s_conflicts_keeps_its_bytes(clones):
    ann, bob = clones
    for clone, word in ((ann, "sealed"), (bob, "stamped")):
        clone.replace(PATH, "Tokens are signed.[", f"Tokens are {word}.[")
        clone.replace(PATH, "How tokens work.", f"All {word}.")
        clone.replace("knowledge/index.md", "How tokens work.", f"My {word} ones")
        clone.replace("daily/2026-03-01.md", "signed", word)
    conflicted = ann.merge(bob, "diff3")
    before = ann.files()
    errors = {f["file"] for f in fix(ann, status=1)["findings"] if f["rule"] == "conflict"}
    assert sorted(errors) == conflicted and len(errors) == 3
    assert ann.files() == before


@both_styles
def test_what_a_person_removed_or_wrote_in_one_clone_stays_so(clones, style):
    ann, bob = clones
    ann.edit("2026-03-02", "add", "", "Tokens rotate.", summary="A model's.", tags=["rotation"])
    hashed = next(line for line in bob.text(TOKENS).split("\n") if line.startswith(f"- {OLD[2]}"))
    bob.replace(PATH, f"{hashed}\n", "")
    bob.replace(PATH, "[auth, old]", "[auth]")
    bob.replace(PATH, "How tokens work.", "Bob's own summary.")
    bob.replace("knowledge/index.md", "How tokens work.", "Bob's own row")
    assert PATH in ann.merge(bob, style)
    fix(ann, status=0)
    assert ann.claims(TOKENS) == [*OLD[:2], "Tokens rotate."]
    head = ann.wiki().heads[TOKENS]
    assert (head.tags, head.summary) == (["auth", "rotation"], "Bob's own summary.")
    assert "| Bob's own row | daily/2026-03-01.md, daily/2026-03-02.md |" in ann.read(
        "knowledge/index.md"
    )


@pytest.mark.parametrize(("style", "by_hand"), [("merge", ""), ("diff3", "- A month.\n")])
def test_a_person_s_edit_of_what_the_other_clone_superseded_is_left(clones, style, by_hand):
    ann, bob = clones
    ann.edit("2026-03-02", "supersede", "30 days", "Tokens last 7 days.")
    old = next(line for line in bob.text(TOKENS).split("\n") if line.startswith(f"- {OLD[0]}"))
    bob.replace(PATH, f"{old}\n", by_hand)
    ann.merge(bob, style)
    fix(ann, status=1)
    assert f"=======\n{by_hand}>>>>>>>" in ann.text(TOKENS)


def test_without_gitattributes_and_with_crlf(clones):
    ann, bob = clones
    for clone in clones:
        (clone.root / ".gitattributes").unlink()
    ann.edit("2026-03-02", "add", "", "Tokens rotate.")
    bob.edit("2026-03-03", "add", "", "Tokens have scopes.")
    assert {"knowledge/.ledger.jsonl", "knowledge/log.md"} < set(ann.merge(bob))
    ann.write(PATH, ann.read(PATH).replace("\n", "\r\n"))
    fix(ann, status=0)
    assert ann.read("knowledge/log.md").count("\n\n## [") == 3
    assert "\n" not in ann.read(PATH).replace("\r\n", "")
    assert_sound(ann)


def test_markers_in_a_note_about_git_are_no_conflict(story):
    markers = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
    story.write("knowledge/concepts/git.md", f"# Git\n\n```\n{markers}```\n")
    story.write("daily/2026-03-02.md", markers)
    assert [file for file, _, _ in found(story, "conflict")] == ["daily/2026-03-02.md"]


def test_two_clones_supersede_part_of_the_same_claim(clones):
    ours, theirs = clones
    ours.edit("2026-03-02", "add", "", "Keys are kept in the vault. Keys rotate after 30 days.")
    assert theirs.merge(ours) == []
    for clone, date, days in ((ours, "2026-03-03", 7), (theirs, "2026-03-04", 9)):
        text = f"Keys are kept in the vault. Keys rotate after {days} days."
        clone.edit(date, "supersede", "vault", text)
    ours.merge(theirs)
    fix(ours)
    assert ours.claims(TOKENS)[-2:] == [
        "Keys are kept in the vault. Keys rotate after 7 days.",
        "Disputed: Keys are kept in the vault. Keys rotate after 9 days.",
    ]


def test_two_clones_trim_the_confirmations_of_the_same_claim(clones):
    ours, theirs = clones
    for day in range(2, 7):
        ours.edit(f"2026-03-0{day}", "confirm", "signed", OLD[1])
    assert theirs.merge(ours) == []
    for clone, day in ((ours, 7), (ours, 8), (theirs, 9)):
        clone.edit(f"2026-03-0{day}", "confirm", "signed", OLD[1])
    ours.merge(theirs)
    fix(ours)
    article = ours.wiki().article(TOKENS)
    assert "<<<<<<<" not in ours.text(TOKENS)
    assert {x for block in article.blocks for x in block.cites} == article.citations.keys()
    assert article.head.sources[-1] == "daily/2026-03-09.md"
