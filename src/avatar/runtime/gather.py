"""The second step of a turn: what the book gives the character to answer with."""

from collections.abc import Collection
from dataclasses import dataclass

from avatar.runtime.record import TurnRecord
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import Profile
from avatar.store.classifier import OTHER
from avatar.store.embedding import Embedder
from avatar.story.recap import own_story, shortened
from avatar.story.retrieval import Retrieved, Retriever, within
from avatar.story.rules import firing
from avatar.story.spoilers import Spoilers

RECAP_WORDS = 230  # at least
FUTURE = "asks_of_future"
KNOWING = {
    "saw": "{} was there, and so knows of it.",
    "told": "{} was not there, but has been told of it.",
    "unaware": "{} was not there and, as far as you know, has not been told of it.",
}


@dataclass(frozen=True)
class Gatherer:
    retriever: Retriever
    spoilers: Spoilers
    profile: Profile
    words: int  # of notes and passages
    is_capable: bool
    off: Collection[str]

    def gather(self, record: TurnRecord) -> None:
        view, profile = self.retriever.view, self.profile
        if "recall" not in self.off:
            record.passages = self._with_latest(self._recalled(record), record)
        if "spoilers" not in self.off:
            record.not_yet_met = view.later_people(record.in_books_language, profile.name)
            may_look_ahead = view.position < view.story.end and record.intent in (OTHER, "follow_up", FUTURE)
            if may_look_ahead and view.story.language == "en":  # other books' replies are all checked
                recalled = " ".join(each.shown for each in record.passages)
                record.later_words = self.spoilers.later_answer(
                    record.query, recalled, is_of_future=record.intent == FUTURE
                )
        if "rules" not in self.off:
            fired = firing(profile.rules, record.english, Embedder())
            record.rules = [f"When {rule.trigger}, you {rule.action}." for rule in fired]
        record.beliefs = [line for other in record.people[:2] for line in _attitude(profile, other)]
        if "beliefs" not in self.off and record.intent == "asks_who_knows":
            record.beliefs += _who_knows(record, self.retriever)
        if profile.snapshots:
            record.desires = [goal.description for goal in profile.snapshots[-1].goals if goal.description]

    def _with_latest(self, found: list[Retrieved], record: TurnRecord) -> list[Retrieved]:
        """Inside a chapter, what has just happened. A small model would make any answer of it."""
        if not self.retriever.view.begun or not (self.is_capable or record.intent == "asks_for_recap"):
            return found
        latest = self.retriever.latest(self.words // 2)
        first = min((each.source.start for each in latest), default=self.retriever.view.read_to)
        return [*latest, *(each for each in found if each.source.start < first)]

    def _recalled(self, record: TurnRecord) -> list[Retrieved]:
        retriever, words = self.retriever, self.words
        if record.intent == "asks_for_recap" and (
            recap := _recap(retriever, self.profile, max(words, RECAP_WORDS))
        ):
            return recap
        if record.goes_on_from is not None:
            notes = [] if self.is_capable else within(retriever.notes_after(record.goes_on_from), words)
            return notes or retriever.passages_after(record.goes_on_from, words)
        # In "Does Ada know of the letter?", notes would be found for Ada and not for the letter.
        if not self.is_capable and retriever.is_noted and record.intent != "asks_who_knows":
            return retriever.few_notes(record.query, words)
        named = [
            each
            for each in retriever.view.mentioned(record.query)
            if each in record.people or each.name == retriever.name
        ]
        return retriever.find(record.query, words, named[:2])


def _recap(retriever: Retriever, profile: Profile, words: int) -> list[Retrieved]:
    view = retriever.view
    return [
        Retrieved(source, next(s for s in view.scenes if s.end > source.start), each.text, first_hand=True)
        for each in shortened(own_story(view, profile), words)
        for source in each.evidence[-1:]
    ]


def _attitude(profile: Profile, other: Character) -> list[str]:
    stances = (each for each in profile.relationships if each.character_id == other.character_id)
    return [each.description for each in stances if each.description]


def _who_knows(record: TurnRecord, retriever: Retriever) -> list[str]:
    """Whether the first person named knows of the best note or passage, and thinks that the second does."""
    if not record.people or not record.passages:
        return []
    view, (first, *rest) = retriever.view, record.people
    note, scene = next((each.note for each in record.passages if each.note), None), record.passages[0].scene

    def thought_known(thinker: str, other: str) -> str:
        if note:
            return note.thought_known(thinker, other, view.position)
        return "saw" if {thinker, other} <= {*scene.present} else "unaware"

    name = view.shown_names[first.name]
    beliefs = [KNOWING[thought_known(retriever.name or "", first.name)].format(name)]
    for second in rest[:1]:
        thinks = (
            "has no reason to think" if thought_known(first.name, second.name) == "unaware" else "is aware"
        )
        beliefs.append(f"{name} {thinks} that {view.shown_names[second.name]} knows of it.")
    return beliefs
