"""The MCP server. The docstrings of the tools are what a client's model reads."""

import asyncio
import threading
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from avatar.llm.select import select_model
from avatar.llm.stopping import raise_if_stopped, stopped_by
from avatar.memory.mood import Mood
from avatar.runtime.moods import open_mood
from avatar.runtime.persona import Persona
from avatar.runtime.questions import Answer, answer_question
from avatar.runtime.recaps import tell_recap
from avatar.runtime.room import open_group
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.cast import matching
from avatar.store.search import Search
from avatar.store.workspace import Workspace
from avatar.story.asking import ask_for_place
from avatar.story.lookup import casts, find_profiled, profiled
from avatar.story.marks import Mark
from avatar.story.position import Bookmark, open_profile, open_view
from avatar.story.recap import paragraphs
from avatar.story.view import View
from avatar.story.who_is import who_is
from avatar.story.whos_who import whos_who

INSTRUCTIONS = (
    "Characters from novels, as they stand at the user's place in each book. Start with list_characters. "
    "Leave `at` out unless the user names a chapter, since a later one would spoil the story. "
    "If a tool needs the user's place, ask them for it."
)

Json = dict[str, Any]
Name = Annotated[str, Field(description="Any unambiguous name or alias.")]
Book = Annotated[str | None, Field(description="A book's id, from list_characters.")]
OneBook = Annotated[str, Field(description="A book's or series' id, or words of its title.")]
Language = Annotated[str | None, Field(description="Such as Korean. Default: English, or the question's.")]
At = Annotated[
    int | str | None,
    Field(description="A chapter's number or heading, 40%, or the last words read. Default: saved progress."),
]
Plain = Annotated[bool, Field(description="The name is an agent's own, and belongs to no book.")]


def make_server(user: str, llm: str | None) -> MCPServer:
    server = MCPServer("avatar", instructions=INSTRUCTIONS, version=version("avatar"), log_level="WARNING")
    tools, lock = Tools(user, llm), threading.Lock()
    reading: list[Any] = [tools.list_characters, tools.read_profile, tools.search_scenes, tools.show_emotion]
    reading += [tools.recap, tools.who, tools.ask]
    for tool in [
        *reading,
        tools.chat,
        tools.group_chat,
        tools.make_series,
        tools.feel_emotion,
        tools.tick_emotion,
    ]:
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=False)
        server.tool(annotations=hints)(_served(tool, lock))
    return server


def _served(tool: Any, lock: threading.Lock) -> Callable[..., Any]:
    """One call at a time, as they share a model. A client is shown the message of a ToolError only."""

    def work(is_gone: threading.Event, arguments: dict[str, object]) -> Any:
        ask_for_place.set(_need_the_place)  # in this thread's copy of the context
        with lock, stopped_by(is_gone):
            raise_if_stopped()
            return tool(**arguments)

    @wraps(tool)
    async def call(**arguments: object) -> Any:
        is_gone = threading.Event()
        try:
            return await asyncio.to_thread(work, is_gone, arguments)
        except (AvatarError, OSError) as error:
            raise ToolError(str(error)) from error
        finally:
            is_gone.set()  # if the client cancelled the call or left, the model is still at it

    return call


def _place_needed(bookmark: Bookmark) -> str:
    book = bookmark.files.id
    return (
        f"Avatar needs the user's place in {book}. Ask them how many chapters they have read (0 to "
        f"{len(bookmark.chapters)}), and give that as `at`, or as NAME@N in a group chat. Do not guess. "
        f"They can save it with `avatar progress {book} N`."
    )


def _need_the_place(bookmark: Bookmark) -> Mark:
    raise AvatarError(_place_needed(bookmark))


