"""A stand-in `claude` executable. `ClaudeStandin(folder)` installs it; put only `folder` on PATH."""

import json
import os
import sys
import time
from pathlib import Path

USAGE = {"input_tokens": 7, "cache_creation_input_tokens": 20, "output_tokens": 5}


def result(**fields) -> dict:
    return {"type": "result", "subtype": "success", "is_error": False, "usage": USAGE, **fields}


def delta(text: str) -> dict:
    event = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}
    return {"type": "stream_event", "event": event}


class ClaudeStandin:
    def __init__(self, folder: Path):
        self.folder = folder
        self._queued = 0
        folder.mkdir()
        program = folder / "claude"
        program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{__file__}" "{folder}" "$@"\n')
        program.chmod(0o755)

    def queue(self, *lines: dict | list | str, stderr: str = "", status: int = 0, hang: bool = False):
        """What the next run prints, and how it ends."""
        script = {"lines": lines, "stderr": stderr, "status": status, "hang": hang}
        (self.folder / f"script-{self._queued}.json").write_text(json.dumps(script))
        self._queued += 1

    @property
    def runs(self) -> list[dict]:
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("run-*.json"))]


def _play(folder: Path, arguments: list[str]) -> int:
    number = len(list(folder.glob("run-*.json")))
    run = {
        "arguments": arguments,
        "prompt": sys.stdin.buffer.read().decode(),
        "system": Path(arguments[arguments.index("--system-prompt-file") + 1]).read_text("utf-8"),
        "folder": str(Path.cwd()),
        "pid": os.getpid(),
        "settings": {name: os.environ.get(name) for name in ("CLAUDE_CODE_EFFORT_LEVEL", "NO_PROXY")},
    }
    (folder / f"run-{number}.json").write_text(json.dumps(run))
    script = json.loads((folder / f"script-{number}.json").read_text())
    for line in script["lines"]:
        text = line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)
        os.write(1, f"{text}\n".encode())
    sys.stderr.write(script["stderr"])
    if script["hang"]:
        time.sleep(300)
    return script["status"]


if __name__ == "__main__":
    sys.exit(_play(Path(sys.argv[1]), sys.argv[2:]))
