"""Has a model read a book for its cast and speakers alone, outside any workspace."""

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.reading.reader import Reader
from avatar.extractors.scenes import find_scenes
from avatar.schemas.book import Book
from avatar.schemas.dialogue import Dialogue
from avatar.schemas.model import LanguageModel
from avatar.schemas.reading import Reading


def review_doubtful(book: Book, dialogue: Dialogue, model: LanguageModel) -> Dialogue:
    reader, reading = Reader(book, dialogue, find_scenes(book, dialogue), model), Reading()
    for chapter, read in reader.read([each.chapter for each in book.chapters], {}):
        if isinstance(read, Exception):
            raise read
        reading.chapters[chapter] = read
    return read_dialogue(book, None, dialogue.characters, reading)
