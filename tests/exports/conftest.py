import re
import shutil
from pathlib import Path

import pytest
from standins.pipeline import run_stages

from avatar.store.workspace import Workspace
from avatar.story.view import Story

SAMPLE = Path(__file__).resolve().parents[2] / "data" / "sample" / "sample.txt"
# Words that the sample first uses in each chapter, read off the text and not off our tables.
FIRST_USED = {
    1: ["Pounce", "Dunnock", "Farthing", "Saltmarket", "Tower Lane"],
    2: ["Gammage", "bowline"],
    3: ["Holt", "Josiah", "Curlew", "Lucy"],
}
ODDITIES = {
    "Pray shut the door.": "Pray shut {{user}} in.",
    "Who had the care of it": "Who had <START> of it",
    "“Your apprentice.”": "“=SUM(1,2)”",
    "“Yes, miss. Forty turns.”": "“[bold red]Forty[/bold red] :smile: [/nothing]”",
    "THE SILENT CLOCK": "THE [/SILENT] CLOCK",
    "Title: The Clock": "Title: The {{char}} [/b] Clock",
}


@pytest.fixture(scope="session")
def odd_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    text = SAMPLE.read_text("utf-8")
    for usual, odd in ODDITIES.items():
        assert usual in text
        text = text.replace(usual, odd)
    (folder / "odd.txt").write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AVATAR_HOME", str(folder))
        run_stages(folder / "odd.txt", book_id="odd", llm="none", reading="none")
    return folder


@pytest.fixture
def odd(odd_home, home):
    """The sample with macros, markup and a formula in it, as the book `odd`, made with no model."""
    shutil.copytree(odd_home, home, dirs_exist_ok=True)
    return Workspace.at().book("odd")


@pytest.fixture(scope="session")
def shipped_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AVATAR_HOME", str(folder))
        run_stages(SAMPLE, book_id="sample", llm="none")
    return folder


@pytest.fixture
def shipped(shipped_home, home):
    """The sample with the reading that it comes with, and no model."""
    shutil.copytree(shipped_home, home, dirs_exist_ok=True)
    return Workspace.at().book("sample")


@pytest.fixture
def book(sample):
    return Workspace.at().book("sample")


@pytest.fixture
def spoilers(book):
    """A function that lists the names, and runs of six words, that a text has from after a position."""
    story = Story(book)

    def runs(text):
        words = re.findall(r"[a-z]+", text.lower())
        return {" ".join(words[index : index + 6]) for index in range(len(words) - 5)}

    def find(text, position):
        cut = story.chapters[position - 1].end if position else 0
        later_names = [name for chapter, names in FIRST_USED.items() if chapter > position for name in names]
        later_runs = runs(story.text[cut:]) - runs(story.text[:cut]) - runs(story.title)
        named = [name for name in later_names if name.lower() in text.lower()]
        return named + sorted(runs(text.replace("\\n", " ")) & later_runs)

    return find
