"""Claims that fit the book's words and are still wrong. Only the entailment model is real."""

import pytest
from standins.scripted import Scripted
from standins.stories import digested, story

from avatar.extractors.judge import Judge
from avatar.extractors.profile.livelihood import infer_livelihood

GREETING = '"Good day," said Mr. Owen.\n\n"Good day," said Mr. Hale.\n\n'


@pytest.mark.parametrize(
    ("retold", "told"),
    [
        ("Leo has sold the ferry.", "Mr. Owen has sold the ferry."),
        ("Leo has sold the ferry, hoping to buy the mill.", "Mr. Owen has sold the ferry."),
        ("Leo has sold the ferry to a sailor.", "Mr. Owen sold the ferry."),
    ],
)
def test_a_summary_keeps_a_main_clause_that_follows_from_one_note(retold, told):
    book = story(f"{GREETING}Mr. Owen sold the ferry. Mr. Hale burned the mill.")
    script = {
        "Passage": {"summary": "Mr. Owen sold the ferry.", "outcome": "Mr. Hale burned the mill."},
        "Leo sold": {"summary": retold, "discovery": "", "outcome": ""},
    }
    _, (chapter,), _ = digested(book, Scripted(script))
    assert chapter.summary == told


@pytest.mark.parametrize(("note", "is_home"), [("has lodgings", True), ("is waiting for a cab", False)])
def test_a_place_where_someone_only_is_does_not_become_their_home(note, is_home):
    note = f"Mr. Owen {note} in a house by the river."
    book = story(GREETING + note)
    model = Scripted(
        {
            "Passage": {"summary": note, "outcome": ""},
            "Leo ": {"work": "", "home": "Leo lives in a house by the river."},
        }
    )
    knowledge, _, _ = digested(book, model)
    found = infer_livelihood(Judge(model, book), knowledge, book.cast[book.ids["Mr. Owen"]])
    assert [each.description for each in found] == ["Mr. Owen lives in a house by the river."] * is_home


def test_a_trade_is_kept_without_the_reasons_given_for_it():
    note = "Mr. Owen works as the village blacksmith."
    book = story(GREETING + note)
    work = "Leo is a blacksmith, given his great skill with swords and his visit to the palace."
    model = Scripted({"Passage": {"summary": note, "outcome": ""}, "Leo ": {"work": work, "home": ""}})
    found = infer_livelihood(Judge(model, book), digested(book, model)[0], book.cast[book.ids["Mr. Owen"]])
    assert [each.description for each in found] == ["Mr. Owen is a blacksmith."]


def test_an_unmasking_that_the_text_only_shows_reaches_the_summary():
    third = '"Good day," said Mr. Cole.\n\n'
    book = story(f"{third}Mr. Owen had gone.", f"{GREETING}Mr. Cole lost his beard. Mr. Owen blushed.")
    unmasking = "Mr. Cole is really Mr. Owen, who lost his beard."
    script = {"lost his beard": {"summary": "Mr. Owen blushed.", "outcome": "", "facts": [unmasking]}}
    knowledge, summaries, _ = digested(book, Scripted(script))
    assert [note.is_sure for row in knowledge.rows for note in row.notes if note.unmasks] == [False]
    assert unmasking in summaries[-1].summary
