import traceback

import pytest
from standins.anthropic_server import CACHED_TOKENS, AnthropicServer
from standins.loopback import Response
from standins.replies import Reply, failure
from standins.sketch import CHAPTER, CHAT, QUESTIONS, Sketch, sketch

from avatar.llm.anthropic_api import AnthropicModel
from avatar.schemas.errors import ModelError, UnusableAnswerError
from avatar.schemas.model import Message, Usage

KEY = "made-up-key-for-tests"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with AnthropicServer() as standin:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", standin.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield standin


@pytest.fixture
def model(server):
    return AnthropicModel("small")


def test_streams_with_a_cached_system_prompt(server, model):
    server.queue(Reply("이유가 있지요.", thinking="Hm.", prompt_tokens=12))
    chat = [CHAT[0], Message("assistant", " "), CHAT[1]]
    assert list(model.stream(chat, max_tokens=50)) == ["이유가", " 있지요."]
    [body] = server.bodies
    assert body["system"] == [
        {"type": "text", "text": CHAT[0].content, "cache_control": {"type": "ephemeral"}}
    ]
    assert body["messages"] == [{"role": "user", "content": CHAT[1].content}]
    assert body["max_tokens"] > 1000
    assert model.usage == Usage(1, 12 + CACHED_TOKENS, 2)


def test_closing_the_stream_hangs_up_and_counts(server, model):
    server.queue(Reply("Tick", endless=True, prompt_tokens=12))
    stream = model.stream(CHAT, max_tokens=100_000)
    next(stream)
    stream.close()
    assert server.hung_up.wait(30)
    assert model.usage == Usage(1, 12 + CACHED_TOKENS, model.count_tokens("Tick"))


def test_room_for_thinking_does_not_lengthen_the_reply(server, model):
    server.queue("Tick tock. " * 500)
    assert 40 < len("".join(model.stream(CHAT, max_tokens=10))) < 60


def test_generates_json_despite_drift(server, model):
    server.queue(sketch(mood="Calm"))
    assert model.generate_json(CHAT, Sketch, max_tokens=99).model_dump() == sketch()
    assert model.usage.calls == 1


@pytest.mark.parametrize("stop", ["max_tokens", "schema_enforcement_failed"])
def test_distrusts_json_after_a_bad_stop(server, model, stop):
    server.queue(Reply('{"answer_1": "calm"}', stop=stop), {"answer_1": "tense"})
    assert model.choose("A passage.", QUESTIONS[:1]) == [[0, 1]]


def test_effort_is_set_where_the_model_takes_it(server, model):
    server.queue("Yes.", sketch(), failure(400, "This model does not support the effort parameter."))
    list(model.stream(CHAT, max_tokens=50))
    model.generate_json(CHAPTER, Sketch, max_tokens=12_000)
    for _ in range(2):
        list(model.stream(CHAT, max_tokens=50))
    efforts = [body.get("output_config", {}).get("effort") for body in server.bodies]
    assert efforts == ["low", "medium", "low", None, None]
    assert server.bodies[1]["system"][0]["cache_control"] == {"type": "ephemeral"}


def test_a_schema_too_large_to_enforce_goes_in_the_prompt(server, model):
    server.queue(failure(400, "The compiled grammar is too large"), sketch(), sketch())
    for _ in range(2):
        assert model.generate_json(CHAT, Sketch, max_tokens=99).model_dump() == sketch()
    assert ["format" in body["output_config"] for body in server.bodies] == [True, False, False]
    assert "habits: {" in server.bodies[2]["messages"][-1]["content"]


def test_gets_past_an_overload(server, model):
    server.queue(failure(529, "Overloaded"), "Here.")
    assert list(model.stream(CHAT, max_tokens=50)) == ["Here."]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(401, f"invalid x-api-key {KEY}"), "did not accept the key.*ANTHROPIC_API_KEY"),
        (failure(404, "model: small"), "anthropic:small was not found.*--llm"),
        (failure(429, "Too many requests"), "rate limited.*Wait"),
        (failure(429, "You have reached your API usage limits"), "cap.*Raise"),
        (failure(400, "prompt is too long: 9 tokens > 8"), "does not fit.*AVATAR_CONTEXT_TOKENS"),
        (Reply("So", stop="model_context_window_exceeded"), "does not fit"),
        (
            Reply("So", error={"type": "overloaded_error", "message": "Busy"}),
            r"failed while answering \(Busy\)",
        ),
        (Reply("So", cut=True), "broke off"),
        (Response(200, b"event: message_start\ndata: {oops\n\n"), "broke off"),
    ],
)
def test_failures_give_cause_and_fix(server, model, reply, message):
    server.queue(reply, reply, reply)
    with pytest.raises(ModelError, match=message) as caught:
        list(model.stream(CHAT, max_tokens=50))
    assert not isinstance(caught.value, UnusableAnswerError)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_a_refusal_is_not_retried(server, model):
    server.queue(Reply(stop="refusal"))
    with pytest.raises(UnusableAnswerError, match="refused"):
        model.generate_json(CHAT, Sketch, max_tokens=99)
    assert model.usage.calls == len(server.requests) == 1


def test_an_unreachable_service(dead_mirror, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", dead_mirror)
    with pytest.raises(ModelError, match="could not be reached"):
        list(model.stream(CHAT, max_tokens=50))
    assert model.usage == Usage()


@pytest.mark.parametrize(
    ("key", "message"), [("", "needs a key"), ("two words", "characters that no key has")]
)
def test_a_missing_or_mangled_key_sends_nothing(server, model, monkeypatch, key, message):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    for action in (model.check, lambda: model.generate_json(CHAT, Sketch, max_tokens=99)):
        with pytest.raises(ModelError, match=message):
            action()
    assert not server.requests


def test_thinking_gets_only_what_the_spending_cap_leaves(server, model):
    model.spending_cap.limit = 1000
    "".join(model.stream(CHAT, max_tokens=50))
    assert 50 < server.bodies[0]["max_tokens"] < 1000
