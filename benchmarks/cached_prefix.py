"""How much of each hosted prompt repeats the start of the one before, and so can come from the cache.

    python benchmarks/cached_prefix.py CHARACTER [POSITION] < messages.txt

A loopback stand-in gives a reply of about 120 words each time. Shares are of characters.
"""

import os
import sys
from itertools import pairwise
from pathlib import Path

import avatar

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from standins.openai_server import OpenAIServer
from standins.replies import CHAT_TEXT


def main() -> None:
    position = sys.argv[2] if sys.argv[2:] else None
    with OpenAIServer() as server:
        os.environ.update(OPENAI_BASE_URL=server.base_url, AVATAR_CONTEXT_TOKENS="24000")
        user = f"benchmark-{os.urandom(4).hex()}"
        persona = avatar.load(sys.argv[1], at=position, user=user, llm="openai:stand-in", off=["reflection"])
        prompts = []
        for message in sys.stdin:
            server.queue(" ".join([CHAT_TEXT] * 13))
            persona.reply(message)
            prompts.append(next(each for each in reversed(server.prompts) if each.endswith("</reminder>")))
    shares = [len(os.path.commonprefix(pair)) / len(pair[1]) for pair in pairwise(prompts)]
    print(f"{len(prompts)} turns of {len(prompts[0]):,} to {max(map(len, prompts)):,} characters")
    print(f"unchanged: {sum(shares) / len(shares):.0%} on average, {min(shares):.0%} at least")


if __name__ == "__main__":
    main()
