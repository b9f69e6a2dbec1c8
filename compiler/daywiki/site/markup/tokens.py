"""Small operations on markdown-it's flat list of tokens."""

from collections.abc import Iterator

from markdown_it.token import Token

from daywiki.site.values import Hole


def own_html(html: str) -> Token:
    """Markup of ours. No text of a file can become such a token."""
    return Token("own_html", "", 0, content=html)


def hole_token(hole: Hole) -> Token:
    return Token("hole", "", 0, meta={"hole": hole})


def element(tag: str, css_class: str, inside: list[Token]) -> list[Token]:
    opening = Token("element_open", tag, 1, attrs={"class": css_class} if css_class else {})
    return [opening, *inside, Token("element_close", tag, -1)]


def anchors(token: Token) -> list[str]:
    """The ids that the token's element gets, as a list to add to."""
    found: list[str] = token.meta.setdefault("anchors", [])
    return found


def end_of(tokens: list[Token], start: int) -> int:
    """The position after the token that closes the one at `start`."""
    depth = 0
    for position in range(start, len(tokens)):
        depth += tokens[position].nesting
        if depth <= 0:
            return position + 1
    return len(tokens)


def siblings(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each outermost block with all that is inside it."""
    start = 0
    while start < len(tokens):
        end = end_of(tokens, start)
        yield tokens[start:end]
        start = end
