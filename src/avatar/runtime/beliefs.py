"""Theory of mind: what a character believes another knows, from who was there and who was told."""

from collections.abc import Sequence
from dataclasses import dataclass

from avatar.runtime.recall import Knowing, Recollection, knows
from avatar.runtime.view import View
from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.story import Scene
from avatar.text.names import is_somebody
from avatar.text.prose import any_of, fold, plain

ABOUT_A_MIND = any_of("""
    know, knows, knew, aware, heard, told, tell, think, thinks, thought, believe, believes,
    suspect*, opinion, make of, feel, feels, say about
""")
_THINKS_THAT = any_of("think, believe, suppose, know that, aware that")
_KNOWS = any_of("knows, knew, has heard, is aware")


@dataclass(frozen=True)
class Belief:
    other: str  # as the reader knows them
    knowing: Knowing
    about: str  # the recollection in question
    remark: str | None  # what they were heard to say at the time
    third: str | None = None  # if the question is whether `other` thinks that this person knows


def believed_to_know(scenes: Sequence[Scene], scene: Scene, thinker: str, other: str) -> Knowing:
    """What `thinker` takes `other` to know of a scene. A telling behind their back does not count."""
    if knows(scene, thinker) == "unaware":
        return "unaware"
    if other in scene.present:
        return "saw"
    for telling in scene.told:
        witnesses = {telling.teller, telling.listener, *scenes[telling.scene].present}
        if other in (telling.listener, telling.teller) and thinker in witnesses:
            return "told"
    return "unaware"


def mentioned(view: View, message: str) -> list[tuple[Character, str]]:
    """Each character whom the message names, in its order, with the words that name them."""
    rest, found = f" {fold(message)} ".replace("'s ", " "), []
    aliases = [
        (fold(alias.text), character)
        for character in view.story.cast
        for alias in character.aliases
        if alias.first_chapter <= view.position
        and is_somebody(character)
        and alias.text.islower() == character.name.islower()
    ]
    for alias, character in sorted(aliases, key=lambda pair: (-len(pair[0]), -pair[1].lines)):
        if alias and (place := rest.find(f" {alias} ")) >= 0:
            found.append((place, character, alias))
            rest = rest.replace(f" {alias} ", f" {'-' * len(alias)} ")
    return [(character, alias) for _, character, alias in sorted(found, key=lambda entry: entry[0])]


def whose_mind(view: View, me: Character, message: str) -> tuple[Character, str] | None:
    """The one whose knowledge or opinion is asked after, and the rest of the message."""
    for character, alias in mentioned(view, message):
        before, _, after = f" {fold(message)} ".partition(f" {alias} ")
        verb = ABOUT_A_MIND.search(following := " ".join(after.split()[:3]))
        is_subject = verb and "you" not in following[: verb.start()].split()  # "Ada, do you know"
        is_listener = before.split()[-1:] in (["told"], ["tell"])
        if character.character_id != me.character_id and (is_subject or is_listener):
            topic = ABOUT_A_MIND.sub("", f"{before} {after}")
            return character, plain(topic)
    return None


def second_mind(view: View, other: Character, message: str) -> tuple[Character, str] | None:
    """In "Does Ada think that Owen knows of it?", Owen, and the rest of the message."""
    found = _THINKS_THAT.search(message)
    rest = message[found.end() :] if found else ""
    return whose_mind(view, other, rest) if _KNOWS.search(" ".join(rest.split()[:6])) else None


def belief_about(
    view: View, me: Character, other: Character, third: Character | None, recollection: Recollection
) -> Belief:
    scene, source = recollection.scene, recollection.source
    if third:
        knowing = believed_to_know(view.scenes, scene, other.name, third.name)
        return Belief(
            view.shown_names[other.name], knowing, recollection.shown, None, view.shown_names[third.name]
        )
    heard = [
        line
        for line in view.story.lines_in(scene.start, scene.end)
        if line.speaker == other.name and line.confidence >= CONFIDENT and 4 <= len(line.text.split()) <= 35
    ]
    nearest = min(heard, key=lambda line: abs(line.start - source.end), default=None)
    return Belief(
        other=view.shown_names[other.name],
        knowing=believed_to_know(view.scenes, scene, me.name, other.name),
        about=recollection.shown,
        remark=plain(nearest.text) if nearest and recollection.first_hand else None,
    )
