"""Which position applies: the one given, else the user's saved progress, else the end."""

import re
from collections.abc import Sequence

from avatar.schemas.book import Chapter
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.store.book import BookFiles
from avatar.store.users import Places, UserStore
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_profiled
from avatar.story.view import Story, View
from avatar.text.prose import fold


class Bookmark:
    def __init__(self, files: BookFiles, user: str) -> None:
        files.require("chapters")
        self.files = files
        self.chapters = files.read(Chapter)
        self.places = Places(files.text(), self.chapters)
        self.store = UserStore(Workspace(files.root).users, user)

    @property
    def saved(self) -> int | None:
        return self.store.progress(self.files.id, self.places)

    def save(self, position: int) -> None:
        self.store.save_progress(self.files.id, self.places, position)

    def position(self, given: int | str | None) -> int:
        if given is not None:
            return read_position(given, self.chapters)
        return len(self.chapters) if (saved := self.saved) is None else saved


def open_view(files: BookFiles, given: int | str | None, user: str) -> View:
    return View(Story(files), Bookmark(files, user).position(given))


def open_profile(
    workspace: Workspace, name: str, book: str | None, given: int | str | None, user: str
) -> tuple[View, Profile]:
    """A character's profile at a position, and the view that it belongs to."""
    files, character = find_profiled(workspace, name, book)
    view = open_view(files, given, user)
    return view, view.profile(files.profile(character.character_id))


def read_position(given: int | str, chapters: Sequence[Chapter]) -> int:
    """A number is a position; anything else is a printed heading, or part of one."""
    given = str(given).strip()
    if re.fullmatch(r"-?[0-9]{1,9}", given):
        if not 0 <= int(given) <= len(chapters):
            raise AvatarError(
                f"There is no position {given}. Give 0 (before the story) to {len(chapters)} (the end)."
            )
        return int(given)
    exact = [each for each in chapters if fold(each.title) == fold(given)]
    found = exact or [
        each for each in chapters if fold(given) and f" {fold(given)} " in f" {fold(each.title)} "
    ]
    if len(found) == 1:
        return found[0].chapter
    if not found and given.lower() == "end":
        return len(chapters)
    if not found:
        raise AvatarError(
            f"No chapter is headed {given!r}. Give a number from 0 to {len(chapters)}, or a heading."
        )
    numbers = ", ".join(str(each.chapter) for each in found[:8])
    raise AvatarError(f"{given!r} fits the headings at positions {numbers}. Give one of these numbers.")
