import sqlite3
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Who
from avatar.store.users import Places, UserStore, database

WREN = Who("clocks", "wren")
PARTS = [" ".join(f"“Tock,” said clock {part} at hour {hour}." for hour in range(30)) for part in "abcd"]
WRITER = """
import sys
from pathlib import Path
from avatar.schemas.user import Who
from avatar.store.users import Places, UserStore
store = UserStore(Path(sys.argv[1]), "default")
print("ready", flush=True)
sys.stdin.readline()
conversation = store.start_conversation(Who("", "bot"), Places(), 0)
for number in range(int(sys.argv[2])):
    print(store.append_turn(conversation.id, f"Hello {number}", "Hello").id, flush=True)
"""


def writers(store, count, turns):
    command = [sys.executable, "-c", WRITER, str(store.folder.parent), str(turns)]
    started = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(count)]
    for each in started:
        each.stdout.readline()
    for each in started:
        each.stdin.write(b"go\n")
        each.stdin.flush()
    return started


def stored_turns(store):
    return {row["id"] for row in store.db.read("SELECT id FROM turns")}


def test_every_name_has_its_own_folder_inside(home):
    names = [
        "ann",
        "Ann",
        "ann.",
        "../ann",
        "/ann",
        "..",
        "민수",
        "지수",
        "a/b",
        "a-b",
        "con",
        "x" * 999,
        "\0",
    ]
    folders = [UserStore(home, name).folder for name in names]
    assert {folder.resolve().parent for folder in folders} == {home}
    assert len({folder.name.lower() for folder in folders}) == len(names)
    assert UserStore(home, unicodedata.normalize("NFD", "민수")).folder == UserStore(home, "민수").folder
    with pytest.raises(AvatarError, match="empty"):
        UserStore(home, " ")


def test_reading_creates_nothing(store, places, home):
    assert store.saved_place("clocks") is None
    assert store.open_conversation(WREN, places, 1) is None
    assert not list(home.iterdir())


@pytest.mark.parametrize("position", range(5))
def test_a_place_survives_a_new_cleaning(store, make_places, position):
    store.save_progress("clocks", make_places(*PARTS), position)
    cleaned = make_places(*(part.replace("“", '"').replace(". ", ".\n").upper() for part in PARTS))
    assert (
        make_places(*PARTS).finished(place := store.saved_place("clocks"))
        == cleaned.finished(place)
        == position
    )


def test_a_new_split_rounds_to_the_safe_side(make_places):
    fine, coarse = make_places(*PARTS), make_places(" ".join(PARTS[:2]), " ".join(PARTS[2:]))
    found = [(coarse.finished(place), coarse.reached(place)) for place in map(fine.place, range(5))]
    assert found == [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2)]
    assert fine.finished(coarse.place(1)) == fine.reached(coarse.place(1)) == 2
    same_text = Places(fine.text, fine.chapters[1:])
    assert same_text.finished(fine.place(3)) == same_text.reached(fine.place(3)) == 2


def test_a_lost_place_rounds_to_the_safe_side(make_places):
    place = make_places(*PARTS).place(2)
    rewritten = make_places(PARTS[0], PARTS[1][:-30], PARTS[2][30:], PARTS[3])
    assert (rewritten.finished(place), rewritten.reached(place)) == (1, 4)
    another = make_places("One.", "Two.")
    assert (another.finished(place), another.reached(place)) == (0, 2)


def test_one_conversation_is_open_at_each_position(store, places):
    first = store.start_conversation(WREN, places, 1, soul="Wren", user_notes="Tea")
    turn = store.append_turn(first.id, "Hello", "Good day", {"sources": [1]})
    assert store.open_conversation(WREN, places, 1).soul == "Wren"
    assert store.open_conversation(WREN, places, 2) is None
    second = store.start_conversation(WREN, places, 1, parent=first.id, summary="Greetings.")
    assert store.open_conversation(WREN, places, 1) == second
    store.close_conversation(second.id)
    assert store.open_conversation(WREN, places, 1) is None
    assert store.turns(second.parent) == [turn]
    assert turn.details == {"sources": [1]}


def test_an_older_file_is_migrated_and_a_newer_one_refused(store, places, monkeypatch):
    store.save_progress("clocks", places, 2)
    with monkeypatch.context() as later:
        later.setattr(database, "STEPS", [*database.STEPS, "ALTER TABLE progress ADD note DEFAULT 'new';"])
        upgraded = UserStore(store.folder.parent, "default")
        assert places.finished(upgraded.saved_place("clocks")) == 2
        assert upgraded.db.read("SELECT note FROM progress")[0][0] == "new"
    with pytest.raises(AvatarError, match="newer Avatar"):
        UserStore(store.folder.parent, "default").saved_place("clocks")


def test_a_damaged_file_is_named_and_left_alone(store, places):
    store.folder.mkdir(parents=True)
    store.db.path.write_text("not a database " * 20)
    with pytest.raises(AvatarError, match="user.sqlite is damaged"):
        store.save_progress("clocks", places, 1)
    assert store.db.path.read_text() == "not a database " * 20


def test_a_failed_transaction_leaves_nothing(store, places):
    with pytest.raises(KeyboardInterrupt), store.db.transaction():
        store.save_progress("clocks", places, 1)
        raise KeyboardInterrupt
    assert store.saved_place("clocks") is None


def test_threads_share_a_store(store, places):
    conversation = store.start_conversation(WREN, places, 1)
    with ThreadPoolExecutor(4) as pool:
        turns = set(
            pool.map(lambda number: store.append_turn(conversation.id, str(number), "").id, range(40))
        )
    assert len(turns) == 40
    assert stored_turns(store) == turns


def test_two_processes_lose_no_turn(store):
    finished = [int(line) for each in writers(store, 2, 60) for line in each.communicate()[0].split()]
    assert len(finished) == 120
    assert stored_turns(store) == set(finished)


def test_a_kill_loses_no_finished_turn(store):
    [writer] = writers(store, 1, 1_000_000)
    finished = {int(writer.stdout.readline()) for _ in range(30)}
    writer.kill()
    finished |= {int(line) for line in writer.stdout.read().split()}
    writer.communicate()
    assert finished <= stored_turns(store)
    with closing(sqlite3.connect(store.db.path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert connection.execute("SELECT count(*) FROM turn_terms").fetchone() == (len(stored_turns(store)),)
