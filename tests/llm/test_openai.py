import json
import math
import threading
import traceback

import pytest
from standins.loopback import Response
from standins.openai_server import OpenAIServer
from standins.replies import CHAT_TEXT, Reply, event, failure
from standins.sketch import CHAT, QUESTIONS, Sketch, sketch

from avatar.llm.openai_api import OpenAIModel
from avatar.schemas.errors import ModelError, UnusableAnswerError
from avatar.schemas.model import Message, Question, Request, Usage

KEY = "made-up-key-for-tests"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with OpenAIServer() as standin:
        monkeypatch.setenv("OPENAI_BASE_URL", standin.base_url)
        yield standin


@pytest.fixture
def model(server):
    return OpenAIModel("small")


def say(model, messages=CHAT):
    return "".join(model.stream(messages, max_tokens=50))


def test_streams_from_a_local_server_with_no_key(server, model):
    server.queue(*[Reply("이유가 있지요.", prompt_tokens=12)] * 2)
    assert list(model.stream(CHAT, max_tokens=50)) == ["이유가 있지요."]  # held, in case it is reasoning
    assert list(model.stream(CHAT, max_tokens=50)) == ["이유가", " 있지요."]
    assert server.prompts[0] == "You are Miss Wren.\n시계가 왜 멈췄나요?"
    sent = server.bodies[0]
    assert (sent["max_tokens"], sent["temperature"], sent["reasoning_effort"]) == (50, 0.4, "none")
    assert model.usage == Usage(2, 24, 4)
    assert model.name == "openai:small" and model.budget < 3500


def test_korean_typed_in_an_ascii_locale(server, model):
    say(model, [Message("user", "시계".encode().decode("ascii", "surrogateescape"))])
    assert server.prompts == ["시계"]


def test_openai_itself(server, monkeypatch):
    monkeypatch.setattr("avatar.llm.openai_api.OFFICIAL_HOST", "127.0.0.1")
    model = OpenAIModel("large")
    with pytest.raises(ModelError, match="needs a key.*OPENAI_API_KEY"):
        model.check()
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    model.write_json(CHAT, Sketch, 99)
    [request] = server.requests
    assert "habits" not in server.prompts[0]
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body["max_completion_tokens"] > 1000 and "max_tokens" not in request.body
    schema = request.body["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["name", "habits", "note"], False)


def test_openai_caches_only_what_is_sent_again(server, monkeypatch):
    monkeypatch.setattr("avatar.llm.openai_api.OFFICIAL_HOST", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model = OpenAIModel("large")
    server.queue("Yes.", "Yes.", failure(400, "prompt_cache_breakpoint is not supported on this model"))
    chat = [*CHAT, Message("assistant", "Look first."), Message("user", "Why?")]
    for messages in (chat, CHAT[1:], chat, chat):
        say(model, messages)
    marked = [["breakpoint" in str(message) for message in body["messages"]] for body in server.bodies]
    assert marked[:2] == [[True, False, True, False], [False]]
    assert server.bodies[1]["prompt_cache_options"] == {"mode": "explicit"}
    assert ["prompt_cache" in str(body) for body in server.bodies[2:]] == [True, False, False]


def gemini_error(message):
    return Response(400, json.dumps([{"error": {"code": 400, "message": message}}]).encode())


@pytest.mark.parametrize("complaint", ["Budget 0 is invalid.", "Request contains an invalid argument."])
def test_a_model_that_must_think_is_let_think(server, model, complaint):
    server.queue(gemini_error(complaint))
    assert say(model) == say(model) == CHAT_TEXT
    assert ["reasoning_effort" in body for body in server.bodies] == [True, False, False]
    assert [body["max_tokens"] > 1000 for body in server.bodies] == [False, True, True]


def test_other_complaints_leave_thinking_off(server, model):
    server.queue(gemini_error("API key not valid."), *[gemini_error("Roles must alternate.")] * 2)
    with pytest.raises(ModelError, match=r"did not accept the key or login \(API key not valid\)"):
        say(model)
    with pytest.raises(ModelError, match="rejected the request.*Roles"):
        say(model)
    say(model)
    assert server.bodies[-1]["reasoning_effort"] == "none"


def test_content_may_be_a_list_of_parts(server, model):
    parts = [
        [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}],
        [{"type": "text", "text": "Look"}, {"type": "reference", "reference_ids": [1]}],
        " first.",
    ]
    chunks = [{"delta": {"content": each}} for each in parts] + [{"delta": {}, "finish_reason": "stop"}]
    server.queue(*[Response(200, b"".join(event({"choices": [each]}) for each in chunks))] * 2)
    assert say(model) == "Look first."


def test_calls_that_share_one_context_take_turns(server, model):
    together, answer, under_way = threading.Barrier(4), server.answer, threading.Lock()
    full = Response(200, event({"error": {"code": 500, "message": "Context size has been exceeded."}}))

    def shared(request):
        if any(request is each for each in server.requests[:4]):
            together.wait(30)
            return full
        if not under_way.acquire(blocking=False):
            return full
        server.closing.wait(0.05)
        under_way.release()
        return answer(request)

    server.answer = shared
    server.queue(*[sketch()] * 6)
    answers = dict(model.generate_json_each([Request(CHAT, Sketch, 99)] * 6))
    assert [each.model_dump() for each in answers.values()] == [sketch()] * 6
    assert len(server.requests) == 4 + 6


def test_learns_that_a_gateway_rejects_max_tokens(server, model):
    server.queue(failure(400, "Unsupported parameter: max_tokens. Use max_completion_tokens."))
    assert say(model) == say(model) == CHAT_TEXT
    assert ["max_tokens" in body for body in server.bodies] == [True, False, False]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Reply("Cut", thinking="Hm.", stop="length"), Reply("Whole.", thinking="Hm.")),
        (Reply(stop="length"), Reply("Whole.")),
        (Reply("<think> Hm", stop="length"), Reply("<think> Hm. </think> Whole.")),
        (Reply("Hm, let me", stop="length"), Reply("Hm, let me see. </think> Whole.")),
    ],
    ids=["set apart", "hidden", "in tags", "only closed"],
)
def test_a_thinking_model_gets_more_room(server, model, first, second):
    server.queue(first, second, second)
    assert say(model) == say(model) == "Whole."
    assert [body["max_tokens"] > 1000 for body in server.bodies] == [False, True, True]
    assert model.usage.calls == 3


