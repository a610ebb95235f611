import os

import pytest
from standins.anthropic_server import AnthropicServer
from standins.claude import ClaudeStandin
from standins.openai_server import OpenAIServer

from avatar.llm.select import select_model


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("avatar.llm.remote.PAUSES", (0, 0, 0))
    for sdk in ("anthropic", "openai"):
        monkeypatch.setattr(f"{sdk}._base_client.INITIAL_RETRY_DELAY", 0)


@pytest.fixture
def claude(tmp_path, monkeypatch):
    if os.name != "posix":
        pytest.skip("the stand-in is a shell script")
    standin = ClaudeStandin(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(standin.folder))
    return standin


@pytest.fixture(params=["openai", "anthropic"])
def service(request, monkeypatch):
    """A stand-in for each API in turn. Its `model()` makes the back end that talks to it."""
    with (OpenAIServer if request.param == "openai" else AnthropicServer)() as server:
        server.prefix = request.param.upper()
        server.model = lambda: select_model(f"{request.param}:small")
        monkeypatch.setenv(f"{server.prefix}_BASE_URL", getattr(server, "base_url", server.url))
        monkeypatch.setenv(f"{server.prefix}_API_KEY", "made-up-key-for-tests")
        yield server
