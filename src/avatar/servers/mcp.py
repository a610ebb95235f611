"""The MCP server. The docstrings of the tools are what a client's model reads."""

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
from avatar.memory.emotion import Levels, checked
from avatar.memory.mood import Mood
from avatar.runtime.moods import open_mood
from avatar.runtime.persona import Persona
from avatar.schemas.errors import AvatarError
from avatar.store.cast import matching
from avatar.store.search import Search
from avatar.store.workspace import Workspace
from avatar.story.lookup import casts, find_profiled, profiled
from avatar.story.position import Bookmark, open_profile, open_view

INSTRUCTIONS = (
    "Characters from novels, as they stand at the user's place in each book. Start with list_characters. "
    "Leave `at` out unless the user names a chapter, since a later one would spoil the story."
)

Json = dict[str, Any]
Name = Annotated[str, Field(description="Any unambiguous name or alias.")]
Book = Annotated[str | None, Field(description="A book's id, from list_characters.")]
At = Annotated[
    int | str | None,
    Field(
        description="After this chapter, by number or heading. Default: the user's progress, else the end."
    ),
]
Plain = Annotated[bool, Field(description="The name is an agent's own, and belongs to no book.")]


def make_server(user: str, llm: str | None) -> MCPServer:
    server = MCPServer("avatar", instructions=INSTRUCTIONS, version=version("avatar"), log_level="WARNING")
    tools, lock = Tools(user, llm), threading.Lock()
    reading = [tools.list_characters, tools.read_profile, tools.search_scenes, tools.show_emotion]
    for tool in [*reading, tools.chat, tools.feel_emotion, tools.tick_emotion]:
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=False)
        server.tool(annotations=hints)(_served(tool, lock))
    return server


def _served(tool: Any, lock: threading.Lock) -> Callable[..., Any]:
    """One call at a time, as they share a model. A client is shown the message of a ToolError only."""

    @wraps(tool)
    def call(**arguments: object) -> Any:
        try:
            with lock:
                return tool(**arguments)
        except (AvatarError, OSError) as error:
            raise ToolError(str(error)) from error

    return call


class Tools:
    """Files are read afresh at each call, so new books and progress show without a restart."""

    def __init__(self, user: str, llm: str | None) -> None:
        self.workspace, self.user, self.model = Workspace.at(), user, select_model(llm)

    def list_characters(self, book: Book = None, at: At = None, whole_cast: bool = False) -> Json:
        """List the books, and those met so far who can be talked to. `whole_cast` adds everyone else met."""
        books = []
        for files in casts(self.workspace, book):
            view, ready = open_view(files, at, self.user), files.profiled()
            characters = [
                {
                    "name": each.name,
                    "aliases": [alias.text for alias in each.aliases],
                    "lines": each.lines,
                    "profiled": each.character_id in ready,
                }
                for each in view.cast
                if whole_cast or each.character_id in ready
            ]
            about = {"book": files.id, "title": view.story.title, "position": view.position}
            books.append(about | {"chapters": view.story.end, "characters": characters})
        return {"books": books}

    def read_profile(self, character: Name, book: Book = None, at: At = None) -> Json:
        """Read a character's traits, voice, values, ties, rules and present state, with quoted evidence."""
        self._require(character, book)
        view, profile = open_profile(self.workspace, character, book, at, self.user)
        latest = profile.model_copy(update={"snapshots": profile.snapshots[-1:]})
        return {"position": view.position, **_without_ids(latest.model_dump(exclude={"made_by", "dropped"}))}

    def search_scenes(
        self,
        book: Annotated[str, Field(description="A book's id, or words of its title.")],
        query: str,
        at: At = None,
        count: Annotated[int, Field(ge=1, le=20)] = 3,
    ) -> Json:
        """Find the passages of a book that best fit a query, by meaning and by keyword."""
        if not query.strip():
            raise AvatarError("The query is empty. Give some words to look for.")
        files = self.workspace.find_book(book)
        position = Bookmark(files, self.user).position(at)
        hits = Search(files).find(query, position, count)
        return {"position": position, "passages": [hit.model_dump() for hit in hits]}

    def chat(
        self, character: Name, message: str, book: Book = None, at: At = None, new: bool = False
    ) -> Json:
        """Send the user's words to a character, who remembers them. `new` starts a new conversation."""
        self._require(character, book)
        files, found = find_profiled(self.workspace, character, book)
        bookmark = Bookmark(files, self.user)
        persona = Persona(bookmark, found.character_id, self.model, bookmark.position(at))
        if new:
            persona.new_conversation()
        reply = persona.reply(message)
        sources = [each.model_dump() for each in persona.sources]
        return {"name": persona.name, "position": persona.position, "reply": reply, "sources": sources}

    def show_emotion(self, character: Name, book: Book = None, at: At = None, plain: Plain = False) -> Json:
        """Show what a character feels toward the user: Plutchik's eight emotions, from 0 to 1."""
        return _rounded(self._mood(character, book, at, plain).levels())

    def feel_emotion(
        self,
        character: Name,
        deltas: Annotated[dict[str, float], Field(description='Changes from -1 to 1: {"joy": 0.3}.')],
        book: Book = None,
        at: At = None,
        plain: Plain = False,
    ) -> Json:
        """Change any of joy, trust, fear, surprise, sadness, disgust, anger and anticipation."""
        return _rounded(self._mood(character, book, at, plain).feel(checked(deltas)))

    def tick_emotion(
        self, character: Name, hours: float = 1, book: Book = None, at: At = None, plain: Plain = False
    ) -> Json:
        """Let a character's feelings fade toward their resting levels, as if some hours had passed."""
        return _rounded(self._mood(character, book, at, plain).tick(hours))

    def _mood(self, name: str, book: str | None, at: int | str | None, plain: bool) -> Mood:
        if not plain:  # a client would not see the notice that a mistyped name has become a new agent
            self._require(name, book)
        return open_mood(name, self.user, book, None if at is None else str(at), plain)

    def _require(self, name: str, book: str | None) -> None:
        """Unlike the usual error, this suggests no names, which could come from later chapters."""
        if not matching(name, [each for _, each in profiled(self.workspace, book)]):
            raise AvatarError(
                f"No profiled character is called {name!r}. Take a name from list_characters, "
                "or have the user run `avatar ingest BOOK --character NAME`."
            )


def _rounded(levels: Levels) -> Json:
    return {axis: round(level, 4) for axis, level in levels.items()}


def _without_ids(value: Any) -> Any:
    """An id is made from a character's fullest name, which the reader may not know yet."""
    if isinstance(value, dict):
        return {key: _without_ids(each) for key, each in value.items() if key != "character_id"}
    return [_without_ids(each) for each in value] if isinstance(value, list) else value