@pytest.mark.parametrize("refused", ["temperature", "reasoning_effort", "stream_options"])
def test_a_refused_option_is_left_out(server, model, refused):
    server.queue(failure(400, f"Unknown parameter: {refused}"))
    assert say(model) == say(model) == CHAT_TEXT
    assert [refused in body for body in server.bodies] == [True, False, False]


def test_a_server_that_does_not_stream(server, model):
    whole = {"choices": [{"message": {"content": "All at once."}, "finish_reason": "stop"}]}
    answer = Response(200, json.dumps(whole).encode(), {"Content-Type": "application/json"})
    server.queue(failure(400, "This model does not support streaming"), answer)
    assert say(model) == "All at once."
    assert not {"stream", "stream_options"} & set(server.bodies[1])


def test_closing_the_stream_hangs_up_and_counts(server, model):
    server.queue(Reply(CHAT_TEXT), Reply("Tick", endless=True))
    say(model)
    stream = model.stream(CHAT, max_tokens=100_000)
    next(stream)
    stream.close()
    assert server.hung_up.wait(30)
    assert model.usage.calls == 2 and model.usage.prompt_tokens > 5 and model.usage.output_tokens > 0


def test_generates_json_where_the_schema_is_not_enforced(server, model):
    server.queue(sketch(pattern="count"), f"```json\n{json.dumps(sketch(mood='CALM'))}\n```")
    assert model.generate_json(CHAT, Sketch, max_tokens=99).model_dump() == sketch()
    sent = json.dumps(server.bodies[0]["response_format"]["json_schema"]["schema"])
    assert "tense" in sent and "ing$" not in sent
    assert "ing$" in server.prompts[0]


