"""An answer's type as a JSON schema, and an answer's text as that type."""

import re
from typing import Any, TypeVar

import msgspec

from daywiki.models.protocol import ModelError
from daywiki.wiki.text import one_line, shorten

T = TypeVar("T")
Schema = dict[str, Any]

_LEFT_OUT = {"title", "default", "discriminator"}
_FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL | re.IGNORECASE)


def schema_for(answer_type: type) -> Schema:
    """The schema of a Struct, in the subset that OpenAI's strict mode and llama.cpp accept.

    Docstrings become descriptions. The Struct must hold neither itself nor a dict.
    """
    (root,), definitions = msgspec.json.schema_components([answer_type], ref_template="{name}")
    return _strict(root, definitions)


def decode_answer(text: str, answer_type: type[T], cost_usd: float | None = None) -> T:
    """The answer as its type. Fields with a default may be missing; a code fence may wrap it."""
    text = text.strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if not text:
        raise ModelError("The answer is empty.", cost_usd)
    try:
        return msgspec.json.decode(text.encode("utf-8", "replace"), type=answer_type)
    except msgspec.ValidationError as error:
        raise ModelError(f"The answer does not follow the schema: {error}.", cost_usd) from error
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"The answer is not JSON ({error}). It begins {shorten(text, 80)!r}."
        raise ModelError(message, cost_usd) from error


def _strict(node: Schema, definitions: dict[str, Schema]) -> Schema:
    if "$ref" in node:
        node = definitions[node["$ref"]] | node
    schema = {key: value for key, value in node.items() if key not in {"$ref", *_LEFT_OUT}}
    if "description" in schema:
        schema["description"] = one_line(schema["description"])
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        schema = {"type": "string"} | schema
    if "items" in schema:
        schema["items"] = _strict(schema["items"], definitions)
    if "anyOf" in schema:
        schema["anyOf"] = [_strict(choice, definitions) for choice in schema["anyOf"]]
    if schema.get("type") == "object":
        if "properties" not in schema:
            raise TypeError("a strict schema cannot describe a dict; use a list of Structs")
        fields = {name: _strict(field, definitions) for name, field in schema["properties"].items()}
        schema |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return schema
