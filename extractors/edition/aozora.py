"""Aozora Bunko's marks, which Japanese web novels use too: ruby, the typist's notes, legend and colophon."""

import re
from dataclasses import replace

from avatar.extractors.edition.source import Omissions, Source
from avatar.text.conventions import HAN, KANA

LEGEND = re.compile(r"(?ms)^-{20,}\n\s{0,9}[【［]テキスト中に現れる記号について.{0,3000}?^-{20,}$")
COLOPHON = re.compile(r"(?ms)^(?:底本[：:]|［＃本文終わり］).{0,6000}\Z")
NOTE = re.compile(r"［＃(?:[^［］\n]|［[^［］\n]{0,200}］){0,400}］")
RARE_SIGN = re.compile(r"※［＃[^］\n]{0,200}?(?:([12])-(\d\d?)-(\d\d?)|U\+([0-9A-F]{4,5}))[^］\n]{0,60}］")
HEADING = re.compile(r"(?m)^(?=.{0,300}［＃[^］\n]{0,200}([大中小])見出し］)")
STRESS = re.compile(r"《《([^《》\n]{1,200})》》")
MARKED_RUBY = re.compile(r"[｜|]([^｜|《\n]{1,50})《[^《》\n]{0,80}》")
RUBY = re.compile(rf"(?<=[{HAN}ヶA-Za-zＡ-ｚ※])《[{KANA}・ ／″＼]{{1,80}}》")
ANY_RUBY = re.compile(r"《[^《》\n]{0,80}》")
SPACE_ABOVE = {"大": 6, "中": 4, "小": 2}  # blank lines


def without_aozora_marks(source: Source, dropped: Omissions) -> Source:
    text, title, author = source.text, source.title, source.author
    is_aozora = bool(LEGEND.search(text, 0, 5000) or COLOPHON.search(text))
    head = [line.strip() for line in text.lstrip().partition("\n\n")[0].split("\n")]
    if is_aozora and not title and 1 < len(head) < 6 and max(map(len, head)) < 60:
        title, author = head[0], next(line for line in head[::-1] if line == head[1] or line[-1] != "訳")
    for frame in (LEGEND, COLOPHON):
        if found := frame.search(text):
            dropped.note("header and licence", found[0])
            text = text[: found.start()] + text[found.end() :]
    text = HEADING.sub(lambda heading: "\n" * SPACE_ABOVE[heading[1]], text)
    bare = MARKED_RUBY.sub(r"\1", STRESS.sub(r"\1", NOTE.sub("", RARE_SIGN.sub(_sign, text))))
    bare = (ANY_RUBY if is_aozora else RUBY).sub("", bare)
    dropped["ruby and typists' notes"] += len(text) - len(bare)
    return replace(source, text=bare, title=title, author=author)


def _sign(note: re.Match[str]) -> str:
    """A sign that Shift JIS lacks is given by its code point, or its plane, row and cell in JIS X 0213."""
    if note[4]:
        return sign if (sign := chr(int(note[4], 16))).isprintable() else "※"
    place = bytes([0xA0 + min(int(note[2]), 95), 0xA0 + min(int(note[3]), 95)])
    return (b"\x8f" * (note[1] == "2") + place).decode("euc_jis_2004", "ignore") or "※"
