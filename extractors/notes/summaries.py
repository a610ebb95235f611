"""Folds notes into a few sentences: a chapter's summary, or what a chapter was to one character."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

from pydantic import BaseModel

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.checks import LONGEST, tidy
from avatar.schemas.model import LanguageModel, Message, Request, Sentence
from avatar.schemas.notes import ChapterSummary, Note, SceneNotes
from avatar.schemas.profile import Claim
from avatar.templates import render
from avatar.text.prose import stems, words

LEAST_SUPPORT = 0.6  # of a sentence's words, in the notes that it cites
MOST_CITED = 3


class Summary(BaseModel):
    summary: Sentence
    outcome: Sentence


def fitting(notes: Sequence[Note], model: LanguageModel) -> list[Note]:
    """All, or as many as half the budget holds, spread over the chapter and with its end."""
    tokens = sum(model.count_tokens(note.text) + 2 for note in notes)
    stride = ceil(2 * tokens / model.budget)
    return list(notes[::-stride][::-1])


def cite(
    annotated: AnnotatedBook,
    text: str,
    notes: Sequence[Note],
    dropped: Counter[str],
    least: float = LEAST_SUPPORT,
) -> Claim | None:
    """A sentence written from notes, with the passages of those that bear it out; None if they do not."""
    text, chapter = tidy(text), max(note.evidence.chapter for note in notes)
    names = {
        *stems(" ".join(word for word in words(text) if annotated.names.is_name(word.removesuffix("'s"))))
    }
    terms, cited = set(stems(text)) - names, list[Note]()
    left = terms | names
    while len(cited) < MOST_CITED:
        best = max(notes, key=lambda note: len((both := left & {*stems(note.text)}) - names) + len(both) / 4)
        if not left & {*stems(best.text)}:
            break
        cited.append(best)
        left -= {*stems(best.text)}
    if not terms or len(text) > LONGEST or len(words(text)) < 3:
        fault = "empty or rambling"
    elif annotated.names.unmet(text, chapter):
        fault = "names someone or something not yet in the book"
    elif not cited or len(terms - left) < least * len(terms):
        fault = "strays from the notes"
    else:
        evidence = sorted({note.evidence for note in cited}, key=lambda each: each.start)
        return Claim(description=text, from_chapter=chapter, evidence=evidence)
    dropped[fault] += 1
    return None


def as_claim(note: Note) -> Claim:
    return Claim(description=note.text, from_chapter=note.evidence.chapter, evidence=[note.evidence])


def retold(
    annotated: AnnotatedBook, answer: Summary | None, notes: Sequence[Note], dropped: Counter[str]
) -> list[Claim]:
    """Where a sentence fails its check, the first or the last note stands in for it."""
    texts = (answer.summary, answer.outcome) if answer else (None, None)
    claims = [
        (text is not None and cite(annotated, text, notes, dropped)) or as_claim(spare)
        for text, spare in zip(texts, (notes[0], notes[-1]), strict=True)
    ]
    return list({claim.description: claim for claim in claims}.values())


def summarise_chapters(
    annotated: AnnotatedBook, rows: Sequence[SceneNotes], model: LanguageModel | None, dropped: Counter[str]
) -> list[ChapterSummary]:
    by_chapter: dict[int, list[Note]] = defaultdict(list)
    for row in rows:
        by_chapter[row.chapter] += (note for note in row.notes if note.kind != "fact")
    chapters = [fitting(notes, model) if model else notes for notes in by_chapter.values() if notes]
    system = Message("system", render(__file__, "summarise"))
    requests = [
        Request([system, Message("user", "\n".join(note.text for note in notes))], Summary, 140)
        for notes in chapters
    ]
    answers = dict(model.fill_each(requests)) if model else {}
    return [
        ChapterSummary(
            chapter=claims[0].from_chapter,
            summary=" ".join(claim.description or "" for claim in claims),
            evidence=list(dict.fromkeys(each for claim in claims for each in claim.evidence)),
        )
        for number, notes in enumerate(chapters)
        for claims in [retold(annotated, answers.get(number), notes, dropped)]
    ]
