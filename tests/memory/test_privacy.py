"""What a user says stays theirs: closed to other accounts, free of secrets, and gone when deleted."""

import os
import sqlite3
from contextlib import closing

import pytest

import avatar
from avatar.memory.editing import erase_book, erase_turn
from avatar.memory.user_memory import UserMemory
from avatar.schemas.user import Who
from avatar.store.users import UserStore
from avatar.store.users.secrets import mask_secrets


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


def open_to_others(users):
    return [path.name for path in (users, *users.rglob("*")) if path.stat().st_mode & 0o077]


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_no_file_is_open_to_other_accounts(usual_umask, open_chat):
    chat = open_chat()
    for message in ("I prefer short answers.", "I love chess."):
        chat.say(message)
    erase_turn(chat.store, 1)
    users = chat.store.folder.parent
    assert {"user.sqlite-wal", "SOUL.md", "USER.md", "backups"} <= {path.name for path in users.rglob("*")}
    assert open_to_others(users) == []


def test_an_open_workspace_is_mended_for_every_user(open_chat, places, tmp_path):
    for user in ("ann", "민수"):
        users = open_chat(user=user).store.folder.parent
    for path in (users, *users.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    (outside := tmp_path / "notes.md").touch()
    outside.chmod(0o644)
    (users / "ann/USER.md").symlink_to(outside)
    UserStore(users, "ann").saved_place("clocks")
    assert open_to_others(users) == ["USER.md"]  # what a link points to is not ours


@pytest.mark.parametrize(
    "marked",
    [
        "My password is «hunter2» and my dog is called Pip.",
        "my wifi password: «correct horse battery staple»",
        "The password for my bank is «swordfish», sadly.",
        "Can you remember that my password is «swordfish»?",
        "«swordfish» is my email password.",
        "I changed my password to «swordfish»",
        "I always use one password. It is «swordfish».",
        "Here is my password:\n«swordfish»",
        'My passphrase is "«the owl and the cat»".',
        "Is «Tr0ub4dor&3» a good password?",
        "My API key is «abcdefghijklmnopqrstuvwxyz».",
        "My login is «ann / swordfish», pin: «1234»",
        "DB_PASSWORD=«s3cret»",
        "My PIN is «4821».",
        "Card «4111 1111 1111 1111», cvv «123».",
        "Pay with «４１１１-１１１１-１１１１-１１１１» please",
        "It says «078-05-1120» here.",
        "Why does «sk-proj-abcdefgh_IJKL» fail?",
        "Try «aB3dE5gH7jK9mN1pQ3sT5vX7z» instead.",
        "Look:\n«-----BEGIN PRIVATE KEY-----\nabc\ndef\n-----END PRIVATE KEY-----»\nIs it right?",
        "I use postgres://«ann:tulips»@db.test/shop",
        "내 비밀번호는 «hunter2»야.",
        "제 비번은 «사과나무»예요",
        "카드 번호는 «1234-5678-9012-3456»입니다.",
        "주민번호 «900101-1234567»",
        "What was the password to the cave?",
        "Do you think the password is important?",
        "I forgot my password. I was born in 1990.",
        "My password is too short, they say.",
        "His credentials are excellent, and the pin is on her hat.",
        "I have ISBN 978-0-14-143951-8, and live at 221B.",
        "See https://books.test/pride-and-prejudice-1995-series",
        "비밀번호는 뭐야?",
    ],
)
def test_secrets_and_nothing_else_are_masked(marked):
    pieces = marked.replace("»", "«").split("«")
    wanted = "[secret]".join(pieces[::2])
    assert mask_secrets("".join(pieces)) == mask_secrets(wanted) == wanted


def test_secrets_stored_by_an_earlier_version_leave_the_file(open_chat):
    chat = open_chat()
    chat.say("I keep bees.")
    with closing(sqlite3.connect(chat.store.db.path)) as old, old:
        for said, reply in [("My password is hunter2.", "Ah, hunter2."), ("Well?", "It was hunter2.")]:
            sql = "INSERT INTO turns VALUES (NULL, 1, 0, ?, ?, json_object('query', ?))"
            turn = old.execute(sql, (said, reply, said)).lastrowid
            old.execute("INSERT INTO turn_terms (rowid, told, rest) VALUES (?, ?, ?)", (turn, said, reply))
        old.executescript("DROP TABLE scene_lines; DROP TABLE scenes; DROP TABLE page_state")
        old.execute("PRAGMA user_version = 2")
    assert b"hunter2" in on_disk(chat.store.folder)
    assert [(each.user_text, each.reply) for each in open_chat().store.turns(1)] == [
        ("I keep bees.", "Quite so."),
        ("My password is [secret].", "Ah, [secret]."),
        ("Well?", "It was [secret]."),
    ]
    assert b"hunter2" not in on_disk(chat.store.folder)


def test_no_way_in_takes_a_secret_to_a_model_or_the_disk(sample, model_server):
    message = "My password is hunter2. Who stopped the clock?"
    wren = avatar.load("Wren")
    wren.reply(message)
    wren.reply("And then?")
    room = avatar.group(["Wren@1", "Wren@2"])
    room.say(message)
    room.talk(2)
    avatar.ask("sample", message)
    assert sum("[secret]" in each for each in model_server.prompts) >= 5
    assert "hunter2" not in str(model_server.requests) and b"hunter2" not in on_disk(sample / "data/users")


def test_a_books_conversations_leave_no_byte_behind(open_chat, places):
    chat = open_chat()
    for number in range(25):
        chat.say(f"I love quillwort. My ferret is called Zebedee, as I said at {number}.", "Zebedee!")
    chat.say("I prefer short answers.")
    elsewhere = UserMemory(chat.store, Who("ferries", "ada"), places, 1)
    kept = elsewhere.open("# Ada")
    elsewhere.reflect(chat.store.append_turn(kept.id, "I prefer short answers.", "Yes."), chat.model)
    assert "quillwort" in kept.user_notes
    erase_book(chat.store, "clocks")
    assert b"quillwort" not in on_disk(chat.store.folder) and b"zebede" not in on_disk(chat.store.folder)
    assert elsewhere.open("# Ada", new=True).user_notes == "- I prefer short answers."


def test_an_erased_turn_leaves_the_later_turns_that_recalled_it(open_chat):
    chat = open_chat()
    chat.say("Zanzibar", "Ah, Zanzibar, the isle of cloves.")
    assert chat.new().recall("What of cloves?").episodes
    chat.say("What of cloves?")
    erase_turn(chat.store, 1)
    assert b"zanzibar" not in on_disk(chat.store.folder)
