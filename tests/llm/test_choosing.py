"""`avatar models`, the saved choice, and each server's true context. Every server here is the test's own."""

import json
from contextlib import ExitStack
from typing import Literal

import pytest
from pydantic import BaseModel, Field
from standins.command import avatar_command
from standins.loopback import Response
from standins.openai_server import OpenAIServer
from standins.own_servers import LlamaCpp, LMStudio, Ollama
from standins.replies import CHAT_TEXT, Reply

from avatar.llm.remote import Call
from avatar.llm.select import select_model
from avatar.llm.servers import PROGRAMS
from avatar.schemas.errors import AvatarError, ModelError
from avatar.schemas.model import Message, is_capable

HELLO = [Message("user", "Hello.")]


class Answer(BaseModel):
    mood: Literal["calm", "cross"]
    reasons: list[str] = Field(description="Why", max_length=2)


@pytest.fixture
def start(monkeypatch, claude):
    """Starts a server where Avatar will look for that kind. The PATH holds only a stand-in."""
    with ExitStack() as running:

        def start(kind, server):
            running.enter_context(server)
            setting = PROGRAMS[kind].setting if kind in PROGRAMS else "OPENAI_BASE_URL"
            monkeypatch.setenv(setting, server.base_url)
            return server

        yield start


def listed():
    return {each["value"]: each for each in json.loads(avatar_command("models", "--json").out)["choices"]}


def say(name=None):
    return "".join(select_model(name).stream(HELLO, max_tokens=50))


def test_all_that_can_be_used_is_listed_and_nothing_is_run_or_sent(start, claude, monkeypatch):
    servers = [start("ollama", Ollama()), start("lmstudio", LMStudio()), start("llamacpp", LlamaCpp())]
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-secret")
    shown = avatar_command("models").out
    assert {value: each["goes_to"] for value, each in listed().items()} == {
        "local": "this machine",
        "ollama:llama": "this machine",
        "lmstudio:qwen": "this machine",
        "lmstudio:idle": "this machine",
        "llamacpp:small.gguf": "this machine",
        "claude-cli": "api.anthropic.com",
        "anthropic:claude-sonnet-5-6": "api.anthropic.com",
    }
    assert "In use: local" in shown
    assert "made-up-secret" not in shown
    assert not claude.runs
    assert not any(server.requests for server in servers)


def test_another_program_on_the_port_is_not_listed(start):
    other = start("llamacpp", OpenAIServer())
    for page in ([1], {"data": [{"id": "x", "owned_by": "me"}]}, {"data": None}):
        other.pages["/v1/models"] = page
        assert list(listed()) == ["local", "claude-cli"]


def test_a_cloud_model_is_shown_as_one_and_not_asked_about(start):
    server = start("ollama", Ollama(remote_host="https://cloud.example:443"))
    assert listed()["ollama:llama"]["goes_to"] == "cloud.example"
    assert "/api/show" not in {each.path for each in server.probes}


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":5", "http://127.0.0.1:5"),
        ("box", "http://box:11434"),
        ("https://box/v1/", "https://box"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, address, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert PROGRAMS["ollama"].addresses() == [address]


def test_a_saved_choice_holds_unless_another_is_named(start, monkeypatch):
    start("ollama", Ollama())
    avatar_command("models", "use", "ollama:llama")
    assert say() == CHAT_TEXT
    assert select_model("none") is None
    monkeypatch.setenv("AVATAR_LLM", "claude-cli")
    assert select_model().name == "claude-cli"
    assert "AVATAR_LLM is set" in avatar_command("models", "use", "local").err


@pytest.mark.parametrize(
    "value", ["ollama:absent", "lmstudio:qwen", "anthropic:x", "openai:MODEL", "gpt", " "]
)
def test_a_choice_that_cannot_answer_is_refused_and_the_old_one_stays(value, start):
    start("ollama", Ollama())
    avatar_command("models", "use", "ollama:llama")
    with pytest.raises(AvatarError):
        avatar_command("models", "use", value)
    assert select_model().name == "ollama:llama"


@pytest.mark.parametrize(
    ("name", "server"), [("ollama:llama", Ollama), ("lmstudio:qwen", LMStudio), ("llamacpp:any", LlamaCpp)]
)
def test_no_key_goes_to_a_server_that_was_found(name, server, start, monkeypatch):
    server = start(name.partition(":")[0], server())
    for setting in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(setting, "made-up-secret")
    listed()
    assert say(name) == CHAT_TEXT
    assert not [each for each in server.probes + server.requests if "made-up-secret" in str(each.headers)]


@pytest.mark.parametrize("is_found", [True, False])
@pytest.mark.parametrize(
    ("name", "server", "context", "capable"),
    [
        ("ollama:llama", Ollama, 16_384, True),
        ("ollama:llama", lambda: Ollama(loaded=32_768), 32_768, True),
        ("ollama:llama", lambda: Ollama(size="360M", most=2048), 2048, False),
        ("ollama:llama", lambda: Ollama(size="3.2B"), 8192, False),
        ("lmstudio:qwen", LMStudio, 20_000, True),
        ("llamacpp:small.gguf", LlamaCpp, 4096, False),
    ],
)
def test_the_true_context_is_used(name, server, context, capable, is_found, start):
    name = name if is_found else "openai:" + name.partition(":")[2]
    start(name.partition(":")[0], server())
    model = select_model(name)
    assert (model.context, is_capable(model)) == (context, capable)
    assert model.budget + model.reply_tokens <= context


def test_a_budget_that_is_set_is_held_to_the_context_where_that_is_known(start, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    start("llamacpp", LlamaCpp())
    assert select_model("llamacpp:any").budget < 4096
    start("openai", OpenAIServer())
    blind = select_model("openai:mine")
    assert (blind.budget, is_capable(blind)) == (24_000, True)


def test_ollama_is_given_its_context_and_may_cut_nothing(start):
    server, model = start("ollama", Ollama()), select_model("ollama:llama")
    assert model.generate_json(HELLO, Answer, max_tokens=50).mood == "calm"
    [body] = server.bodies
    assert (body["options"]["num_ctx"], body["truncate"], body["shift"]) == (model.context, False, False)

    server.queue(Response(400, {"error": "the input length exceeds the context length"}))
    with pytest.raises(ModelError, match="does not fit"):
        say("ollama:llama")
    server.queue(Reply("Well", error="the runner stopped"))
    with pytest.raises(ModelError, match="the runner stopped"):
        say("ollama:llama")


def test_the_prompt_has_only_an_outline_of_the_schema(start):
    server = start("openai", OpenAIServer())
    select_model("openai:any").generate_json(HELLO, Answer, max_tokens=50)
    assert server.prompts[0].endswith('{mood: "calm"|"cross", reasons: string[] /* Why; maxItems 2 */}')


def test_a_server_here_is_given_time_to_read_a_long_prompt(start):
    start("ollama", Ollama())
    model, call = select_model("ollama:llama"), Call([Message("user", "word " * 9000)], 50, is_a_reply=True)
    assert model.patience(call) > 5 * model.silence
    call.text = "Well"
    assert model.patience(call) == model.silence
