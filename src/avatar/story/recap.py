"""The story so far, as the reader knows it or as one character does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from avatar.schemas.notes import Note
from avatar.schemas.profile import Profile
from avatar.schemas.story import Evidence
from avatar.story.view import View
from avatar.text.prose import sentences


@dataclass(frozen=True)
class Episode:
    chapter: int
    text: str
    evidence: Sequence[Evidence]


def story_so_far(view: View) -> list[Episode]:
    summaries = (each for each in view.story.summaries if each.chapter <= view.position)
    return [Episode(each.chapter, each.summary, each.evidence) for each in summaries]


def own_story(view: View, profile: Profile) -> list[Episode]:
    """From the snapshots; for a chapter that has none yet, from its first and last notes."""
    notes: dict[int, list[Note]] = defaultdict(list)
    for scene, note in view.notes_known_to(view.story.character(profile.character_id).name):
        if note.kind != "fact":
            notes[scene.chapter].append(note)
    episodes = {}
    for chapter, known in notes.items():
        ends = list({each.text: each for each in (known[0], known[-1])}.values())
        episodes[chapter] = Episode(
            chapter, " ".join(each.text for each in ends), [each.evidence for each in ends]
        )
    for snapshot in profile.snapshots:
        if snapshot.present and snapshot.summary and snapshot.chapter in episodes:
            episodes[snapshot.chapter] = Episode(snapshot.chapter, snapshot.summary, snapshot.evidence)
    return list(episodes.values())


def shortened(episodes: Sequence[Episode], words: int) -> list[Episode]:
    """To fit: first each chapter but the last is cut to a sentence, then chapters are left out evenly."""
    kept = list(episodes)
    if _words(kept) > words:
        kept[:-1] = (replace(each, text=each.text[: sentences(each.text)[0][1]]) for each in kept[:-1])
    for count in range(len(kept), 1, -1):
        spread = [kept[round(step * (len(kept) - 1) / (count - 1))] for step in range(count)]
        if _words(spread) <= words:
            return spread
    return kept[-1:]


def _words(episodes: Sequence[Episode]) -> int:
    return sum(len(each.text.split()) for each in episodes)
