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
from avatar.store.workspace import Workspace
from avatar.story.view import Story, View

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture(params=["workspace-1.zip", "workspace-2.zip", "workspace-3.zip"])
def stored(request, home):
    shutil.unpack_archive(FIXTURES / request.param, home)
    return home


def latest(claims):
    """Without what a later portrait replaced."""
    if isinstance(claims, dict):
        return {
            name: {key: trait[key] for key in trait.keys() - {"earlier"}} for name, trait in claims.items()
        }
    return [each for each in claims if not each.get("until_chapter")]


def assert_holds(shown, saved):
    """All that was saved is there. A rule's two ids have become its cues."""
    if isinstance(saved, dict):
        for key in saved.keys() - {"trigger_id", "action_id"}:
            assert_holds(shown[key], saved[key])
    elif isinstance(saved, list):
        for pair in zip(shown, saved, strict=True):
            assert_holds(*pair)
    else:
        assert shown == saved


def test_an_earlier_workspace_opens_whole(stored, model_server):
    saved = json.loads((stored / "profiles/sample/tabitha-wren.json").read_bytes())
    shown = json.loads(avatar_command("profile", "Wren", "--json", "--at", 5).out)
    for part in ("big_five", "speech_patterns", "values", "habits", "rules", "snapshots"):
        assert_holds(shown[part], latest(saved[part]))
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


@pytest.mark.parametrize("stored", ["workspace-1.zip", "workspace-2.zip"], indirect=True)
def test_a_profile_that_a_model_made_outlasts_an_upgrade(stored):
    before = avatar.load("Wren", at=5, llm="none").profile
    run_stages("sample", llm="none")
    after = avatar.load("Wren", at=5, llm="none").profile
    assert before.values and before.rules[0].cues
    assert (after.values, after.rules, after.snapshots) == (before.values, before.rules, before.snapshots)


@pytest.mark.parametrize("stored", ["workspace-2.zip"], indirect=True)
def test_the_notes_of_format_2_open_and_outlast_a_correction(stored, model_server):
    def notes():
        view = View(Story(Workspace.at().book("sample")), 5)
        ties = {(each.subject, each.relation, each.object) for each in view.facts if each.kind == "relation"}
        return (
            {note.key or note.text for _, note in view.notes_known_to(None)},
            ties,
            avatar.recap("sample", at=5, llm="none"),
        )

    saved = {note["text"] for row in avatar.load_book("sample").notes.notes for note in row}
    texts, ties, recap = notes()
    assert texts == saved != set()
    avatar_command("correct", "line", "sample", "as stiff as a kipper", "Ned", "--chapter", 2)
    run_stages("sample")
    assert notes()[:2] == (texts, ties)
    assert [each.text for each in notes()[2]] == [each.text for each in recap]
    assert not model_server.requests


def test_a_user_file_from_a_newer_version_is_refused(stored):
    with closing(sqlite3.connect(stored / "data/users/default/user.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(AvatarError, match="newer Avatar"):
        avatar.load("Wren")
