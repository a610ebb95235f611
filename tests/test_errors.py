"""An error keeps what only a terminal can use apart from its cause, which a page shows."""

import ast
import pickle
import re
from pathlib import Path

from avatar.schemas.errors import ModelError

ROOT = Path(__file__).resolve().parents[1]
FOR_A_TERMINAL = re.compile(r"`|--[a-z]{2}")
# These fail only in a terminal, or on an option that was given there.
NEVER_IN_A_PAGE = re.compile(
    r"/(cli|servers|evaluation|export|inspection)/|web/server|reading_file|spending_cap|edition/chapters"
    r"|flows/(ingest|ingest_flow|job|readings)\.py|llm/local/"
)


def test_a_page_gets_the_cause_and_a_terminal_all():
    path = Path("/home/ada/tide.json")
    error = pickle.loads(pickle.dumps(ModelError(f"{path} is damaged.", hint="Run `avatar`.", path=path)))
    assert (error.plain, str(error)) == ("tide.json is damaged.", f"{path} is damaged. Run `avatar`.")


def test_commands_and_flags_are_only_in_hints():
    files = (path for top in ("src", "flows", "extractors", "schemas") for path in (ROOT / top).rglob("*.py"))
    faults = [
        f"{path.name}:{node.lineno}"
        for path in files
        if not NEVER_IN_A_PAGE.search(path.relative_to(ROOT).as_posix())
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Error")
        if any(FOR_A_TERMINAL.search(ast.unparse(message)) for message in node.args)
    ]
    assert faults == []
