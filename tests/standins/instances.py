"""Makes a value that fits a JSON schema."""

import re
from itertools import cycle

from hypothesis import Phase, find, settings, strategies

from avatar.llm.json_schemas import closed, rewrite
from standins.answers import plausible_chapter, plausible_portrait
from standins.facts import scripted_facts

SENTENCE = "Weighs the evidence before speaking."


def parroted(schema, prompt: str):
    """An instance whose sentences are the longest of the prompt's, and so pass for notes on it."""
    schema = _inlined(schema) if isinstance(schema, dict) else closed(schema)
    said = prompt.partition("\n\nAnswer with one JSON")[0]
    if "gist" in schema.get("properties", {}):
        return plausible_chapter(said)
    if "spoilers" in schema.get("properties", {}):
        return {"spoilers": []}
    if "big_five" in schema.get("properties", {}):
        return plausible_portrait(said)
    if {"label", "facts"} <= {*schema.get("properties", {})}:
        return {"label": "question", "about": "user", "facts": scripted_facts(said)}
    longest = sorted(re.findall(r"[A-Z](?:Mrs?\.|[^.!?\n\"])+\.", said), key=len, reverse=True)
    return instance_of(schema, cycle([each[:380] for each in longest] or [SENTENCE]))


def _inlined(schema):
    def resolve(node):
        return schema.get("$defs", {}).get(node.pop("$ref", "").rpartition("/")[2], {}) | node

    return rewrite(schema, resolve)


def instance_of(schema: dict, sentences=None):
    """The first option of every choice, one item in every list, and a short sentence for text."""
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return instance_of(schema["anyOf"][0])
    match schema["type"]:
        case "object":
            return {
                name: instance_of(field, sentences) for name, field in schema.get("properties", {}).items()
            }
        case "array":
            count = min(schema.get("minItems") or 1, schema.get("maxItems", 100))
            return [instance_of(schema["items"], sentences) for _ in range(count)]
        case "string":
            return (
                next(sentences)
                if sentences and schema.get("description") == "One sentence"
                else _text(schema)
            )
        case "integer" | "number":
            return schema.get("minimum", min(1, schema.get("maximum", 1)))
        case "boolean":
            return True
    return None


def _text(schema):
    shortest, longest = schema.get("minLength", 0), schema.get("maxLength", 10_000)
    pattern = schema.get("pattern", "")

    def fits(text):
        return shortest <= len(text) <= longest and re.search(pattern, text)

    sentence = " ".join([SENTENCE] * (shortest // len(SENTENCE) + 1))[:longest]
    for text in (sentence, sentence.lower(), sentence.rstrip("."), sentence.lower().rstrip(".")):
        if fits(text):
            return text
    texts = strategies.from_regex(pattern, fullmatch=True, alphabet=strategies.characters(codec="ascii"))
    return find(texts, fits, settings=settings(phases=[Phase.generate], derandomize=True, database=None))
