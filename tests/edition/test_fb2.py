import pytest
from edition.soundness import share_read
from edition.typesetting import bodies, fb2, prose, titles, zipped
from hypothesis import given
from hypothesis import strategies as st

from avatar.extractors.edition import fb2 as fb2_reader
from avatar.extractors.edition import read_book
from avatar.schemas.errors import AvatarError

STORY = [
    "Паром стоял у берега, и старый перевозчик не хотел никого везти до самого утра.",
    "Утром пришла телега с репой, а за нею и мельник со своей собакой.",
]


def section(title, *paragraphs, inner=""):
    lines = "".join(f"<p>{line}</p>" for line in title)
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    return f"<section>{f'<title>{lines}</title>' * bool(title)}{text}{inner}</section>"


WHOLE = fb2(section(["1"], "Ada came home.") + section(["2"], "She left.")).encode()


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_parts_verse_and_notes(encoding, is_zipped):
    poem = "<poem><stanza><v>Течёт река,</v> <v>Плывёт паром.</v></stanza></poem>"
    first = section(["Глава 1", "Паром"], f'{STORY[0]}<a x:href="#n1" type="note">[1]</a>', inner=poem)
    second = section(["Глава 2"], f"<emphasis>Да</emphasis>&nbsp;& нет. {STORY[1]}")
    notes = '<section id="n1"><title><p>1</p></title><p>Виноват мельник.</p></section>'
    data = fb2(section(["Часть первая"], inner=first + second), notes).encode(encoding)
    book = read_book(zipped({"a/b.FB2": data, "readme.txt": "x"}) if is_zipped else data, "book")
    assert (book.title, book.author, titles(book)) == ("The Ferry", "Ada Wren", ["Глава 1: Паром", "Глава 2"])
    assert bodies(book) == [f"{STORY[0]}\n\nТечёт река,\nПлывёт паром.", f"_Да_ & нет. {STORY[1]}"]
    assert "Виноват" not in book.text and "miller" not in book.text


@given(st.lists(st.integers(1, 5), min_size=2, max_size=6), st.sampled_from(["Chapter {}", "{}", "Ada", ""]))
def test_every_section_is_a_chapter_with_all_its_words(sizes, title):
    story = [prose(n, size + 3) for n, size in enumerate(sizes)]
    sections = (section([title.format(n)] * bool(title), *each) for n, each in enumerate(story, 1))
    assert bodies(read_book(fb2("".join(sections)).encode(), "a")) == ["\n\n".join(each) for each in story]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (WHOLE[:-150], "cut off"),
        (fb2("<section>" * 220 + "</section>" * 220).encode(), "nests more than"),
        (zipped({"a.fb2": WHOLE, "b.fb2": WHOLE}), "holds 2 books"),
        (zipped({"a.fb2": "<html><body>Not found</body></html>"}), "no FictionBook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(data, cause):
    with pytest.raises(AvatarError, match=cause):
        read_book(data, "book")


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_EPUB_DOCUMENTS"])
def test_limits_are_enforced(monkeypatch, limit):
    monkeypatch.setattr(fb2_reader, limit, 1)
    with pytest.raises(AvatarError, match="more than"):
        read_book(zipped({"a.fb2": WHOLE}), "book")


def test_an_entity_of_the_files_own_is_not_expanded():
    declared = WHOLE.replace(b"?>", b'?><!DOCTYPE FictionBook [<!ENTITY who "Owen">]>').replace(
        b"She", b"&who;"
    )
    assert bodies(read_book(declared, "book"))[1] == "&who; left."


def test_a_damaged_file_is_read_or_refused():
    def damaged(place, noise, cut):
        return WHOLE[:place] + noise + WHOLE[place + cut :]

    files = st.builds(damaged, st.integers(0, len(WHOLE)), st.binary(max_size=4), st.integers(0, 9))
    assert 0 < share_read(files, 100) < 1
