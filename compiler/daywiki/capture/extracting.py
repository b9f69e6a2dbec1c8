"""Notes without a model: sentences of the conversation, word for word."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from daywiki.capture.chunks import Chunk
from daywiki.capture.notes import Episode, Moment, Notes, Point, Section, Task
from daywiki.capture.turns import Turn
from daywiki.wiki.text import one_line, shorten

_SHORTEST = 25
_LONGEST = 400
_PASTED = 1200
_FROM_ONE_TURN = 4
_LINK = re.compile(r"\[([^\[\]\n]+)\]\([^()\s]*\)")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^\s*(?:#{1,6} |\||<).*?$", re.S | re.M)
_DECORATION = re.compile(r"\*\*|^\s*(?:[-*+>]|\d+\.)\s+(?:\[.\] )?", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z])|(?<=[。！？])|\n")
_NARRATION = re.compile(
    r"(?i)(?:\w+[,!.] )?(?:now|next|first|let me|let's|i'll|i will|i need|i'm going|would you"
    r"|do you want|should i|want me|you're (?:absolutely )?right|here(?:'s| is| are))\b"
)
_CUES: dict[Section, re.Pattern[str]] = {
    "action": re.compile(
        r"(?i)\b(?:todo|next steps?|still needs?|follow[- ]up|remind me|remains? to|not yet"
        r"|you(?:'ll| will) need to|tomorrow)\b"
    ),
    "decision": re.compile(
        r"(?i)\b(?:let's (?!see|try|look|check)|we(?:'ll| will| should)|decided|go with|switch to"
        r"|instead of|from now on|always|never|i(?:'d)? prefer|(?:don't|do not) use)\b"
    ),
    "lesson": re.compile(
        r"(?i)\b(?:root cause|turns out|caused by|because|the fix|gotcha|lesson"
        r"|the (?:issue|problem|bug|cause|reason) (?:is|was)|(?:doesn't|does not) support)\b"
    ),
}
_FAILED = re.compile(r"(?i)(?<!\b0 )(?<!\bno )\b(?:fail(?:ed|ures?)|errors?)\b")
_CHECK = re.compile(r"^command: .*\b(?:pytest|test|tests|mypy|tsc|lint|build)\b", re.M)


def extract_notes(chunk: Chunk, title: str, earlier: Sequence[Notes]) -> Notes:
    """`title` is the client's own for the conversation, if it has one."""
    rounds = list(_rounds(chunk.turns))
    points = [point for turns in rounds for point in _points(turns)]
    asked = [turns[0] for turns in rounds if turns[0].kind in ("prompt", "command")]
    opening = next(filter(None, (_opening(turn) for turn in asked)), "")
    context = next((notes.context for notes in earlier if notes.context), opening)
    told = context or next((point.text for point in points), "")
    return Notes(
        title=next((n.title for n in earlier if n.title), title or shorten(told, 70)),
        context=context,
        points=[
            point for point in points if point.text not in context or point.section != "exchange"
        ],
        summary=context,
        tasks=[Task(shorten(t.text, 100), turns=[t.ix]) for t in asked if _opening(t)],
        episodes=[_episode(turns) for turns in rounds if len(turns) > 1],
        moments=list(_moments(chunk.turns)),
    )


def _rounds(turns: Sequence[Turn]) -> Iterator[Sequence[Turn]]:
    starts = [n for n, turn in enumerate(turns) if not n or turn.kind in ("prompt", "command")]
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=True):
        yield turns[start:end]


def _paragraphs(turn: Turn) -> list[str]:
    """The rest of a long prompt is mostly pasted, and so not the user's own words."""
    prose = _LINK.sub(r"\1", _DECORATION.sub("", _NOT_PROSE.sub("", turn.text)))
    paragraphs = [p for p in re.split(r"\n\s*\n", prose) if len(p.strip().encode()) >= _SHORTEST]
    return paragraphs[:1] if turn.by == "user" and len(turn.text) > _PASTED else paragraphs


def _sentences(turn: Turn) -> list[str]:
    whole = map(one_line, _SENTENCE_END.split("\n".join(_paragraphs(turn))))
    return [s for s in whole if len(s.encode()) >= _SHORTEST and s.count("`") % 2 == 0]


def _opening(turn: Turn) -> str:
    return next((shorten(paragraph, _LONGEST) for paragraph in _paragraphs(turn)), "")


def _points(turns: Sequence[Turn]) -> Iterator[Point]:
    """From all that the user typed, and the reply that ends the round. Other replies narrate."""
    for turn in turns:
        if turn.kind not in ("prompt", "interjection", "reply"):
            continue
        is_user = turn.by == "user"
        is_final = not is_user and _is_final(turn, turns)
        sentences = [s for s in _sentences(turn) if is_user or _states(s)]
        cued = [(section, s) for s in sentences if (section := _section(s, is_user, is_final))]
        lead = _opening(turn) if is_user else next(iter(sentences), "") * is_final
        if lead and all(lead != sentence for _, sentence in cued):
            cued.insert(0, ("exchange", lead))
        for section, text in cued[:_FROM_ONE_TURN]:
            text = shorten(text, _LONGEST)
            yield Point(section, text, "", [turn.ix], text.removesuffix("…"), turn.by)


def _outcome(sentences: Sequence[str]) -> list[str]:
    """The first, which mostly says that it is done, and the next that names what was."""
    return [*sentences[:1], *[s for s in sentences[1:] if "`" in s and len(s) > 2 * _SHORTEST][:1]]


def _is_final(reply: Turn, turns: Sequence[Turn]) -> bool:
    return reply is next(turn for turn in reversed(turns) if turn.kind in ("reply", "call"))


def _states(sentence: str) -> bool:
    return not _NARRATION.match(sentence) and not sentence.endswith((":", "?"))


def _section(sentence: str, is_user: bool, is_final: bool) -> Section | None:
    """Only the user decides, and a question is no decision."""
    allowed = {"action": is_user or is_final, "decision": is_user, "lesson": True}
    cued = (section for section, cue in _CUES.items() if allowed[section] and cue.search(sentence))
    return None if sentence.endswith("?") else next(cued, None)


def _episode(turns: Sequence[Turn]) -> Episode:
    tools = {turn.tool for turn in turns if turn.kind == "call"}
    edits = tools & {"Edit", "MultiEdit", "Write", "apply_patch"}
    replies = [turn for turn in turns if turn.kind == "reply"]
    return Episode(
        shorten(next((turn.text for turn in turns if turn.kind != "result"), "Tool use"), 80),
        "implementation" if edits else "research" if tools else "discussion",
        turns[0].ix,
        turns[-1].ix,
        _opening(replies[-1]) if replies else "",
    )


def _moments(turns: Sequence[Turn]) -> Iterator[Moment]:
    for before, turn in pairwise(turns):
        if turn.kind == "result" and turn.is_error:
            words = shorten(f"{turn.tool}: {turn.text}", 200)
            yield Moment("user_correction" if turn.by == "user" else "friction", words, [turn.ix])
        elif (
            turn.kind == "result" and before.kind == "call" and (ran := _CHECK.search(before.text))
        ):
            if _FAILED.search(turn.text):  # a pipe hides the exit status
                continue
            command = before.text[ran.start() :].partition("\n")[0].removeprefix("command: ")
            yield Moment("verification", shorten(command, 200), [before.ix, turn.ix])
