"""A group chat in a terminal."""

import sys

from avatar.cli.output import say
from avatar.cli.terminal_chat import prompt_until_done, show_reply
from avatar.console import note, warn
from avatar.runtime.room import Group
from avatar.schemas.errors import AvatarError
from avatar.text.prose import listed, plain

HELP = """\
/talk N    leave them to talk for N turns
/sources   the passages behind the last reply
/new       start again, with nothing said in the room
/quit      leave (also Ctrl-D); Ctrl-C only stops a reply"""


def run_group_chat(group: Group, message: str | None, turns: int) -> None:
    if message is not None or turns:
        _show(group, message, turns)
    elif sys.stdin.isatty():
        note(f"{listed(group.names)}. Begin with a name, or with @all. /help lists the commands.")
        prompt_until_done(HELP, [], lambda: None, lambda line: _handle(group, line))
    else:
        all(_handle(group, line.lstrip("\ufeff")) for line in sys.stdin)
    group.wait()


def _show(group: Group, message: str | None, turns: int) -> None:
    for speaker, reply in group.stream(message, turns):
        show_reply(speaker, reply, labelled=True)


def _handle(group: Group, line: str) -> bool:
    """Returns whether to go on."""
    command, _, argument = line.strip().partition(" ")
    match command.lower():
        case "/quit" | "/exit":
            return False
        case "/help":
            say(HELP)
        case "/talk":
            if not (argument.strip() or "4").isdecimal():
                raise AvatarError("/talk takes a number of turns, as in /talk 4.")
            _show(group, None, int(argument.strip() or 4))
        case "/sources":
            for source in group.transcript[-1].sources if group.transcript else ():
                say(f"{source.chapter}: {plain(source.text)}\n")
        case "/new" | "/reset":
            group.transcript.clear()
        case unknown if unknown.startswith("/") and unknown[1:].isalpha():
            warn(f"A group chat has no command {command}. /help lists them.")
        case _ if command:
            _show(group, line, 0)
    return True
