"""Saves a workspace made from the sample story, for every later version to open.

    python scripts/make_fixture.py tests/fixtures/workspace-N.zip

Add one when a stored format changes. Never replace one that was released.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from standins.command import avatar_process  # noqa: E402
from standins.mirror import Mirror  # noqa: E402
from standins.openai_server import OpenAIServer  # noqa: E402

COMMANDS = [
    ["ingest", "77", "--id", "sample"],
    ["ingest", "sample", "--character", "Pounce"],
    ["cast", "sample", "--correct"],
    ["progress", "sample", "3"],
    ["chat", "Wren", "--message", "My dog is called Pip."],
    ["emotion", "feel", "Wren", '{"joy": 0.3}'],
    ["eval", "Wren", "--axis", "voice", "--size", "1"],
]

if __name__ == "__main__":
    story = (ROOT / "data" / "sample" / "sample.txt").read_bytes()
    with tempfile.TemporaryDirectory() as home, Mirror({77: story}) as mirror, OpenAIServer() as server:
        os.environ.update(
            AVATAR_HOME=home,
            AVATAR_GUTENBERG_MIRROR=mirror.url,
            AVATAR_LLM="openai:stand-in",
            OPENAI_BASE_URL=server.base_url,
        )
        for command in COMMANDS:
            if (result := avatar_process(*command)).returncode:
                sys.exit(result.stderr)
        print(shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", home))
