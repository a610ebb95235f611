"""The second step of a turn: what the book gives the character to answer with."""

from collections.abc import Collection

from avatar.runtime.record import TurnRecord
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import Profile
from avatar.store.embedding import MULTILINGUAL_MODEL, Embedder
from avatar.story.beliefs import believed_to_know
from avatar.story.retrieval import Retriever
from avatar.story.rules import firing
from avatar.story.soul import people
from avatar.text.language import ENGLISH

KNOWING = {
    "saw": "{} was there, and so knows of it.",
    "told": "{} was not there, but has been told of it.",
    "unaware": "{} was not there and, as far as you know, has not been told of it.",
}


def gather(
    record: TurnRecord, retriever: Retriever, profile: Profile, words: int, off: Collection[str]
) -> None:
    view, foreign = retriever.view, record.language != ENGLISH
    if "recall" not in off:
        named = [each for each in view.mentioned(record.query) if each in (retriever.me, *record.people)]
        record.passages = retriever.find(record.query, words, named[:2], foreign=foreign)
    if "spoilers" not in off:
        record.not_yet_met = view.story.names.later_people(record.message, view.position, profile.name)
    if "rules" not in off:
        embedder = Embedder(MULTILINGUAL_MODEL) if foreign else retriever.search.embedder
        fired = firing(profile.rules, record.message, embedder)
        record.rules = [f"When {rule.trigger}, you {rule.action}." for rule in fired]
    record.beliefs = [line for other in record.people[:2] for line in _attitude(profile, other)]
    if "beliefs" not in off and record.intent == "asks_who_knows":
        record.beliefs += _who_knows(record, retriever)
    if profile.snapshots:
        record.desires = [goal.description for goal in profile.snapshots[-1].goals if goal.description]


def _attitude(profile: Profile, other: Character) -> list[str]:
    stances = (each for each in people(profile) if each.character_id == other.character_id)
    return [each.description for each in stances if each.description]


def _who_knows(record: TurnRecord, retriever: Retriever) -> list[str]:
    """Whether the first person named knows of the best passage, and thinks that the second does."""
    if not record.people or not record.passages:
        return []
    view, scene, (first, *rest) = retriever.view, record.passages[0].scene, record.people
    name = view.shown_names[first.name]
    beliefs = [KNOWING[believed_to_know(view.scenes, scene, retriever.me.name, first.name)].format(name)]
    for second in rest[:1]:
        is_aware = believed_to_know(view.scenes, scene, first.name, second.name) != "unaware"
        thinks = "is aware" if is_aware else "has no reason to think"
        beliefs.append(f"{name} {thinks} that {view.shown_names[second.name]} knows of it.")
    return beliefs
