"""Adapts a schema where no SDK does, and mends near misses in answers.

Whatever is left out of a schema here is still checked when the answer is validated.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from avatar.llm.base import outermost_object

Schema = dict[str, Any]

# Ollama's grammar compiler crashes on \w or a long repetition, and fails on an unanchored pattern.
# A class that admits a quotation mark lets the model run on past the end of the string.
MOST_REPEATS = 999
_PLAIN_PATTERN = re.compile(
    r"""\^(
        [\w\ ,'|)*+?-] | \((?!\?) | \\[.?]        # letters, groups, an escaped stop
        | \{\d{1,3}(,\d{0,3})?\}                  # a short repetition
        | \[[\w\ ,.;:!?'’-]+\]                    # a class of letters and punctuation
        | \[\^(?=[^]]*")([^]\\]|\\[\\nrt])+\]     # a class that shuts out the quotation mark
    )*\$""",
    re.VERBOSE,
)


def closed(model: type[BaseModel]) -> Schema:
    """Every field required and no others allowed. It has no `$defs`, which draft 7 lacks."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})  # ours are not recursive

    def close(node: Schema) -> Schema:
        node = definitions.get(node.pop("$ref", "").rpartition("/")[2], {}) | node
        if "properties" in node:
            node.update(required=list(node["properties"]), additionalProperties=False)
        if "const" in node:
            node["enum"] = [node.pop("const")]
        return _without(node, "title", "default")

    return rewrite(schema, close)


def grammar_safe(schema: Schema) -> Schema:
    """Only the limits that the grammar of a local server can hold."""

    def simplify(node: Schema) -> Schema:
        unsafe = [key for key in ("maxLength", "maxItems") if node.get(key, 0) > MOST_REPEATS]
        if not _PLAIN_PATTERN.fullmatch(node.get("pattern", "")):
            unsafe.append("pattern")
        return _without(node, *unsafe)

    return rewrite(schema, simplify)


def outline(schema: Schema) -> str:
    """A closed schema as a TypeScript type, which says the same to a model in far fewer tokens."""
    rest = _without(
        schema, "type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"
    )
    if "properties" in schema:
        fields = (f"{name}: {outline(field)}" for name, field in schema["properties"].items())
        shape = "{" + ", ".join(fields) + "}"
    elif "items" in schema:
        item = outline(schema["items"])
        shape = f"({item})[]" if {"enum", "anyOf"} & set(schema["items"]) else f"{item}[]"
    elif "enum" in schema:
        shape = "|".join(json.dumps(option, ensure_ascii=False) for option in schema["enum"])
    else:
        shape = "|".join(map(outline, schema.get("anyOf", []))) or schema.get("type", "any")
    remarks = "; ".join(
        str(value) if key == "description" else f"{key} {value}" for key, value in rest.items()
    )
    return f"{shape} /* {' '.join(remarks.split())} */" if remarks else shape


def mend_choices(answer: str, schema: Schema) -> str:
    """Turn "Calm" into the option "calm", and "3" into 3. Anything else is left to validation."""
    try:
        return json.dumps(_mend(json.loads(outermost_object(answer)), schema))
    except ValueError:
        return answer


def _mend(value: Any, schema: Schema) -> Any:
    for variant in schema.get("anyOf", []):
        value = _mend(value, variant)
    if isinstance(value, dict):
        return {key: _mend(item, schema.get("properties", {}).get(key, {})) for key, item in value.items()}
    if isinstance(value, list):
        return [_mend(item, schema.get("items", {})) for item in value]
    alike = [each for each in schema.get("enum", []) if str(each).casefold() == str(value).strip().casefold()]
    return alike[0] if len(alike) == 1 and value is not None else value


def rewrite(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Apply `change` to a copy of every schema in the tree, but not to the names of fields."""
    node = change(dict(schema))
    if "properties" in node:
        node["properties"] = {name: rewrite(field, change) for name, field in node["properties"].items()}
    if "items" in node:
        node["items"] = rewrite(node["items"], change)
    if "anyOf" in node:
        node["anyOf"] = [rewrite(variant, change) for variant in node["anyOf"]]
    return node


def _without(node: Schema, *keys: str) -> Schema:
    return {key: value for key, value in node.items() if key not in keys}
