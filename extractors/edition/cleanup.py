"""Remove what printers and transcribers put among the story's paragraphs."""

import re
from collections import Counter, defaultdict

from avatar.extractors.edition.headings import CHAPTER, parse_heading
from avatar.extractors.edition.paragraphs import CLOSERS, Paragraph, without
from avatar.extractors.edition.site_notices import without_site_notices
from avatar.extractors.edition.source import Omissions

NOTE_START = re.compile(
    r"\[_?(?:(?P<illustrations>(?:Illustration|Picture|Image|Frontispiece|Decoration|Plate)s?\b)"
    r"|(?P<footnotes>Footnote|Sidenote)"
    r"|(?P<authors_notes>Author['’]s note:|A/N\b)"
    r"|(?P<page_markers>Page:|(?:Pg|Page|p)\.? ?[\divxlc]+\])"
    r"|(?P<transcribers_notes>(?:Original )?Transcriber|E-?text editor))",
    re.IGNORECASE,
)
# A bracket that stays open for longer than this was never closed.
LONGEST_CAPTION = 800
LONGEST_NOTE = 8000
MOST_NOTE_PARAGRAPHS = 30
BRACKET = re.compile(r"[\[\]]")
TRANSCRIBERS_NOTE = re.compile(r"(?i)\W{0,80}(?:original )?transcriber['’]?s?['’]? (?:note|comment)s?\b")
AUTHORS_NOTE = re.compile(
    r"[_*(]{0,3}(?:(?i:author['’]?s['’]? notes?|a/n|t/n|tl note)|AN)[_*]{0,2} ?[:–—-][_*]{0,2} +\S"
)
# A word ahead of the mark tells a reference from a numbered heading or a note's own number.
REFERENCE = re.compile(
    r"(?<=\S)(?: ?\[(?:\d{1,3}|\*)\]|\[[A-Z]\](?!\w)|\[\^\w{1,9}\])"
    r"|(?:(?<=[A-Za-z]{3})|(?<=[.,;:!?”’\"]))[⁰¹²³⁴-⁹]{1,3}"
)
BRACED_NUMBER = re.compile(r"(?<![_^]) ?\{\d{1,4}\}")  # a page or a note; after _ or ^ it is a formula
NOTE_BELOW = re.compile(r"(\[\w{1,3}\]|\[\*\]|\{\d{1,4}\}|\[\^\w{1,9}\](?=:)|[⁰¹²³⁴-⁹]{1,3}):? \S")
MAY_HOLD_MARKS = re.compile("[\\[{⁰¹²³⁴-⁹]")
PICTURE = re.compile(r"\d{4,5}m(?: Original)?|\{[^{}]{0,600}\.(?:jpe?g|png|gif)\}")
LONGEST_RUNNING_HEAD = 70


def remove_apparatus(paragraphs: list[Paragraph], dropped: Omissions) -> list[Paragraph]:
    paragraphs = list(paragraphs)
    _blank_bracketed_notes(paragraphs, dropped)
    _blank_transcribers_notes(paragraphs, dropped)
    for index, (rest, notice) in sorted(without_site_notices([each.text for each in paragraphs]).items()):
        dropped.note("site notices", notice, _rewrite(paragraphs, index, rest))
    _blank_marks(paragraphs, dropped)
    _blank_running_heads(paragraphs, dropped)
    return _close_up(paragraphs)


def _rewrite(paragraphs: list[Paragraph], index: int, text: str) -> int:
    """Replace a paragraph's text, and say how many characters went."""
    old = paragraphs[index]
    paragraphs[index] = Paragraph(re.sub(" {2,}", " ", text).strip(), old.gap)
    return len(old.text) - len(paragraphs[index].text)


def _blank_bracketed_notes(paragraphs: list[Paragraph], dropped: Omissions) -> None:
    for index in range(len(paragraphs)):
        text, kept, position = paragraphs[index].text, [], 0
        while note := NOTE_START.search(text, position):
            reason = str(note.lastgroup).replace("_", " ").replace("s notes", "s' notes")
            end, depth = _closing(text, note.start(), 0)
            if depth and not _blank_rest_of_note(paragraphs, index, depth, dropped, reason):
                break  # better a stray caption than lost story
            kept.append(text[position : note.start()])
            dropped.note(reason, text[note.start() : end])
            position = end
        if kept:
            _rewrite(paragraphs, index, "".join(kept) + text[position:])


