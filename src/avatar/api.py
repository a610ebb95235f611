"""The functions of the public API."""

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from avatar.llm.select import select_model
from avatar.memory.mood import Mood
from avatar.runtime.moods import open_mood
from avatar.runtime.persona import Persona, open_persona
from avatar.runtime.questions import Answer, answer_question
from avatar.runtime.recaps import tell_recap
from avatar.runtime.room import Group, open_group, resume_group
from avatar.runtime.scene import Play
from avatar.schemas.errors import AvatarError
from avatar.store.users import UserStore
from avatar.store.users.scenes import SavedScene, Scenes
from avatar.store.workspace import Workspace
from avatar.story.position import open_view
from avatar.story.recap import Episode
from avatar.story.view import View
from avatar.story.who_is import who_is
from avatar.story.whos_who import Entry

if TYPE_CHECKING:
    from avatar.inspection.frames import BookTables

Place = str | os.PathLike[str]


def ingest(
    source: int | Place,
    *,
    id: str | None = None,
    characters: Sequence[str] = (),
    until: str = "arc",
    through: int | None = None,
    llm: str | None = None,
    heading: str | None = None,
    language: str | None = None,
    reading: Place | None = None,
    home: Place | None = None,
) -> str:
    """Run the pipeline on a Gutenberg number, a URL or a file, as `avatar ingest` does.

    Returns the book's id, which is empty if `until` stops a new book at the download.
    """
    from avatar.flows.ingest import plan, run

    names = [characters] if isinstance(characters, str) else list(characters)
    wishes = {"characters": names, "through": through, "llm": llm, "reading": reading and os.fspath(reading)}
    job = plan(
        Workspace.at(home),
        source,
        {"heading": heading, "language": language},
        book_id=id,
        until=until,
        **wishes,
    )
    return run(job).book_id or ""


def load(
    character: str,
    *,
    book: str | None = None,
    at: int | str | None = None,
    user: str = "default",
    llm: str | None = None,
    off: Collection[str] = (),
    home: Place | None = None,
) -> Persona:
    """A profiled character: at `at`, else at the user's saved progress, else at the end."""
    return open_persona(Workspace.at(home), character, book and str(book), at, user, select_model(llm), off)


def group(
    characters: Sequence[str],
    *,
    name: str | None = None,
    book: str | None = None,
    at: int | str | None = None,
    user: str = "default",
    llm: str | None = None,
    home: Place | None = None,
) -> Group:
    """Two to five characters in one room, each named as `NAME` or `BOOK/NAME@N`."""
    return _room(characters, Play(), name, book, at, user, llm, home)


def scene(
    characters: str | Sequence[str],
    *,
    role: str | None = None,
    setting: str | None = None,
    name: str | None = None,
    book: str | None = None,
    at: int | str | None = None,
    user: str = "default",
    llm: str | None = None,
    home: Place | None = None,
) -> Group:
    """One to five characters in a `setting`, with the user as `role`. It is new, unless `name` is saved."""
    if not (play := Play.of(role, setting)):
        raise AvatarError("A scene needs a role, a setting or both. For a plain chat, use avatar.load.")
    return _room(characters, play, name, book, at, user, llm, home)


def _room(
    characters: str | Sequence[str],
    play: Play,
    name: str | None,
    book: str | None,
    at: int | str | None,
    user: str,
    llm: str | None,
    home: Place | None,
) -> Group:
    names = [characters] if isinstance(characters, str) else characters
    room = open_group(Workspace.at(home), names, book and str(book), at, user, select_model(llm), play)
    return room.take_up(name, new=name is None)


def scenes(*, user: str = "default", home: Place | None = None) -> list[SavedScene]:
    """The saved scenes and group chats, the last played first."""
    return Scenes(UserStore(Workspace.at(home).users, user)).all()


def resume(name: str, *, user: str = "default", llm: str | None = None, home: Place | None = None) -> Group:
    """A saved scene or group chat, where it stopped."""
    return resume_group(Workspace.at(home), name, user, select_model(llm))


def emotion(
    name: str,
    *,
    book: str | None = None,
    at: int | str | None = None,
    user: str = "default",
    plain: bool = False,
    home: Place | None = None,
) -> Mood:
    """What a character, or an agent with no book, feels toward a user: `levels`, `feel` and `tick`."""
    return open_mood(Workspace.at(home), name, user, book and str(book), at, plain)


def recap(
    book: int | str,
    *,
    at: int | str | None = None,
    since: int | str = 0,
    words: int = 400,
    language: str | None = None,
    user: str = "default",
    llm: str | None = None,
    home: Place | None = None,
) -> list[Episode]:
    """The story so far. It needs no model, but a capable one that is named or saved retells it."""
    return tell_recap(_view(book, at, user, home), since, words, language, llm)


def who(
    book: int | str,
    name: str,
    *,
    at: int | str | None = None,
    user: str = "default",
    home: Place | None = None,
) -> Entry:
    """A person, a place or a thing, by any name or role, as far as the reader knows."""
    return who_is(_view(book, at, user, home), name)


def ask(
    book: int | str,
    question: str,
    *,
    after: Answer | None = None,
    at: int | str | None = None,
    language: str | None = None,
    user: str = "default",
    llm: str | None = None,
    home: Place | None = None,
) -> Answer:
    """An answer in no one's voice, with its passages. Its `text` is empty if the book has not told.

    For a follow-up, give the last answer as `after`.
    """
    return answer_question(_view(book, at, user, home), question, select_model(llm), language, after)


def series(name: str, books: Sequence[int | str], *, replace: bool = False, home: Place | None = None) -> str:
    """Order ingested books into a series. Returns its id. `replace` lets it take the place of another."""
    from avatar.flows.editing import make_series

    return make_series(Workspace.at(home), name, [str(each) for each in books], replace=replace).id


def _view(book: int | str, at: int | str | None, user: str, home: Place | None) -> View:
    return open_view(Workspace.at(home).find_book(str(book)), at, user)


def load_book(book: int | str | None = None, *, home: Place | None = None) -> "BookTables":
    """A book's tables as DataFrames, whatever the position. With no name, the workspace's only book."""
    from avatar.inspection.frames import BookTables

    workspace = Workspace.at(home)
    if book is not None:
        return BookTables(workspace.find_book(str(book)))
    books = workspace.books()
    if not books:
        raise workspace.empty()
    if len(books) > 1:
        raise AvatarError(f"There are several books. Name one of: {', '.join(each.id for each in books)}.")
    return BookTables(books[0])
