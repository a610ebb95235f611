"""Whom a job is to profile, and what is stored of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from avatar.flows.job import Job
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.store.book import DIALOGUE, TEXT, BookFiles, NewerFormatError
from avatar.store.cast import find_character
from avatar.store.embedding import Embedder
from avatar.store.revision import Revision

if TYPE_CHECKING:
    from avatar.extractors.annotated_book import AnnotatedBook
    from avatar.extractors.notes.knowledge import Knowledge

INPUTS = (*TEXT, *DIALOGUE)


def chosen(job: Job, cast: Sequence[Character]) -> list[Character]:
    """Those asked for, else the one who speaks most."""
    if job.characters:
        found = [find_character(name, cast) for name in job.characters]
        return list({character.character_id: character for character in found}.values())
    if not any(character.lines for character in cast):
        raise AvatarError(
            "Nobody speaks in this text, so there is no one to profile. "
            "Name someone with --character, or stop at --until index."
        )
    return [max(cast, key=lambda character: character.lines)]


def stored(files: BookFiles, character_id: str) -> Profile | None:
    try:
        return files.profile(character_id)
    except NewerFormatError:
        raise
    except AvatarError:
        return None


def first_profile(
    job: Job, revision: Revision, annotated: "AnnotatedBook", knowledge: "Knowledge", character: Character
) -> None:
    """What code can measure, to chat with until the `profile` stage replaces it."""
    from avatar.extractors.profile import make_profile

    embedder = Embedder()
    revision.forget(f"arc:{character.character_id}", "arc")
    revision.put_profile(make_profile(annotated, knowledge, character, job.book.id, None, embedder))
    revision.finish(f"profile:{character.character_id}", "", INPUTS, ())
