import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import SAMPLE
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.workspaces import tables_of

import avatar
from avatar import AvatarError
from avatar.store.workspace import Workspace
from avatar.story.view import Story


@pytest.fixture(scope="module")
def two_books(sample_home, tmp_path_factory):
    """The sample, and a sequel in which Ned has become Kit and nobody is profiled."""
    folder = shutil.copytree(sample_home, tmp_path_factory.mktemp("series") / "home")
    text = (
        SAMPLE.read_text("utf-8")
        .replace("Ned", "Kit")
        .replace("Farthing", "Sparrow")
        .replace("kipper", "plank")
    )
    (folder / "sequel.txt").write_text(text, "utf-8")
    avatar.ingest(folder / "sequel.txt", id="sequel", until="read", llm="none", home=folder)
    return folder


@pytest.fixture
def books(two_books, home):
    shutil.copytree(two_books, home, dirs_exist_ok=True)
    return home


def test_one_character_lives_through_both_books(books, model_server):
    avatar_command("chat", "Wren", "--at", 5, "--message", "My dog is called Pip.")
    model_server.requests.clear()
    before = tables_of(books)
    assert "6 to 10: sequel" in avatar_command("series", "wren", "sample", "sequel").out
    assert not model_server.requests
    assert all(tables_of(books)[name] == content for name, content in before.items() if "sample" in name)

    story = Story(Workspace.at().book("wren"))
    names = [each.name for each in story.cast]
    assert names.count("Tabitha Wren") == 1 and {"Ned Farthing", "Kit Sparrow"} <= set(names)
    assert all(story.text[line.start : line.end] == line.text for line in story.lines)

    wren = avatar.load("Wren", at=6, off=["reflection"])
    wren.reply("What was as stiff as a kipper or a plank? And what is my dog called?")
    prompt = model_server.prompts[-1].rpartition("The visitor says")[0]
    assert "kipper" in prompt and "Pip" in prompt and "plank" not in prompt
    assert [each.chapter for each in wren.profile.snapshots] == [1, 2, 3, 4, 5]  # the sequel is unread
    assert avatar.load("Wren", book="sample").position == 5
    with pytest.raises(AvatarError, match="Nobody called"):
        avatar.who("wren", "Kit", at=5)

    avatar_command("progress", "sample", 5)
    avatar_command("progress", "sequel", 2)
    assert avatar.load("Wren").position == 7

    avatar_command("correct", "rename", "sequel", "Kit", "Christopher")
    assert avatar.who("wren", "Christopher").first_seen == 6
    with pytest.raises(AvatarError, match="series wren"):
        avatar_command("remove", "sequel")


def test_ingesting_a_series_reads_only_what_its_books_lack(books, model_server):
    avatar.series("wren", ["sample", "sequel"])
    avatar.ingest("wren", through=7, until="read")
    assert "herring" in " ".join(model_server.prompts) and "kipper" not in " ".join(model_server.prompts)
    assert [each.chapter for each in avatar.recap("wren", since=4, words=2000, llm="none")] == [5, 6, 7]
    assert run_stages("sequel", through=2, until="read") == []


def test_a_full_disk_and_two_writers_lose_nothing(books, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with ThreadPoolExecutor() as pool:
        orders = ["sample", "sequel"], ["sequel", "sample"]
        writers = [pool.submit(avatar.series, "wren", order) for order in orders]
    [refusal] = [each.exception() for each in writers if each.exception()]
    assert "already a series wren" in str(refusal)
    files, before = Workspace.at().book("wren"), tables_of(books)
    order = [part.book for part in files.manifest.parts]
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        avatar.series("wren", order[::-1], replace=True)
    assert tables_of(books) == before
    files.table_path(type(Story(files).lines[0])).unlink()  # as a kill between two renames might leave it
    avatar.series("wren", order)
    assert tables_of(books) == before
    with pytest.raises(AvatarError, match="--replace"):
        avatar_command("series", "wren", *order[::-1])
    assert tables_of(books) == before
    assert f"1 to 5: {order[1]}" in avatar_command("series", "wren", *order[::-1], "--replace").out


def test_a_series_may_have_an_ordinary_name(books):
    assert avatar.series("Miss Wren stories", ["sample", "sequel"]) == "miss-wren-stories"
    avatar_command("correct", "rename", "Miss Wren stories", "Ned", "Edward")
    assert Workspace.at().find_book("Miss Wren stories").manifest.title == "Miss Wren stories"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sample", "sample", "sequel"], "name of a book"),
        (["wren", "sample"], "two books"),
        (["/.", "sample", "sequel"], "letters or digits"),
    ],
)
def test_a_bad_series(books, arguments, cause):
    with pytest.raises(AvatarError, match=cause):
        avatar_command("series", *arguments)
