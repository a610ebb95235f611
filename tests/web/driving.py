"""Starts the app as a user would, and works its controls."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

PATIENCE = 120_000  # milliseconds; only a failing test waits so long


@contextmanager
def serving(arguments, home, mirror, **settings):
    """Yields the address that the command prints. Ctrl-C must end it cleanly."""
    outside = ("AVATAR_", "ANTHROPIC_", "OPENAI_", "PREFECT_API_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(outside)}
    environment |= {"AVATAR_HOME": str(home), "AVATAR_GUTENBERG_MIRROR": mirror, **settings}
    command = [sys.executable, "-m", "avatar", *arguments, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            yield address
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE / 1000) == 0
        finally:
            process.kill()


class Tab:
    def __init__(self, page):
        self.page = page
        self.outside_requests = []
        page.set_default_timeout(PATIENCE)
        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "blob:")), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def open(self, address):
        self.page.goto(address)
        expect(self.page.locator("h1")).to_be_visible()
        self.settle()

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.locator("[data-stale=true]")).to_have_count(0)

    def sees(self, text, within="body"):
        expect(self.page.locator(within).filter(has_text=text).first).to_contain_text(text)
        self.settle()

    def go(self, name):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name).last.click()
        self.sees(
            {"Profile": "Big Five", "Arc": "Who talks", "Dialogue": "Cast so far"}.get(name, "Add a book")
        )

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def options(self, label):
        self._drop_down(label)
        found = self.page.get_by_role("option").all_inner_texts()
        self.page.keyboard.press("Escape")
        return found

    def choose(self, label, option):
        # A list closes again if the page scrolls or shifts while it is open.
        for _ in range(20):
            with suppress(Timeout):
                self.page.get_by_role("combobox", name=label).click()
                self.page.get_by_role("option").filter(has_text=option).click(timeout=4000)
                break
        expect(self.page.get_by_role("combobox", name=label)).to_have_value(option)
        self.settle()

    def _drop_down(self, label):
        self.page.get_by_role("combobox", name=label).click()
        expect(self.page.get_by_role("option").first).to_be_visible()

    def slide(self, position, heading):
        slider = self.page.get_by_role("slider", name="Chapters read")
        steps = position - int(slider.input_value())
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.sees(heading, ".aside")

    def say(self, message):
        self.page.get_by_test_id("stChatInputTextArea").fill(message)
        self.page.get_by_test_id("stChatInputSubmitButton").click()

    def everything(self):
        """All that the page holds, with what is folded away or shown only on hovering."""
        return self.page.get_by_test_id("stApp").inner_html()
