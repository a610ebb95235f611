"""Joins text that is still in pages, as a PDF's is, without its running heads, page numbers and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from avatar.extractors.edition.headings import is_title, parse_heading, words_of
from avatar.extractors.edition.paragraphs import CLOSERS, OPENERS
from avatar.extractors.edition.source import Omissions

EDGE = 2  # lines at the head and the foot of a page
LONGEST_HEAD = 80
STAMPED = 0.8  # of the pages
FULL = 0.85  # of the usual width

_NUMBER = re.compile(r"^\W*(?:(?i:page) )?(\d{1,5})(?: (?:of|/) \d+)?\b\W*|\W*(?:(?i:page) )?\b(\d{1,5})\W*$")
_HYPHENATED = re.compile(r"\b([^\W\d_]+)-\n *([a-z]+)\b")
_ENDS_IN_A_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St)\.$")

Page = list[str]
Edge = tuple[int, int, str]  # a page, a line of it, and that line's text
NOTE = re.compile(r" *(\d{1,3}|[*†‡]{1,2}|[⁰¹²³⁴-⁹]{1,3})[.)]? *[“\"‘]?[^\W\d_a-z]")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_NOTES = 30


def join_pages(text: str, dropped: Omissions) -> str:
    pages = [_trimmed(page.split("\n")) for page in text.split("\f")]
    if len(pages) == 1:
        return text
    edges = list(_edges(pages))
    _blank_margins(pages, [edge for edge in edges if len(edge[2]) <= LONGEST_HEAD], dropped)
    _blank_stamps(pages, edges, dropped)
    pages = [_without_footnotes(_trimmed(page), dropped) for page in pages]
    pages = [_headings_apart(_dedented(page)) for page in map(_trimmed, pages) if page]
    widths = sorted(len(" ".join(line.split())) for page in pages for line in page if line.strip())
    joined = ["\n".join(page) for page in pages[:1]]
    for above, below in pairwise(pages):
        joined += [_joint(above[-1], below[0], widths[len(widths) * 3 // 4]), "\n".join(below)]
    return _mended("".join(joined) + "\n")


def _trimmed(page: Page) -> Page:
    filled = [number for number, line in enumerate(page) if line.strip()]
    return page[filled[0] : filled[-1] + 1] if filled else []


def _dedented(page: Page) -> Page:
    margin = min(len(line) - len(line.lstrip()) for line in page if line.strip())
    return [line[margin:] for line in page]


def _headings_apart(page: Page) -> Page:
    """In a PDF's text, the gap above a line in larger type is often lost."""
    lines = page[:1]
    for above, line, below in zip(page, page[1:], [*page[2:], ""], strict=False):
        text = line.strip()
        is_alone = above.rstrip().endswith(CLOSERS) and text[-1:].isalnum() and not below.strip()
        lines += ["", "", "", line] if is_alone and (parse_heading(text) or is_title(text)) else [line]
    return lines


def _edges(pages: list[Page]) -> Iterator[Edge]:
    for number, page in enumerate(pages):
        filled = [place for place, line in enumerate(page) if line.strip()]
        for place in sorted({*filled[:EDGE], *filled[-EDGE:]}):
            yield number, place, " ".join(page[place].split())


def _blank_margins(pages: list[Page], edges: list[Edge], dropped: Omissions) -> None:
    """A page number counts up with the pages. A running head comes again, and repeats a title."""
    offsets = {
        (number, place): int(found[1] or found[2]) - number
        for number, place, line in edges
        if (found := _NUMBER.search(line))
        and not ((heading := parse_heading(line)) and heading.label not in ("", "page") and not heading.title)
    }
    counts = Counter(offsets.values())
    heads: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for number, place, line in edges:
        is_numbered = (number, place) in offsets and counts[offsets[number, place]] >= max(2, len(pages) / 10)
        rest = _NUMBER.sub("", line, count=1) if is_numbered else line
        if not rest or (is_title(rest) and rest[-1] not in ".?!"):
            heads[tuple(words_of(rest))].append((number, place))
    titles = {
        " ".join(words_of(line)): n
        for n, page in reversed(list(enumerate(pages)))
        for line in page
        if len(line) < 200 and is_title(line.strip())
    }
    for words, places in heads.items():
        first, head = places[0][0], " ".join(words)
        is_printed_before = not words or any(n < first and head in title for title, n in titles.items())
        if len(places) > 1 + (not is_printed_before):
            for number, place in places[not is_printed_before and places[0] not in offsets :]:
                dropped["page markers"] += len(pages[number][place].strip())
                pages[number][place] = ""


