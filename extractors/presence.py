"""Who is in each scene. Narration also names those who are only thought of, so a name is not enough."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from avatar.extractors.paragraph_cues import COMING_OR_GOING, ParagraphCues
from avatar.schemas.corrections import Presence
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.story import Aside, Scene
from avatar.store.cast import find_character
from avatar.text.prose import WORD, holds_words

LINGERING = 5  # paragraphs within which someone must last have shown, to stay on in silence
BUSY = 4  # times as a subject, for someone to be there who is never seen or heard in the chapter
DOMINANT = 1.5  # times as often as anyone else, for the book to be one person's story
LEAST_AWAY = 60  # words of others' talk, for someone who is named in it to be out of earshot

Paragraphs = Sequence[ParagraphCues]


class PresenceTracker:
    """Follows the cast through a book, and never looks past the chapter in hand."""

    def __init__(self) -> None:
        self.narrated: Counter[str] = Counter()
        self.heard: set[str] = set()
        self.present: set[str] = set()

    def through(self, scenes: Sequence[Paragraphs]) -> Iterator[set[str]]:
        """Who is in each of the next chapter's scenes."""
        chapter = [paragraph for scene in scenes for paragraph in scene]
        self.narrated.update(name for each in chapter for name in each.narrated)
        self.heard.update(*(each.speakers for each in chapter))
        players = {name for each in chapter for name in each.speakers | each.seen}
        lead = self._lead(chapter)
        if not _is_one_speech(chapter):
            self.present = set()
        before: Paragraphs = []
        for scene in scenes:
            self.present = self._staying(before, scene, lead) | _shown(scene, lead, players)
            before = scene
            yield self.present

    def _lead(self, chapter: Paragraphs) -> str | None:
        """The one whose story the book is, if they take part in this chapter."""
        (first, most), (_, second) = [*self.narrated.most_common(2), ("", 0), ("", 0)][:2]
        takes_part = any(first in (*each.speakers, *each.actors) for each in chapter)
        return first if takes_part and most >= DOMINANT * second else None

    def _staying(self, before: Paragraphs, scene: Paragraphs, lead: str | None) -> set[str]:
        """Those of the last scene who are still there."""
        if before and before[-1].narrator != scene[0].narrator:
            return set()
        if not before or scene[0].opens_with_speech:
            return self.present
        staying = {name for each in scene for name in (*each.listeners, *each.actors)}
        if not (before[-1].is_a_divider or scene[0].moves_on or any(each.has_speech for each in scene)):
            staying.update(*(each.voices | each.seen for each in before[-LINGERING:]))
        if lead and self._is_solitary(scene):
            staying.add(lead)  # alone with their thoughts, they are only "he" or "she"
        return self.present & staying

    def _is_solitary(self, scene: Paragraphs) -> bool:
        """Nobody speaks, and the narration does not turn to anyone with a part in the story."""
        subjects = Counter(name for each in scene for name in each.actors if name in self.heard)
        is_quiet = not any(each.narrator or each.speakers or each.seen for each in scene)
        return is_quiet and max(subjects.values(), default=0) < 2


def _shown(scene: Paragraphs, lead: str | None, players: set[str]) -> set[str]:
    """`players` are those who are surely somewhere in the chapter."""
    present = {name for each in scene for name in each.speakers | each.seen | (each.listeners & each.named)}
    # Who tells a scene knows it, and someone's own story seldom names them in a scene that they miss.
    if narrator := scene[0].narrator:
        present.add(narrator)
    elif lead and any(lead in each.narrated for each in scene):
        present.add(lead)
    subjects = Counter(name for each in scene for name in each.actors)
    if not present:
        return {name for name, _ in subjects.most_common(1)}
    return present | {name for name, count in subjects.items() if count >= (2 if name in players else BUSY)}


