"""At a terminal, an unknown place is asked for, and never means the ending."""

import io
import os
import sys
import threading
from contextlib import suppress

import pytest
from standins.command import avatar_command
from typer import Abort

import avatar
from avatar.cli.app import app
from avatar.story.asking import ask_for_place

QUESTION = "have you read?"


@pytest.fixture
def at_terminal(sample, model_server, monkeypatch):
    """Runs a command on a real terminal, types each answer when it is asked, and returns what was shown."""
    pty = pytest.importorskip("pty")

    def run(*arguments, answers=(), **piped):
        master, slave = pty.openpty()
        shown, waiting = bytearray(), list(answers)

        def read_and_type():
            with suppress(OSError):
                while piece := os.read(master, 4096):
                    shown.extend(piece)
                    for _ in range(piece.count(b"\x1b[?2004h")):  # a prompt begins; Ctrl-C if none is due
                        os.write(master, f"{waiting.pop(0)}\r".encode() if waiting else b"\x03")

        reader = threading.Thread(target=read_and_type)
        reader.start()
        try:
            with os.fdopen(slave, "w", encoding="utf-8") as screen, monkeypatch.context() as patch:
                patch.setenv("TERM", "xterm")
                patch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
                for name in ("stdin", "stdout", "stderr"):
                    patch.setattr(sys, name, piped.get(name, screen))
                assert not app([str(each) for each in arguments], standalone_mode=False)
        finally:
            reader.join()
            os.close(master)
        assert not waiting
        return shown.decode()

    return run


@pytest.mark.parametrize(
    "command",
    [
        ["recap", "sample"],
        ["who", "sample", "Wren"],
        ["ask", "sample", "Who tied up the pendulum?"],
        ["cast", "sample"],
        ["search", "sample", "Captain"],
        ["profile", "Wren"],
        ["export", "Wren", "--format", "soul", "-o", "-"],
        ["chat", "Wren", "--message", "Who tied up the pendulum?"],
        ["chat", "Wren@1", "--with", "Wren", "--turns", 1],
        ["emotion", "show", "Wren"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_asks_and_saves_the_answer(at_terminal, model_server, command):
    shown = at_terminal(*command, answers=[2])
    assert QUESTION in shown and "Holt" not in shown + " ".join(model_server.prompts)
    assert avatar.load("Wren").position == 2


def test_it_asks_once_and_takes_no_empty_answer_for_the_end(at_terminal):
    assert "Holt" in at_terminal("cast", "sample", "--at", 5)
    assert "Holt" not in at_terminal("cast", "sample", answers=["", 99, 0])
    assert QUESTION not in at_terminal("cast", "sample")


def test_pipes_carry_only_messages_and_results(at_terminal, model_server):
    at_terminal("chat", "Wren", answers=[2], stdin=io.StringIO("Is the tower tall?\n"))
    assert "Is the tower tall?" in model_server.prompts[0]
    at_terminal("profile", "Wren", "--json", "--user", "ada", answers=[1], stdout=(results := io.StringIO()))
    assert results.getvalue().startswith("{") and avatar.load("Wren", user="ada").position == 1


def test_scripts_and_python_keep_the_end(at_terminal):
    at_terminal("cast", "sample", stdout=(results := io.StringIO()), stderr=io.StringIO())
    assert "Holt" in results.getvalue() and "Holt" in avatar_command("cast", "sample").out
    assert avatar.load("Wren").position == 5
    assert "No progress" in at_terminal("progress", "sample")
    assert ask_for_place.get() is None


def test_inspect_asks_before_it_shows_what_lies_ahead(at_terminal):
    with pytest.raises(Abort):
        at_terminal("inspect", "sample", "characters", answers=[2, ""])
    assert "Holt" in at_terminal("inspect", "sample", "characters", "--csv", answers=["y"])
    avatar_command("progress", "sample", "end")
    assert "Holt" in at_terminal("inspect", "sample", "characters", "--csv")
