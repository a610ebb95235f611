"""Small books, read as the pipeline would read them."""

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book
from avatar.extractors.profile import make_profile
from avatar.extractors.profile.portraits import PortraitWriter
from avatar.extractors.reading.graph import make_graph
from avatar.extractors.reading.notes import make_notes, make_summaries
from avatar.extractors.reading.reader import Reader
from avatar.extractors.reading.scenes import make_scenes
from avatar.schemas.reading import Reading


def annotate(book, reading, corrections=None, review=True):
    dialogue = read_dialogue(book, corrections, (), reading, review=review)
    return AnnotatedBook(book, dialogue, make_scenes(book, dialogue, reading))


def read(content):
    return annotate(read_book(content, "story.txt"), Reading())


def story(*chapters):
    return read("\n\n\n".join(f"CHAPTER {n}\n\n\n{body}" for n, body in enumerate(chapters, 1)).encode())


class ReadBy:
    """A book's tables, once a model has read it."""

    def __init__(self, model, draft, corrections=None, review=True):
        reader = Reader(draft.book, draft.dialogue, draft.scenes, model)
        self.reading = Reading(dict(reader.read([each.chapter for each in draft.book.chapters], {})))
        self.book = annotate(draft.book, self.reading, corrections, review)
        rows = make_notes(self.book, self.reading)
        self.notes = [note for row in rows for note in row.notes]
        self.summaries = make_summaries(self.book, rows, self.reading)
        self.facts = make_graph(self.book, self.reading, rows)

    def profile(self, name, model=None):
        character = self.book.cast[self.book.ids[name]]
        if model:
            writer = PortraitWriter(self.book, self.notes, character, model)
            self.reading.portraits += writer.draw(writer.chapters(len(self.reading.chapters)))
        return make_profile(self.book, self.reading, self.notes, self.facts, character, "book")
