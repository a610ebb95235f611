import pytest

from avatar.extractors.dialogue import read_dialogue


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ('"Go," said Ada, "and be quick."', ["Go,", "and be quick."]),
        ("«Go,» said Ada.", ["Go,"]),
        (
            "‘I won’t touch the girls’ hats,’ said Ada. ‘’Twas a shame.’",
            ["I won’t touch the girls’ hats,", "’Twas a shame."],
        ),
        ("'Give 'em the goin' rate,' said Ada.", ["Give 'em the goin' rate,"]),
        (
            "“He said, ‘Cry “Fire!” and run,’ and I ran,” said Ada.",
            ["He said, ‘Cry “Fire!” and run,’ and I ran,"],
        ),
        ('"But I—" Ada began. ¶ "—never mind," said Owen.', ["But I—", "—never mind,"]),
        ('"The tide is out. ¶ "We can walk," said Ada.', ["The tide is out.", "We can walk,"]),
        ('"Hear this, ¶ Row, row ¶ and rest," said Ada.', ["Hear this,", "Row, row", "and rest,"]),
        (
            "—Is it far? asked Ada. I am tired. ¶ —A mile, Owen said.",
            ["Is it far?", "I am tired.", "A mile,"],
        ),
        ("\"Go,\" said Ada. The boys' boots lay by the 'bus.", ["Go,"]),
    ],
)
def test_spans_of_speech(read, text, spans):
    assert [line.text for line in read(text).lines] == spans


def test_titles_and_phrases_are_counted_but_are_not_speech(read):
    dialogue = read('Ada read "The Tin Kettle" in her so-called "study" till dusk. ¶ "Enough," she said.')
    assert [line.text for line in dialogue.lines] == ["Enough,"]
    assert dialogue.dropped == {"quoted title or phrase": 2}


def test_an_unclosed_mark_stops_at_its_chapter(read):
    lines = read('Ada said: "Wait for me.', '"Here I am," said Owen.').lines
    assert [(line.chapter, line.turn, line.speaker) for line in lines] == [(1, 0, "Ada"), (2, 1, "Owen")]


def test_text_outside_the_chapters_is_ignored(make_book):
    book = make_book('"Buy our books," said Mr. Puff.', '"Go," said Ada.')
    dialogue = read_dialogue(book.model_copy(update={"chapters": book.chapters[1:]}))
    assert [character.name for character in dialogue.characters] == ["Ada"]


@pytest.mark.parametrize("text", ["", "It rained.", "* * *", '""', "“" * 10_000, "'" * 10_000, "—"])
def test_a_book_without_speech_gets_a_warning(read, text):
    dialogue = read(text)
    assert not dialogue.lines
    assert "No speech" in dialogue.warnings[0]
