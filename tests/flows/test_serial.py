"""A serial that grows is the same book, and nothing else is."""

import re

import numpy as np
import pytest
from standins.mirror import Mirror
from standins.pipeline import run_stages
from standins.scripted import Scripted
from standins.serials import chapter, serial

from avatar import AvatarError
from avatar.flows.estimate import estimate
from avatar.flows.ingest import plan
from avatar.flows.removal import remove_book
from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Line
from avatar.schemas.notes import SceneNotes
from avatar.schemas.user import Who
from avatar.store.anchors import Anchors
from avatar.store.embedding import Embedder
from avatar.store.readings import Readings
from avatar.store.workspace import Workspace
from avatar.story.position import Bookmark
from avatar.web.ingestion import keep_upload

ID = "the-salt-road"
MORE = " Then a stranger knocked twice at the shutter, and nobody dared to answer."


@pytest.fixture
def add(tmp_path):
    def add(name, text, settings=None, until="chapters", **options):
        (tmp_path / name).write_text(text, "utf-8")
        run_stages(tmp_path / name, settings, until=until, **options)

    return add


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("avatar.flows.job.select_model", lambda _: scripted)
    return (scripted := Scripted())


@pytest.fixture
def embedded(monkeypatch, tmp_path):
    """The texts that reach a stub of the embedder."""
    texts = []

    def embed(_, batch, role="query"):
        texts.extend(batch)
        return np.full((len(batch), 4), 0.5, np.float32)

    monkeypatch.setattr(Embedder, "__call__", embed)
    monkeypatch.setattr(Embedder, "pieces", lambda _, text: [text])
    monkeypatch.setattr("avatar.flows.text_tasks.model_folder", lambda _: None)
    monkeypatch.setattr("avatar.store.embedding.cache_folder", lambda: tmp_path)
    return texts


def library():
    return {each.id: len(each.read(Chapter)) for each in Workspace.at().books()}


def book():
    return Workspace.at().book(ID)


def portraits():
    return Readings(book()).load(Anchors(book().text(), book().read(Chapter))).portraits


def chapters_read(model):
    return [int(found[1]) for each in model.prompts if (found := re.search(r"# Chapter (\d+)", each))]


def as_html(text):
    title, *blocks = re.split(r"\n\n+", text)
    tags = ("h2" if each.startswith("Chapter") else "p" for each in blocks)
    body = "".join(f"<{tag}>{each}</{tag}>" for tag, each in zip(tags, blocks, strict=True))
    return f"<!DOCTYPE html><html><head><title>{title}</title></head><body>{body}</body></html>"


def test_only_what_is_new_is_read_and_embedded(add, model, embedded, tmp_path):
    add("first.txt", serial(8), until="arc")
    Bookmark(book(), "default").save(5)
    paid, seen = portraits(), set(embedded)
    model.prompts.clear(), embedded.clear()
    grown = serial(10, title="Salt Road, updated").replace(chapter(8), chapter(8) + MORE)
    (tmp_path / "b.html").write_text(as_html(grown), "utf-8")

    assert estimate(plan(Workspace.at(), tmp_path / "b.html", {}))["reading"].calls == 3
    run_stages(tmp_path / "b.html", until="index")
    assert [each.chapter for each in portraits()] == [each.chapter for each in paid] and paid[-1].chapter == 8
    assert 0 < len(embedded) <= 5 and seen.isdisjoint(embedded)
    run_stages(tmp_path / "b.html")

    assert library() == {ID: 10} and chapters_read(model) == [8, 9, 10] and book().read_through == 10
    assert {each.chapter for each in portraits()} >= {each.chapter for each in paid}
    assert Bookmark(book(), "default").saved == 5
    assert run_stages(ID) == []


def test_a_conversation_at_the_old_end_goes_on(add):
    add("first.txt", serial(4))
    before, who = Bookmark(book(), "default"), Who(book=ID, character_id="kit")
    begun = before.store.start_conversation(who, before.places, 4)
    add("second.txt", serial(6))
    after = Bookmark(book(), "default")
    assert after.store.open_conversation(who, after.places, 4).id == begun.id
    assert after.store.open_conversation(who, after.places, 6) is None


