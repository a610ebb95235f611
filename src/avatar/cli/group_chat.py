"""A group chat or a scene in a terminal."""

import shlex
import sys

from avatar.cli.output import say, stdout
from avatar.cli.terminal_chat import prompt_until_done, say_why, show_reply
from avatar.console import note, warn
from avatar.runtime.room import Group
from avatar.schemas.errors import AvatarError
from avatar.text.prose import plain

HELP = """\
/talk N    leave several to talk for N turns
/sources   the passages behind the last reply
/why       the beliefs and rules behind it
/new       start again under another name; this one stays saved
/quit      leave (also Ctrl-D); Ctrl-C only stops a reply"""
RECALLED = 6  # lines shown on resuming


def run_group_chat(group: Group, message: str | None, turns: int) -> None:
    earlier = group.transcript
    note(group.described + f" Going on with {group.name}." * bool(earlier))
    if message is not None or turns:
        _show(group, message, turns)
    elif sys.stdin.isatty():
        note("Begin with a name, or with @all. " * (len(group.names) > 1) + "/help lists the commands.")
        for remark in earlier[-RECALLED:]:
            say(f"{remark.speaker or 'You'}: {remark.text or remark.notice}\n", "dim")
        said = [each.text for each in earlier if each.speaker is None]
        prompt_until_done(HELP, said, lambda: None, lambda line: _handle(group, line))
    else:
        all(_handle(group, line.lstrip("\ufeff")) for line in sys.stdin)
    group.wait()
    if group.transcript:
        note(f"Saved. To go on: avatar chat --resume {shlex.quote(group.name)}")


def _show(group: Group, message: str | None, turns: int) -> None:
    for speaker, reply in group.stream(message, turns):
        labelled = len(group.names) > 1 or (stdout.is_terminal and sys.stdin.isatty())
        show_reply(speaker, reply, labelled=labelled)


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
        case "/why":
            say_why(next((each.why for each in reversed(group.transcript) if each.speaker), None))
        case "/new" | "/reset":
            note(f"Starting again, as {group.take_up(None, new=True).name}.")
        case unknown if unknown.startswith("/") and unknown[1:].isalpha():
            warn(f"There is no command {command} here. /help lists them.")
        case _ if command:
            _show(group, line, 0)
    return True
