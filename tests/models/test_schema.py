import json

import pytest
from msgspec import Struct

from daywiki.models import ModelError
from daywiki.models.schema import decode_answer, schema_for
from tests.models.example import DATA, VALUE, Notes


def test_the_schema_is_strict_and_self_contained():
    note = {
        "description": "One thing worth keeping.",
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "kind": {"type": "string", "enum": ["decision", "fact"]},
            "default": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "tags": {"type": "array", "items": {"type": "array", "items": {"type": "string"}}},
        },
        "required": ["title", "kind", "default", "tags"],
        "additionalProperties": False,
    }
    assert schema_for(Notes) == {
        "type": "object",
        "properties": {
            "notes": {"type": "array", "items": note},
            "best": {"anyOf": [note, {"type": "null"}]},
        },
        "required": ["notes", "best"],
        "additionalProperties": False,
    }


def test_a_dict_has_no_strict_schema():
    class Counts(Struct):
        by_word: dict[str, int]

    with pytest.raises(TypeError, match="dict"):
        schema_for(Counts)


@pytest.mark.parametrize("wrapper", ["{}", "```json\n{}\n```", "\n```\n{}```\n"])
def test_defaults_and_a_fence_are_tolerated(wrapper):
    assert decode_answer(wrapper.format(json.dumps(DATA)), Notes) == VALUE


def test_a_fence_inside_the_answer_is_kept():
    text = json.dumps({"notes": [{"title": "```json\n1\n```"}]})
    assert decode_answer(f"```json\n{text}\n```", Notes).notes[0].title == "```json\n1\n```"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (" ", "is empty"),
        ("Sure, here you are.", "not JSON.*Sure, here"),
        ('{"notes": [{"title": "Te', "not JSON.*truncated"),
        ("[" * 100_000, "not JSON"),
        ("[]", "Expected `object`, got `array`"),
        ('{"notes": [{}]}', r"missing required field `title`.*notes\[0\]"),
        ('{"notes": [{"title": "Tea", "kind": "guess"}]}', r"'guess'.*notes\[0\].kind"),
        ('{"answer": {"notes": []}}', "Expected the fields.*notes.*got.*answer"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_and_keeps_its_cost(text, fault):
    with pytest.raises(ModelError, match=fault) as caught:
        decode_answer(text, Notes, 0.25)
    assert caught.value.cost_usd == 0.25