def test_a_chapter_that_is_taken_down_moves_the_rest(add, model, embedded):
    notice = "Chapter 3\n\nNo chapter came that week, and she was sorry.\n\n\n"
    rest = re.sub(r"Chapter (\d)", lambda found: f"Chapter {int(found[1]) + 1}", serial(6, first=3))
    add("a.txt", serial(2) + "\n\n" + notice + rest[rest.index("Chapter 4") :], until="read")
    words = re.search("“(I have .*),”", chapter(5))[1]
    book().corrections.parent.mkdir()
    book().corrections.write_text(
        f'[[line]]\nchapter = 6 # mine\ntext = "{words}"\nspeaker = "Kit"\nnew = true\n'
    )
    Bookmark(book(), "default").save(6)
    model.prompts.clear()
    add("b.txt", serial(8), until="read")

    assert library() == {ID: 8} and chapters_read(model) == [7, 8]
    assert [each.chapter for each in book().read(Line) if each.speaker == "Kit"] == [5]
    assert {row.chapter for row in book().read(SceneNotes) if row.notes} == set(range(1, 9))
    assert Bookmark(book(), "default").saved == 5


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (serial(1), serial(30)),
        (serial(6), serial(6) + MORE),
        (serial(6), serial(9, title="Quite Another Name")),
        (serial(6), serial(9).replace(chapter(1), chapter(1, "rewritten")).replace("kettle", "pot")),
        (serial(6), serial(9).replace(chapter(7), f"{chapter(6)}\n\n{chapter(7)}")),
        (serial(6) + "\nTo be continued next week, with thanks to you all.", serial(9)),
        (serial(6), serial(9).replace("Chapter 1\n", f"Prologue\n\n{chapter(0)}\n\n\nChapter 1\n")),
    ],
    ids=["from one", "a sentence", "retitled", "revised", "a recap", "a closing line", "a prologue"],
)
def test_it_has_grown_and_the_older_file_changes_nothing(add, before, after):
    add("a.txt", before)
    add("b.txt", after)
    text = book().text()
    assert list(library()) == [ID] and text.strip().endswith(after.strip()[-60:])
    for name, options in [("a.txt", {}), ("c.txt", {"book_id": ID}), ("b.txt", {})]:
        add(name, before, **options)
        run_stages(ID, until="chapters")
        assert list(library()) == [ID] and book().text() == text


def test_a_reader_who_had_caught_up_stays_there_when_the_closing_line_goes(add):
    more = f"{chapter(6)}\n\n{chapter(60)}"
    add("a.txt", serial(6).replace(chapter(6), more) + "\nTo be continued next week, with thanks to you all.")
    Bookmark(book(), "default").save(6)
    add("b.txt", serial(9).replace(chapter(6), more))
    assert Bookmark(book(), "default").saved == 6


SEQUEL = serial(9, story="sequel")


@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
@pytest.mark.parametrize(
    "other",
    [
        SEQUEL,
        SEQUEL.replace(chapter(1, "sequel"), chapter(6)),
        SEQUEL.replace(chapter(1, "sequel"), chapter(1)),
        serial(12, first=7),
        serial(6, title="Collected Works") + SEQUEL[SEQUEL.index("\nChapter 1") - 2 :],
    ],
    ids=["a sequel", "with a recap", "with the same opening", "only later chapters", "an omnibus"],
)
def test_another_book_never_replaces_one(add, name, other):
    add("a.txt", serial(6))
    text = book().text()
    with pytest.raises(AvatarError, match=f"is not the book {ID}"):
        add("c.txt", other, book_id=ID)
    add(name, other)
    run_stages(ID, until="chapters")
    assert len(library()) == 2 and book().text() == text


def test_an_edition_with_a_printers_imprint_has_not_grown(add):
    add("a.txt", serial(6))
    add(
        "b.txt",
        serial(6).replace("morning", "forenoon") + "\nIt was printed at the Ferry Press, in Mill Lane.",
    )
    assert library() == {ID: 6, f"{ID}-2": 6}


def test_a_file_that_lacks_the_first_chapters_replaces_nothing(add, capsys):
    add("a.txt", serial(12))
    add("a.txt", serial(20, first=3))
    assert library() == {ID: 12} and "lacks chapters" in capsys.readouterr().err


def test_it_grows_at_its_address_and_by_upload(home, add):
    with Mirror() as site:
        site.serve("/salt.txt", serial(4).encode(), serial(6).encode())
        for count in (4, 6):
            run_stages(url := f"{site.url}/salt.txt", until="chapters")
            assert library() == {ID: count}
        site.serve("/salt.txt", b"")
        assert run_stages(url, until="chapters") == []
    for count in (9, 7):
        run_stages(path := keep_upload(Workspace.at(), "x.txt", serial(count).encode()), until="chapters")
        assert library() == {ID: 9} and Workspace.at().book_from(path) == book()


def test_it_keeps_its_id_title_and_heading_setting(add):
    def diary(days):
        return "\n\n".join(f"~ {'o' * day} ~\n\n{chapter(day)}" for day in range(1, days + 1))

    add("diary.txt", diary(4), {"heading": "~ o+"}, book_id="mine")
    add("download (2).txt", diary(7))
    assert library() == {"mine": 7} and Workspace.at().book("mine").manifest.title == "diary"


def test_a_removed_book_is_known_again_though_it_has_grown(add):
    add("a.txt", serial(6), book_id="mine")
    remove_book(Workspace.at().book("mine"), keep_yours=True)
    add("a.txt", SEQUEL)
    add("b.txt", serial(9))
    assert library() == {ID: 9, "mine": 9} and chapter(1) in Workspace.at().book("mine").text()
