"""Small books, read as the pipeline would read them."""

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book
from avatar.extractors.reading import Reading
from avatar.extractors.scenes import find_scenes
from avatar.extractors.tellings import with_tellings


def read(content):
    book = read_book(content, "story.txt")
    dialogue = read_dialogue(book)
    return Reading(book, dialogue, with_tellings(book, dialogue, find_scenes(book, dialogue)))


def story(*chapters):
    return read("\n\n\n".join(f"CHAPTER {n}\n\n\n{body}" for n, body in enumerate(chapters, 1)).encode())
