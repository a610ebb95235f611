"""Folds notes into a few sentences: a chapter's summary, or what a chapter was to one character."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

from pydantic import BaseModel

from avatar.extractors.notes.checks import LONGEST, tidy
from avatar.extractors.notes.people import People, ids_in
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.schemas.model import LanguageModel, Message, Request, Sentence
from avatar.schemas.notes import ChapterSummary, Note, SceneNotes
from avatar.schemas.profile import Claim
from avatar.templates import render
from avatar.text.prose import stems, words

LEAST_SUPPORT = 0.8  # of a sentence's words, in the notes that it cites
MOST_CITED = 2
MOST_OVERLAP = 0.7  # of the outcome's words with the summary's


class Summary(BaseModel):
    summary: Sentence
    outcome: Sentence


def fitting(notes: Sequence[Note], model: LanguageModel) -> list[Note]:
    """All, or as many as half the budget holds, spread over the chapter and with its end."""
    tokens = sum(model.count_tokens(note.text) + 2 for note in notes)
    return list(notes[:: -ceil(2 * tokens / model.budget)][::-1])


class Retelling:
    """Some notes as a model is shown them, and the checks on what it writes from them."""

    def __init__(
        self,
        people: People,
        notes: Sequence[Note],
        chapter: int,
        dropped: Counter[str],
        lead: str | None = None,
    ) -> None:
        self.people, self.notes, self.chapter, self.dropped = people, notes, chapter, dropped
        self.pseudonyms = Pseudonyms(people, chapter)
        if lead:  # named first, so that every prompt about them opens alike
            self.pseudonyms.of(lead)
        self.shown = self.pseudonyms.hidden(notes)

    def claim(self, written: str, least: float = LEAST_SUPPORT) -> Claim | None:
        """With the passages of the notes that bear it out; None if they do not."""
        text, terms = tidy(self.pseudonyms.restored(written)), self._terms(written)
        named = ids_in(self.people.marked(text, self.chapter, set(self.pseudonyms.given)))
        # Only a note that names its subject can bear a sentence out, or deeds pass from one to another.
        subject = {self.people.annotated.cast[key].name for key in named[:1]}
        cited = self._nearest(terms, [note for note in self.notes if subject <= {*note.people}] or self.notes)
        held = {term for note in cited for term in stems(note.text)}
        if not terms or len(text) > LONGEST or len(words(text)) < 3:
            fault = "empty or rambling"
        elif self.people.annotated.names.unmet(text, self.chapter) or not {*named} <= {
            *self.pseudonyms.given
        }:
            fault = "names someone or something that the notes do not"
        elif len(terms & held) < least * len(terms):
            fault = "strays from the notes"
        else:
            evidence = sorted({note.evidence for note in cited}, key=lambda each: each.start)
            return Claim(description=text, from_chapter=self.chapter, evidence=evidence)
        self.dropped[fault] += 1
        return None

    def events(self, answer: Summary | None) -> list[Claim]:
        """A sentence that fails gives way to the note most like it. With no answer, the ends stand."""
        if answer:
            texts = answer.summary, answer.outcome
            first, last = (
                self.claim(t) or as_claim(self._nearest(self._terms(t), self.notes)[0]) for t in texts
            )
        else:
            first, last = as_claim(self.notes[0]), as_claim(self.notes[-1])
        told, ending = ({*stems(each.description or "")} for each in (first, last))
        return [first, last] if len(told & ending) < MOST_OVERLAP * min(len(told), len(ending)) else [first]

    def _terms(self, written: str) -> set[str]:
        return {*stems(written)} - {*stems(" ".join(self.pseudonyms.given.values()))}

    @staticmethod
    def _nearest(terms: set[str], notes: Sequence[Note]) -> list[Note]:
        """Those that hold most of the words between them; the last note, if none holds any."""
        cited: list[Note] = []
        while len(cited) < MOST_CITED:
            best = max(reversed(notes), key=lambda note: len(terms & {*stems(note.text)}))
            if cited and not terms & {*stems(best.text)}:
                break
            cited.append(best)
            terms = terms - {*stems(best.text)}
        return cited


def as_claim(note: Note) -> Claim:
    return Claim(description=note.text, from_chapter=note.evidence.chapter, evidence=[note.evidence])


def summarise_chapters(
    people: People, rows: Sequence[SceneNotes], model: LanguageModel | None, dropped: Counter[str]
) -> list[ChapterSummary]:
    by_chapter: dict[int, list[Note]] = defaultdict(list)
    for row in rows:
        by_chapter[row.chapter] += (note for note in row.notes if note.kind != "fact")
    chapters = [
        Retelling(people, fitting(notes, model) if model else notes, chapter, dropped)
        for chapter, notes in by_chapter.items()
        if notes
    ]
    system = Message("system", render(__file__, "summarise"))
    requests = [Request([system, Message("user", each.shown)], Summary, 140) for each in chapters]
    answers = dict(model.fill_each(requests)) if model else {}
    return [
        ChapterSummary(
            chapter=each.chapter,
            summary=" ".join(claim.description or "" for claim in claims),
            evidence=list(dict.fromkeys(place for claim in claims for place in claim.evidence)),
        )
        for number, each in enumerate(chapters)
        for claims in [each.events(answers.get(number))]
    ]
