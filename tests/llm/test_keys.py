"""No key crosses a network in the clear. A stand-in on loopback plays the proxy, and the other machine."""

import os

import pytest
from standins.claude import result
from standins.loopback import Response
from standins.openai_server import OpenAIServer
from standins.replies import CHAT_TEXT, failure
from standins.sketch import CHAT

from avatar.llm.keys import is_safe_for_keys
from avatar.llm.select import select_model
from avatar.schemas.errors import ModelError

KEY = "made-up-key-for-tests"
ELSEWHERE = "http://elsewhere.invalid"


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with OpenAIServer() as server:
        monkeypatch.setenv("ALL_PROXY", server.url)
        yield server


def say(model):
    return "".join(model.stream(CHAT, max_tokens=50))


def saw_the_key(server):
    return [KEY in str(request.headers) for request in server.requests]


@pytest.mark.parametrize(
    ("url", "is_safe"),
    [
        ("https://elsewhere.invalid/v1", True),
        ("http://localhost:11434/v1", True),
        ("http://[::1]:11434", True),
        ("http://0.0.0.0:11434", True),
        ("http://192.0.2.7:11434/v1", False),
        ("http://localhost.elsewhere.invalid", False),
        ("http://127.0.0.1@elsewhere.invalid", False),
    ],
)
def test_where_a_key_may_go(url, is_safe):
    assert is_safe_for_keys(url) == is_safe


def test_another_machine_is_asked_without_the_key(proxy, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ELSEWHERE}/v1")
    model = select_model("openai:small")
    assert say(model) == CHAT_TEXT
    proxy.queue(failure(401, "Who are you?"))
    with pytest.raises(ModelError, match="plain HTTP to another machine.*https://"):
        say(model)
    assert saw_the_key(proxy) == [False, False]


@pytest.mark.parametrize("name", ["anthropic:small", "claude-cli"])
def test_claude_is_not_called_over_plain_http(proxy, claude, monkeypatch, name):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", ELSEWHERE)
    with pytest.raises(ModelError, match="ANTHROPIC_BASE_URL is plain HTTP"):
        say(select_model(name))
    assert proxy.requests == claude.runs == []


def test_this_machine_is_reached_without_the_proxy(service, proxy):
    assert say(service.model()) == CHAT_TEXT
    assert (saw_the_key(service), proxy.requests) == ([True], [])


def test_claude_is_told_to_pass_the_proxy_by(claude, proxy, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", proxy.url)
    claude.queue(result(result="Yes."))
    say(select_model("claude-cli"))
    assert claude.runs[0]["settings"]["NO_PROXY"] == "127.0.0.1"


def test_a_redirect_takes_no_key_along(service):
    with type(service)() as other:
        service.queue(Response(307, b"", {"Location": f"{other.url}/v1/chat/completions"}))
        assert say(service.model()) == CHAT_TEXT
    assert (saw_the_key(service), saw_the_key(other)) == ([True], [False])
