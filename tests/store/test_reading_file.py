"""A reading as a file: it holds none of the book, fits other editions, and is refused with the cause."""

import json
import re

import pytest
from conftest import SAMPLE
from standins.answers import chapter, note
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.scripted import Scripted
from standins.stories import ReadBy, story
from standins.workspaces import tables_of

import avatar
from avatar import AvatarError
from avatar.extractors.edition import read_book
from avatar.schemas.reading import Header
from avatar.store import reading_file
from avatar.store.anchors import Anchors
from avatar.store.reading_file import SHIPPED, open_reading, reading_as_file
from avatar.store.shelf import read_shelf
from avatar.text.prose import words

READING = SHIPPED / "sample.jsonl"
LINES = READING.read_text("utf-8").splitlines()


def anchors_of(content):
    book = read_book(content, "book.txt")
    return Anchors(book.text, book.chapters)


def runs(text):
    spelt = words(text)
    return {tuple(spelt[at : at + 8]) for at in range(len(spelt) - 7)}


def cited(reading, anchors):
    return [words(anchors.text[n.quote.start : n.quote.end]) for each in reading.in_order for n in each.notes]


@pytest.fixture(scope="module")
def anchors():
    return anchors_of(SAMPLE.read_bytes())


def test_a_friend_gets_the_same_tables_and_asks_no_model(sample, model_server, tmp_path):
    before = tables_of(sample)
    avatar_command("export", "sample", "--format", "reading", "-o", tmp_path / "gift.jsonl")
    run_stages("sample", llm="none", reading="none")
    assert avatar.load_book("sample").notes.empty
    run_stages("sample", reading=str(tmp_path / "gift.jsonl"))
    assert tables_of(sample) == before
    assert run_stages("sample", reading=str(tmp_path / "gift.jsonl")) == []
    assert not model_server.requests


def test_words_that_a_model_copied_do_not_travel(tmp_path):
    sentence = "Owen took the key from its hook and hid it in the well behind the mill."
    draft = story(f'"Good day," said Owen.\n\n{sentence}')
    reading = ReadBy(Scripted(chapter(notes=[note(sentence, sentence)])), draft).reading
    anchors, header = (
        Anchors(draft.text, draft.book.chapters),
        Header(title="", author=None, words=1, model="m"),
    )
    (tmp_path / "r").write_bytes(content := reading_as_file(header, reading, anchors))
    assert b"hook" not in content
    assert open_reading(tmp_path / "r").fitted(anchors).chapters[1].notes[0].text == sentence


def test_it_fits_an_edition_with_other_marks_spelling_and_front_matter(anchors):
    text = SAMPLE.read_text("utf-8").translate(str.maketrans("“”’", '""\'')).replace("grey", "gray")
    other = anchors_of(text.replace("by The Avatar project", "A New and Cheap Edition").upper().encode())
    here, there = (cited(open_reading(READING).fitted(each), each) for each in (anchors, other))
    assert [[word.replace("grey", "gray") for word in each] for each in here] == there


@pytest.mark.parametrize("entry", read_shelf().values(), ids=lambda entry: str(entry.book))
def test_each_book_of_the_shelf_is_wholly_read_and_its_character_portrayed(entry):
    records = open_reading(SHIPPED / f"{entry.book}.jsonl").records
    chapters = [each.chapter for each in records if each.record == "chapter"]
    portrayed = {each.name for each in records if each.record == "portrait"}
    assert chapters == list(range(1, len(chapters) + 1))
    assert any(entry.character.split()[-1] in name for name in portrayed)


def test_the_readings_add_at_most_ten_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 10_000_000


@pytest.mark.parametrize(
    ("book", "edition"),
    [(1661, "advsh10.txt"), (1661, "1661-h.htm"), (1342, "pg1342.txt"), (11, "pg11.epub")],
)
def test_a_shipped_reading_fits_another_edition_and_holds_none_of_it(shared_data, book, edition):
    anchors = anchors_of((shared_data / "gutenberg" / edition).read_bytes())
    file = open_reading(SHIPPED / f"{book}.jsonl")
    written = sum(len(each.notes) for each in file.records if each.record == "chapter")
    assert len(cited(file.fitted(anchors), anchors)) >= 0.98 * written
    texts = re.findall(r'"((?:[^"\\]|\\.)*)"', file.path.read_text("utf-8"))
    assert not set().union(*map(runs, texts)) & runs(anchors.text)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n{text}\n\n".encode(),
    ],
)
def test_a_file_saved_by_another_program_is_the_same(tmp_path, saved):
    (tmp_path / "r").write_bytes(saved(READING.read_text("utf-8")))
    assert open_reading(tmp_path / "r").digest == open_reading(READING).digest


def edited(number, **fields):
    return [json.dumps(json.loads(line) | fields) if at == number else line for at, line in enumerate(LINES)]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "not a reading"),
        (["CHAPTER I", "It was a dark night."], "not a reading"),
        (["[" * 100_000], "not a reading"),
        (LINES[:-1], r"damaged: it has \d records of"),
        ([*LINES[:2], LINES[2][:-40], *LINES[3:]], "damaged at line 3"),
        (edited(1, chapter=-1), "damaged at line 2"),
        (edited(1, run="rm -r"), "damaged at line 2"),
        (edited(1, summary="long " * 10_000), "oversized"),
        (edited(0, format_version=99), "newer Avatar"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_made(home, tmp_path, lines, cause):
    (tmp_path / "r").write_text("\n".join(lines), "utf-8")
    with pytest.raises(AvatarError, match=cause):
        avatar.ingest(SAMPLE, reading=tmp_path / "r", llm="none")
    assert not list(home.iterdir())


def test_a_huge_file_is_refused(monkeypatch):
    monkeypatch.setattr(reading_file, "LARGEST_FILE", 1000)
    with pytest.raises(AvatarError, match="oversized"):
        open_reading(READING)


def test_another_books_is_refused_and_the_reading_in_use_stays(sample):
    before = tables_of(sample)
    with pytest.raises(AvatarError, match="Sherlock Holmes.*none of its chapters"):
        run_stages("sample", reading=str(SHIPPED / "1661.jsonl"), llm="none")
    assert run_stages("sample", llm="none", until="read") == []
    assert tables_of(sample) == before


def test_the_same_text_with_other_people_is_another_book():
    renamed = SAMPLE.read_text("utf-8").replace("Ned", "Kit").replace("Farthing", "Sparrow")
    with pytest.raises(AvatarError, match="lacks its names"):
        open_reading(READING).fitted(anchors_of(renamed.encode()))


def test_an_edition_that_is_divided_otherwise_is_refused():
    joined = re.sub(r"(?m)^CHAPTER V\.\n.*", "", SAMPLE.read_text("utf-8"))
    with pytest.raises(AvatarError, match="only 3 of its 5 chapters"):
        open_reading(READING).fitted(anchors_of(joined.encode()))


def test_a_strangers_file_brings_no_control_characters_and_picks_no_model(
    sample, model_server, monkeypatch, tmp_path
):
    lines = "\n".join(edited(1, summary="Hello\x1b[2J.", gist="Hello\x1b[2J."))
    (tmp_path / "r").write_text(re.sub(r'"model": ?"[^"]*"', '"model":"openai:dear"', lines), "utf-8")
    run_stages("sample", reading=str(tmp_path / "r"), llm="none")
    assert avatar.recap("sample", at=1, words=3, llm="none")[0].text == "Hello[2J."
    monkeypatch.delenv("AVATAR_LLM")
    avatar_command("export", "Wren", "--format", "card", "-o", tmp_path / "card.json")
    assert not model_server.requests
