"""Many books: lists, the catalogue, the shelf, limits on a run, and removal."""

import threading
import time

import pytest
from conftest import SAMPLE
from standins.command import avatar_command, avatar_process
from standins.loopback import Response
from standins.mirror import ERROR_PAGE, Mirror
from standins.pipeline import run_stages
from standins.workspaces import another_story, tables_of

import avatar
from avatar import AvatarError
from avatar.cli.ingest import _listed
from avatar.flows import sources
from avatar.llm.spending_cap import SpendingCap, SpendingCapError
from avatar.store import chroma
from avatar.store.shelf import read_shelf, take
from avatar.store.users import UserStore
from avatar.store.workspace import Workspace

CATALOGUE = b"""Text#,Type,Issued,Title,Language,Authors,Subjects,LoCC,Bookshelves\r
5,Text,2001-01-01,"Notes on the Bell\r\nand Other Essays",en,"Pell, Owen",Clocks,PR,\r
7,Text,2001-01-01,The Bell,en,"Hal\xc3\xa9, Ada",Clocks; Towns,PR,\r
8,Sound,2001-01-01,The Bell,en,"Hal\xc3\xa9, Ada",,,\r
9,Text,2001-01-01,The Bell,fr,"Hal\xc3\xa9, Ada",,,\r
"""


@pytest.fixture
def mirror(monkeypatch):
    with Mirror({7: another_story("bell"), 5: ERROR_PAGE}) as served:
        served.serve("/cache/epub/feeds/pg_catalog.csv", CATALOGUE)
        monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", served.url)
        yield served


def test_find_puts_the_nearest_english_title_first_and_downloads_once(mirror):
    found = avatar_command("find", "the bell").out.splitlines()[1:]
    assert [line.split()[0] for line in found] == ["7", "5"]
    assert "Notes on the Bell and Other Essays" in found[1]
    assert "The Bell" in avatar_command("find", "hale").out
    assert len(mirror.paths) == 1
    with pytest.raises(AvatarError, match="Try fewer words"):
        avatar_command("find", "whales")


