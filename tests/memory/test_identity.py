import re

import pytest
from typer.testing import CliRunner

from avatar.cli import identity, memory
from avatar.memory.soul_file import read_soul, soul_file
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Who

WREN = Who("clocks", "wren")
EARLY = "# Miss Wren\n\n## People\n- Ada: a friend\n\n## Tone\n- Be brief.\n- Be dry."
LATE = EARLY.replace("a friend", "a friend\n- Owen: drowned with the ferry")


@pytest.fixture
def soul(store, places):
    return lambda generated, position: read_soul(store, WREN, generated, places, position)


@pytest.fixture
def edit(store):
    def replace(old, new, encoding="utf-8", newline="\n"):
        path = soul_file(store, WREN).path
        path.write_text(path.read_text("utf-8").replace(old, new), encoding, newline=newline)

    return replace


def run(app, *arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_edits_survive_a_new_position_and_a_new_text(soul, edit, encoding):
    assert soul(EARLY, 1) == EARLY
    edit("- Be dry.", "- Mention the café’s cake.", encoding, "\r\n")
    for generated, position in [(EARLY, 1), (LATE, 3), (EARLY, 0), (EARLY.replace("brief", "kind"), 0)]:
        assert soul(generated, position) == generated.replace("- Be dry.", "- Mention the café’s cake.")


def test_a_reworded_later_line_waits_for_its_position(soul, edit):
    soul(LATE, 3)
    edit("drowned with the ferry", "sorely missed\n- Hum while working.")
    assert soul(EARLY, 1) == EARLY.replace("a friend", "a friend\n- Hum while working.")
    late = soul(LATE, 3)
    assert "- Owen: sorely missed" in late
    assert "drowned" not in late


def test_later_text_stays_out_without_the_last_line(store, soul):
    soul(LATE, 3)
    soul_file(store, WREN).path.write_text(f"{LATE}\n- Hum.")
    assert soul(EARLY, 1) == f"{EARLY}\n- Hum."


def test_a_restored_backup_brings_back_edits_but_no_later_text(store, soul, edit):
    soul(LATE, 3)
    edit("- Be dry.", "- Be dry.\n- Hum.")
    soul(EARLY, 1)
    edit("- Hum.", "")
    assert soul(EARLY.replace("brief", "kind"), 1).endswith("dry.")
    names = [path.name for path in soul_file(store, WREN).backups()]
    assert names == ["SOUL_20260101_093000.md", "SOUL_20260101_093000_2.md"]
    assert names[0] in run(identity.app, "backups")
    run(identity.app, "restore", names[0])
    assert len(soul_file(store, WREN).backups()) == 3
    assert soul(EARLY, 1) == f"{EARLY}\n- Hum."
    with pytest.raises(AvatarError, match="no backup"):
        run(identity.app, "restore", "../../user.sqlite")


def test_deleting_the_file_drops_the_edits(store, soul, edit):
    soul(EARLY, 1)
    edit("dry", "warm")
    soul(LATE, 3)
    soul_file(store, WREN).path.unlink()
    assert soul(LATE, 3) == LATE


def test_edits_follow_a_merge(store, places, soul, edit):
    soul(EARLY, 1)
    edit("dry", "warm")
    assert "warm" in read_soul(store, Who("clocks", "ada", ("wren",)), LATE, places, 3)


def test_the_files_are_fixed_until_a_new_conversation(chat):
    chat.say("I prefer short answers. I am dining out tonight. I keep bees.")
    chat.say("i prefer short answers")
    assert chat.memory.open("Another portrait.").user_notes == ""
    assert chat.new().conversation.user_notes == "- I prefer short answers."


def test_notes_merge_with_the_users_own_and_stay_bounded(chat):
    file = chat.memory.notes.file
    file.path.write_text("Write in plain English.\r\n* I love CHESS\r\n", "utf-16")
    chat.say("I love chess.")
    assert not file.backups()
    for number in range(12):
        chat.say(f"I enjoy {'long ' * 25}walks on hill {number}.")
    text = file.read()
    assert 1200 < len(text) <= 1375
    assert text.startswith("Write in plain English.\n")
    assert text.endswith("hill 11.")
    assert "hill 0." not in text
    assert len(file.backups()) == 12


@pytest.mark.parametrize("saved", ["녹차가 좋아요\0\n끝".encode(), "녹차가 좋아요\r끝\r".encode("cp949")])
def test_notes_are_read_as_they_were_saved(chat, saved):
    chat.memory.notes.file.path.write_bytes(saved)
    assert chat.new().conversation.user_notes == "녹차가 좋아요\n끝"


def test_secrets_and_excess_in_the_file_are_reported(chat, capsys):
    lines = ["My password is hunter2", *(f"I like the number {number}." for number in range(200))]
    chat.memory.notes.file.path.write_text("\n".join(lines))
    notes = chat.new().conversation.user_notes
    assert "hunter2" not in notes
    assert 1300 < len(notes) <= 1375
    assert re.search("secret.*1,375", capsys.readouterr().err, re.DOTALL)


def test_a_correction_reaches_the_notes_of_every_character(open_chat):
    open_chat().say("Call me Sam.")
    open_chat(character="owen").say("My name is Samira.")
    assert open_chat().new().conversation.user_notes == "- My name is Samira."


@pytest.mark.parametrize(
    ("policy", "hours", "resets"),
    [("none", 99, False), ("idle", 3, False), ("idle", 4, True), ("daily", 5, False), ("daily", 19, True)]
    + [("both", 3, False), ("both", 5, True)],
)
def test_automatic_reset(open_chat, clock, monkeypatch, policy, hours, resets):
    monkeypatch.setenv("AVATAR_RESET", policy)
    chat = open_chat()
    clock.advance(hours=1)
    chat.say("I love opera.")
    clock.advance(hours=hours - 1 if policy == "daily" else hours)
    after = chat.memory.open("Wren")
    assert (after.id != chat.conversation.id) == ("opera" in after.user_notes) == resets


def test_a_bad_setting_is_named(open_chat, monkeypatch):
    monkeypatch.setenv("AVATAR_RESET", "weekly")
    with pytest.raises(AvatarError, match="AVATAR_RESET cannot be 'weekly'.*'daily'"):
        open_chat()


def test_the_memory_commands(chat):
    chat.say("I love [red]opera[/red].")
    assert "I love [red]opera[/red]." in run(memory.app, "list")
    assert "opera" not in run(memory.app, "list", "--user", "other")
    run(memory.app, "pin", "1")
    run(memory.app, "edit", "1", "I love \x1b[2Jjazz.")
    assert re.search(r"pinned.*I love \[2Jjazz", run(memory.app, "list"))
    assert "opera" in run(memory.app, "list", "--ended")
    run(memory.app, "erase", "1")
    assert run(memory.app, "list", "--ended", "--json") == run(memory.app, "list", "--json") == "[]\n"
    with pytest.raises(AvatarError, match="no memory 1"):
        run(memory.app, "erase", "1")
