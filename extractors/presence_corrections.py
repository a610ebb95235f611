"""Applies a user's word on who is in a scene."""

from collections.abc import Sequence

from avatar.schemas.corrections import Presence
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.story import Scene
from avatar.store.cast import find_character
from avatar.text.prose import holds_words


def correct_presence(
    text: str, cast: Sequence[Character], scenes: Sequence[Scene], corrections: Sequence[Presence]
) -> list[Scene]:
    corrected = list(scenes)
    for correction in corrections:
        try:
            name = find_character(correction.name, cast, exact_first=True).name
        except AvatarError as error:
            raise AvatarError(f"In the corrections, presence names somebody unclear. {error}") from error
        for scene in _scenes(text, corrected, correction):
            into, out_of = ("present", "absent") if correction.present else ("absent", "present")
            corrected[scene.scene] = scene.model_copy(
                update={
                    into: sorted({*getattr(scene, into), name}),
                    out_of: [each for each in getattr(scene, out_of) if each != name],
                    "added": [each for each in scene.added if each != name]
                    + [name] * (correction.present and name not in scene.present),
                    "private": [each for each in scene.private if each.behind != name],
                }
            )
    return corrected


def _scenes(text: str, scenes: Sequence[Scene], correction: Presence) -> list[Scene]:
    words, found = correction.text, [scene for scene in scenes if scene.chapter == correction.chapter]
    if words:
        found = [scene for scene in found if holds_words(text[scene.start : scene.end], words)]
        found = found or [scene for scene in scenes if holds_words(text[scene.start : scene.end], words)]
    if not found or (words and len(found) > 1):
        which = f'{len(found)} scenes have "{words}"' if words else "there is no such chapter"
        raise AvatarError(
            f"In the corrections, presence names chapter {correction.chapter}, but {which}. "
            "Give words that stand in one scene alone."
        )
    return found
