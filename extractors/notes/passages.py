"""Cuts scenes into the passages that the model reads, and writes each out for it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.spans import around, within
from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.schemas.record import Span
from avatar.templates import render
from avatar.text.names import UNNAMED
from avatar.text.prose import WORD, any_of, plain, sentence_ends, straight_quotes, trimmed

LONGEST = 3900  # UTF-8 bytes, about 700 words; a small model's summary of more misses the end
MOST_PEOPLE = 8

_FIRST_PERSON = any_of("I, me, my, we")


def unread_passages(annotated: AnnotatedBook, read: Sequence[Span]) -> Iterator[Span]:
    """What the sorted spans in `read` leave of each scene. Those may date from other scene breaks."""
    for scene in annotated.scenes:
        place = before.end if (before := around(read, scene.start)) else scene.start
        gaps = []
        for done in within(read, place, scene.end):
            gaps.append((place, done.start))
            place = done.end
        for start, end in [*gaps, (place, scene.end)]:
            if WORD.search(annotated.text, start, end):
                for first, last in _pieces(annotated.text, start, end):
                    yield Span(chapter=scene.chapter, start=first, end=last)


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Of about equal length, cut between paragraphs where one ends nearby."""
    count = ceil(len(text[start:end].encode()) / LONGEST)
    size, ends = (end - start) // count, sentence_ends(text, start, end)
    cuts = []
    for aim in (start + size * number for number in range(1, count)):
        near = [each for each in ends if abs(each - aim) < size / 4]
        cuts.append(min(near, key=lambda at: (text[at - 1] != "\n", abs(at - aim)), default=aim))
    return [trimmed(text, first, last) for first, last in pairwise([start, *cuts, end])]


def people_in(annotated: AnnotatedBook, passage: Span) -> list[str]:
    """What the book has so far called those who speak, are named, or are in the scene."""
    lines = within(annotated.dialogue.lines, passage.start, passage.end)
    mentions = within(annotated.dialogue.mentions, passage.start, passage.end)
    scene = around(annotated.scenes, passage.start)
    ids = [
        *(line.speaker_id for line in lines if line.speaker_id and line.confidence >= CONFIDENT),
        *(mention.character_id for mention in mentions if not mention.in_speech),
        *(annotated.ids[name] for name in (scene.present if scene else [])),
    ]
    return list(dict.fromkeys(annotated.name(key, passage.chapter) for key in ids))[:MOST_PEOPLE]


def show_passage(annotated: AnnotatedBook, passage: Span) -> str:
    """With the speaker's name before each paragraph of speech that does not give it.

    No list of people comes with it, since a small model gives deeds to whoever is listed.
    """
    text, pieces, place = annotated.text, [], passage.start
    for line in within(annotated.dialogue.lines, passage.start + 1, passage.end):
        opens = line.start - 1 == passage.start or text[line.start - 2] == "\n"
        if opens and line.speaker_id and _is_sure(annotated, line):
            end = text.find("\n", line.end, passage.end)
            named = within(annotated.dialogue.mentions, line.start, end if end > 0 else passage.end)
            if not any(each.character_id == line.speaker_id and not each.in_speech for each in named):
                name = _name(annotated, line.speaker_id, line.chapter)
                pieces += [text[place : line.start - 1], f"{name}: " if name else ""]
                place = line.start - 1
    paragraphs = straight_quotes("".join(pieces) + text[place : passage.end]).split("\n\n")
    narrator = narrator_in(annotated, passage)
    focus = None if annotated.narrator_at(passage.start) else annotated.focus_at(passage.start)
    return render(
        __file__,
        "passage",
        narrator=narrator and annotated.name(narrator, passage.chapter),
        focus=focus and _name(annotated, focus, passage.chapter),
        text="\n".join(map(plain, paragraphs)),
    )


def _name(annotated: AnnotatedBook, key: str, chapter: int) -> str | None:
    """None until the book names them: the passage's own "his wife" says more than a stand-in."""
    name = annotated.name(key, chapter)
    return None if name in UNNAMED.values() else name


def narrator_in(annotated: AnnotatedBook, passage: Span) -> str | None:
    """Only where the narration says "I", or a model takes another's long speech for the narrator's life."""
    narration = (each for each in within(annotated.sentences, passage.start, passage.end) if not each.spoken)
    says_i = any(_FIRST_PERSON.search(each.text) for each in narration)
    return annotated.narrator_at(passage.start) if says_i else None


def _is_sure(annotated: AnnotatedBook, line: Line) -> bool:
    is_guess = line.method == "context" and line.speaker_id == annotated.onlooker_at(line.start)
    return line.confidence >= CONFIDENT and not is_guess
