"""The chat in a terminal: prompts, streaming and slash commands."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from avatar.cli.output import say, say_sources, stdout
from avatar.console import note, printable, warn
from avatar.runtime.persona import Controls, Persona
from avatar.runtime.record import TurnRecord
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.workspace import Workspace
from avatar.story.lookup import profiled

HELP = """\
/sources   the passages behind the last reply
/why       the beliefs, rules, feelings and memories behind it
/at N      move to after chapter N (or a heading), in a new conversation
/new       start a new conversation, reading SOUL.md and USER.md again (also /reset)
/quit      leave (also Ctrl-D); Ctrl-C only stops a reply"""


def pick_character(workspace: Workspace, book: str | None, interactive: bool) -> tuple[BookFiles, Character]:
    from prompt_toolkit.shortcuts import choice

    ready = profiled(workspace, book)
    labels = [printable(f"{character.name} ({files.manifest.title})") for files, character in ready]
    if not ready:
        raise AvatarError("Nobody has a profile yet. Run `avatar ingest BOOK --character NAME`.")
    if len(ready) == 1:
        return ready[0]
    if not interactive:
        raise AvatarError(f"Say whom to talk to: {', '.join(labels)}.")
    return ready[choice("Whom would you like to talk to?", options=list(enumerate(labels)))]


def show_reply(name: str, reply: Generator[str, None, None], *, labelled: bool) -> None:
    with closing(reply) as pieces:
        if not (labelled and stdout.is_terminal):
            print(f"{printable(name)}: " * labelled, end="", flush=True)
            for piece in pieces:
                print(printable(piece), end="", flush=True)
            print(flush=True)
            return
        shown = Text.assemble((f"{printable(name)}: ", "bold cyan"))
        with Live(Spinner("dots"), console=stdout, vertical_overflow="visible") as live:
            try:
                for piece in pieces:
                    live.update(shown.append(printable(piece)))
            finally:
                shown.rstrip()
                live.update(shown)
    say()


def prompt_until_done(
    commands: str, earlier: list[str], before: Callable[[], None], handle: Callable[[str], bool]
) -> None:
    """`commands` is the help, and `handle` returns whether to go on."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.history import InMemoryHistory
    from prompt_toolkit.patch_stdout import patch_stdout

    completer = WordCompleter([line.split()[0] for line in commands.splitlines()], sentence=True)
    prompt = PromptSession[str](
        [("bold", "You: ")],
        history=InMemoryHistory(earlier),
        completer=completer,
        complete_while_typing=False,
    )
    going = True
    while going:
        before()
        try:
            with patch_stdout(raw=True):
                line = prompt.prompt()
            going = handle(line)
        except KeyboardInterrupt:
            note("Stopped. /quit or Ctrl-D leaves.")
        except EOFError:
            going = False
        except AvatarError as error:
            warn(str(error))


class TerminalChat:
    def __init__(self, persona: Persona) -> None:
        self.persona = persona
        self.controls = Controls(persona)

    def interact(self) -> None:
        self._announce()
        earlier = [turn.user_text for turn in self.controls.history()]
        prompt_until_done(HELP, earlier, self.controls.prepare, partial(self._handle, labelled=True))
        self.controls.stop_preparing()

    def read_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            if not self._handle(line.lstrip("\ufeff"), labelled=False):
                return

    def answer(self, message: str, *, labelled: bool = False) -> None:
        show_reply(self.persona.name, self.persona.stream(message), labelled=labelled and stdout.is_terminal)

    def _handle(self, line: str, *, labelled: bool) -> bool:
        """Returns whether to go on."""
        command, _, argument = line.strip().partition(" ")
        match command.lower():
            case "":
                pass
            case "/quit" | "/exit":
                return False
            case "/help":
                say(HELP)
            case "/sources":
                self._sources()
            case "/why":
                say_why(self.controls.why())
            case "/at":
                if argument:
                    self.persona.set_narrative_position(argument)
                self._announce()
            case "/new" | "/reset":
                self.persona.new_conversation()
                self.controls.history()
                note("A new conversation.")
            case unknown if unknown.startswith("/") and unknown[1:].isalpha():
                warn(f"There is no command {command}. /help lists them.")
            case _:
                self.answer(line, labelled=labelled)
        return True

    def _announce(self) -> None:
        earlier = len(self.controls.history())
        resumed = " Going on with your last conversation." if earlier else ""
        note(f"{self.persona.name}, {self.controls.view.described}.{resumed} /help lists the commands.")

    def _sources(self) -> None:
        sources = self.persona.sources
        if not sources:
            say("No passage lies behind the last reply.")
        say_sources(sources, self.controls.view.story.chapters)


def say_why(why: TurnRecord | None) -> None:
    if why is None:
        say("There is no reply yet.")
        return
    memory = why.memory
    parts = {
        "Beliefs": why.beliefs,
        "Desires": why.desires,
        "Intention": [memory.intention],
        "Rules fired": why.rules,
        "Emotion": [memory.feeling],
        "You are": [memory.bond],
        "Memories": [*memory.facts, *(episode.user_text for episode in memory.episodes)],
        "Rejected drafts": why.rejections,
    }
    for heading, lines in parts.items():
        say(f"{heading}: " + ("\n    ".join(line for line in lines if line) or "none"))
