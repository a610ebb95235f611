"""Which position applies: the one given, else the user's saved progress or their answer, else the end."""

from avatar.schemas.book import Chapter
from avatar.schemas.profile import Profile
from avatar.schemas.user import Who
from avatar.store.book import BookFiles
from avatar.store.users import Places, UserStore
from avatar.store.workspace import Workspace
from avatar.story.asking import ask_for_place
from avatar.story.lookup import find_profiled
from avatar.story.marks import Mark, mark_at, read_mark
from avatar.story.view import Story, View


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
        """The chapters finished."""
        return mark.position if (mark := self.saved_mark) else None

    @property
    def saved_mark(self) -> Mark | None:
        """For a series with no progress of its own, as far as its books' progress reaches."""
        if (place := self.store.saved_place(self.files.id)) is not None:
            return self.mark_of(place)
        found, before = None, 0
        for part, bookmark in self.parts:
            if (read := bookmark.saved) is not None:
                found = before + min(read, part.chapters)
                if read < part.chapters:
                    break
            before += part.chapters
        return None if found is None else Mark(found)

    def mark_of(self, place: str) -> Mark:
        """Of a stored place."""
        offset = self.places.offset_inside(place)
        return Mark(self.places.finished(place)) if offset is None else self.mark_at(offset)

    def mark_at(self, offset: int) -> Mark:
        return mark_at(offset, self.places.text, self.chapters)

    def in_books(self, character_id: str, position: int) -> list[tuple[Who, Places, int]]:
        """Who a character of a series is in each of its books, and how far into it a position lies."""
        found = []
        for part, bookmark in self.parts:
            if character_id in part.ids and position > 0:
                found.append((Who(part.book, part.ids[character_id]), bookmark.places, position))
            position -= part.chapters
        return found

    def save(self, position: int, offset: int | None = None) -> None:
        self.store.save_progress(self.files.id, *self.places.cut_at(position, offset))

    def mark(self, given: int | str | None) -> Mark:
        if given is not None:
            return read_mark(given, self.places.text, self.chapters)
        if (saved := self.saved_mark) is None and (ask := ask_for_place.get()):
            self.save(*(saved := ask(self)))
        return saved or Mark(len(self.chapters))


def open_view(files: BookFiles, given: int | str | None, user: str) -> View:
    return View(Story(files), *Bookmark(files, user).mark(given))


def open_profile(
    workspace: Workspace, name: str, book: str | None, given: int | str | None, user: str
) -> tuple[View, Profile]:
    """A character's profile at a position, and the view that it belongs to."""
    files, character = find_profiled(workspace, name, book)
    view = open_view(files, given, user)
    return view, view.profile(files.profile(character.character_id))
