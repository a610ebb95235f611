"""Who has said what to whom by a position: the lines, and the network that they make."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from avatar.schemas.dialogue import CONFIDENT, Character, Line
from avatar.story.view import View


@dataclass(frozen=True)
class Network:
    people: list[Character]  # the focus first, then those who speak most
    ties: dict[tuple[str, str], int]  # speeches between two ids, either way


def spoken_lines(
    view: View,
    *,
    speakers: Collection[str | None] = (),
    chapter: int | None = None,
    confidence: tuple[float, float] = (0, 1),
) -> list[Line]:
    """With names as the reader knows them. `speakers` holds ids, and None for an unknown speaker."""
    names, (lowest, highest) = view.shown_names, confidence
    return [
        line.model_copy(
            update={
                "speaker": names.get(line.speaker or ""),
                "addressees": [names[each] for each in line.addressees if each in names],
            }
        )
        for line in view.story.lines
        if line.chapter <= view.position
        and chapter in (None, line.chapter)
        and (not speakers or line.speaker_id in speakers)
        and lowest <= line.confidence <= highest
    ]


def network(view: View, focus: str, size: int = 15) -> Network:
    """The focus, those they talk with most, and then the other chief speakers."""
    ties = _ties(view)
    with_focus = {other: count for pair, count in ties.items() if focus in pair for other in pair}
    tied = {focus, *(each for pair in ties for each in pair)}
    people = sorted(
        (each for each in view.cast if each.character_id in tied),
        key=lambda each: (each.character_id != focus, -with_focus.get(each.character_id, 0), -each.lines),
    )[:size]
    kept = {each.character_id for each in people}
    return Network(people, {pair: count for pair, count in ties.items() if kept.issuperset(pair)})


def _ties(view: View) -> Counter[tuple[str, str]]:
    ids = {each.name: each.character_id for each in view.story.cast if each.name in view.shown_names}
    speeches = {
        (line.chapter, line.turn, ids[line.speaker], ids[addressee])
        for line in view.story.lines
        if line.chapter <= view.position and line.confidence >= CONFIDENT and line.speaker in ids
        for addressee in line.addressees
        if addressee in ids and addressee != line.speaker
    }
    return Counter((min(one, other), max(one, other)) for _, _, one, other in sorted(speeches))
