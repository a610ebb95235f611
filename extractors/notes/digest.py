"""From readings to all that the book's characters share: notes, summaries, ties and the knowledge graph."""

from collections import Counter
from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.entailment import Infer, infer
from avatar.extractors.notes.graph import make_graph
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.notes.scene_notes import NoteBook, amended_scenes
from avatar.extractors.notes.summaries import summarise_chapters
from avatar.extractors.ties import find_ties
from avatar.extractors.ties.disguises import find_disguises
from avatar.extractors.ties.pairs import votes_on_pairs
from avatar.extractors.ties.votes import votes_in_notes, votes_in_text
from avatar.schemas.model import LanguageModel
from avatar.schemas.notes import ChapterSummary, Reading
from avatar.schemas.record import Span


class Digester:
    def __init__(self, annotated: AnnotatedBook, infer: Infer = infer) -> None:
        self.annotated, self.infer, self.notebook = annotated, infer, NoteBook(annotated, infer)
        self.text_votes = votes_in_text(annotated)

    def digest(
        self, readings: Sequence[Reading], unread: Sequence[Span], model: LanguageModel | None
    ) -> tuple[Knowledge, list[ChapterSummary], Counter[str]]:
        """As far as whole chapters have been read, and with a count of what was dropped.

        With no model, a chapter's first and last notes stand for its summary.
        """
        annotated, people = self.annotated, self.notebook.checker.people
        through = min((each.chapter for each in unread), default=len(annotated.book.chapters) + 1) - 1
        whole = sorted((each for each in readings if each.chapter <= through), key=lambda each: each.start)
        rows, aliases = find_disguises(people, self.notebook.rows(whole), model, self.infer)
        votes = [*self.text_votes, *votes_in_notes(annotated, people, rows), *aliases]
        votes += votes_on_pairs(people, rows, model, self.infer) if model else ()
        scenes, dropped = amended_scenes(annotated, rows), Counter[str]()
        facts = make_graph(annotated, scenes, rows, find_ties(annotated, votes))
        summaries = summarise_chapters(people, rows, model, dropped, self.infer)
        return Knowledge(scenes, rows, facts, through), summaries, dropped + self.notebook.dropped
