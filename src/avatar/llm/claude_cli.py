"""The `claude-cli[:MODEL]` back end: the user's own `claude -p`, with its tools switched off."""

import json
import logging
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from avatar.llm.anthropic_api import ENDINGS, Claude, prompt_tokens, read_event
from avatar.llm.failures import Advice, explain, quote, refused, unreachable
from avatar.llm.json_schemas import closed
from avatar.llm.listening import listen_to_pipe
from avatar.llm.remote import Call
from avatar.schemas.errors import ModelError, UnusableAnswerError
from avatar.templates import render

# Not --bare, which ignores subscriptions, nor --disallowedTools, which loses structured output.
FLAGS = ("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")
STREAM_FLAGS = ("--output-format", "stream-json", "--verbose", "--include-partial-messages")
NO_TELEMETRY = {"DISABLE_TELEMETRY": "1", "DISABLE_ERROR_REPORTING": "1"}
GAVE_UP = ("error_max_turns", "error_max_structured_output_retries")

log = logging.getLogger(__name__)


class ClaudeCli(Claude):
    advice = Advice(
        key="Run `claude` and log in. If ANTHROPIC_API_KEY is set, it overrides the login.",
        model="Name a model that your account can use, as in --llm claude-cli:sonnet.",
        connection="Check that `claude -p hello` works, then try again.",
    )

    def __init__(self, model: str | None) -> None:
        super().__init__(f"claude-cli:{model}" if model else "claude-cli")
        self.model = model

    def check(self) -> None:
        self._executable()
        self.address()

    def _executable(self) -> str:
        if found := shutil.which("claude"):
            return str(Path(found).absolute())
        raise ModelError(
            f"{self.name} needs Claude Code, which was not found. Install it and log in.",
            hint="The `claude` command must be on PATH. Or pick another model with --llm.",
        )

    def exchange(self, call: Call) -> Generator[str, None, None]:
        if not self.usage.calls and os.environ.get("ANTHROPIC_API_KEY"):
            log.warning("ANTHROPIC_API_KEY is set, so `claude` bills that key and not a subscription.")
        # An empty folder, because `claude` tells the model where it runs.
        with tempfile.TemporaryDirectory(prefix="avatar-") as name:
            folder = Path(name)
            _write_prompts(call, folder)
            with self._start(self._command(call, folder), folder, self._settings(call)) as pipe:
                lines = listen_to_pipe(pipe, lambda: self.patience(call))
                for event in _events(lines if call.schema is None else [b"".join(lines)]):
                    if event.get("type") == "result":
                        yield from self._finish(call, event)
                        return
                    if event.get("type") == "stream_event":
                        call.accepted = True
                        if piece := read_event(event["event"], call):
                            yield piece
            complaint = (folder / "errors").read_text("utf-8", "replace").strip()
        raise self._no_result(complaint)

    def most_read(self, call: Call) -> int:
        """`claude` adds words of its own, and reads everything twice to answer with a schema."""
        return super().most_read(call) + 300 + (call.schema is not None) * (self._estimate(call) + 300)

    def _settings(self, call: Call) -> dict[str, str]:
        settings = {"CLAUDE_CODE_EFFORT_LEVEL": self.effort(call)}
        if self.spending_cap.limit is not None:
            settings["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(call.max_tokens + call.room)
        if self.address().startswith("http://"):  # a gateway on this machine; a proxy could read the key
            direct = [
                os.environ.get("no_proxy") or os.environ.get("NO_PROXY"),
                urlsplit(self.address()).hostname,
            ]
            settings["no_proxy"] = settings["NO_PROXY"] = ",".join(filter(None, direct))
        return settings

    def _command(self, call: Call, folder: Path) -> list[str]:
        command = [self._executable(), *FLAGS, "--max-turns", "4"]
        command += ["--system-prompt-file", str(folder / "system")]
        if self.model:
            command += ["--model", self.model]
        if call.schema is None:
            return [*command, *STREAM_FLAGS]
        return [*command, "--output-format", "json", "--json-schema", json.dumps(closed(call.schema))]

    @contextmanager
    def _start(self, command: list[str], folder: Path, settings: dict[str, str]) -> Iterator[IO[bytes]]:
        """The child's output. The child does not outlive the block."""
        with (folder / "prompt").open("rb") as prompt, (folder / "errors").open("wb") as errors:
            try:
                child = subprocess.Popen(
                    command,
                    stdin=prompt,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=folder,
                    env=NO_TELEMETRY | dict(os.environ) | settings,
                )
            except OSError as error:
                raise self._no_result(str(error)) from error
        try:
            assert child.stdout is not None
            yield child.stdout
        finally:
            _stop(child)

    def _finish(self, call: Call, result: dict[str, Any]) -> Iterator[str]:
        usage = result.get("usage") or {}
        call.prompt_tokens, call.output_tokens = prompt_tokens(usage), usage.get("output_tokens") or 0
        # Login and API failures come with the subtype "success".
        failed = result.get("is_error") or result.get("subtype", "success") != "success"
        call.accepted = call.accepted or call.prompt_tokens > 0 or not failed
        if failed:
            raise self._failure(result)
        stop_reason = result.get("stop_reason")
        call.ending = ENDINGS.get(stop_reason or "") or "complete"
        if result.get("structured_output") is not None:
            yield json.dumps(result["structured_output"])
        elif not call.text and call.ending == "complete":
            yield str(result.get("result") or "")

    def _failure(self, result: dict[str, Any]) -> ModelError:
        subtype = str(result.get("subtype"))
        if result.get("stop_reason") == "refusal":
            return refused(self.name)
        if subtype in GAVE_UP:
            return UnusableAnswerError(
                f"{self.name} gave up before it had a valid answer ({subtype}).",
                hint="Run the command again, or pick another model with --llm.",
            )
        said = result.get("result") or "; ".join([subtype, *map(str, result.get("errors") or [])])
        return explain(self.name, self.advice, result.get("api_error_status"), said)

    def _no_result(self, complaint: str) -> ModelError:
        if not complaint:
            return unreachable(self.name, self.advice)
        return ModelError(
            f"{self.name} ended without an answer{quote(complaint)}.",
            hint="Run `claude update`, and check that `claude -p hello` works.",
        )


def _write_prompts(call: Call, folder: Path) -> None:
    """Files keep the text off the command line, and in UTF-8 whatever the locale."""
    system = "\n\n".join(message.content for message in call.messages if message.role == "system")
    *earlier, last = [message for message in call.messages if message.role != "system"]
    # The template also keeps a message that starts with a slash from running as a command.
    prompt = render(__file__, "claude_turns", earlier=earlier, last=last)
    prompt = re.sub(r"(?<!\w)@(?=\S)", "@ ", prompt)  # `claude` would attach the file in "@path"
    (folder / "system").write_bytes(render(__file__, "claude_system", system=system).encode())
    (folder / "prompt").write_bytes(prompt.encode())


def _events(documents: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    for document in documents:
        try:
            value = json.loads(document)
        except ValueError:
            continue  # a notice meant for people
        # With the user's verbose setting on, the JSON format is a list of all the events.
        yield from (
            event for event in (value if isinstance(value, list) else [value]) if isinstance(event, dict)
        )


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(0.5)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
