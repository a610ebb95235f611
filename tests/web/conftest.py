"""One browser and one running app for each file here. Each test gets a new tab.

Playwright holds the thread's event loop, so a browser that outlived its file would break `asyncio.run`.
"""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from web.driving import DESKTOP, PATIENCE, Tab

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


@pytest.fixture
def tab(browser):
    """A blank tab. The test fails if a page crashes, or asks anything of another host."""
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        opened = Tab(context.new_page())
        yield opened
        assert opened.page.get_by_test_id("stException").count() == 0
        assert opened.outside_requests == opened.errors == []
