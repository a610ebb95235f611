"""Small books, read as the pipeline would read them."""

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book
from avatar.extractors.hearsay import with_hearsay
from avatar.extractors.notes.digest import Digester
from avatar.extractors.notes.passages import unread_passages
from avatar.extractors.notes.reader import read_passages
from avatar.extractors.scenes import find_scenes


def read(content):
    book = read_book(content, "story.txt")
    dialogue = read_dialogue(book)
    return AnnotatedBook(book, dialogue, with_hearsay(book, dialogue, find_scenes(book, dialogue)))


def story(*chapters):
    return read("\n\n\n".join(f"CHAPTER {n}\n\n\n{body}" for n, body in enumerate(chapters, 1)).encode())


def digested(annotated, model):
    """The knowledge, summaries and drops of the `read` stage."""
    unread = list(unread_passages(annotated, []))
    readings = [reading for _, reading in read_passages(annotated, unread, model)] if model else []
    return Digester(annotated).digest(readings, unread[len(readings) :], model)
