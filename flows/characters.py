"""Whom a job is to profile, and what is stored of them."""

from collections.abc import Sequence

from avatar.flows.job import Job
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.store.book import DIALOGUE, TEXT, BookFiles, NewerFormatError
from avatar.store.cast import find_character, matching

INPUTS = (*TEXT, *DIALOGUE)


def chosen(job: Job, cast: Sequence[Character], *, so_far: bool = False) -> list[Character]:
    """Those asked for, else the one who speaks most. With `so_far`, a reading may yet add to the cast."""
    if job.language != "en" and (so_far or not cast):
        met = (
            max(fit, key=lambda each: each.lines) for name in job.characters if (fit := matching(name, cast))
        )
        return list(met) if job.characters else [each for each in cast[:1] if each.lines]
    if job.characters:
        found = [find_character(name, cast) for name in job.characters]
        return list({character.character_id: character for character in found}.values())
    if not any(character.lines for character in cast):
        raise AvatarError(
            "Nobody speaks in this text, so there is no one to profile.",
            hint="Name someone with --character, or stop at --until index.",
        )
    return [max(cast, key=lambda character: character.lines)]


def stored(files: BookFiles, character_id: str) -> Profile | None:
    try:
        return files.profile(character_id)
    except NewerFormatError:
        raise
    except AvatarError:
        return None
