"""What the tests of search and recall share."""

from tests.story import change, entry, update


def article(story, article_id, body, **fields):
    lines = [f"{key}: {value}" for key, value in fields.items()]
    story.write(f"knowledge/{article_id}.md", "\n".join(["---", *lines, "---", "", body, ""]))


def results(story, *arguments):
    return story.json("search", *arguments)["results"]


def found(story, *arguments):
    """Ids, with a passage given as its log."""
    return [result["id"].partition("#")[0] for result in results(story, *arguments)]


def decide(story):
    story.learn("2026-03-02", "Tokens", "Refresh tokens last 30 days.", "Tokens are signed.")


def reverse(story, op="supersede"):
    text = "Refresh tokens rotate on every use."
    story.log("2026-04-12", entry("14:30", text))
    story.compile(lambda r: [update("concepts/tokens", change(r, op, "last 30 days", text))])
