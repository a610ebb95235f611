"""How long a correction takes to show in the web app, from the press to the page, beside `avatar correct`.

    python benchmarks/correction.py BOOK

It needs chromium, and works on a copy of the workspace. Filling in the first form takes five seconds.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from avatar.store.workspace import Workspace
from avatar.story.position import Bookmark
from avatar.story.view import Story, View

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from web.conftest import QUIET
from web.driving import PATIENCE, Tab, page_at, serving


def timed(tab: Tab, button: str, outcome: str) -> float:
    began = time.monotonic()
    tab.press(button)
    tab.page.wait_for_function("text => document.body.textContent.includes(text)", arg=outcome, polling=50)
    tab.page.wait_for_function("document.querySelector('[data-test-script-state=notRunning]')", polling=50)
    return time.monotonic() - began


def in_the_app(tab: Tab, first: str, second: str) -> dict[str, float]:
    seconds = {}
    tab.correct("A line has the wrong speaker", {"Is said by": first})
    time.sleep(5)
    seconds["line"] = timed(tab, "Apply", f"is said by {first}.")
    tab.correct("A name is wrong", {"Who": first})
    tab.fill("New name", "Zenobia")
    seconds["rename"] = timed(tab, "Apply", "is called Zenobia.")
    seconds["undo"] = timed(tab, "Undo", "Undone:")
    tab.correct("Two are one person", {"Keep": first, "Who is also": second})
    seconds["merge"] = timed(tab, "Apply", "are one person.")
    return seconds


def main() -> None:
    expect.set_options(timeout=PATIENCE)
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        for folder in ("data", "profiles"):
            shutil.copytree(Workspace.at().root / folder, Path(home, folder))
        story = Story(files := Workspace(Path(home)).find_book(sys.argv[1]))
        Bookmark(files, "default").save(story.end)
        first, second = (each.name for each in View(story, story.end).cast[:2])
        with serving(["web", "--llm", "none"], home, "") as address:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            tab = Tab(browser.new_page(reduced_motion="reduce"))
            tab.open(f"{page_at(address, 'dialogue')}&book={files.id}")
            seconds = in_the_app(tab, first, second)
        began, command = time.monotonic(), [sys.executable, "-m", "avatar", "correct", "undo", files.id]
        subprocess.run(command, env={**os.environ, "AVATAR_HOME": home}, check=True, capture_output=True)
        whole = time.monotonic() - began
    print(f"avatar correct: {whole:.1f} s")
    for kind, spent in seconds.items():
        print(f"{kind} in the app: {spent:.1f} s, {spent / whole:.2f} of that")


if __name__ == "__main__":
    main()
