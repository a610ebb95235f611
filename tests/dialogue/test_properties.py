import textwrap

from hypothesis import given
from hypothesis import strategies as st

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book

# Angle brackets stand for the outer marks, square ones for the inner, and ^ for an apostrophe.
PARAGRAPHS = [
    "<Is the ferry running, Owen?> asked Ada Hale.",
    "<Not till the river drops,> said Mr. Pell, <and that won^t be today.>",
    "<I can^t wait—the boys^ supper is on the fire.>",
    "Zoë laughed. <^Tis only a mile by the road.>",
    "<He told me, [Never cross at dusk,] and I never have,> she said.",
    "<Then walk, Miss Hale.>",
    "Owen Pell^s dog lay by the door of the café, and the rain came down on it.",
    "The old man said: <It was a wet spring.\n\n<It will be a wet summer.>",
    "<But I—> Ada began.",
    "They had all read <The Tin Kettle> at school.",
    "<Hush!> I said.",
]
MARKS = ["“”‘’’", "\"\"'''", "‘’“”’", "''\"\"'"]


def speakers(paragraphs, marks="“”‘’’", width=0, encoding="utf-8", newline="\n", dash="—"):
    text = "\n\n".join(["<Good morning,> said Ada.", *paragraphs]).replace("—", dash)
    text = text.translate(str.maketrans("<>[]^", marks))
    if width:
        text = "\n\n".join(textwrap.fill(one, width, break_on_hyphens=False) for one in text.split("\n\n"))
    book = read_book(f"{text}\n".replace("\n", newline).encode(encoding), "book.txt")
    return [(line.turn, line.speaker, line.addressees) for line in read_dialogue(book).lines]


@given(
    paragraphs=st.lists(st.sampled_from(PARAGRAPHS), min_size=3, max_size=14),
    marks=st.sampled_from(MARKS),
    width=st.sampled_from([0, 40, 72]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    dash=st.sampled_from(["—", "--"]),
)
def test_wrapping_encoding_and_marks_change_no_speaker(paragraphs, marks, width, encoding, newline, dash):
    expected = speakers(paragraphs)
    assert expected[0][1].startswith("Ada")
    assert speakers(paragraphs, marks, width, encoding, newline, dash) == expected


PIECES = [
    *"\"'“”‘’—_.,?: ",
    "\n\n",
    " Ada",
    " said",
    " Mr.",
    " Hale",
    " I",
    " he",
    " the",
    " man",
    " St.",
    " de",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), min_size=1, max_size=3))
def test_any_text_gives_consistent_records(make_book, chapters):
    book = make_book(*chapters)
    dialogue = read_dialogue(book)
    cast = {one.character_id: one.name for one in dialogue.characters}
    assert len(set(cast.values())) == len(dialogue.characters)
    for line in dialogue.lines:
        chapter = book.chapters[line.chapter - 1]
        assert chapter.start <= line.start < line.end <= chapter.end
        assert line.text == book.text[line.start : line.end]
        assert line.speaker == cast.get(line.speaker_id)
        assert line.speaker not in line.addressees
    assert {mention.character_id for mention in dialogue.mentions} <= set(cast)
