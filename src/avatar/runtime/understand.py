"""The first step of a turn: the message's language, what it is after, and what it refers to."""

import re
from contextlib import suppress

from avatar.llm.base import Backend
from avatar.runtime.danger import assess
from avatar.runtime.record import TurnRecord
from avatar.runtime.translation import translate_for
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import ModelError
from avatar.schemas.model import is_capable
from avatar.store.classifier import OTHER, classifier
from avatar.story.view import View
from avatar.text.language import ENGLISH, detect_language
from avatar.text.prose import count_words

# In order of precedence.
THRESHOLDS = {
    "asks_if_real": 0.55,
    "asks_who_knows": 0.45,
    "asks_of_last_time": 0.5,
    "asks_for_recap": 0.55,
    "follow_up": 0.48,
    "asks_of_future": 0.5,
}
LONGEST_QUERY = 400  # characters

_YOU = re.compile(r"\byou(r|rself)?\b(?!['’])", re.IGNORECASE)


def understand(record: TurnRecord, view: View, me: Character, model: Backend | None) -> None:
    record.language = _language(record, view)
    foreign = record.language != ENGLISH
    translation = _translated(record.message, ENGLISH, view, model) if foreign else ""
    record.english = translation or record.message
    record.in_books_language = record.english
    if (books := view.story.language_name) != ENGLISH:
        translated = record.language != books and _translated(record.message, books, view, model)
        record.in_books_language = translated or record.message
    record.intent = intent_of(record.english, foreign=foreign and not translation)
    if record.speaker:  # a character's trouble, or doubt, is a story
        record.intent = OTHER if record.intent == "asks_if_real" else record.intent
    elif (verdict := assess(record.message, model, foreign=foreign)) == "danger":
        record.intent = "distress"
    else:
        record.acted = verdict == "acted"
    _find_matter(record, view, me)


def _language(record: TurnRecord, view: View) -> str:
    """A name or an "ok" does not turn a conversation into English."""
    language = detect_language(record.message, view.story.language)
    if (
        view.story.language != "en"
        and language == ENGLISH
        and record.history
        and count_words(record.message) < 3
    ):
        return str(record.history[-1].details.get("language", ENGLISH))
    return language


def _translated(message: str, language: str, view: View, model: Backend | None) -> str:
    """Empty if the model cannot, since a pointer to help must not wait on one that is down."""
    if model and not model.english_only:
        with suppress(ModelError):
            text = message if is_capable(model) else message[:LONGEST_QUERY]
            return translate_for(view, model, [text], language)[0]
    return ""


def _find_matter(record: TurnRecord, view: View, me: Character) -> None:
    name = view.name_of(me)
    # The book says "Ada", where the user says "you".
    record.query = _YOU.sub(lambda you: name + "'s" * (you[1] == "r"), record.in_books_language)[
        :LONGEST_QUERY
    ]
    record.people = [each for each in view.mentioned(record.in_books_language) if each != me]
    if record.intent == "go_on" and record.people:
        record.intent = "follow_up"
    if not record.history:
        return
    last = record.history[-1]
    earlier = last.details.get("query") or last.user_text
    if record.intent == "go_on":
        record.query = earlier[-LONGEST_QUERY:]
        if ends := [each["end"] for each in last.details.get("sources", [])]:
            was_in_order = last.details.get("intent") in ("go_on", "asks_for_recap")
            record.goes_on_from = max(ends) if was_in_order else ends[0]
    elif record.intent == "follow_up" or (
        record.intent == "asks_who_knows" and len(record.english.split()) <= 5
    ):
        record.query = f"{earlier[-LONGEST_QUERY // 2 :]} {record.query}"
        record.people = record.people or [each for each in view.mentioned(earlier) if each != me]


def intent_of(message: str, *, foreign: bool) -> str:
    scores = classifier(__file__, "messages", foreign=foreign).scores([message])
    goes_on = scores["go_on"] > scores["follow_up"]
    scores["follow_up"] += scores["go_on"]  # a kind of it
    intent = next((label for label, least in THRESHOLDS.items() if scores[label] >= least), OTHER)
    return "go_on" if intent == "follow_up" and goes_on else intent
