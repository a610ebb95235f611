"""The commands, their empty states, and whom the server answers."""

import shutil
import socket

import pytest
import requests
from playwright.sync_api import expect
from standins.workspaces import forget_step, save_profile
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from typer.testing import CliRunner
from web.driving import page_at, serving

from avatar.cli.app import app as cli
from avatar.schemas.errors import AvatarError
from avatar.store.workspace import Workspace
from avatar.story.position import Bookmark
from avatar.web.access import Access


def test_empty_states_say_what_to_do(tab, home, sample_home, dead_mirror):
    with serving(["web", "--llm", "none"], home, dead_mirror) as address:
        tab.open(address)
        tab.sees("No books yet")

        shutil.copytree(sample_home, home, dirs_exist_ok=True)
        files = Workspace(home).book("sample")
        [key] = files.profiled()
        save_profile(files, files.profile(key).model_copy(update={"snapshots": [], "rules": []}))
        forget_step(files, f"arc:{key}")
        for path in ("", "group", "read", "recap", "profile", "arc", "dialogue"):  # the place is unknown
            tab.open(page_at(address, path))
            tab.sees("How far have you read?", "h1")
            assert "Wren" not in tab.everything()
        Bookmark(files, "default").save(3)
        tab.open(address)
        tab.sees("Chat needs a model")
        expect(tab.page.get_by_test_id("stChatInputTextArea")).to_be_disabled()
        tab.go("Arc")
        tab.sees("No arc yet")

        files.profile_path(key).write_text("{")
        tab.open(page_at(address, "library"))
        tab.press("Open")
        tab.sees("is missing or damaged", ".notice.error")


def test_the_ring_alone_follows_a_change_made_elsewhere(tab, home, dead_mirror):
    with serving(["emotion", "viz", "<b>Hermes</b>"], home, dead_mirror) as address:
        tab.open(address)
        tab.sees("<b>Hermes</b>", "h1")
        tab.sees("0.15", ".decay.anger")
        assert CliRunner().invoke(cli, ["emotion", "feel", "<b>Hermes</b>", '{"anger": 0.7}']).exit_code == 0
        tab.sees("0.85", ".decay.anger")
        tab.sees("Feels furious")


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


def test_there_is_no_deploy_button(app):
    assert "Deploy" not in app.everything()
