"""Folds notes into a few sentences: a chapter's summary, or what a chapter was to one character."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

from pydantic import BaseModel

from avatar.extractors.notes.checks import LONGEST, tidy
from avatar.extractors.notes.clauses import split
from avatar.extractors.notes.entailment import BEYOND_DOUBT, Infer, support
from avatar.extractors.notes.people import People, ids_in
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.schemas.model import LanguageModel, Message, Request, Sentence
from avatar.schemas.notes import ChapterSummary, Note, SceneNotes, sure_events
from avatar.schemas.profile import Claim
from avatar.templates import render
from avatar.text.prose import stems, words

LEAST_WORDS = 0.4  # of a sentence's, in the notes that it cites
MOST_CITED = 3
MOST_OVERLAP = 0.7  # of two sentences' words


class Summary(BaseModel):
    summary: Sentence
    discovery: Sentence
    outcome: Sentence


def fitting(notes: Sequence[Note], model: LanguageModel) -> list[Note]:
    """All, or as many as half the budget holds, spread over the chapter, with its end and any unmasking."""
    tokens = sum(model.count_tokens(note.text) + 2 for note in notes)
    spread = notes[:: -ceil(2 * tokens / model.budget)]
    return [note for note in notes if note.unmasks or note in spread]


class Retelling:
    """Some notes as a model is shown them, and the checks on what it writes from them."""

    def __init__(
        self,
        people: People,
        notes: Sequence[Note],
        chapter: int,
        dropped: Counter[str],
        infer: Infer,
        lead: str | None = None,
    ) -> None:
        self.people, self.notes, self.chapter, self.dropped = people, notes, chapter, dropped
        self.infer, self.pseudonyms = infer, Pseudonyms(people, chapter)
        if lead:  # named first, so that every prompt about them opens alike
            self.pseudonyms.of(lead)
        self.shown = self.pseudonyms.hidden(notes)

    def claim(self, written: str, *, is_guess: bool = False) -> Claim | None:
        """With the passages of the notes that bear it out; None if they do not. A guess need not follow."""
        written = written if is_guess else split(tidy(written), self.people.pattern)[0]
        text, terms = tidy(self.pseudonyms.restored(written)), self._terms(written)
        named = ids_in(self.people.marked(text, self.chapter, set(self.pseudonyms.given)))
        cited = self._nearest(terms, self.notes) if is_guess else self._source(written)
        held = {term for note in cited for term in stems(note.text)}
        if not terms or len(text) > LONGEST or len(words(text)) < 3:
            fault = "empty or rambling"
        elif self.people.annotated.names.unmet(text, self.chapter) or not {*named} <= {
            *self.pseudonyms.given
        }:
            fault = "names someone or something that the notes do not"
        elif not is_guess and (not cited or len(terms & held) < LEAST_WORDS * len(terms)):
            fault = "strays from the notes"
        else:
            evidence = sorted({note.evidence for note in cited}, key=lambda each: each.start)
            return Claim(description=text, from_chapter=self.chapter, evidence=evidence)
        self.dropped[fault] += 1
        return None

    def events(self, answer: Summary | None) -> list[Claim]:
        """In story order. A note stands in for a sentence that fails, or for two that retell it.

        With no answer, the first and last notes stand. So does one that unmasks somebody.
        """
        texts = (
            [text for text in (answer.summary, answer.discovery, answer.outcome) if text] if answer else []
        )
        sources = [self._nearest(self._terms(text), self.notes)[0] for text in texts]
        claims = [
            claim if claim and sources.count(note) == 1 else self._gist(note)
            for claim, note in zip(map(self.claim, texts), sources, strict=True)
        ]
        claims = claims or [self._gist(self.notes[0]), self._gist(self.notes[-1])]
        unmaskings = [note for note in self.notes if note.unmasks]
        kept: list[Claim] = []
        for claim in [*claims[:1], *map(as_claim, unmaskings[-1:]), *claims[1:]]:
            if not any(_repeats(claim, each) for each in kept):
                kept.append(claim)
        return sorted(kept, key=lambda claim: claim.evidence[0].start)

    def _gist(self, note: Note) -> Claim:
        """Only the main clause, since about half of those that trail it are wrong."""
        return as_claim(note).model_copy(update={"description": split(note.text, self.people.pattern)[0]})

    def _source(self, written: str) -> list[Note]:
        """The one note that entails a sentence, if any. One made of two notes says what neither does."""
        source = self._nearest(self._terms(written), self.notes)[:1]
        return source if support(self.infer, self.pseudonyms.hidden(source), written) >= BEYOND_DOUBT else []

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


def _repeats(claim: Claim, earlier: Claim) -> bool:
    new, old = ({*stems(each.description or "")} for each in (claim, earlier))
    return len(new & old) >= MOST_OVERLAP * min(len(new), len(old))


def as_claim(note: Note) -> Claim:
    return Claim(description=note.text, from_chapter=note.evidence.chapter, evidence=[note.evidence])


def summarise_chapters(
    people: People,
    rows: Sequence[SceneNotes],
    model: LanguageModel | None,
    dropped: Counter[str],
    infer: Infer,
) -> list[ChapterSummary]:
    by_chapter: dict[int, list[Note]] = defaultdict(list)
    for row in rows:
        by_chapter[row.chapter] += row.notes
    chapters = [
        Retelling(people, fitting(notes, model) if model else notes, chapter, dropped, infer)
        for chapter, written in by_chapter.items()
        if (notes := sure_events(written))
    ]
    system = Message("system", render(__file__, "summarise"))
    requests = [Request([system, Message("user", each.shown)], Summary, 190) for each in chapters]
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
