"""Holds a conversation, one message a line from stdin, and times each reply as the chat would show it.

    python benchmarks/first_word.py CHARACTER [POSITION] < messages.txt

Between messages it waits for the work that the chat does while the user reads and types.
"""

import sys
import time

import avatar
from avatar.runtime.persona import Controls


def main() -> None:
    position = sys.argv[2] if sys.argv[2:] else None
    persona = avatar.load(sys.argv[1], at=position, user=f"benchmark-{time.time_ns()}")
    for message in sys.stdin:
        began = time.perf_counter()
        Controls(persona).prepare()
        persona.wait()
        ready = time.perf_counter()
        pieces = [(piece, time.perf_counter() - ready) for piece in persona.stream(message)]
        print(f"> {message.strip()}\n{''.join(piece for piece, _ in pieces)}")
        first, last = pieces[0][1], pieces[-1][1]
        print(f"  background {ready - began:.1f} s, first word {first:.1f} s, last {last:.1f} s", flush=True)


if __name__ == "__main__":
    main()
