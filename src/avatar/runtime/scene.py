"""What a scene tells a character: whom the user plays, where they are, and what the two have shared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import LanguageModel, is_capable
from avatar.schemas.notes import Note
from avatar.schemas.profile import Profile
from avatar.store.cast import find_character, matching
from avatar.store.users.secrets import mask_secrets
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import fold, tidy_message
from avatar.text.slurs import without_slurs

LONGEST_ROLE = 120  # characters
SETTING_SHARE = 0.1  # of the budget, at most
NOTES_SHARE = 0.03  # for the notes that both know, and as much again for those that only one does
LATEST_SHARED = 3  # notes, for two people who have shared most things


@dataclass(frozen=True)
class Play:
    """The user's side of a scene. With neither part, the user is themself and there is no scene."""

    role: str = ""
    setting: str = ""

    @classmethod
    def of(cls, role: str | None, setting: str | None) -> "Play":
        if role is not None and not role.strip():
            raise AvatarError("The name to play is empty. Give one, or leave it out.")
        if setting is not None and not setting.strip():
            raise AvatarError("The scene is empty. Say where and when it is, or leave it out.")
        role, setting = (mask_secrets(tidy_message(each or "")) for each in (role, setting))
        if len(role) > LONGEST_ROLE:
            raise AvatarError(f"A name may have {LONGEST_ROLE} characters. Put the rest in the scene.")
        return cls(" ".join(role.split()), setting)

    def __bool__(self) -> bool:
        return bool(self.role or self.setting)

    def check_length(self, model: LanguageModel) -> None:
        if model.count_tokens(self.setting) > (most := setting_tokens(model)):
            raise AvatarError(
                f"That scene is too long for {model.name}, which takes about {most * 2 // 3:,} English "
                "words of it. Shorten it.",
                hint="Or pick a larger model with --llm.",
            )


NO_PLAY = Play()


def setting_tokens(model: LanguageModel) -> int:
    return int(model.budget * SETTING_SHARE)


def played(view: View, me: Character, role: str) -> Character | None:
    """Whom a role names, as in the tables. Someone still to come is nobody, just as an invented name is."""
    met = view.cast + [
        view.story.character(key).model_copy(update={"name": name, "aliases": [], "former_ids": []})
        for key, name in view.newcomers.items()
    ]
    # An id may spell a later name. A near spelling would make "a doctor" the Doctor.
    cast = [each.model_copy(update={"character_id": f"\0{n}"}) for n, each in enumerate(met)]
    named = [each for each in cast if not each.name.islower() or fold(each.name) == fold(role)]
    if not matching(role, named):
        return None
    person = view.story.character(met[cast.index(find_character(role, named))].character_id)
    # The reader may have seen through a disguise that still takes this character in.
    hidden = view.identities(person.name) - {person.name} - view.unmasked_to(me.name).keys()
    return next(iter(matching(role, [each for each in view.story.cast if each.name in hidden])), person)


def role_name(view: View, me: Character, role: str) -> str:
    """What the character calls them."""
    person = played(view, me, role)
    return view.names_known_to(me.name).get(person.name, view.name_of(person)) if person else role


def describe_scene(play: Play, view: View, profile: Profile, model: LanguageModel) -> str:
    """For the stable part of the prompt. `profile` is the view's."""
    if not play:
        return ""
    play.check_length(model)
    me = view.story.character(profile.character_id)
    person = played(view, me, play.role)
    theirs = view.identities(person.name) if person else set()
    shared, unshared = list[Note](), list[Note]()
    for _, note in view.notes_known_to(me.name) if person else ():
        is_known = any(note.thought_known(me.name, each, view.position) != "unaware" for each in theirs)
        (shared if is_known else unshared).append(note)
    # Only the shorter list is needed whole, since the rest of the story is the other.
    knows_most = len(shared) > len(unshared)
    unshared = [each for each in unshared if each.is_open or (knows_most and _is_news(each, theirs, view))]
    unshared.sort(key=lambda note: (note.is_open, bool(theirs & {*note.people})))
    if not is_capable(model):  # it tells whatever it is shown
        unshared = [each for each in unshared if theirs & {*each.people}]
    room, count = int(model.budget * NOTES_SHARE), model.count_tokens
    return render(
        __file__,
        "scene",
        setting=play.setting,
        role=role_name(view, me, play.role),
        is_of_the_story=person is not None,
        has_met=any(
            me.name in each.present and theirs & {*each.present} for each in view.scenes + view.begun_scenes
        ),
        tie=next(
            (e for e in profile.relationships if person and e.character_id == person.character_id), None
        ),
        knows_most=knows_most,
        shared=_last_that_fit(shared[-LATEST_SHARED:] if knows_most else shared, room, count),
        unshared=_last_that_fit(unshared, room, count),
        is_capable=is_capable(model),
    )


def _is_news(note: Note, names: set[str], view: View) -> bool:
    """What a narrator mentions in passing has no witnesses, and is hidden from nobody for that."""
    is_theirs = any(each in note.people or note.known_to(each, view.position) != "unaware" for each in names)
    return note.kind != "fact" and not is_theirs


def _last_that_fit(notes: Sequence[Note], room: int, count: Callable[[str], int]) -> list[str]:
    kept: list[str] = []
    for note in reversed(notes):
        if (room := room - count(note.text)) < 0:
            break
        kept.insert(0, without_slurs(note.text))
    return kept
