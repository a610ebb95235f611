"""Finds the mood of a character, or of an agent with no book, by name."""

from avatar.console import note
from avatar.memory.mood import Mood
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Who
from avatar.store.cast import matching
from avatar.store.users import UserStore
from avatar.store.users.folders import normal_name
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_profiled, profiled
from avatar.story.position import open_view


def open_mood(
    workspace: Workspace, name: str, user: str, book: str | None, at: int | str | None, plain: bool
) -> Mood:
    store = UserStore(workspace.users, user)
    has_profiles = not plain and any(files.profiled() for files in workspace.readable_books())
    in_a_book = has_profiles and matching(name, [each for _, each in profiled(workspace)])
    if not plain and (in_a_book or book or at is not None):
        files, character = find_profiled(workspace, name, book)
        profile = open_view(files, at, user).profile(files.profile(character.character_id))
        return Mood(store, Who.of(files.id, character), profile)
    if not name.strip():
        raise AvatarError("The name is empty. Give a character's name, or any name for an agent.")
    if has_profiles:
        note(f"No profiled character is called {name!r}, so this is an agent with no book.")
    return Mood(store, Who("", normal_name(name).casefold()))
