import tomllib
from pathlib import Path

import pytest
from edition.typesetting import bodies, read, titles, typeset

LAYOUTS = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("width", [45, 70, 100_000])
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_chapter_holds_its_story_and_no_other_prose(name, width):
    layout = LAYOUTS[name]
    text, chapters = typeset(layout["text"], width)
    book = read(text)
    assert titles(book) == layout["titles"]
    for body, paragraphs in zip(bodies(book), chapters, strict=True):
        assert [paragraph for paragraph in body.split("\n\n") if len(paragraph) > 250] == paragraphs
        assert not any(words in body for words in layout.get("absent", []))
