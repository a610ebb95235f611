"""`avatar memory`: see and change what the characters remember of a user."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from avatar.cli.options import DEFAULT_USER, At, BookOption, Json, User, open_store, open_workspace
from avatar.cli.output import say, show_rows
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.schemas.user import Memory
    from avatar.store.users import UserStore
    from avatar.store.users.memories import Scope

app = Typer(help="List, pin, edit and erase what characters remember of you.", no_args_is_help=True)

Number = Annotated[int, Argument(metavar="NUMBER", help="From `avatar memory list`.")]


@app.command("list")
def list_memories(
    character: Annotated[str | None, Argument(metavar="[CHARACTER]", help="Only what they remember.")] = None,
    user: User = DEFAULT_USER,
    book: BookOption = None,
    at: At = None,
    ended: Annotated[bool, Option("--ended", help="List the expired and replaced facts instead.")] = False,
    turns: Annotated[bool, Option("--turns", help="List what you said, turn by turn, instead.")] = False,
    as_json: Json = False,
) -> None:
    """List the facts that hold, newest first."""
    from avatar.store.users.episodes import Episodes
    from avatar.store.users.memories import Memories

    store = open_store(user)
    if character is None and (book or at is not None):
        raise AvatarError(
            "--book and --at need a character. Give one: `avatar memory list CHARACTER --at N`."
        )
    scope = None if character is None else _scope(store, character, book, at)
    rows: list[dict[str, object]]
    if turns:
        episodes = Episodes(store)
        said = episodes.get(episodes.latest(scope, [], -1))
        rows = [{"turn": each.id, "text": each.user_text} for each in said]
    else:
        memories = Memories(store)
        rows = [_row(each) for each in (memories.ended(scope) if ended else memories.current(scope))]
    show_rows(rows, as_json, "Nothing is remembered here.")


@app.command()
def pin(
    number: Number,
    user: User = DEFAULT_USER,
    undo: Annotated[bool, Option("--undo", help="Take the pin off.")] = False,
) -> None:
    """Keep a fact in every prompt, and from expiring."""
    from avatar.store.users.memories import Memories

    Memories(open_store(user)).pin(number, not undo)
    say(f"{'Unpinned' if undo else 'Pinned'} memory {number}.")


@app.command()
def edit(
    number: Number,
    text: Annotated[str, Argument(metavar="TEXT", help='In your own voice: "My dog is called Moss."')],
    user: User = DEFAULT_USER,
) -> None:
    """Put a fact in other words."""
    from avatar.memory.editing import edit_memory

    say(f"Memory {number} is now: {edit_memory(open_store(user), number, text).text}")


@app.command()
def erase(
    number: Number,
    user: User = DEFAULT_USER,
    turn: Annotated[bool, Option("--turn", help="NUMBER is a turn's, from `list --turns`.")] = False,
) -> None:
    """Erase a fact for good, with the sentences that repeat it in turns, summaries and USER.md."""
    from avatar.memory.editing import erase_memory, erase_turn

    changed = (erase_turn if turn else erase_memory)(open_store(user), number)
    say(f"Erased {'turn' if turn else 'memory'} {number}. Turns that repeated it: {changed}.")


def _scope(store: "UserStore", name: str, book: str | None, at: str | None) -> "Scope":
    from avatar.schemas.user import Who
    from avatar.store.users.memories import Scope
    from avatar.story.lookup import find_profiled
    from avatar.story.position import Bookmark

    files, character = find_profiled(open_workspace(), name, book)
    bookmark = Bookmark(files, store.user)
    reached = store.places_reached(files.id, *bookmark.places.cut_at(*bookmark.mark(at)))
    return Scope(Who.of(files.id, character), reached)


def _row(memory: "Memory") -> dict[str, object]:
    ends = f"{memory.ends.astimezone():%Y-%m-%d %H:%M}" if memory.ends and not memory.pinned else None
    return {
        "number": memory.id,
        "character": memory.character,
        "kind": memory.kind + ", pinned" * memory.pinned,
        "ends": ends,
        "emotion": memory.emotion,
        "text": memory.text,
    }
