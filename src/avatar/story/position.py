"""Which position applies: the one given, else the user's saved progress or their answer, else the end."""

import re
from collections.abc import Sequence

from avatar.schemas.book import Chapter
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.schemas.user import Who
from avatar.store.book import BookFiles
from avatar.store.users import Places, UserStore
from avatar.store.workspace import Workspace
from avatar.story.asking import ask_for_place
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
        self.parts = [
            (part, Bookmark(BookFiles(files.root, part.book), user)) for part in files.manifest.parts
        ]

    @property
    def saved(self) -> int | None:
        """For a series with no progress of its own, as far as its books' progress reaches."""
        if (own := self.store.progress(self.files.id, self.places)) is not None:
            return own
        found, before = None, 0
        for part, bookmark in self.parts:
            if (read := bookmark.saved) is not None:
                found = before + min(read, part.chapters)
                if read < part.chapters:
                    break
            before += part.chapters
        return found

    def in_books(self, character_id: str, position: int) -> list[tuple[Who, Places, int]]:
        """Who a character of a series is in each of its books, and how far into it a position lies."""
        found = []
        for part, bookmark in self.parts:
            if character_id in part.ids and position > 0:
                found.append((Who(part.book, part.ids[character_id]), bookmark.places, position))
            position -= part.chapters
        return found

    def save(self, position: int) -> None:
        self.store.save_progress(self.files.id, self.places, position)

    def position(self, given: int | str | None) -> int:
        if given is not None:
            return read_position(given, self.chapters)
        if (saved := self.saved) is None and (ask := ask_for_place.get()):
            self.save(saved := ask(self))
        return len(self.chapters) if saved is None else saved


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
