"""Feeds damaged files of every format to the reader, under a cap on memory and time.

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

from edition.typesetting import NUMBERING, docx, epub_files, fb2, in_forms, pdf, prose, zipped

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
    style = "<style>@media screen {h2 + .a:not(b), #c {display: none}}</style>"
    style += '<p class="a" style="top:0">No.</p>'
    marks = '<hgroup><h2>II</h2><p>Eels</p></hgroup><a href="#c" role="doc-noteref">Ada</a>'
    marks += "<ruby>水<rt>み</rt></ruby>"
    section = f'<section><title><p>1</p></title><p>{text[0]}<a type="note" x:href="#n">1</a></p></section>'
    fiction = fb2(
        section * 2, '<section id="n"><poem><stanza><v>Eels.</v></stanza></poem></section>'
    ).encode()
    columns = [f"{line:45}{line}" for line in textwrap.wrap(text[0], 40)]
    diary = "".join(f"May {day}.—{each}\n\n" for day, each in enumerate(text, 1))
    return {
        "epub": zipped(epub_files([html, style + marks + html], contents)),
        "html": f"<html>{style}{html}{marks}{html}".encode(),
        "fb2": fiction,
        "fb2.zip": zipped({"book.fb2": fiction}),
        "docx": docx([("H", "The Mill"), *(("P", each) for each in text)], NUMBERING),
        "pdf": pdf([["Chapter 1", "", *textwrap.wrap(each, 60)] for each in text[:3]]),
        "forms.pdf": in_forms(pdf([columns, [*columns, "Eels.1", "", "1 A fish."]]), depth=2),
        "txt": f"Introduction\n\nI am Ada.\n\n{diary}* * *\n\nMy editor.\n\nSneak peek\n\nEels.".encode(),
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
