"""Commands for a reader, which load no model: `recap` and `who`."""

from typing import Annotated

from typer import Argument, Option

from avatar.cli.options import DEFAULT_USER, At, BookArgument, User
from avatar.cli.output import say
from avatar.console import note
from avatar.schemas.errors import AvatarError


def recap(
    book: BookArgument,
    at: At = None,
    since: Annotated[str, Option(metavar="M", help="Only what came after this position.")] = "0",
    words: Annotated[int, Option(min=1, metavar="N", help="At most about this many words.")] = 600,
    user: User = DEFAULT_USER,
) -> None:
    """Tell the story so far, chapter by chapter."""
    from avatar.store.workspace import Workspace
    from avatar.story.position import open_view, read_position
    from avatar.story.recap import shortened, story_so_far

    view = open_view(Workspace.at().find_book(book), at, user)
    if (start := read_position(since, view.story.chapters)) > view.position:
        raise AvatarError(f"--since {start} is past {view.described}. Give an earlier position.")
    if view.position and not view.story.read_through:
        raise AvatarError(view.how_far_read)
    note(f"{view.story.files.id}, {view.described}")
    episodes = [each for each in story_so_far(view) if each.chapter > start]
    shown = shortened(episodes, words)
    for episode in shown:
        say(f"{episode.chapter}. {episode.text}")
    if shown != episodes:
        note("This is shortened. --words allows more.")
    if view.story.read_through < view.position:
        note(view.how_far_read)


def who(
    book: BookArgument,
    name: Annotated[str, Argument(help="Any name or alias.")],
    at: At = None,
    user: User = DEFAULT_USER,
) -> None:
    """Say who someone is, as far as you have read."""
    from avatar.store.cast import find_character
    from avatar.store.workspace import Workspace
    from avatar.story.position import open_view
    from avatar.story.whos_who import whos_who

    view = open_view(Workspace.at().find_book(book), at, user)
    entry = whos_who(view, find_character(name, view.cast))
    say(f"{entry.person.name}, {view.described}", "bold")
    if aliases := [each.text for each in entry.person.aliases if each.text != entry.person.name]:
        say(f"  Also called {', '.join(aliases)}.")
    for fact in entry.facts:
        say(f"  {fact.text} ({fact.evidence.chapter})")
    for tie in entry.ties:
        say(f"  {tie.relation.capitalize()} of {tie.object} ({tie.from_chapter})")
    if entry.chapters:
        say(f"  First seen in {entry.chapters[0]}, last in {entry.chapters[-1]}.")
    else:
        say(f"  Only spoken of, first in {entry.person.first_chapter}.")
    if view.story.read_through < view.position:
        note(view.how_far_read)