def test_chooses_by_token_probabilities(server, model):
    likely = {"B": math.log(0.4), " B": math.log(0.2), "A": math.log(0.2), "C": math.log(0.1)}
    reverse = Reply("A", logprobs={"A": math.log(0.55), "B": math.log(0.45)})
    server.queue(Reply("B", logprobs=likely, stop="length"), reverse, {"answer_1": "29"})
    many = Question("How old is she?", tuple(map(str, range(30))))
    ages, tempers = model.choose("A passage.", [many, QUESTIONS[0]])
    assert tempers == pytest.approx([(0.25 + 0.45) / 2, (0.75 + 0.55) / 2])
    assert ages == [0] * 29 + [1]
    assert "B. She is tense" in server.prompts[0] and "A. She is tense" in server.prompts[1]


@pytest.mark.parametrize(
    "probe",
    [Reply("A"), failure(400, "logprobs are not supported"), Reply(thinking="A", logprobs={"A": -0.1})],
)
def test_finds_out_once_that_it_must_ask(server, model, probe):
    server.queue(probe, {"answer_1": "tense", "answer_2": "law"})
    assert model.choose("A passage.", QUESTIONS) == [[0, 1], [0, 0, 1]]
    assert model.choose("A passage.", QUESTIONS) == [[1, 0], [1, 0, 0]]
    assert ["logprobs" in body for body in server.bodies] == [True, False, False]


@pytest.mark.parametrize(
    ("words", "tokens_read", "truncated"),
    [(4200, 4096, True), (3000, 900, True), (3500, 40, True), (3000, 3100, False), (1000, 10, False)]
    + [(tokens - 500, tokens, False) for tokens in (4096, 8192, 16384)],
)
def test_notices_silent_truncation(server, model, words, tokens_read, truncated):
    server.queue(Reply("Yes.", prompt_tokens=tokens_read))
    prompt = [Message("user", "tick " * words)]
    if truncated:
        with pytest.raises(ModelError, match="does not fit.*more context"):
            say(model, prompt)
    else:
        assert say(model, prompt) == "Yes."


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(401, f"Incorrect key {KEY}, or sk-ab***yz"), r"key \[key\], or \[key\]\).*OPENAI_API_KEY"),
        (failure(404, "model 'small' not found"), "openai:small was not found.*OPENAI_BASE_URL"),
        (failure(429, "Too many requests"), "rate limited.*Wait"),
        (failure(429, "No more", code="insufficient_quota"), "cap.*Raise"),
        (failure(400, "Too big", type="exceed_context_size_error"), "does not fit.*AVATAR_CONTEXT_TOKENS"),
        (failure(400, "max_completion_tokens exceeds the maximum context length"), "does not fit"),
        (failure(500, "The runner\n\x1bstopped."), r"failed while answering \(The runner stopped\)"),
        (Reply("So", error={"message": "Out of memory"}), "failed while answering.*Out of memory"),
        (Reply("So", cut=True), "broke off"),
        (Response(200, b"<html>Welcome</html>"), "broke off.*OPENAI_BASE_URL"),
        (Response(200, b"data: {oops\n\n"), "broke off"),
    ],
)
def test_failures_give_cause_and_fix(server, model, monkeypatch, reply, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.queue(*[reply] * 10)
    with pytest.raises(ModelError, match=message) as caught:
        say(model)
    assert not isinstance(caught.value, UnusableAnswerError)
    assert KEY not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply("So", stop="content_filter"), "refused"),
        (
            Response(200, event({"choices": [{"delta": {"refusal": "No."}, "finish_reason": "stop"}]})),
            "refused",
        ),
        (Reply(), "empty reply"),
    ],
)
def test_unusable_answers(server, model, reply, message):
    server.queue(reply)
    with pytest.raises(UnusableAnswerError, match=message):
        say(model)


def test_an_unreachable_or_misspelt_server(dead_mirror, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", dead_mirror)
    with pytest.raises(ModelError, match="could not be reached.*server is running"):
        say(OpenAIModel("small"))
    monkeypatch.setenv("OPENAI_BASE_URL", dead_mirror.removeprefix("http://"))
    with pytest.raises(ModelError, match="OPENAI_BASE_URL is not a web address"):
        OpenAIModel("small")


def test_long_tokens_do_not_hide_truncation(server, model):
    server.queue(Reply("Extraordinarily interesting", prompt_tokens=4096, stop="length"))
    with pytest.raises(ModelError, match="does not fit"):
        list(model.stream([Message("user", "tick " * 5000)], max_tokens=2))