class Tools:
    """Files are read afresh at each call, so new books and progress show without a restart."""

    def __init__(self, user: str, llm: str | None) -> None:
        self.workspace, self.user, self.model = Workspace.at(), user, select_model(llm)
        self.answered: Answer | None = None

    def list_characters(self, book: Book = None, at: At = None, whole_cast: bool = False) -> Json:
        """List the books, and those met so far who can be talked to. `whole_cast` adds everyone else met."""
        return {"books": [self._listed(files, at, whole_cast) for files in casts(self.workspace, book)]}

    def _listed(self, files: BookFiles, at: int | str | None, whole_cast: bool) -> Json:
        bookmark = Bookmark(files, self.user)
        about: Json = {"book": files.id, "title": files.manifest.title, "chapters": len(bookmark.chapters)}
        if at is None and bookmark.saved is None:  # which must not hide the other books
            return about | {"position": None, "characters": [], "notice": _place_needed(bookmark)}
        view, ready = open_view(files, at, self.user), files.profiled()
        characters = [
            {
                "name": each.name,
                "aliases": [alias.text for alias in each.aliases],
                "lines": each.lines,
                "description": whos_who(view, each).description,
                "profiled": each.character_id in ready,
            }
            for each in view.cast
            if whole_cast or each.character_id in ready
        ]
        characters += [
            {"name": name, "aliases": [], "lines": 0, "description": "", "profiled": key in ready}
            for key, name in view.newcomers.items()
            if whole_cast or key in ready
        ]
        return about | {"position": view.position, "characters": characters}

    def read_profile(self, character: Name, book: Book = None, at: At = None) -> Json:
        """Read a character's traits, voice, values, ties, rules and present state, with quoted evidence."""
        self._require(character, book)
        view, profile = open_profile(self.workspace, character, book, at, self.user)
        latest = profile.model_copy(update={"snapshots": profile.snapshots[-1:]})
        return {"position": view.position, **_without_ids(latest.model_dump(exclude={"made_by", "dropped"}))}

    def search_scenes(
        self,
        book: OneBook,
        query: str,
        at: At = None,
        count: Annotated[int, Field(ge=1, le=20)] = 3,
    ) -> Json:
        """Find the passages of a book that best fit a query, by meaning and by keyword."""
        if not query.strip():
            raise AvatarError("The query is empty. Give some words to look for.")
        files = self.workspace.find_book(book)
        position, offset = Bookmark(files, self.user).mark(at)
        hits = Search(files).find(query, position, count, offset)
        return {"position": position, "passages": [hit.model_dump() for hit in hits]}

    def recap(
        self, book: OneBook, at: At = None, since: int = 0, words: int = 400, language: Language = None
    ) -> Json:
        """Tell the story so far, or since a position, in about so many words. It ends on the open threads."""
        view = self._view(book, at)
        episodes = tell_recap(view, since, words, language, self.model or "none")
        return {
            "position": view.position,
            "read_through": view.story.read_through,
            "text": "\n\n".join(paragraphs(episodes)),
            "chapters": [{"chapter": each.chapter, "text": each.text} for each in episodes],
        }

    def who(self, book: OneBook, name: str, at: At = None) -> Json:
        """Say who or what is meant, as far as the user has read: any name, or a role such as "Ned's aunt"."""
        view = self._view(book, at)
        entry = who_is(view, name)
        return {"position": view.position, "name": entry.name, "about": entry.lines()}

    def ask(
        self, book: OneBook, question: str, at: At = None, language: Language = None, new: bool = False
    ) -> Json:
        """Answer from what the user has read, with passages. It may follow up the last, unless `new`."""
        view = self._view(book, at)
        self.answered = answer = answer_question(
            view, question, self.model, language, None if new else self.answered
        )
        sources = [each.model_dump() for each in answer.sources]
        return {"position": view.position, "answer": answer.text, "notice": answer.notice, "sources": sources}

    def _view(self, book: str, at: int | str | None) -> View:
        return open_view(self.workspace.find_book(book), at, self.user)

    def make_series(self, name: str, books: list[str], replace: bool = False) -> Json:
        """Order books into a series with one cast. Its name then serves wherever a book's id does."""
        from avatar.flows.editing import make_series

        parts = make_series(self.workspace, name, books, replace=replace).manifest.parts
        return {"series": name, "books": [{"book": part.book, "chapters": part.chapters} for part in parts]}

    def group_chat(
        self,
        characters: Annotated[list[str], Field(description="Two to five, each as NAME or BOOK/NAME@N.")],
        message: str | None = None,
        turns: Annotated[int, Field(description="How many turns they then talk among themselves.")] = 0,
        new: bool = False,
    ) -> Json:
        """Send the user's words to several characters in one room. The same list resumes the talk."""
        for each in characters:
            self._require(each.rpartition("/")[2].partition("@")[0], None)
        group = open_group(self.workspace, characters, None, None, self.user, self.model)
        group.take_up(None, new=new)
        remarks = [
            *(group.say(message) if message is not None else []),
            *(group.talk(turns) if turns else []),
        ]
        return {
            "replies": [{"name": each.speaker, "reply": each.text, "notice": each.notice} for each in remarks]
        }

    def chat(
        self, character: Name, message: str, book: Book = None, at: At = None, new: bool = False
    ) -> Json:
        """Send the user's words to a character, who remembers them. `new` starts a new conversation."""
        self._require(character, book)
        files, found = find_profiled(self.workspace, character, book)
        bookmark = Bookmark(files, self.user)
        persona = Persona(bookmark, found.character_id, self.model, bookmark.mark(at))
        if new:
            persona.new_conversation()
        reply = persona.reply(message)
        sources = [each.model_dump() for each in persona.sources]
        return {"name": persona.name, "position": persona.position, "reply": reply, "sources": sources}

    def show_emotion(self, character: Name, book: Book = None, at: At = None, plain: Plain = False) -> Json:
        """Show what a character feels toward the user: eight emotions from 0 to 1, or valence and arousal."""
        mood = self._mood(character, book, at, plain)
        return mood.shown(mood.levels())

    def feel_emotion(
        self,
        character: Name,
        deltas: Annotated[dict[str, float], Field(description='Changes from -1 to 1: {"joy": 0.3}.')],
        book: Book = None,
        at: At = None,
        plain: Plain = False,
    ) -> Json:
        """Change any of joy, trust, fear, surprise, sadness, disgust, anger and anticipation."""
        mood = self._mood(character, book, at, plain)
        return mood.shown(mood.feel(deltas))

    def tick_emotion(
        self, character: Name, hours: float = 1, book: Book = None, at: At = None, plain: Plain = False
    ) -> Json:
        """Let a character's feelings fade toward their resting levels, as if some hours had passed."""
        mood = self._mood(character, book, at, plain)
        return mood.shown(mood.tick(hours))

    def _mood(self, name: str, book: str | None, at: int | str | None, plain: bool) -> Mood:
        if not plain:  # a client would not see the notice that a mistyped name has become a new agent
            self._require(name, book)
        return open_mood(self.workspace, name, self.user, book, at, plain)

    def _require(self, name: str, book: str | None) -> None:
        """Unlike the usual error, this suggests no names, which could come from later chapters."""
        if not matching(name, [each for _, each in profiled(self.workspace, book)]):
            raise AvatarError(
                f"No profiled character is called {name!r}. Take a name from list_characters, "
                "or have the user run `avatar ingest BOOK --character NAME`."
            )


def _without_ids(value: Any) -> Any:
    """An id is made from a character's fullest name, which the reader may not know yet."""
    if isinstance(value, dict):
        return {key: _without_ids(each) for key, each in value.items() if key != "character_id"}
    return [_without_ids(each) for each in value] if isinstance(value, list) else value