def test_an_error_page_is_not_kept_as_the_catalogue(mirror, home):
    mirror.serve("/cache/epub/feeds/pg_catalog.csv", ERROR_PAGE)
    with pytest.raises(AvatarError, match="Could not get the catalogue"):
        avatar_command("find", "bell")
    assert not list(home.glob("data/raw/*"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_is_read_as_people_save_it(tmp_path, encoding):
    (tmp_path / "my book.txt").touch()
    (tmp_path / "list.txt").write_text('# to read\r\n\r\n 11  # Alice\r\n"my book.txt"\r\n', encoding)
    assert _listed(tmp_path / "list.txt") == ["11", str(tmp_path / "my book.txt")]


def test_bad_books_stop_no_other_and_are_listed(mirror, model_server, home, tmp_path):
    (tmp_path / "list.txt").write_text(f"nowhere.txt\n{SAMPLE}\n")
    result = avatar_process(
        "ingest", "--list", tmp_path / "list.txt", "--select", "clocks", "--until", "profile"
    )
    assert result.returncode == 1
    assert "2 of 4 books failed" in result.stderr
    assert "Traceback" not in result.stderr
    failed = result.stdout.partition("\nfailed ")[2].splitlines()[1:]
    assert [line.split()[:2] for line in failed] == [["nowhere.txt", "start"], ["5", "download"]]
    assert [book.profiled() for book in Workspace.at().books()] == [["tabitha-wren"]] * 2


def test_bulk_downloads_pause_between_books(mirror, monkeypatch):
    mirror.add_book(8, another_story("peace"))
    pauses = []
    monkeypatch.setattr(sources.time, "sleep", pauses.append)
    monkeypatch.setattr(sources, "PAUSE", 1000)
    for number in (7, 8):
        run_stages(number, until="download", is_one_of_many=True)
    assert len(pauses) == 1
    assert 900 < pauses[0] <= 1000


def test_the_shelf_is_found_by_key_or_name():
    assert len(take("all")) == len(read_shelf()) == 14
    assert take("Edmond Dantes") == take("dantes") == take("Monte Cristo")
    assert take("Huckleberry Finn") == take("huck")
    with pytest.raises(AvatarError, match="holmes, elizabeth"):
        take("gatsby")


def test_a_run_stops_at_its_spending_cap_and_the_next_repeats_nothing(sample, model_server):
    spending_cap = SpendingCap(4000)
    with pytest.raises(SpendingCapError, match="run the command again"):
        run_stages("sample", reading="none", spending_cap=spending_cap)
    assert 0 < spending_cap.spent <= 4000
    run_stages("sample")
    asked = [
        prompt
        for body, prompt in zip(model_server.bodies, model_server.prompts, strict=True)
        if "response_format" in body
    ]
    assert len(asked) == len(set(asked))
    assert Workspace.at().book("sample").read_through == 5


@pytest.mark.parametrize("limit", [1, 2])
def test_calls_run_side_by_side_up_to_the_limit(sample, model_server, monkeypatch, limit):
    monkeypatch.setenv("AVATAR_CONCURRENCY", str(limit))
    answer, lock, waiting, seen = model_server.answer, threading.Lock(), [0], set()

    def slowly(request):
        with lock:
            waiting[0] += 1
            seen.add(waiting[0])
        time.sleep(1)
        with lock:
            waiting[0] -= 1
        return answer(request)

    model_server.answer = slowly
    run_stages("sample", characters=["Pounce"])
    assert max(seen) == limit


def test_retry_after_is_obeyed(sample, model_server, monkeypatch):
    pauses = []

    async def sleep(seconds):
        pauses.append(seconds)

    monkeypatch.setattr("anyio.sleep", sleep)
    model_server.queue(Response(429, {"error": {"message": "Slow down"}}, {"retry-after": "17"}), "Quite so.")
    assert avatar.load("Wren", off=["reflection"]).reply("Good day.") == "Quite so."
    assert 17 in pauses


@pytest.mark.parametrize("keep", [False, True])
def test_removal_leaves_nothing_of_the_book_and_all_of_another(sample, mirror, model_server, keep):
    before = tables_of(sample)
    run_stages(7, book_id="bell", until="profile")
    for book in ("bell", "sample"):
        avatar_command("progress", book, 2)
        avatar_command("chat", "Wren", "--book", book, "--message", "My dog is called Pip.")
    avatar_command("cast", "bell", "--correct")

    avatar_command("remove", "bell", *["--delete-yours"] * (not keep))

    assert tables_of(sample) == before
    assert bool([path for path in sample.rglob("*") if "bell" in path.name]) == keep
    assert not list(sample.glob("data/raw/pg*"))
    with chroma.opened(sample / "data/vectordb") as client:
        assert [each.metadata["book"] for each in client.list_collections()] == ["sample"]
    database = UserStore(sample / "data/users", "default").db
    for table in (
        "progress",
        "conversations",
        "memories",
        "turns JOIN conversations ON conversations.id = conversation",
    ):
        assert {row[0] for row in database.read(f"SELECT book FROM {table}")} == {"sample", *["bell"] * keep}


def test_what_removal_keeps_is_found_again_and_can_be_deleted_later(sample, model_server):
    avatar_command("progress", "sample", 2)
    avatar_command("chat", "Wren", "--message", "My dog is called Pip.")
    avatar_command("cast", "sample", "--correct")
    before, calls = tables_of(sample), len(model_server.requests)

    avatar_command("remove", "sample")
    run_stages(SAMPLE)  # with no --id, which would otherwise come from the title

    assert tables_of(sample) == before and len(model_server.requests) == calls
    assert "Pip" in avatar_command("memory", "list", "Wren").out and avatar.load("Wren").position == 2
    avatar_command("remove", "sample")
    assert (sample / "data/corrections/sample.toml").exists()
    avatar_command("remove", "sample", "--delete-yours")
    assert not [path for path in sample.rglob("*") if "sample" in path.name]
    assert "Pip" not in avatar_command("memory", "list").out


@pytest.mark.parametrize("name", ["../up", "/etc", "..", "a/../../b", "C:\\up"])
def test_no_name_reaches_outside_the_workspace(sample, model_server, tmp_path, name):
    story = tmp_path / "story.txt"
    story.write_bytes(
        SAMPLE.read_bytes()
        .replace(b"THE CLOCK THAT HELD ITS TONGUE", name.encode())
        .replace(b"The Clock That Held Its Tongue", name.encode())
    )
    run_stages(story, until="chapters")
    run_stages("sample", until="dialogues")
    avatar_command("correct", "rename", "sample", "--", "Pounce", name)
    avatar_command("progress", "sample", 1, "--user", name)
    with pytest.raises(AvatarError, match="cannot be a book id"):
        avatar_command("ingest", story, "--id", name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "story.txt"]
    assert sorted(path.name for path in sample.iterdir()) == ["data", "profiles"]
