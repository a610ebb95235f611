"""What a book costs a hosted model, in prompt tokens per token of the book, and what `--dry-run` foretold.

    python benchmarks/hosted_cost.py BOOK CHARACTER SECOND_CHARACTER

A loopback stand-in answers with sentences of its prompt. A token is four characters throughout.
"""

import os
import sys
from pathlib import Path

from avatar.flows.estimate import estimate
from avatar.flows.ingest import plan, run
from avatar.store.workspace import Workspace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from standins.openai_server import OpenAIServer


def main() -> None:
    book, *characters = sys.argv[1:]
    with OpenAIServer() as server:
        os.environ.update(OPENAI_BASE_URL=server.base_url, AVATAR_CONTEXT_TOKENS="24000")
        for name in characters:
            job = plan(Workspace.at(), book, {}, characters=[name], llm="openai:stand-in")
            foretold = {work: usage.prompt_tokens for work, usage in estimate(job).items()}
            used = run(job).usage.prompt_tokens
            print(f"{name}: {used / (len(job.book.text()) / 4):.2f} times the book's tokens")
            print(
                f"  the dry run said {sum(foretold.values()) / used:.2f} times that: {foretold}", flush=True
            )


if __name__ == "__main__":
    main()
