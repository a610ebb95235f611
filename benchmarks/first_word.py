"""Holds a conversation, one message a line from stdin, and times each reply as the chat would show it.

    python benchmarks/first_word.py CHARACTER [POSITION] < messages.txt

The first wait is the start: imports, models and the stable prompt. Later ones are the work that the
chat does while the user reads and types.
"""

import os
import sys
import time

import psutil

import avatar
from avatar.runtime.persona import Controls


def main() -> None:
    began = psutil.Process().create_time()
    position = sys.argv[2] if sys.argv[2:] else None
    persona = avatar.load(sys.argv[1], at=position, user=f"benchmark-{os.urandom(4).hex()}")
    for message in sys.stdin:
        Controls(persona).prepare()
        persona.wait()
        ready = time.time()
        pieces = [(piece, time.time() - ready) for piece in persona.stream(message)]
        print(f"> {message.strip()}\n{''.join(piece for piece, _ in pieces)}")
        first, last = pieces[0][1], pieces[-1][1]
        print(f"  ready after {ready - began:.1f} s, first word {first:.1f} s, last {last:.1f} s", flush=True)
        began = time.time()


if __name__ == "__main__":
    main()
