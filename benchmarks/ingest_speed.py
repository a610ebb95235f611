"""Times ingestion and start-up, each case beside its yardstick in the same run.

Compile each checkout first (`python -m compileall .`), as installing does.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from unittest.mock import patch

from avatar.extractors.edition import read_book
from avatar.hub import cache_folder

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT / "tests"))

BOOKS = CHECKOUT.parent / "shared" / "data" / "gutenberg"
SIX = ["1661.txt", "1342-0.txt", "84-0.txt", "120-0.txt", "174.txt", "76-0.txt"]
# About ten times the first of the six.
OMNIBUS = [
    "1661.txt",
    "1342-0.txt",
    "84-0.txt",
    "120-0.txt",
    "174.txt",
    "76-0.txt",
    "1260.txt",
    "98-0.txt",
    "786-0.txt",
    "16-0.txt",
]
AVATAR = [sys.executable, "-m", "avatar"]
NOVEL = [*AVATAR, "ingest", BOOKS / SIX[1], "--llm", "none"]
CHAT = [*AVATAR, "chat", "Elizabeth", "--at", "40", "--new", "--message", "Why did you refuse Mr. Collins?"]


def timed(command: list[object], home: str) -> tuple[float, float]:
    """Seconds, and the process's peak memory in GB."""
    began = time.perf_counter()
    settings = {**os.environ, "AVATAR_HOME": home}
    with subprocess.Popen([*map(str, command)], env=settings, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - began, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def ingested(books: list[Path], *options: str, until: str = "index") -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home:
        return timed([*AVATAR, "ingest", *books, "--until", until, "--reading", "none", *options], home)


def processor_time() -> float:
    """Of the commands so far. A busy machine sways it less than the clock."""
    return os.times().children_user + os.times().children_system


def beside_the_script(names: list[str], embedders: list[str]) -> None:
    books, before = [BOOKS / name for name in names], processor_time()
    with tempfile.TemporaryDirectory() as folder:
        theirs, _ = timed(
            [sys.executable, Path(__file__).with_name("plain_script.py"), folder, *books], folder
        )
    work = processor_time() - before
    print(f"{len(books)} books: the script takes {theirs:.1f} s, and {work:.1f} s of processor time")
    for name in ["", *embedders]:
        before = processor_time()
        ours, _ = ingested(books, "--embedding-model", name)
        ratios = (
            f"{theirs / ours:.2f} times as fast, {work / (processor_time() - before):.2f} by processor time"
        )
        print(f"  Avatar with {name or 'the default'}: {ours:.1f} s, {ratios}")


def as_chapters(bodies: list[str]) -> str:
    return "".join(f"CHAPTER {number}\n\n{body}\n\n\n" for number, body in enumerate(bodies, 1))


def tenfold() -> None:
    """Real novels bound as one, so that the cast grows with the text."""
    books = [read_book((BOOKS / name).read_bytes(), name) for name in OMNIBUS]
    bodies = [book.text[each.start : each.end] for book in books for each in book.chapters]
    text = as_chapters(bodies)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "omnibus.txt").write_text(text, "utf-8")
        usual, _ = ingested([BOOKS / OMNIBUS[0]], until="dialogues")
        large, memory = ingested([Path(folder, "omnibus.txt")], until="dialogues")
    size = len(text.split()) / len(books[0].text.split())
    print(f"{size:.1f} times the words: {large / usual:.1f} times as long ({large:.0f} s), {memory:.2f} GB")


def reading() -> None:
    """Avatar's own share of reading a book and profiling a character, with a stand-in for a capable model."""
    from standins.openai_server import OpenAIServer

    book = read_book((BOOKS / "1399-0.txt").read_bytes(), "1399-0.txt")
    for count in (10, 100):
        with tempfile.TemporaryDirectory() as home, OpenAIServer() as server:
            os.environ.update(OPENAI_BASE_URL=server.base_url, AVATAR_CONTEXT_TOKENS="24000")
            bodies = [book.text[each.start : each.end] for each in book.chapters[:count]]
            text = as_chapters(bodies)
            Path(home, "book.txt").write_text(text, "utf-8")
            ingest = [*AVATAR, "ingest", Path(home, "book.txt"), "--llm", "openai:stand-in", "--until"]
            timed([*ingest, "index"], home)
            took, memory = timed([*ingest, "arc"], home)
        print(f"{len(text.split()):,} words: read in {took:.0f} s, {memory:.2f} GB", flush=True)


