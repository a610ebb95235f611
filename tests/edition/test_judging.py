"""A model settles what rules cannot, once."""

import json
import re

import numpy as np
import pytest
from edition.typesetting import bodies, prose, titles
from standins.pipeline import run_stages
from standins.scripted import Scripted

from avatar.export.reading import reading_file
from avatar.extractors.edition import read_book
from avatar.flows.job import Job
from avatar.schemas.model import Usage
from avatar.store.embedding import Embedder
from avatar.store.workspace import Workspace

NAMES = ["in which we set out", "what the weir kept", "eels, at last"]
BODIES = ["\n\nNO BATHING\n\n".join(prose(name, 2)) for name in NAMES]
TEXT = "".join(f"{name}\n\n{body}\n\n" for name, body in zip(NAMES, BODIES, strict=True))


class Chooser:
    """Calls the lines that it is given chapters."""

    name, context, budget, is_small, usage = "chooser", 50_000, 20_000, False, Usage()

    def __init__(self, wanted):
        self.wanted, self.asked = wanted, []

    def count_tokens(self, text):
        return len(text) // 3

    def generate_json_each(self, requests):
        for number, request in enumerate(requests):
            lines = re.findall("<line>(.*)</line>", request.messages[0].content)
            self.asked += lines
            chosen = [place for place, line in enumerate(lines, 1) if line in (self.wanted or ())]
            yield number, self.wanted and request.schema(chapters=[*chosen, 99], matter=[])


@pytest.fixture
def ingest(tmp_path, monkeypatch):
    def run(model, text=TEXT):
        monkeypatch.setattr(Job, "model", model)
        (path := tmp_path / "ferry.txt").write_text(text, "utf-8")
        run_stages(path, book_id="ferry", until="chapters", llm="chooser")
        return titles(Workspace.at().book("ferry").book())

    return run


def judged(text, verdicts):
    lines = read_book(text.encode(), "book").candidates
    assert verdicts.keys() <= {each.line for each in lines}
    return read_book(
        text.encode(), "book", verdicts={each.key: verdicts.get(each.line, "text") for each in lines}
    )


def test_verdicts_choose_among_the_lines():
    book = judged(TEXT, dict.fromkeys(NAMES, "chapter"))
    assert (titles(book), bodies(book), book.warnings, book.candidates) == (NAMES, BODIES, [], [])


def test_a_notice_in_capitals_is_put_back_into_its_chapter():
    text = "".join(
        f"{line}\n\n" + "\n\n".join(prose(line)) + "\n\n" for line in ("THE MILL", "KEEP OUT", "THE WEIR")
    )
    book = judged(text, {"THE MILL": "chapter", "THE WEIR": "chapter"})
    assert titles(book) == ["THE MILL", "THE WEIR"] and "KEEP OUT" in bodies(book)[0]


def test_verdicts_overrule_the_rules_at_the_edges():
    introduction, tail = (
        "Ada has asked me to write this story for the reader.",
        "It was published as a novel.",
    )
    chapters = "".join(f"Chapter {n}\n\n" + "\n\n".join(prose(n)) + "\n\n" for n in (1, 2))
    text = f"Introduction\n\n{introduction}\n\n{chapters}* * *\n\n{tail}"
    assert not {introduction, tail} & set("\n\n".join(bodies(read_book(text.encode(), "book"))).split("\n\n"))
    book = judged(text, {"Introduction": "chapter", tail: "text"})
    assert bodies(book)[0] == introduction and bodies(book)[-1].endswith(tail)


def test_a_reading_brings_the_chapters_that_its_model_chose(ingest, home, tmp_path, monkeypatch):
    monkeypatch.setattr(Embedder, "__call__", lambda _, texts, role="": np.ones((len(texts), 4), np.float32))
    monkeypatch.setattr(Embedder, "pieces", lambda _, text: [text])
    monkeypatch.setattr("avatar.flows.text_tasks.model_folder", lambda _: None)
    monkeypatch.setattr("avatar.store.embedding.cache_folder", lambda: tmp_path)
    ingest(Chooser(NAMES))
    monkeypatch.setattr(Job, "model", Scripted())
    run_stages("ferry", until="read")
    (tmp_path / "r").write_bytes(reading_file(Workspace.at().book("ferry")))
    monkeypatch.setattr(Job, "model", None)
    monkeypatch.setenv("AVATAR_HOME", str(tmp_path / "friend"))
    run_stages(tmp_path / "ferry.txt", book_id="ferry", until="dialogues", reading=str(tmp_path / "r"))
    assert titles(Workspace.at().book("ferry").book()) == NAMES


def test_no_later_run_or_other_model_splits_the_book_anew(ingest, home):
    assert ingest(Chooser(NAMES)) == NAMES
    (home / "data/processed/ferry/chapters.parquet").unlink()
    assert ingest(other := Chooser(["NO BATHING"])) == NAMES and not other.asked
    (home / "data/processed/ferry/chapters.parquet").unlink()
    assert ingest(None) == NAMES
    assert set(json.loads((home / "data/answers/ferry/headings.json").read_bytes()).values()) == {
        "chapter",
        "text",
    }


def test_only_the_new_lines_of_a_longer_file_are_judged(ingest):
    ingest(Chooser(NAMES))
    assert ingest(later := Chooser(["home again"]), f"{TEXT}home again\n\n{prose(9, 1)[0]}") == [
        *NAMES,
        "home again",
    ]
    assert later.asked == ["home again"]


def test_a_book_left_in_one_piece_waits_for_a_capable_model(ingest):
    text = TEXT.replace("NO BATHING\n\n", "")
    (small := Chooser(NAMES)).is_small = True
    assert len(ingest(small, text)) == 1 and not small.asked
    assert len(ingest(Chooser(None), text)) == 1
    assert ingest(Chooser(NAMES), text) == NAMES


def test_numbered_chapters_ask_no_model(ingest):
    text = "".join(f"Chapter {n}\n\n{body}\n\n" for n, body in enumerate(BODIES, 1))
    assert len(ingest(model := Chooser(NAMES), text)) == 3 and not model.asked


def test_another_books_first_chapter_with_nothing_to_announce_it():
    text = "".join(
        f"Chapter {n}\n\n{body}\n\n" for n, body in zip("1231", [*BODIES, prose(7, 1)[0]], strict=True)
    )
    assert bodies(judged(text, {"Chapter 1": "matter"})) == BODIES
