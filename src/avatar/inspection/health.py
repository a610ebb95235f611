"""How well a book was read."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from avatar.inspection.merges import Doubt, doubtful_merges
from avatar.inspection.tables import table_names
from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record
from avatar.store.book import BookFiles
from avatar.text.prose import count_words

EXPECTED_STEPS = ("chapters", "dialogues", "index", "read", "arc")


class AttributionHealth(Record):
    lines: int
    attributed: int
    confident: int

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "AttributionHealth":
        attributed = [line for line in lines if line.speaker]
        confident = sum(line.confidence >= CONFIDENT for line in attributed)
        return cls(lines=len(lines), attributed=len(attributed), confident=confident)


class ChapterHealth(Record):
    chapter: int
    title: str
    words: int
    speech: AttributionHealth | None


class StepHealth(Record):
    step: str
    state: Literal["done", "out of date", "not run"]
    model: str | None = None
    dropped: dict[str, int] = {}


class Health(Record):
    """What comes from a step that is not done is left empty."""

    book: str
    title: str
    author: str | None
    chapters: list[ChapterHealth]
    speech: AttributionHealth | None
    speakers: dict[str, int]  # lines, the most first
    doubtful_merges: list[Doubt]
    steps: list[StepHealth]
    warnings: list[str]
    tables: list[str]


def check_health(files: BookFiles) -> Health:
    manifest = files.manifest
    has_text = files.is_up_to_date("chapters")
    dialogue = files.dialogue() if has_text and files.is_up_to_date("dialogues") else None
    lines = dialogue.lines if dialogue else None
    return Health(
        book=files.id,
        title=manifest.title,
        author=manifest.author,
        chapters=_chapters(files, lines) if has_text else [],
        speech=None if lines is None else AttributionHealth.of(lines),
        speakers=dict(Counter(line.speaker for line in lines or [] if line.speaker).most_common()),
        doubtful_merges=doubtful_merges(dialogue) if dialogue else [],
        steps=_steps(files),
        warnings=[*(each for step in manifest.steps.values() for each in step.warnings), *_gaps(files)],
        tables=table_names(files),
    )


def _chapters(files: BookFiles, lines: Sequence[Line] | None) -> list[ChapterHealth]:
    text, found = files.text(), []
    for each in files.read(Chapter):
        own = [line for line in lines or () if line.chapter == each.chapter]
        speech = None if lines is None else AttributionHealth.of(own)
        words = count_words(text[each.start : each.end])
        found.append(ChapterHealth(chapter=each.chapter, title=each.title, words=words, speech=speech))
    return found


def _steps(files: BookFiles) -> list[StepHealth]:
    steps = files.manifest.steps
    made = [
        StepHealth(
            step=name,
            state="done" if files.is_up_to_date(name) else "out of date",
            model=step.model,
            dropped={reason: count for reason, count in step.dropped.items() if count},
        )
        for name, step in steps.items()
    ]
    return made + [StepHealth(step=name, state="not run") for name in EXPECTED_STEPS if name not in steps]


def _gaps(files: BookFiles) -> list[str]:
    """What the profiles lack."""
    gaps = []
    for key in files.profiled():
        try:
            profile = files.profile(key)
        except AvatarError as error:
            gaps.append(str(error))
            continue
        for reason in dict.fromkeys(profile.absent.values()):
            parts = ", ".join(part.replace("_", " ") for part, why in profile.absent.items() if why == reason)
            gaps.append(f"The profile of {profile.name} lacks {parts} ({reason}).")
    return gaps
