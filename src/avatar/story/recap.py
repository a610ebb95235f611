"""The story so far, as the reader knows it or as one character does."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from avatar.schemas.errors import AvatarError
from avatar.schemas.notes import Note
from avatar.schemas.profile import Profile
from avatar.schemas.story import Evidence
from avatar.story.view import View
from avatar.text.prose import count_words, sentences
from avatar.text.slurs import without_slurs

USUAL_WORDS = 400


@dataclass(frozen=True)
class Episode:
    chapter: int
    text: str
    evidence: Sequence[Evidence]


def recap(view: View, since: int, words: int) -> list[Episode]:
    """Of the chapters after `since`, each in a sentence. Where there is room, the latest are told in full."""
    if since > view.position:
        raise AvatarError(f"Position {since} is past {view.described}. Give an earlier one to recap from.")
    if words < 1:
        raise AvatarError(f"A recap cannot have {words} words. Give 1 or more.")
    if view.position and not view.story.summaries:
        raise AvatarError(view.how_far_read, hint=view.how_to_read_on)
    summaries = [each for each in view.story.summaries if since < each.chapter <= view.position]
    episodes = [Episode(each.chapter, each.gist or each.summary, each.evidence) for each in summaries]
    fuller = [[Episode(each.chapter, each.summary, each.evidence) for each in summaries]]
    if words > USUAL_WORDS:  # scene by scene
        events = _events(view, None)
        fuller.append([_episode(each.chapter, events.get(each.chapter, [])) for each in summaries])
    spare = words - _words(episodes)
    for versions in fuller:
        for place, version in reversed(list(enumerate(versions))):
            if (more := _words([version]) - _words([episodes[place]])) > spare:
                return shortened(episodes, words)
            if more > 0:
                episodes[place], spare = version, spare - more
    return episodes if spare >= 0 else shortened(episodes, words)


def _events(view: View, name: str | None) -> dict[int, list[Note]]:
    notes = defaultdict(list)
    for scene, note in view.notes_known_to(name):
        if note.kind == "event":
            notes[scene.chapter].append(note)
    return notes


def _episode(chapter: int, notes: Sequence[Note]) -> Episode:
    unique = {each.text: each.evidence for each in notes}
    return Episode(chapter, " ".join(unique), list(unique.values()))


def own_story(view: View, profile: Profile) -> list[Episode]:
    """From the snapshots; for a chapter that has none yet, from its first and last notes."""
    notes = _events(view, view.story.character(profile.character_id).name)
    episodes = {chapter: _episode(chapter, [known[0], known[-1]]) for chapter, known in notes.items()}
    for snapshot in profile.snapshots:
        if snapshot.present and snapshot.summary and snapshot.evidence:
            episodes[snapshot.chapter] = Episode(snapshot.chapter, snapshot.summary, snapshot.evidence)
    return sorted(episodes.values(), key=lambda each: each.chapter)


def all_known(view: View, profile: Profile, room: int, count: Callable[[str], int]) -> list[Episode]:
    """Every note that a character knows. To fit `room`, older chapters give way to their own story."""
    notes = defaultdict(list)
    name = view.story.character(profile.character_id).name
    for scene, note in view.notes_known_to(name):
        hearsay = "(told to you) " * (note.known_to(name, view.position) == "told")
        notes[scene.chapter].append(note.model_copy(update={"text": hearsay + without_slurs(note.text)}))
    episodes = {chapter: _episode(chapter, known) for chapter, known in sorted(notes.items())}
    summaries = {each.chapter: each for each in own_story(view, profile)}
    spare = room - sum(count(each.text) for each in episodes.values())
    for chapter in [*episodes]:
        if spare < 0:
            spare += count(episodes.pop(chapter).text)
            if summary := summaries.get(chapter):
                episodes[chapter], spare = summary, spare - count(summary.text)
    kept = [episodes[chapter] for chapter in sorted(episodes)]
    while kept and spare < 0:
        spare += count(kept.pop(0).text)
    return kept


def shortened(episodes: Sequence[Episode], words: int) -> list[Episode]:
    """To fit: first each chapter but the last is cut to a sentence, then chapters are left out evenly."""
    kept = list(episodes)
    if _words(kept) > words:
        kept[:-1] = (replace(each, text=each.text[: sentences(each.text)[0][1]]) for each in kept[:-1])
    for count in range(len(kept), 1, -1):
        spread = [kept[round(step * (len(kept) - 1) / (count - 1))] for step in range(count)]
        if _words(spread) <= words:
            return spread
    return [
        replace(each, text=each.text[: sentences(each.text)[0][1]]) if _words([each]) > words else each
        for each in kept[-1:]
    ]


def _words(episodes: Sequence[Episode]) -> int:
    return sum(count_words(each.text) for each in episodes)
