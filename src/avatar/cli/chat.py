"""`avatar chat`, and `avatar start`, which ingests first."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from avatar.cli.options import DEFAULT_USER, At, BookOption, Llm, User, open_workspace
from avatar.cli.output import say
from avatar.console import note, printable, warn
from avatar.schemas.errors import AvatarError, NoMirrorError

if TYPE_CHECKING:
    from avatar.flows.job import Job

SAMPLE_MESSAGE = "Good evening. Who are you, and how do you go about your work?"


def chat(
    character: Annotated[
        str | None, Argument(help="Any unambiguous name or alias. Default: pick from a list.")
    ] = None,
    at: At = None,
    user: User = DEFAULT_USER,
    new: Annotated[bool, Option("--new", help="Start a new conversation.")] = False,
    message: Annotated[str | None, Option(metavar="TEXT", help="Send one message, and stop.")] = None,
    book: BookOption = None,
    llm: Llm = None,
    others: Annotated[
        list[str] | None, Option("--with", metavar="OTHER", help="Another in the room: NAME or BOOK/NAME@N.")
    ] = None,
    turns: Annotated[
        int, Option(min=0, metavar="N", help="Leave a group to talk for N turns, and stop.")
    ] = 0,
    role: Annotated[
        str | None, Option("--as", metavar="NAME", help="Play someone, of the book or of your own.")
    ] = None,
    setting: Annotated[
        str | None, Option("--scene", metavar="TEXT", help="Where and when it is, or a what-if.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Save the scene or group chat under this name.")
    ] = None,
    resume: Annotated[
        str | None, Option(metavar="NAME", help="Go on with a saved one. See `avatar scenes list`.")
    ] = None,
) -> None:
    """Talk to a character, or to several, or play a scene. When stdin is a pipe, each line is a message."""
    from avatar.cli.group_chat import run_group_chat
    from avatar.cli.terminal_chat import TerminalChat, pick_character
    from avatar.llm.select import select_model
    from avatar.runtime.persona import Persona
    from avatar.runtime.room import open_group, resume_group
    from avatar.runtime.scene import Play
    from avatar.story.lookup import find_seat
    from avatar.story.position import Bookmark

    workspace, interactive = open_workspace(), message is None and sys.stdin.isatty()
    play = Play.of(role, setting)
    if resume is not None:
        if any((character, at, new, book, others, play, name)):
            raise AvatarError("A saved scene keeps its people, position and setting. Give --resume alone.")
        run_group_chat(resume_group(workspace, resume, user, select_model(llm)), message, turns)
        return
    if name is not None and not (play or others):
        raise AvatarError("--name is for a scene or a group chat. Add --as, --scene or --with.")
    if character is None:
        files, found = pick_character(workspace, book, interactive)
        character, book = found.character_id, files.id
    if turns and not others:
        raise AvatarError("--turns is for a group chat. Add someone with --with.")
    files, found, own = find_seat(workspace, character, book)
    bookmark, model = Bookmark(files, user), select_model(llm)
    if model:
        model.check()
    if others or play:
        group = open_group(workspace, [character, *(others or [])], book, at, user, model, play)
        run_group_chat(group.take_up(name, new=new), message, turns)
        return
    persona = Persona(bookmark, found.character_id, model, bookmark.mark(own or at))
    if new:
        persona.new_conversation()
    talk = TerminalChat(persona)
    if interactive or talk.controls.view.story.read_through < persona.position:
        note(f"{talk.controls.view.how_far_read} {talk.controls.view.how_to_read_on}".strip())
    if interactive:
        talk.interact()
    elif message is not None:
        talk.answer(message)
    else:
        talk.read_lines(sys.stdin)
    persona.wait()


def start(
    source: Annotated[str, Argument(help="A Gutenberg number or URL, a file, or `sample`.")] = "1661",
    character: Annotated[str | None, Option(metavar="NAME", help="Default: who speaks most.")] = None,
    llm: Llm = None,
) -> None:
    """Profile one character and open a chat. If no mirror answers, use the sample story."""
    try:
        job = _ingested(source, character, llm)
    except NoMirrorError as error:
        warn(f"{error}\nUsing the sample story instead.")
        job = _ingested("sample", None, llm)

    from avatar.flows.characters import chosen
    from avatar.llm.select import select_model
    from avatar.schemas.dialogue import Character
    from avatar.story.position import Bookmark

    if not (leads := chosen(job, job.book.read(Character))):  # the summary has said what a model would add
        return
    lead = leads[0]
    if select_model(llm) is None:
        note("There is no chat with --llm none.")
    elif sys.stdin.isatty():
        chat(lead.character_id, book=job.book.id, llm=llm)
    else:
        Bookmark(job.book, DEFAULT_USER).mark(None)  # any question comes before the exchange
        say(f"\nYou: {SAMPLE_MESSAGE}")
        print(f"{printable(lead.name)}: ", end="", flush=True)
        chat(lead.character_id, new=True, message=SAMPLE_MESSAGE, book=job.book.id, llm=llm)


def _ingested(source: str, character: str | None, llm: str | None) -> "Job":
    from avatar.cli.ingest_report import summarise
    from avatar.flows.ingest import plan, run

    characters = [character] if character else []
    job = plan(open_workspace(), source, {}, characters=characters, until="profile", llm=llm)
    # The embedded model would keep a first chat waiting, so it reads nothing now.
    if job.model and job.model.name.startswith("local:"):
        job = replace(job, llm="none")
    summarise(job, run(job))
    return job
