import json
import os
from pathlib import Path

import jsonschema
import pytest
from standins.claude import delta, result
from standins.sketch import CHAPTER, CHAT, Sketch, sketch

from avatar.llm.claude_cli import ClaudeCli
from avatar.schemas.errors import ModelError, UnusableAnswerError
from avatar.schemas.model import Message, Usage

pytestmark = pytest.mark.usefixtures("claude")


@pytest.fixture
def model():
    return ClaudeCli("haiku")


def value_of(flag, run):
    return run["arguments"][run["arguments"].index(flag) + 1]


def test_streams_a_conversation_with_tools_off(claude, model):
    claude.queue(
        "A notice", {"type": "system"}, delta("이유가"), delta(" 있지요."), result(result="이유가 있지요.")
    )
    chat = [*CHAT, Message("assistant", "Look first."), Message("user", "Why?")]
    assert list(model.stream(chat, max_tokens=50)) == ["이유가", " 있지요."]
    assert model.usage == Usage(1, 27, 5)
    [run] = claude.runs
    assert {"-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"} < set(run["arguments"])
    assert [value_of(flag, run) for flag in ("--tools", "--model")] == ["", "haiku"]
    assert run["settings"]["CLAUDE_CODE_EFFORT_LEVEL"] == "low"
    assert run["system"].startswith(CHAT[0].content)
    places = [run["prompt"].index(message.content) for message in chat[1:]]
    assert places == sorted(places)
    assert not Path(run["folder"]).exists()


def test_text_is_never_a_command(claude):
    claude.queue(result(result="No."))
    assert list(ClaudeCli(None).stream([Message("user", "/clear @notes.txt")], max_tokens=50)) == ["No."]
    [run] = claude.runs
    assert not run["prompt"].startswith("/") and "@notes" not in run["prompt"]
    assert "--model" not in run["arguments"] and "notes" not in str(run["arguments"])


def test_closing_the_stream_ends_the_child(claude, model):
    claude.queue(delta("Tick"), hang=True)
    stream = model.stream(CHAT, max_tokens=50)
    next(stream)
    stream.close()
    with pytest.raises(ProcessLookupError):
        os.kill(claude.runs[0]["pid"], 0)
    assert model.usage.calls == 1 and model.usage.prompt_tokens > 5


def test_generates_json_after_a_run_with_no_structured_output(claude, model):
    claude.queue(result(result="Here is a sketch."))
    claude.queue([{"type": "system"}, result(structured_output=sketch(mood="Calm"), stop_reason="tool_use")])
    assert model.generate_json(CHAT, Sketch, max_tokens=99).model_dump() == sketch()
    assert model.usage == Usage(2, 54, 10)
    schema = value_of("--json-schema", claude.runs[0])
    assert "$defs" not in schema
    jsonschema.Draft7Validator(json.loads(schema)).validate(sketch())


@pytest.mark.parametrize(
    ("fields", "kind", "message"),
    [
        ({"result": "Not logged in"}, ModelError, "key or login.*Run `claude`"),
        ({"result": "No such model", "api_error_status": 404}, ModelError, "claude-cli:haiku was not found"),
        ({"result": "Slow down", "api_error_status": 429}, ModelError, "rate limited"),
        ({"result": "Prompt is too long"}, ModelError, "does not fit"),
        ({"subtype": "error_max_budget_usd"}, ModelError, "spending or usage cap"),
        ({"subtype": "error_during_execution", "errors": ["Disk full"]}, ModelError, "Disk full"),
        ({"subtype": "error_max_structured_output_retries"}, UnusableAnswerError, "gave up"),
        ({"stop_reason": "refusal"}, UnusableAnswerError, "refused"),
    ],
)
def test_failures_give_cause_and_fix(claude, model, fields, kind, message):
    for _ in range(4):
        claude.queue(result(is_error=True, **fields), status=1)
    with pytest.raises(ModelError, match=message) as caught:
        model.generate_json(CHAT, Sketch, max_tokens=99)
    assert isinstance(caught.value, UnusableAnswerError) == (kind is UnusableAnswerError)


def test_a_crash_or_an_old_version(claude, model):
    claude.queue(delta("So"), stderr="error: unknown option '--safe-mode'", status=1)
    with pytest.raises(ModelError, match="unknown option.*claude update"):
        list(model.stream(CHAT, max_tokens=50))


def test_generates_long_json_from_a_long_prompt(claude, model):
    claude.queue(result(structured_output=sketch()))
    assert model.generate_json(CHAPTER, Sketch, max_tokens=12_000).model_dump() == sketch()
    assert CHAPTER[1].content.strip() in claude.runs[0]["prompt"]


def test_says_once_that_a_key_overrides_the_subscription(claude, model, monkeypatch, caplog):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key-for-tests")
    for _ in range(2):
        claude.queue(result(result="Yes."))
        list(model.stream(CHAT, max_tokens=50))
    assert caplog.text.count("not a subscription") == 1


def test_a_missing_executable(claude, model):
    model.check()
    (claude.folder / "claude").unlink()
    with pytest.raises(ModelError, match="must be on PATH"):
        model.check()