def _closing(text: str, start: int, depth: int) -> tuple[int, int]:
    """Where the open brackets close; or the text's end, and how many are still open."""
    for bracket in BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end(), 0
    return len(text), depth


def _blank_rest_of_note(
    paragraphs: list[Paragraph], first: int, depth: int, dropped: Omissions, reason: str
) -> bool:
    """Follow a note through later paragraphs. False if it does not close as soon as such notes do."""
    room = LONGEST_CAPTION if reason == "illustrations" else LONGEST_NOTE
    last = end = first
    while depth:
        last += 1
        if last in (len(paragraphs), first + MOST_NOTE_PARAGRAPHS):
            return False
        end, depth = _closing(paragraphs[last].text[: room + 1], 0, depth)
        room -= end
        if room < 0:
            return False
    for index in range(first + 1, last + 1):
        text = paragraphs[index].text
        inside, after = (text[: end - 1], text[end:]) if index == last else (text, "")
        heading = parse_heading(inside)  # a decorated heading is transcribed inside its picture
        is_heading = reason == "illustrations" and heading and heading.label == CHAPTER
        dropped[reason] += _rewrite(paragraphs, index, inside + after if is_heading else after)
    return True


def _blank_transcribers_notes(paragraphs: list[Paragraph], dropped: Omissions) -> None:
    """Notes of one paragraph. Longer ones stand under a heading, as front or back matter."""
    for index, (text, _) in enumerate(paragraphs):
        note = TRANSCRIBERS_NOTE.match(text)
        if note and note.end() + 20 < len(text) < 3000:
            dropped.note("transcribers' notes", text, _rewrite(paragraphs, index, ""))
        elif AUTHORS_NOTE.match(text) and len(text) < 3000:
            dropped.note("authors' notes", text, _rewrite(paragraphs, index, ""))


def _blank_marks(paragraphs: list[Paragraph], dropped: Omissions) -> None:
    """Stubs of pictures, references, and the notes that open with a reference seen above."""
    references: Counter[str] = Counter()
    for index, (text, _) in enumerate(paragraphs):
        note = NOTE_BELOW.match(text)
        if PICTURE.fullmatch(text):
            dropped["illustrations"] += _rewrite(paragraphs, index, "")
        elif note and references[note[1]]:
            references[note[1]] -= 1
            dropped.note("footnotes", text, _rewrite(paragraphs, index, ""))
        elif MAY_HOLD_MARKS.search(text):
            for reason, marks in (("footnotes", REFERENCE), ("page markers", BRACED_NUMBER)):
                references.update(mark.strip() for mark in marks.findall(text[1:]))
                dropped[reason] += _rewrite(paragraphs, index, marks.sub("", paragraphs[index].text))


def _blank_running_heads(paragraphs: list[Paragraph], dropped: Omissions) -> None:
    """Short lines that recur, page numbers aside, and often fall in the middle of a sentence."""
    places = defaultdict(list)
    for index, (text, _) in enumerate(paragraphs[1:-1], 1):
        words = text.strip("0123456789-—[]. ")
        is_head = words.isupper() or words.istitle() or (not words and any(map(str.isdigit, text)))
        if is_head and len(text) <= LONGEST_RUNNING_HEAD:
            places[words].append(index)
    for indexes in places.values():
        breaks = sum(_is_one_sentence(paragraphs[i - 1].text, paragraphs[i + 1].text) for i in indexes)
        if breaks >= max(3, len(indexes) / 4):
            dropped["page markers"] += sum(_rewrite(paragraphs, index, "") for index in indexes)


def _is_one_sentence(before: str, after: str) -> bool:
    return bool(before) and not before.endswith(CLOSERS) and after[:1].islower()


def _close_up(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Drop the emptied paragraphs, and join the halves of a sentence that one interrupted."""
    unwanted, pieces = set(), defaultdict(list)
    home, previous = 0, ""
    for index, (text, _) in enumerate(paragraphs):
        if not text:
            unwanted.add(index)
            continue
        if index and not paragraphs[index - 1].text and _is_one_sentence(previous, text):
            unwanted.add(index)
        else:
            home = index
        pieces[home].append(text)
        previous = text
    joined = [Paragraph(" ".join(pieces[index]), gap) for index, (_, gap) in enumerate(paragraphs)]
    return without(joined, unwanted)
