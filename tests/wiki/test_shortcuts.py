"""The parser's shortcut gives the tokens that its ordinary rules give."""

from hypothesis import given, settings
from hypothesis import strategies as st

from daywiki.wiki.markdown import parser

PIECES = ["- ", "  ", "    ", "\t", "> ", "1. ", "text", "**B:**", "[[x]]: u", "`c`", "a | b"]
PIECES += ["- | -", "---", "===", "```", "$$", "%%", "[^1]: ", "[x] ", "\n", "\n- ", "\n\n", "\xa0"]
ORDINARY = parser.__wrapped__().disable("one_line_paragraph")


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_one_line_paragraphs(text):
    assert parser().parse(text) == ORDINARY.parse(text)
