"""Holds a conversation, one message a line from stdin, and times the first word of each reply.

    python benchmarks/first_word.py CHARACTER [--at N] [--against CHECKOUT HOME] < messages.txt

`--against` gives each message in turn to another checkout too, and prints the ratio. HOME is a workspace
into which that checkout has ingested the same book. The work that a chat does while the user reads
and types is not counted.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median


def converse(character: str, at: str | None) -> None:
    import avatar
    from avatar.runtime.persona import Controls

    persona = avatar.load(character, at=at, user=f"benchmark-{os.urandom(4).hex()}", off=["reflection"])
    for message in sys.stdin:
        Controls(persona).prepare()
        persona.wait()
        began = time.monotonic()
        pieces = [(piece, time.monotonic() - began) for piece in persona.stream(message)]
        persona.wait()
        print(json.dumps([pieces[0][1], "".join(piece for piece, _ in pieces)]), flush=True)


def start(checkout: str | Path, home: str | None = None) -> subprocess.Popen[str]:
    settings = os.environ | {"PYTHONPATH": str(Path(checkout, "src").resolve())}
    settings |= {"AVATAR_HOME": home} if home else {}
    command = [sys.executable, __file__, *sys.argv[1:], "--child"]
    return subprocess.Popen(command, env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("character")
    parser.add_argument("--at")
    parser.add_argument("--against", nargs=2, metavar=("CHECKOUT", "HOME"))
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        converse(args.character, args.at)
        return
    with ExitStack() as stack:
        chats = {"this": stack.enter_context(start(Path(__file__).resolve().parents[1]))}
        if args.against:
            chats["other"] = stack.enter_context(start(*args.against))
        waits: dict[str, list[float]] = {name: [] for name in chats}
        for message in filter(None, map(str.strip, sys.stdin)):
            print(f"> {message}")
            for name, chat in chats.items():
                print(message, file=chat.stdin, flush=True)
                seconds, reply = json.loads(chat.stdout.readline() or sys.exit(f"The {name} chat ended."))
                waits[name].append(seconds)
                print(f"  {name}, {seconds:.1f} s: {reply}", flush=True)
    print("median:", ", ".join(f"{name} {median(each):.1f} s" for name, each in waits.items()))
    if args.against:
        ratios = [this / other for this, other in zip(*waits.values(), strict=True)]
        print(f"ratio: {median(ratios):.2f}, the median of {len(ratios)} pairs")


if __name__ == "__main__":
    main()
