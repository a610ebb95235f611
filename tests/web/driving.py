"""Starts the app as a user would, and works its controls."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

SIGNS = {
    "Profile": "Big Five",
    "Arc": "Who talks",
    "Dialogue": "Cast so far",
    "Library": "Add a book",
    "Read": "Back",
    "Recap": "Ask about the book",
    "Group": "Who is in the room",
}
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


def page_at(address, path):
    return address.replace("/?", f"/{path}?")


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
        self.sees(SIGNS[name])

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def options(self, label):
        def read(options):
            options.first.wait_for(timeout=4000)
            return options.all_inner_texts()

        found = self._with_list_open(label, read)
        self.page.keyboard.press("Escape")
        return found

    def choose(self, label, option):
        def pick(options):
            options.filter(has_text=option).click(timeout=4000)
            return True

        self._with_list_open(label, pick)
        expect(self.page.get_by_role("combobox", name=label, exact=True)).to_have_value(option)
        self.settle()

    def _with_list_open(self, label, use):
        # A list closes again if the page scrolls or shifts while it is open.
        for _ in range(20):
            with suppress(Timeout):
                self.page.get_by_role("combobox", name=label, exact=True).click()
                if result := use(self.page.get_by_role("option")):
                    return result
        raise AssertionError(f"The list of {label} did not stay open.")

    def slide(self, position, heading, within=".stSidebar"):
        """A page may list the heading already; only the one under the slider shows that it has moved."""
        slider = self.page.get_by_role("slider", name="Chapters read")
        steps = position - int(slider.input_value())
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.sees(heading, f"{within} .aside")

    def say(self, message):
        self.page.get_by_test_id("stChatInputTextArea").fill(message)
        self.page.get_by_test_id("stChatInputSubmitButton").click()

    def everything(self):
        """All that the page holds, with what is folded away or shown only on hovering."""
        return self.page.get_by_test_id("stApp").inner_html()
