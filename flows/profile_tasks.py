"""The `profile` stage, in which the model draws portraits, and the `arc` stage's tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from avatar.console import note
from avatar.flows.characters import INPUTS, chosen, stored
from avatar.flows.fingerprints import fingerprint
from avatar.flows.job import Job
from avatar.flows.readings import redoes_brief
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.schemas.dialogue import Character
from avatar.schemas.model import is_capable
from avatar.schemas.notes import Note, SceneNotes
from avatar.schemas.profile import PROFILE_VERSION, Profile
from avatar.schemas.reading import Reading
from avatar.schemas.story import Fact
from avatar.store.book import ARC, NOTES, TEXT
from avatar.store.readings import Readings
from avatar.story.note_search import note_vectors
from avatar.story.view import Story

if TYPE_CHECKING:
    from avatar.extractors.profile.portraits import PortraitWriter

INHERITED = "inherited"  # in place of the fingerprint of a profile that came with a merge


def _fingerprint(job: Job) -> str:
    model = job.model and (job.model.name, is_capable(job.model), job.names_a_model)
    return fingerprint("profile", model, Readings(job.book).origin)


def due(job: Job) -> list[Character]:
    """The chosen, those whom the reading portrays, and those whose profile the book has left behind."""
    files, cast, made = job.book, job.book.read(Character), _fingerprint(job)
    leads, portrayed, profiled = chosen(job, cast), Readings(files).portrayed(), files.profiled()

    def is_due(character: Character) -> bool:
        step = f"profile:{character.character_id}"
        if character in leads:
            return not (job.is_done(step, made) and stored(files, character.character_id))
        is_wanted = character.character_id in profiled or portrayed.portraits_of(character)
        return bool(is_wanted) and not files.is_up_to_date(step)

    return list(filter(is_due, cast))


def profile_due(job: Job) -> bool:
    return bool(due(job))


def profile(job: Job) -> None:
    reading, notes = Readings(job.book).load(job.anchors), stored_notes(job)
    leads = chosen(job, job.book.read(Character))
    for character in due(job):
        is_whole = not (job.model and character in leads) or _draw(job, job.model, reading, notes, character)
        _save_profile(
            job, reading, notes, character, _fingerprint(job) if is_whole and character in leads else ""
        )
    if notes:  # now, so that a first chat does not wait for them
        note_vectors(Story(job.book))


def profile_for_now(job: Job) -> None:
    """From the chapters read so far, so that chat need not wait for the rest."""
    if job.wants("profile") and job.book.is_up_to_date("read"):
        reading, notes = Readings(job.book).load(job.anchors), stored_notes(job)
        for character in chosen(job, job.book.read(Character), so_far=True):
            _save_profile(job, reading, notes, character, "")


def pass_on_profiles(job: Job) -> None:
    """Whoever is merged with someone who has a profile gets one, until the merge is undone."""
    files, cast, profiled = job.book, job.book.read(Character), job.book.profiled()
    for character in cast:
        key, masks = character.character_id, (each for each in cast if each.same_as == character.name)
        is_heir = any(each in profiled for each in (*character.former_ids, *(m.character_id for m in masks)))
        if is_heir and key not in profiled:
            _save_profile(job, Readings(files).load(job.anchors), stored_notes(job), character, INHERITED)
        elif (
            key in profiled
            and not is_heir
            and files.manifest.steps[f"profile:{key}"].fingerprint == INHERITED
        ):
            revision = job.revise()
            revision.forget(f"profile:{key}", f"arc:{key}")
            revision.save()
            files.profile_path(key).unlink()


def stored_notes(job: Job) -> list[Note]:
    return [each for row in job.book.read(SceneNotes) for each in row.notes]


def chapters_to_draw(job: Job, writer: "PortraitWriter", reading: Reading, through: int) -> list[int]:
    """What one model made stays: a small one never adds to a capable one's portraits."""
    drawn = reading.portraits_of(writer.character)
    if _old_profile(job, reading, writer.character):
        return []
    if drawn and drawn[-1].is_brief != writer.is_brief:
        return writer.chapters(through) if redoes_brief(job) else []
    wanted = writer.chapters(through)
    if drawn and len(drawn) >= len(wanted):  # a correction may move the chapters, and asks for nothing again
        return [chapter for chapter in wanted[-1:] if chapter > drawn[-1].chapter]
    return [chapter for chapter in wanted if chapter not in {each.chapter for each in drawn}]


def _draw(job: Job, model: Backend, reading: Reading, notes: Sequence[Note], character: Character) -> bool:
    """Returns whether the model gave every portrait that it was asked for."""
    from avatar.extractors.profile.portraits import PortraitWriter

    store, is_whole = Readings(job.book), True
    writer = PortraitWriter(job.annotated, notes, character, CachedModel(model, job.book.answers))
    chapters = chapters_to_draw(job, writer, reading, max(reading.chapters, default=0))
    if chapters and (origin := store.origin):
        note(f"Profiling {character.name} with {model.name}")
        for portrait in writer.draw([each for each in chapters if each in reading.chapters]):
            if portrait:
                store.save(origin, job.anchors, portrait)
            is_whole &= portrait is not None
        reading.portraits = store.load(job.anchors).portraits
    if not is_whole:
        job.failures.append(
            f"{model.name} refused a portrait of {character.name}, or gave none that can be used."
        )
    return is_whole


def _old_profile(job: Job, reading: Reading, character: Character) -> Profile | None:
    """One that a model made in format 1 or 2. It stays until another model or a reading is asked for."""
    keys = (character.character_id, *character.former_ids) if job.is_known else ()
    old = next(
        (stored(job.book, key) for key in keys if job.book.is_up_to_date(f"profile:{key}", TEXT)), None
    )
    if not old or old.format_version >= PROFILE_VERSION or reading.portraits_of(character):
        return None
    makers = {each.model for each in old.made_by.values()} - {None}
    is_replaced = job.model and (
        job.reading == "none" or (job.names_a_model and job.model.name not in makers)
    )
    is_kept = makers and not is_replaced
    return old.model_copy(update={"character_id": character.character_id}) if is_kept else None


def _save_profile(job: Job, reading: Reading, notes: Sequence[Note], character: Character, made: str) -> None:
    from avatar.extractors.profile import make_profile

    files, key = job.book, character.character_id
    profile = _old_profile(job, reading, character) or make_profile(
        job.annotated, reading, notes, files.read(Fact), character, files.id
    )
    model = profile.made_by["big_five"].model if "big_five" in profile.made_by else None
    revision = job.revise()
    revision.forget("arc")
    revision.put_profile(profile)
    revision.finish(f"profile:{key}", made, (*INPUTS, *NOTES), (), model=model, dropped=profile.dropped)
    revision.finish(f"arc:{key}", "", (*INPUTS, *NOTES), ())
    revision.save()


def arc_due(job: Job) -> bool:
    return not job.book.is_up_to_date("arc")


def arc(job: Job) -> None:
    files = job.book
    profiles = [
        made for key in files.profiled() if files.is_up_to_date(f"arc:{key}") and (made := stored(files, key))
    ]
    revision = job.revise()
    counts = revision.put_arc_tables(profiles)
    revision.finish("arc", "", (*INPUTS, *NOTES), ARC, counts=counts)
    revision.save()
