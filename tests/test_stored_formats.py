"""What an earlier version stored still opens, whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from standins.command import avatar_command
from standins.pipeline import run_stages

import avatar
from avatar import AvatarError

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture(params=["workspace-1.zip", "workspace-2.zip"])
def stored(request, home):
    shutil.unpack_archive(FIXTURES / request.param, home)
    return home


def test_an_earlier_workspace_opens_whole(stored, model_server):
    saved = json.loads((stored / "profiles/sample/tabitha-wren.json").read_bytes())
    shown = json.loads(avatar_command("profile", "Wren", "--json", "--at", 5).out)
    for part in ("big_five", "speech_patterns", "values", "habits", "rules"):
        assert shown[part] == saved[part]
    for old, new in zip(saved["snapshots"], shown["snapshots"], strict=True):
        assert old.items() <= new.items()
    assert "Tabitha Wren" in set(avatar.load_book("sample").dialogues.speaker)
    assert "pendulum" in avatar_command("search", "sample", "pendulum").out
    assert "Pip" in avatar_command("memory", "list").out

    wren = avatar.load("Wren")
    assert wren.position == 3
    wren.reply("What is my dog called?")
    assert "My dog is called Pip." in model_server.prompts[0]


def test_it_can_be_brought_up_to_date_and_keeps_its_users(stored, model_server):
    run_stages("sample")
    assert run_stages("sample") == []
    assert avatar.load("Wren").position == 3
    assert "Pip" in avatar_command("memory", "list").out
    assert set(avatar.load_book("sample").notes.chapter) == {1, 2, 3, 4, 5}


def test_a_user_file_from_a_newer_version_is_refused(stored):
    with closing(sqlite3.connect(stored / "data/users/default/user.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(AvatarError, match="newer Avatar"):
        avatar.load("Wren")
