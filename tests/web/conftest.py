"""One browser and one running app for each file here. Each test gets a new tab.

Playwright holds the thread's event loop, so a browser that outlived its file would break `asyncio.run`.
"""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from standins.openai_server import OpenAIServer
from web.driving import PATIENCE, Tab, serving

from avatar.store.workspace import Workspace
from avatar.story.position import Bookmark

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture(scope="module")
def model():
    with OpenAIServer() as server:
        yield server


@pytest.fixture(scope="module")
def workspace(sample_home, tmp_path_factory):
    """A copy of the sample, which its reader has finished."""
    copy = Workspace(shutil.copytree(sample_home, tmp_path_factory.mktemp("web") / "home"))
    Bookmark(copy.book("sample"), "default").save(5)
    return copy


@pytest.fixture(scope="module")
def address(browser, workspace, model, dead_mirror):
    command = ["web", "--llm", "openai:stand-in"]
    with serving(command, workspace.root, dead_mirror, OPENAI_BASE_URL=model.base_url) as found:
        yield found


@pytest.fixture
def tab(browser):
    """A blank tab. The test fails if a page crashes, or asks anything of another host."""
    with browser.new_context(viewport={"width": 1400, "height": 1000}, reduced_motion="reduce") as context:
        opened = Tab(context.new_page())
        yield opened
        assert opened.page.get_by_test_id("stException").count() == 0
        assert opened.outside_requests == []


@pytest.fixture
def app(tab, address):
    """A tab on the Chat page of the sample."""
    tab.open(address)
    tab.sees("The Clock That Held Its Tongue", ".title")
    return tab
