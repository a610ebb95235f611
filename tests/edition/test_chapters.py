"""Small books, numerals, warnings and --heading."""

import pytest
from edition.typesetting import bodies, prose, read, titles, typeset

from avatar.extractors.edition.headings import parse_heading
from avatar.schemas.errors import AvatarError


@pytest.mark.parametrize("gap", ["\n\n", "\n\n\n"])
def test_contents_above_indented_headings(gap):
    book = read(
        f"CONTENTS\n\n  Chapter 1\n\n  Chapter 2{gap}"
        f"  Chapter 1\n\nAda came home at dusk.{gap}  Chapter 2\n\nShe left at dawn.\n"
    )
    assert titles(book) == ["Chapter 1", "Chapter 2"]
    assert bodies(book) == ["Ada came home at dusk.", "She left at dawn."]


@pytest.mark.parametrize("gap", ["\n\n", "\n\n\n"])
def test_unnumbered_stories(gap):
    book = read(
        f"CONTENTS\n\nThe Tin Kettle\nA Wet Sunday{gap}"
        f"THE TIN KETTLE\n\nIt sang all night.{gap}A WET SUNDAY\n\nNobody called.\n"
    )
    assert titles(book) == ["THE TIN KETTLE", "A WET SUNDAY"]
    assert bodies(book) == ["It sang all night.", "Nobody called."]


@pytest.mark.parametrize("joint", ["\n", "\n\n"])
def test_chapters_of_one_word(joint):
    book = read(joint.join(["Chapter 1", "Rain.", "Chapter 2", "“No!”", "Chapter 3", "Ada left."]))
    assert bodies(book) == ["Rain.", "“No!”", "Ada left."]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("CHAPTER XLIX.", 49),
        ("Chapter Twenty-One", 21),
        ("CHAPTER THE THIRTY SECOND", 32),
        ("Chapter One Hundred and Seventeen", 117),
        ("THE 3RD CHAPTER", 3),
        ("Chapter Sixteen: Sixty Eels", 16),
        ("§ 7 Of Eels", 7),
        ("Chapitre IV", 4),
        ("I'LL GO", None),
        ("I said nothing.", None),
        ("Civil Words", None),
        ("March 3", None),
    ],
)
def test_the_number_of_a_heading(text, number):
    heading = parse_heading(text)
    assert (heading and heading.number) == number


def test_a_book_with_no_headings_is_one_chapter_with_a_warning():
    story = "\n\n".join(prose(1))
    book = read(story)
    assert bodies(book) == [story]
    assert "No chapter headings" in book.warnings[0]


@pytest.mark.parametrize(("numbers", "after"), [((1, 2, 4), 4), ((2, 3, 4), 2)])
def test_a_missing_heading_is_reported(numbers, after):
    text, _ = typeset(" ¶ ".join(f"CHAPTER {number} ¶ STORY" for number in numbers))
    assert f'skip before "CHAPTER {after}"' in read(text).warnings[0]


def test_much_prose_left_out_is_reported():
    text, _ = typeset("PREFACE ¶ ESSAY ¶ CHAPTER I ¶ STORY ¶ CHAPTER II ¶ STORY")
    assert "taken for front matter" in read(text).warnings[0]


def test_a_pattern_overrides_the_headings_found():
    text, chapters = typeset("CHAPTER I ¶ ~ dawn ¶ STORY ¶ CHAPTER II ¶ MORE ¶ ~ dusk ¶ STORY")
    book = read(text, heading="~ ")
    assert titles(book) == ["~ dawn", "~ dusk"]
    assert bodies(book)[1] == "\n\n".join(chapters[1])


@pytest.mark.parametrize("joint", ["\n", "\n\n"])
def test_a_pattern_passes_over_the_contents(joint):
    text, _ = typeset("A river tale. ¶ Day 1 ¶ STORY ¶ Day 2 ¶ STORY")
    assert titles(read(f"Day 1{joint}Day 2\n\n{text}", heading=r"^Day \d+$")) == ["Day 1", "Day 2"]


def test_a_pattern_takes_no_story_for_a_heading():
    first, second, third = prose(1, 3)
    book = read(f"Monday\n{first}\n\n{second}\n\nTuesday. {third}\n\nShe slept.", heading=r"\w+day")
    assert titles(book) == ["Monday", "Tuesday"]
    assert bodies(book) == [f"{first}\n\n{second}", f"Tuesday. {third}\n\nShe slept."]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("Chapter (", "not a regular expression"), ("Canto", "matches no heading"), ("", "matches no heading")],
)
def test_a_bad_pattern_is_refused(pattern, cause):
    with pytest.raises(AvatarError, match=cause):
        read("Chapter 1\n\nAda came home.", heading=pattern)
