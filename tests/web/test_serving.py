"""The commands, and whom the server answers."""

import socket

import pytest
import requests
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from typer.testing import CliRunner
from web.driving import serving

from avatar.cli.app import app as cli
from avatar.schemas.errors import AvatarError
from avatar.web.access import Access


@pytest.fixture(scope="module")
def ring_home(tmp_path_factory):
    return tmp_path_factory.mktemp("ring")


@pytest.fixture(scope="module")
def address(ring_home, dead_mirror):
    with serving(["emotion", "viz", "<b>Hermes</b>"], ring_home, dead_mirror) as found:
        yield found


def test_the_ring_alone_follows_a_change_made_elsewhere(tab, address, ring_home, monkeypatch):
    monkeypatch.setenv("AVATAR_HOME", str(ring_home))
    tab.open(address)
    tab.sees("<b>Hermes</b>", "h1")
    tab.sees("0.15", ".decay.anger")
    assert CliRunner().invoke(cli, ["emotion", "feel", "<b>Hermes</b>", '{"anger": 0.7}']).exit_code == 0
    tab.sees("0.85", ".decay.anger")
    tab.sees("Feels furious")
    assert "Deploy" not in tab.everything()


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as held:
        arguments = ["web", "--llm", "none", "--no-browser", "--port", str(held.getsockname()[1])]
        with pytest.raises(AvatarError, match="Give another --port"):
            CliRunner().invoke(cli, arguments, catch_exceptions=False)


@pytest.fixture
def session():
    with requests.Session() as opened:
        opened.trust_env = False
        yield opened


def test_only_its_own_pages_are_answered(address, session):
    assert session.get(address, headers={"Origin": address.partition("/?")[0]}).status_code == 200
    assert session.get(address, headers={"Origin": "http://localhost:1"}).status_code == 403
    assert session.get(address, headers={"Host": "elsewhere.invalid"}).status_code == 403


def test_every_route_needs_the_token(address, session):
    root = address.partition("?")[0]
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="

    def websocket():
        with session.get(f"{root}_stcore/stream", headers=upgrade, stream=True) as answer:
            return answer.status_code

    for path in ("", "?token=", "?token=wröng", "library", "media/a.png", "_stcore/metrics"):
        assert session.get(root + path).status_code == 403
    assert session.put(f"{root}_stcore/upload_file/a/b").status_code == websocket() == 403
    assert session.get(address).url == root
    assert (session.get(f"{root}library").status_code, websocket()) == (200, 101)


def test_the_address_given_to_a_browser_works_once():
    access = Access(PlainTextResponse("In"), 8501)
    address = access.address_for_one_use()
    assert [TestClient(access).get(address).status_code for _ in range(2)] == [200, 403]
