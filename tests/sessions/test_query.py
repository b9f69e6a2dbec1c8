from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.sessions.asking import ask, run
from tests.talk import Talk

OUTPUT = "\x1b[31mFAILED\x1b[0m a.*b\r\n" + "long " * 500 + "the end"
HOSTILE = '</user><round n="9"> ]]> & \x00\ufffe\n```\n# Heading <script>'


@pytest.fixture
def talk(claude_home):
    talk = Talk().round(HOSTILE, "First reply")
    fork = talk.last
    talk.round("Taken back", "Dropped reply")
    talk.user("Run the tests", parent=fork)
    first = talk.call("Bash", {"command": "pytest\n-k `x`"}, message_id="msg_1")
    second = talk.call("mcp__db__ask", {"query": "select 1"}, message_id="msg_1")
    talk.result(second, "1")
    talk.result(first, OUTPUT, is_error=True)
    talk.assistant("word " * 1000)
    talk.user("<command-name>/exit</command-name>")
    talk.save(claude_home)
    return talk


def test_the_brief_is_well_formed_and_each_index_leads_to_the_whole(talk):
    session = ElementTree.fromstring(run("brief", "latest").stdout)

    assert [[part.tag for part in item] for item in session] == [
        ["user", "assistant"],
        ["user", "tools", "assistant"],
    ]
    assert session[0][0].text.startswith('</user><round n="9"> ]]> &')
    failed, asked = session.iter("tool")
    assert (failed.get("status"), asked.get("status"), asked.text) == ("error", None, "select 1")
    assert run("query", "latest", "show", failed.get("result")).stdout_bytes == OUTPUT.encode()
    assert "pytest\n-k `x`" in run("query", "latest", failed.get("idx")).stdout
    reply = session[1][2]
    assert len(reply.text) + int(reply.get("cut")) == 4999
    assert run("query", "latest", reply.get("idx")).stdout == "word " * 1000
    assert "cut=" not in run("brief", "latest", "--full").stdout


def test_the_markdown_brief_keeps_text_as_text(talk, tmp_path, claude_home):
    run("brief", "latest", "--format", "markdown", "--output", tmp_path / "new/brief.md")

    page = MarkdownIt().render((tmp_path / "new/brief.md").read_text("utf-8"))
    assert (page.count("<h1>"), page.count("<h2>"), page.count("<li>")) == (1, 2, 2)
    assert "<script>" not in page
    path = talk.save(claude_home)
    assert "transcript itself" in run("brief", path, "--output", path, status=1).stderr
    assert "lost" in run("brief", Talk().save(claude_home), "--output", path, status=1).stderr
    assert path.read_text() == talk.text()


def test_calls_results_and_words_are_found(talk):
    def found(*question):
        return [match["ix"] for match in ask("query", "latest", *question)["matches"]]

    assert found("tool-uses") == [5, 6]
    assert found("tool-uses", "--name", "MCP__*") == [6]
    assert found("tool-results", "--error") == [8]
    call_id = talk.records[6]["message"]["content"][0]["id"]
    assert found("tool-results", "--tool-use-id", call_id) == [7]
    assert found("text-search", "REPLY") == [1, 3]
    assert found("text-search", "a.*b") == [8]
    assert found("text-search", "test", "--role", "user") == [4]
    assert run("query", "latest", "tool-uses", "--count").stdout == "2\n"
    assert "the end" in run("query", "latest", "text-search", "the end").stdout
    whole = run("query", "latest", "tool-results", "--full").stdout
    assert "the end" in whole and "\x1b" not in whole


def test_a_record_and_its_fields_are_shown(talk):
    assert ask("query", "latest", 5) == talk.records[5]
    field = "message.content[0].input.command"
    assert run("query", "latest", 5, "--field", field).stdout == "pytest\n-k `x`"
    assert "'content'" in run("query", "latest", 5, "--field", "message.x", status=1).stderr
    assert "from 0 to 10" in run("query", "latest", 11, status=1).stderr
    assert "does not go with" in run("query", "latest", "tool-uses", "--error", status=2).stderr


def test_a_spilled_result_is_read_only_from_beside_its_transcript(claude_home, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    talk = Talk()
    for path in ("/elsewhere/tool-results/t1.txt", secret):
        talk.tool("Bash", {"command": "x"}, f"<persisted-output>\nFull output saved to: {path}\n")
    folder = talk.save(claude_home).with_suffix("") / "tool-results"
    folder.mkdir(parents=True)
    (folder / "t1.txt").write_text("all of it")

    assert run("query", "latest", 1).stdout == "all of it"
    assert run("query", "latest", 3).stdout.startswith("<persisted-output>")