def _is_one_speech(chapter: Paragraphs) -> bool:
    """A tale that runs on from the chapter before is told to the same listeners."""
    spoken = sum(each.words for each in chapter if each.opens_with_speech and len(each.narration.split()) < 3)
    speakers = {speaker for each in chapter for speaker in each.speakers}
    return spoken >= 0.9 * sum(each.words for each in chapter) and len(speakers) <= 1


def behind_the_back(scene: Paragraphs, name: str) -> Iterator[Aside]:
    """Runs of talk between others in which someone is spoken of, and gives no sign of being there."""
    if name == scene[0].narrator:
        return
    for shows, group in groupby(enumerate(scene), lambda each: _shows(each[1], name)):
        places = [place for place, _ in group]
        first, last = places[0], places[-1] + 1
        if shows or not _is_talk_about(scene[first:last], name) or _answers(scene, first, last, name):
            continue
        # Once they have gone for good, untagged lines just before were given to them by mistake.
        while last == len(scene) and first and not _shows(scene[first - 1], name, by_tag=True):
            first -= 1
        opening = next(place for place in range(first, last) if scene[place].has_speech)
        is_led_into = opening > first and name in scene[opening - 1].narrated  # it may tell what is said
        yield Aside(start=scene[opening - is_led_into].start, end=scene[last - 1].end, behind=name)


def _shows(paragraph: ParagraphCues, name: str, *, by_tag: bool = False) -> bool:
    speaks = name in paragraph.speakers and (not by_tag or bool(WORD.search(paragraph.narration)))
    return speaks or name in (*paragraph.actors, *paragraph.addressed)


def _is_talk_about(run: Paragraphs, name: str) -> bool:
    talk = [each for each in run if each.has_speech]
    return (
        any(name in each.named - each.narrated for each in talk)
        and len({speaker for each in talk for speaker in each.speakers}) > 1
        and sum(each.words for each in talk) >= LEAST_AWAY
    )


def _answers(scene: Paragraphs, first: int, last: int, name: str) -> bool:
    """Whether they speak up or are spoken to straight after a run, with no going told before it."""
    has_gone = any(COMING_OR_GOING.search(each.narration) for each in scene[max(0, first - 1) : first + 1])
    joins = last < len(scene) and name in scene[last].speakers | scene[last].addressed
    return joins and not has_gone and scene[last - 1].has_speech


def correct_presence(
    text: str, cast: Sequence[Character], scenes: Sequence[Scene], corrections: Sequence[Presence]
) -> list[Scene]:
    corrected = list(scenes)
    for correction in corrections:
        try:
            name = find_character(correction.name, cast, exact_first=True).name
        except AvatarError as error:
            raise AvatarError(f"In the corrections, presence names somebody unclear. {error}") from error
        for scene in _corrected_scenes(text, corrected, correction):
            into, out_of = ("present", "absent") if correction.present else ("absent", "present")
            is_added = correction.present and name not in scene.present
            update = {
                into: sorted({*getattr(scene, into), name}),
                out_of: [each for each in getattr(scene, out_of) if each != name],
                "added": [each for each in scene.added if each != name] + [name] * is_added,
                "private": [each for each in scene.private if each.behind != name],
            }
            corrected[scene.scene] = scene.model_copy(update=update)
    return corrected


def _corrected_scenes(text: str, scenes: Sequence[Scene], correction: Presence) -> list[Scene]:
    words, found = correction.text, [scene for scene in scenes if scene.chapter == correction.chapter]
    if words:
        found = [scene for scene in found if holds_words(text[scene.start : scene.end], words)]
        found = found or [scene for scene in scenes if holds_words(text[scene.start : scene.end], words)]
    if not found or (words and len(found) > 1):
        which = f'{len(found)} scenes have "{words}"' if words else "there is no such chapter"
        raise AvatarError(
            f"In the corrections, presence names chapter {correction.chapter}, but {which}. "
            "Give words that stand in one scene alone."
        )
    return found
