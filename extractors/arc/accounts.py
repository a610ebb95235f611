"""Asks the model what each chapter was to a character, from the notes that they can know."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import create_model

from avatar.console import progress
from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.judge import Judge
from avatar.extractors.notes.people import People
from avatar.extractors.notes.summaries import Retelling, Summary, fitting
from avatar.schemas.dialogue import Character
from avatar.schemas.model import Message, Request, Sentence
from avatar.schemas.notes import Note, sure_events
from avatar.schemas.profile import Claim, Emotion
from avatar.templates import render
from avatar.text.names import is_somebody
from avatar.text.prose import slug

FEELS: dict[Emotion, str] = {
    "joy": "happy",
    "trust": "grateful",
    "fear": "afraid",
    "surprise": "astonished",
    "sadness": "sad",
    "disgust": "disgusted",
    "anger": "angry",
    "anticipation": "eager",
}
WARMTH = {
    "loves": 1.0,
    "likes": 0.6,
    "respects": 0.4,
    "pities": 0.2,
    "is indifferent to": 0.0,
    "distrusts": -0.5,
    "dislikes": -0.7,
    "fears": -0.7,
}
MOST_PEOPLE = 3
LEAST_NOTES = 2  # on a pair, for an attitude


@dataclass(frozen=True)
class Account:
    events: list[Claim]
    wants: Claim | None = None
    feels: Claim | None = None
    emotion: Emotion | None = None
    attitudes: tuple[
        tuple[str, str, Note], ...
    ] = ()  # the other's name, a key of WARMTH, and a note on the two


def write_accounts(judge: Judge, me: Character, learned: Mapping[int, Sequence[Note]]) -> dict[int, Account]:
    people = People(judge.annotated)
    chapters = [
        Retelling(people, fitting(events, judge.model), chapter, judge.dropped, judge.infer, me.character_id)
        for chapter, notes in sorted(learned.items())
        if (events := sure_events(notes))
    ]
    company = [_company(judge.annotated, me, each.notes) for each in chapters]
    requests = [_request(each, me, others) for each, others in zip(chapters, company, strict=True)]
    accounts = {}
    with progress(f"Following {me.name}", len(requests)) as advance:
        for number, answer in judge.model.fill_each(requests):
            accounts[chapters[number].chapter] = _account(chapters[number], answer, company[number], me)
            advance()
    return accounts


def _company(annotated: AnnotatedBook, me: Character, notes: Sequence[Note]) -> list[str]:
    counts = Counter(
        name for note in notes if me.name in note.people for name in note.people if name != me.name
    )
    often = (name for name, count in counts.most_common() if count >= LEAST_NOTES)
    return [name for name in often if is_somebody(annotated.cast[annotated.ids[name]])][:MOST_PEOPLE]


def _request(chapter: Retelling, me: Character, company: Sequence[str]) -> Request[Any]:
    fields: dict[str, Any] = {}
    for other in company:  # before the feelings, or a sad chapter reads as dislike of everyone in it
        name = slug(chapter.pseudonyms.of(chapter.people.annotated.ids[other])).replace("-", "_")
        fields[f"is_fond_of_{name}"] = (Literal["yes", "no"], ...)
        fields[f"toward_{name}"] = (Literal[tuple(WARMTH)], ...)
    fields |= {"wants": (Sentence, ...), "feels": (Sentence, ...)}
    fields["emotion"] = (Literal[tuple(FEELS.values())], ...)
    name = chapter.pseudonyms.of(me.character_id)
    system = render(__file__, "snapshot", name=name, emotions=FEELS.values(), attitudes=WARMTH)
    messages = [Message("system", system), Message("user", chapter.shown)]
    return Request(messages, create_model("Snapshot", __base__=Summary, **fields), 330)


def _account(chapter: Retelling, answer: Any, company: Sequence[str], me: Character) -> Account:
    events = chapter.events(answer)
    if answer is None:
        return Account(events)
    fond, toward = (
        [value for field, value in answer if field.startswith(each)] for each in ("is_fond_of_", "toward_")
    )
    attitudes = [_attitude(each == "yes", word) for each, word in zip(fond, toward, strict=True)]
    shown = [[note for note in chapter.notes if {me.name, other} <= {*note.people}][-1] for other in company]
    wants, feels = (chapter.claim(text, is_guess=True) for text in (answer.wants, answer.feels))
    emotion = next(name for name, word in FEELS.items() if word == answer.emotion)
    return Account(events, wants, feels, emotion, tuple(zip(company, attitudes, shown, strict=False)))


def _attitude(is_fond: bool, chosen: str) -> str:
    """A small model's yes or no is far sounder than its pick among many words, so that settles a clash."""
    if is_fond:
        return chosen if WARMTH[chosen] > WARMTH["pities"] else "likes"
    return chosen if WARMTH[chosen] < WARMTH["likes"] else "is indifferent to"
