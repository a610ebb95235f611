"""Feeds damaged EPUB, DOCX, PDF and Markdown files to the reader, under a cap on memory and time.

    python scripts/fuzz_readers.py SECONDS [SEED]

Each must give a book or an AvatarError. Any other is saved in the current folder. For Linux.
"""

import io
import random
import resource
import signal
import sys
import textwrap
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path

from avatar.extractors.edition import read_book
from avatar.schemas.errors import AvatarError

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from edition.typesetting import docx, epub_files, pdf, prose, zipped

MOST_BYTES, MOST_SECONDS = 2 * 10**9, 10
SPLICES = [
    b"<",
    b">",
    b"&",
    b'"',
    b"[",
    b"(",
    b"\x00",
    b"\xff",
    b"-1",
    b"9" * 12,
    b"<![CDATA[",
    b"../",
    b"\n",
]


class TooSlow(BaseException):
    """Not an Exception, which a reader might take for a damaged file."""


def samples() -> dict[str, bytes]:
    text = prose("The Mill")
    html = "<h2>Chapter 1</h2>" + "".join(f"<p>{each}</p>" for each in text)
    contents = '<li><a href="text/part%200.xhtml">The Mill</a></li>'
    return {
        "epub": zipped(epub_files([html, html], contents)),
        "docx": docx([("H", "Chapter 1"), *(("P", each) for each in text)]),
        "pdf": pdf([["Chapter 1", "", *textwrap.wrap(each, 60)] for each in text[:3]]),
        "md": "\n\n".join(["---\ntitle: The Mill\nauthor: [Ada Wren]\n---", "# One", *text[:2]]).encode(),
    }


def damaged(data: bytes, rng: random.Random) -> bytes:
    """An archive is mostly damaged inside, where its checksums would not give that away."""
    if data.startswith(b"PK") and rng.random() < 0.9:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice(list(members))
        return zipped(members | {name: damaged(members[name], rng)})
    for _ in range(rng.choice([1, 1, 2, 6])):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 8, 40])
        piece = rng.choice([b"", rng.randbytes(1), rng.choice(SPLICES), data[start:end]])
        data = data[:start] + piece * rng.choice([1, 1, 1, 2, 3000]) + data[end:]
    return data


def too_slow(*_: object) -> None:
    raise TooSlow


def main(seconds: float, seed: int = 0) -> int:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGALRM, too_slow)
    rng, clean, counts = random.Random(seed), samples(), Counter[str]()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        kind = rng.choice(list(clean))
        data = damaged(clean[kind], rng)
        signal.alarm(MOST_SECONDS)
        try:
            read_book(data, f"book.{kind}")
            counts["read"] += 1
        except AvatarError:
            counts["refused"] += 1
        except (Exception, TooSlow):  # noqa: BLE001
            counts["failed"] += 1
            Path(f"fuzz-{seed}-{counts['failed']}.{kind}").write_bytes(data)
            traceback.print_exc(limit=-3)
        signal.alarm(0)
    print(dict(counts))
    return bool(counts["failed"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
