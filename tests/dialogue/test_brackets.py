import pytest

from avatar.extractors.dialogue.quotes import find_quotes, split_paragraphs
from avatar.extractors.edition import read_book


def speeches(*paragraphs):
    book = read_book("\n\n".join(["Chapter 1", *paragraphs]).encode(), "book.txt")
    return [book.text[each.start : each.end] for each in find_quotes(book.text, split_paragraphs(book))[0]]


@pytest.mark.parametrize("marks", ["[]", "<>", "【】"])
def test_a_voice_in_the_mind(marks):
    story = [
        "Ada drew the sword.",
        "[Put me back,] the sword said. [It is cold.]",
        "“Say [please],” said Ada.",
        "[Strength: 12.]",
        "[Never!]",
        "After a while it whispered, [Please.]",
    ]
    table = str.maketrans("[]", marks)
    wanted = ["Put me back,", "It is cold.", "Say [please],".translate(table), "Never!", "Please."]
    assert speeches(*(each.translate(table) for each in story)) == wanted


def test_brackets_that_nobody_speaks():
    assert speeches("Ada read on.", "[Here a page is torn out.]", "[Level up!]", "“Oh,” said Ada.") == ["Oh,"]
