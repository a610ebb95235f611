"""Introductions, afterwords, previews and dated entries."""

import pytest
from edition.typesetting import bodies, docx, epub_files, fb2, prose, read, titles, zipped

from avatar.extractors.edition import read_book

STORY = [(f"Chapter {n}", prose(n, 8)) for n in (1, 2, 3)]
BODIES = ["\n\n".join(paragraphs) for _, paragraphs in STORY]
NARRATED = [
    "I was eleven when Owen first rowed me over the river, and I have not trusted water since.",
    "Ada says that I should set it all down before my memory goes, so I have bought a bottle of ink.",
]
AUTHORS = [
    "I began this novel in a wet spring, with no notion of who Ada or Owen might turn out to be.",
    "For this edition I have mended a few slips that readers were kind enough to point out to me.",
]
ELSEWHERE = [
    "Halvard had been dead for a week when he came for his boots.",
    "“They are not ready,” said Wenna.",
]


def as_text(sections, space="\n\n"):
    return "".join(f"{space}{title}\n\n" + "\n\n".join(paragraphs) + "\n\n" for title, paragraphs in sections)


def in_every_format(sections):
    html = [f"<h2>{title}</h2>" + "".join(f"<p>{each}</p>" for each in text) for title, text in sections]
    contents = "".join(
        f'<li><a href="text/part%20{n}.xhtml">{title}</a></li>' for n, (title, _) in enumerate(sections)
    )
    fiction = "".join(
        f"<section>{each.replace('<h2>', '<title><p>').replace('</h2>', '</p></title>')}</section>"
        for each in html
    )
    files = [
        as_text(sections).encode(),
        as_text(sections, space="").encode(),
        as_text([(f"# {title}", text) for title, text in sections], space="").encode(),
        "".join(html).encode(),
        zipped(epub_files(html, contents)),
        fb2(fiction).encode(),
        docx([each for title, text in sections for each in [("H", title), *(("P", line) for line in text)]]),
    ]
    return [read_book(data, "book") for data in files]


@pytest.mark.parametrize("name", ["Introduction", "FOREWORD"])
def test_an_introduction_is_story_if_a_character_tells_it(name):
    for book in in_every_format([(name, NARRATED), *STORY]):
        assert (titles(book)[0], bodies(book)) == (name, ["\n\n".join(NARRATED), *BODIES])
    for book in in_every_format([(name, AUTHORS), *STORY]):
        assert bodies(book) == BODIES


def test_an_afterword_is_story_if_it_goes_on_with_it():
    for book in in_every_format([*STORY, ("Afterword", NARRATED)]):
        assert bodies(book) == [*BODIES, "\n\n".join(NARRATED)]
    for book in in_every_format([*STORY, ("Afterword", AUTHORS)]):
        assert bodies(book) == BODIES


@pytest.mark.parametrize(
    "tail",
    [
        AUTHORS,
        ["THE END", "This story began as a joke that my daughter told."],
        ["Thank you so much for reading. It took me two winters.", "See you next time!"],
        ["* * *", "The weir is a real place.", "Thank you for reading! Please leave a review.", "A. W."],
        ["\n\nThe sequel is available now from all good bookshops."],
    ],
)
def test_an_afterword_with_no_heading_is_left_out(tail):
    book = read(as_text(STORY) + "\n\n".join(tail))
    assert bodies(book) == BODIES
    assert "back matter" in [each.reason for each in book.left_out]


def test_a_last_scene_stays_and_so_does_a_novelists_own_story():
    assert bodies(read(as_text(STORY) + "\n\n".join(["* * *", *NARRATED])))[-1].endswith("ink.")
    writer = [(title, [*AUTHORS, *text]) for title, text in STORY]
    assert bodies(read(as_text(writer) + "\n\n".join(["* * *", *AUTHORS])))[-1].endswith("to me.")


