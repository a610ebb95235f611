"""Starts the app as a user would, and works its controls."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1400, "height": 1000}, {"width": 380, "height": 740}
FOR_A_TERMINAL = re.compile(
    r"`|avatar [a-z]+ | --[a-z]{2}|/(tmp|data|profiles)/|notes do not say|(up|seen|named) in \d"
)
PATIENCE = 60_000  # milliseconds; only a failing test waits so long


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
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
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
        self.page.locator(".st-key-links a").filter(has_text=name).click()
        expect(self.page).to_have_url(re.compile(rf"\d/{'' if name == 'Chat' else name.lower()}(\?|$)"))
        self.settle()

    def reload(self):
        self.open(self.page.url)

    def button(self, name):
        """Its name may begin with an icon's."""
        return self.page.get_by_role("button", name=re.compile(rf"^([a-z_]+( icon)? )?{name}( [a-z_]+)?$"))

    def press(self, name):
        self.button(name).last.click()

    def fill(self, label, text):
        self.page.get_by_label(label).fill(text)

    def in_view(self, text, within):
        expect(self.page.locator(within).filter(has_text=text).last).to_be_in_viewport()

    def is_tidy(self):
        """Nothing runs off the side, and nothing is meant for a terminal."""
        assert self.page.locator(".stMain").evaluate("it => it.scrollWidth <= it.clientWidth")
        assert not FOR_A_TERMINAL.search(self.page.get_by_test_id("stApp").inner_text())

    def options(self, label):
        def read(options):
            options.first.wait_for(timeout=1500)
            return options.all_inner_texts()

        found = self._with_list_open(label, read)
        self.page.keyboard.press("Escape")
        return found

    def choose(self, label, option):
        def pick(options):
            options.filter(has_text=option).click(timeout=1500)
            return True

        self._with_list_open(label, pick)
        expect(self.page.get_by_role("combobox", name=label, exact=True)).to_have_value(option)
        self.settle()

    def add_to(self, label, option):
        self._with_list_open(
            label, lambda options: options.filter(has_text=option).click(timeout=1500) or True, exact=False
        )
        self.page.keyboard.press("Escape")

    def _with_list_open(self, label, use, *, exact=True):
        # A list closes again if the page scrolls or shifts while it is open.
        for _ in range(20):
            with suppress(Timeout):
                self.page.get_by_role("combobox", name=label, exact=exact).click()
                if result := use(self.page.get_by_role("option")):
                    return result
        raise AssertionError(f"The list of {label} did not stay open.")

    def slide(self, position):
        self.page.locator(".st-key-where button").first.click()
        slider = self.page.get_by_role("slider", name="Chapters read")
        steps = position - int(slider.input_value())
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.sees(f"After chapter {position}" if position else "Before the story", ".st-key-where")
        self.page.keyboard.press("Escape")
        expect(slider).to_be_hidden()

    def correct(self, fault, people):
        """Fill in a correction's lists."""
        if not self.button("Apply").is_visible():
            self.page.get_by_text("Correct the book").click()
        for label, option in {"What is wrong?": fault, **people}.items():
            self.choose(label, option)

    def say(self, message):
        self.page.get_by_test_id("stChatInputTextArea").fill(message)
        self.page.get_by_test_id("stChatInputSubmitButton").click()

    def everything(self):
        """All that the page holds, with what is folded away or shown only on hovering."""
        return self.page.get_by_test_id("stApp").inner_html()