def _blank_stamps(pages: list[Page], edges: list[Edge], dropped: Omissions) -> None:
    """What a printer puts on every page, such as the date or a web address, differs only in its numbers."""
    stamps: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for number, place, line in edges:
        if not parse_heading(line) and (re.search(r"\d", line) or not is_title(line)):
            stamps[re.sub(r"\d+", "0", line)].append((number, place))
    for places in stamps.values():
        if len({number for number, _ in places}) >= max(3, STAMPED * len(pages)):
            for number, place in places:
                dropped["page markers"] += len(pages[number][place].strip())
                pages[number][place] = ""


def _joint(above: str, below: str, width: int) -> str:
    """What goes between a page's last line and the next one's first."""
    last, first = " ".join(above.split()), below.strip()
    longest_title = FULL * width / 1.5
    is_heading = any(
        parse_heading(each) or (is_title(each) and len(each) < longest_title) for each in (last, first)
    )
    runs_on = len(last) >= FULL * width and not last.endswith(CLOSERS)
    if is_heading and not first[0].islower() and not runs_on:
        return "\n\n\n\n" if is_title(first) else "\n\n"
    is_open = not last.endswith(CLOSERS) or _ENDS_IN_A_TITLE.search(last) or first[0].islower()
    is_full = len(last) >= FULL * width and below[0] not in OPENERS
    return "\n" if is_open or is_full else "\n\n"


def _mended(text: str) -> str:
    """A word that the line's end has broken is whole again, unless the book hyphenates it anyway."""
    words = set(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", _HYPHENATED.sub(" ", text).lower()))
    prefixes = {head for word in words if len(head := word.rpartition("-")[0]) > 3}

    def mend(found: re.Match[str]) -> str:
        head, tail = found[1].lower(), found[2]
        is_joined = head in prefixes or {head, tail} <= words
        is_compound = f"{head}-{tail}" in words or (is_joined and head + tail not in words)
        return found[0] if is_compound else found[1] + tail

    return _HYPHENATED.sub(mend, text)


def _without_footnotes(page: list[str], dropped: Omissions) -> list[str]:
    """A note stands at the foot, below a gap, and opens with a mark that clings to a word above it."""
    starts = [
        (place, note[1])
        for place in range(max(2, len(page) // 2), len(page))
        if (note := NOTE.match(page[place]))
    ][-MOST_NOTES:]
    for place, mark in starts:
        above, notes = "\n".join(page[:place]), page[place:]
        blocks = re.split(r"\n\s*\n", "\n".join(notes).strip("\n"))
        is_apart = not any(map(str.isalnum, page[place - 1]))
        if is_apart and all(map(NOTE.match, blocks)) and _reference(mark).search(above):
            for each in (label for below, label in starts if below >= place):
                above = _reference(each).sub("", above, count=1)
            dropped.note("footnotes", " ".join(notes))
            return re.sub(r"\n *[_—-]{4,} *$", "", above.rstrip()).rstrip().split("\n")
    return page


def _reference(mark: str) -> re.Pattern[str]:
    after_a_word = r"(?<=[^\W\d_]{2})|(?<=[^\s\d][.,;:!?”’\"])(?: (?=\S+(?: [A-Z“]|$)))?"
    either = f"{re.escape(mark)}|{re.escape(mark.translate(SUPERSCRIPTS))}"
    return re.compile(rf"(?m)(?:{after_a_word})(?:{either})(?![\w*†‡])")