@pytest.mark.parametrize(
    "preview",
    [
        [("Excerpt from The Late Customer", ELSEWHERE)],
        [("Also by Ada Wren", ELSEWHERE * 5)],
        [("Sneak Peek: The Late Customer", ELSEWHERE)],
        [("Turn the page for the first chapter of Ada Wren’s next book", []), ("Chapter One", ELSEWHERE)],
        [("Coming Next Spring", ["THE LATE CUSTOMER"]), ("Prologue", ELSEWHERE), ("Chapter 1", ELSEWHERE)],
        [("An Excerpt from The Late Customer", []), ("Chapter 1", ELSEWHERE), ("Chapter 2", ELSEWHERE)],
        [
            ("About the Author", ["She lives by a river."]),
            ("The Late Customer", []),
            ("Chapter 1", ELSEWHERE),
        ],
    ],
    ids=lambda sections: sections[0][0][:12],
)
def test_a_preview_is_left_out_in_every_format(preview):
    for book in in_every_format([*STORY, *preview]):
        assert bodies(book) == BODIES


@pytest.mark.parametrize(
    "more",
    [
        [("Extract from the Ferryman’s Log", prose(4, 5))],
        [("Part Two", []), ("Chapter 1", prose(4, 5))],
        [("A Preview of Winter", prose(4, 5)), ("Chapter 4", prose(5, 2))],
    ],
    ids=lambda sections: sections[0][0][:12],
)
def test_what_only_looks_like_a_preview_stays(more):
    assert prose(4, 5)[-1] in "".join(bodies(read(as_text([*STORY, *more]))))


@pytest.mark.parametrize(
    "dates",
    [
        ["3 May", "4 May. At sea.", "9 June"],
        ["Monday, March 3rd, 1897.", "Tuesday evening", "Friday the 7th"],
        ["1897-05-03", "1897-05-04", "1897-06-09"],
        ["3/5/97", "4/5/97", "9/6/97"],
        ["Whitby, Aug. 5th, 17—", "The Mill, near York, Sept. 2, 17—", "October 1799"],
        ["1. Mai 1897", "2. Mai 1897", "9. Juni 1897"],
        ["1897년 5월 3일", "5월 4일 화요일", "6월 9일"],
    ],
    ids=lambda dates: dates[0],
)
def test_dates_head_the_entries_of_a_diary(dates):
    for book in in_every_format([(date, text) for date, (_, text) in zip(dates, STORY, strict=True)]):
        assert (titles(book), bodies(book), book.warnings) == (dates, BODIES, [])


def test_a_date_may_open_its_entrys_first_paragraph():
    entries = [f"_May {day}._—{body}" for day, body in enumerate(BODIES, 1)]
    book = read("THE FERRY\n\n" + "\n\nMay 9 was far off.\n\n".join(entries))
    assert titles(book) == ["May 1", "May 2", "May 3"] and bodies(book)[-1] == entries[-1]


def test_letters_start_at_their_address_and_keep_their_signature():
    letters = [f"Dear Owen,\n\n{body}\n\nYours ever,\n\nAda" for body in BODIES]
    book = read(
        "".join(f"To Owen Pell\n\n{day} May 1897\n\n{each}\n\n" for day, each in enumerate(letters, 1))
    )
    assert (titles(book), bodies(book)) == ([f"To Owen Pell {day} May 1897" for day in (1, 2, 3)], letters)


def test_a_preview_after_chapters_that_have_no_numbers():
    story = [(title, prose(title, 8)) for title in ("The Mill", "The Weir", "A Preview of Winter")]
    book = read(as_text([*story, ("Coming Soon", []), ("Chapter 1", ELSEWHERE), ("Chapter 2", ELSEWHERE)]))
    assert bodies(book) == ["\n\n".join(text) for _, text in story]


def test_a_plain_sentence_may_announce_the_preview():
    preview = ["Ada returns in The Weir, coming next spring.", "Chapter 1", prose(9, 1)[0]]
    assert bodies(read(as_text(STORY) + "\n\n".join(preview))) == BODIES
