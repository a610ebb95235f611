"""Runs the `avatar` command, in this process or in a new one."""

import os
import subprocess
import sys
from dataclasses import dataclass

from typer.testing import CliRunner

from avatar.cli.app import app
from avatar.schemas.errors import AvatarError


@dataclass
class Outcome:
    out: str
    err: str


def avatar_command(*arguments, stdin=None) -> Outcome:
    """In this process, which saves loading the models again. An expected failure is raised."""
    result = CliRunner().invoke(app, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
    if result.exit_code:
        raise AvatarError(result.output)
    return Outcome(result.stdout, result.stderr)


def avatar_process(*arguments, stdin="", python=(), **settings) -> subprocess.CompletedProcess:
    return subprocess.run(
        [sys.executable, *python, "-m", "avatar", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | settings,
        timeout=900,
        check=False,
    )
