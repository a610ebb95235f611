"""What the back ends share."""

import json
import subprocess
import sys

import jsonschema
import pytest
from standins.sketch import CHAT, QUESTIONS, Sketch, sketch

from avatar.llm.anthropic_api import AnthropicModel
from avatar.llm.base import Backend
from avatar.llm.claude_cli import ClaudeCli
from avatar.llm.json_schemas import closed, grammar_safe, mend_choices
from avatar.llm.openai_api import OpenAIModel
from avatar.schemas.errors import AvatarError, UnusableAnswerError
from avatar.schemas.model import is_capable


class Scripted(Backend):
    name = "scripted"

    def __init__(self, *answers):
        super().__init__()
        self.answers = list(answers)
        self.requests = []

    def stream(self, messages, *, max_tokens):
        yield self.answers.pop(0)

    def write_json(self, messages, schema, max_tokens):
        self.requests.append((messages, max_tokens))
        return self.answers.pop(0)


def test_fill_retries_with_the_fault_and_more_room():
    model = Scripted(json.dumps(sketch(mood="merry")), f"```json\n{json.dumps(sketch())}\n```")
    assert model.generate_json(CHAT, Sketch, max_tokens=50).model_dump() == sketch()
    (_, first_room), (retry, second_room) = model.requests
    assert second_room > first_room
    assert retry[0] == CHAT[0]
    assert CHAT[1].content in retry[1].content and "habits.0.mood" in retry[1].content


def test_fill_gives_up():
    model = Scripted("", "{", "[]", json.dumps(sketch()))
    with pytest.raises(UnusableAnswerError, match="scripted gave no valid JSON in 3 attempts"):
        model.generate_json(CHAT, Sketch, max_tokens=50)


def test_choose_asks_everything_at_once():
    model = Scripted('{"answer_2": "law", "answer_1": "calm"}')
    assert model.choose("A passage.", []) == []
    assert model.choose("A passage.", QUESTIONS) == [[1, 0], [0, 0, 1]]


def test_a_closed_schema_keeps_the_meaning():
    schema = closed(Sketch)
    validator = jsonschema.Draft7Validator(schema)
    assert "$" not in json.dumps(schema).replace("ing$", "")
    assert validator.is_valid(sketch())
    for wrong in (sketch(extra=1), sketch(mood="merry"), sketch(title=3), sketch() | {"name": "Ned"}):
        assert not validator.is_valid(wrong)


@pytest.mark.parametrize(
    ("limit", "kept"),
    [
        ({"pattern": r"^[A-Z][a-z ,']{3,80}\.$"}, True),
        ({"pattern": r'^(He|She) [^"\\\n]+$'}, True),
        ({"maxLength": 200}, True),
        ({"pattern": r"^\w+$"}, False),
        ({"pattern": "[a-z]+"}, False),
        ({"pattern": r"^[^\n]+$"}, False),
        ({"pattern": "^.+$"}, False),
        ({"maxLength": 3000}, False),
    ],
)
def test_limits_that_break_a_grammar_are_left_out(limit, kept):
    assert grammar_safe({"type": "string"} | limit) == {"type": "string"} | (limit if kept else {})


def test_only_choices_are_mended():
    drifted = sketch(title="CALM", mood="Calm ", passages=["1", 7]) | {"name": "WREN"}
    mended = mend_choices(json.dumps(drifted), closed(Sketch))
    assert json.loads(mended) == sketch(title="CALM", passages=[1, 7])


@pytest.mark.parametrize("backend", [AnthropicModel, OpenAIModel, ClaudeCli])
def test_the_budget_can_be_set(backend, monkeypatch):
    hosted = backend("m")
    assert (hosted.context, hosted.budget, hosted.reply_tokens) == (120_000, 80_000, 4000)
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "9000")
    assert backend("m").budget == 9000
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "9k")
    with pytest.raises(AvatarError, match="AVATAR_CONTEXT_TOKENS cannot be '9k'"):
        backend("m")


def test_making_a_back_end_imports_no_sdk():
    program = (
        "import sys; from avatar.llm import anthropic_api as a, openai_api as o, claude_cli as c;"
        "a.AnthropicModel('m'), o.OpenAIModel('m'), c.ClaudeCli(None);"
        "sys.exit('anthropic' in sys.modules or 'openai' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("context", "budget", "is_small", "capable"),
    [
        (9000, 6000, False, True),
        (8192, 6800, False, False),  # no room for a reading's answer
        (200_000, 5999, False, False),
        (200_000, 24_000, True, False),
    ],
)
def test_a_capable_model_is_large_and_has_room_for_a_long_answer(context, budget, is_small, capable):
    model = Scripted()
    model.context, model.budget, model.is_small = context, budget, is_small
    assert is_capable(model) == capable and model.budget + model.reply_tokens <= model.context