def waits() -> None:
    import pty

    with tempfile.TemporaryDirectory() as home:
        ingest = [*AVATAR, "ingest", BOOKS / SIX[0], "--llm", "none"]
        timed(ingest, home)
        python = min(timed([sys.executable, "-c", "pass"], home)[0] for _ in range(3))
        cases = {
            "--help": [*AVATAR, "--help"],
            "nothing to do": ingest,
            "who": [*AVATAR, "who", "adventures", "Watsen", "--at", "12"],
            "recap": [*AVATAR, "recap", "adventures", "--at", "12"],
        }
        times = {name: min(timed(command, home)[0] for _ in range(3)) for name, command in cases.items()}
        times["a small book's dialogues"] = timed(
            [*AVATAR, "ingest", "sample", "--until", "dialogues"], home
        )[0]
        screen, terminal = pty.openpty()
        settings, began, shown = {**os.environ, "AVATAR_HOME": home}, time.perf_counter(), b""
        chat = [*AVATAR, "chat", "Holmes", "--at", "12", "--llm", "local"]
        with subprocess.Popen(
            chat, env=settings, stdin=terminal, stdout=terminal, stderr=terminal
        ) as process:
            os.close(terminal)
            while not re.search(rb"You:", shown):
                shown += os.read(screen, 4096)
            times["chat's prompt"] = time.perf_counter() - began
            process.kill()
    for name, took in times.items():
        print(f"{name}: {took:.2f} s, {took / python:.0f} times Python's start")


def in_each_checkout(measure: Callable[[str], dict[str, float]]) -> None:
    """`measure` returns seconds by name. It gets an empty workspace, and a cache with only the models."""
    results = []
    for checkout in [CHECKOUT, *arguments.against]:
        with tempfile.TemporaryDirectory() as home:
            for name in ("downloads", "converted"):
                Path(home, name).symlink_to(cache_folder() / name)
            with patch.dict(os.environ, PYTHONPATH=f"{checkout}/src", AVATAR_CACHE=home):
                results.append(measure(home))
        for name, took in results[-1].items():
            ratio = f"; this checkout takes {results[0][name] / took:.2f} of that" * (len(results) > 1)
            print(f"{checkout}: {name}: {took:.1f} s{ratio}", flush=True)


def replying(command: list[object], home: str) -> tuple[float, float]:
    """Seconds to the first and the last of what a command prints."""
    began, settings = time.perf_counter(), {**os.environ, "AVATAR_HOME": home}
    with subprocess.Popen(
        [*map(str, command)], env=settings, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        times = [time.perf_counter() - began for _ in iter(process.stdout.read1, b"")]
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return times[0], times[-1]


def shelf(home: str) -> dict[str, float]:
    return {"A character, with the shipped reading": timed(NOVEL, home)[0]}


def hosted(home: str) -> dict[str, float]:
    """From `chat --message` until a stand-in is asked for the reply. Later chats give their median."""
    from standins.anthropic_server import AnthropicServer
    from standins.openai_server import OpenAIServer

    times = shelf(home)
    for kind, server in {"openai": OpenAIServer(), "anthropic": AnthropicServer()}.items():
        asked, waits = [], []

        def answer(request: object, real: Callable = server.answer, asked: list = asked) -> object:
            asked.append(time.perf_counter())
            return real(request)

        server.answer = answer
        settings = {"AVATAR_CONTEXT_TOKENS": "24000", f"{kind.upper()}_API_KEY": "stand-in"}
        with server, patch.dict(os.environ, settings):
            os.environ[f"{kind.upper()}_BASE_URL"] = getattr(server, "base_url", server.url)
            for _ in range(4):
                asked.clear()
                began = time.perf_counter()
                timed([*CHAT, "--llm", f"{kind}:stand-in"], home)
                waits.append(asked[0] - began)
        times.setdefault("The book's first chat", waits[0])
        times[f"Later, with {kind}"] = median(waits[1:])
    return times


def embedded(home: str) -> dict[str, float]:
    """`make run`, which is `avatar start`, and then a second chat."""
    os.environ["AVATAR_OFF"] = "reflection"  # it comes after the reply
    _, run = replying([*AVATAR, "start", BOOKS / SIX[0], "--llm", "local"], home)
    chat = [*AVATAR, "chat", "Holmes", "--at", "12", "--new", "--message", "What was in the goose?"]
    first, _ = replying([*chat, "--llm", "local"], home)
    return {"`make run`, to the end of its reply": run, "`chat --message`, to its first word": first}


CASES = {
    "one": lambda: beside_the_script(SIX[:1], arguments.embedding_model),
    "six": lambda: beside_the_script(SIX, arguments.embedding_model),
    "tenfold": tenfold,
    "reading": reading,
    "waits": waits,
    "shelf": lambda: in_each_checkout(shelf),
    "hosted": lambda: in_each_checkout(hosted),
    "embedded": lambda: in_each_checkout(embedded),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--embedding-model", action="append", default=[], help="another to time as well")
    parser.add_argument(
        "--against", action="append", default=[], metavar="CHECKOUT", help="for the last three"
    )
    arguments = parser.parse_args()
    for case in arguments.cases:
        CASES[case]()
