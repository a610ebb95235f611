"""The first step of a turn: the message's language, what it is after, and what it refers to."""

import re

from avatar.llm.base import Backend
from avatar.runtime.danger import assess
from avatar.runtime.record import TurnRecord
from avatar.schemas.dialogue import Character
from avatar.store.classifier import OTHER, classifier
from avatar.story.view import View
from avatar.text.language import ENGLISH, detect_language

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
    record.language = detect_language(record.message)
    foreign = record.language != ENGLISH
    record.intent = intent_of(record.message, foreign=foreign)
    if record.speaker:  # a character's trouble, or doubt, is a story
        record.intent = OTHER if record.intent == "asks_if_real" else record.intent
    elif (verdict := assess(record.message, model, foreign=foreign)) == "danger":
        record.intent = "distress"
    else:
        record.acted = verdict == "acted"
    name = view.story.names.of(me, view.position)
    # The book says "Ada", where the user says "you".
    record.query = _YOU.sub(lambda you: name + "'s" * (you[1] == "r"), record.message)[:LONGEST_QUERY]
    record.people = [each for each in view.mentioned(record.message) if each != me]
    if record.history and record.intent in ("follow_up", "asks_who_knows"):
        last = record.history[-1]
        earlier = last.details.get("query") or last.user_text
        if record.intent == "follow_up" or len(record.message.split()) <= 5:
            record.query = f"{earlier[-LONGEST_QUERY // 2 :]} {record.query}"
            record.people = record.people or [each for each in view.mentioned(earlier) if each != me]


def intent_of(message: str, *, foreign: bool) -> str:
    scores = classifier(__file__, "messages", foreign=foreign).scores([message])
    return next((label for label, least in THRESHOLDS.items() if scores[label] >= least), OTHER)
