from hypothesis import given
from hypothesis import strategies as st

from avatar.extractors.chunks import make_chunks
from avatar.schemas.book import Book, Chapter


@given(st.lists(st.integers(1, 1300), min_size=1, max_size=3))
def test_chunks_are_400_words_overlap_by_80_and_miss_none(lengths):
    text, chapters = "", []
    for number, length in enumerate(lengths, 1):
        body = " ".join(f"c{number}w{word}" for word in range(length))
        chapters.append(Chapter(chapter=number, title="", start=len(text), end=len(text) + len(body)))
        text += body + "\n\n"
    chunks = make_chunks(Book(title="", text=text, chapters=chapters), [])
    for number, length in enumerate(lengths, 1):
        words = [f"c{number}w{word}" for word in range(length)]
        expected = [words[start : start + 400] for start in range(0, max(length - 80, 1), 320)]
        assert [chunk.text.split() for chunk in chunks if chunk.chapter == number] == expected
