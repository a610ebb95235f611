"""The story so far, as the reader knows it or as one character does."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from avatar.schemas.errors import AvatarError
from avatar.schemas.notes import ChapterSummary, Note, Want
from avatar.schemas.profile import Profile
from avatar.schemas.story import Evidence
from avatar.story.importance import chapter_weights, chief_notes, open_threads, shortened_summary
from avatar.story.view import View
from avatar.text.labels import label_in
from avatar.text.prose import SIZED_WORD, count_words, plain, sentences
from avatar.text.slurs import without_slurs

# The forms in which a chapter can be told, and what each adds. A second round of notes doubles them.
WORTH = (
    ("gist", 1),
    ("summary", 0.085),
    ("opening", 0.02),
    ("notes", 0.02),
    ("notes", 0.01),
    ("notes", 0.005),
    ("passages", 0.0001),
)
NOTES_LENGTH = 1.5  # times a summary's; any shorter, they tell a chapter worse than it does
LEAST_THREAD_WORDS, MOST_THREAD_WORDS = 28, 160
FEWEST_QUOTED, MOST_QUOTED = 8, 150  # words
PARAGRAPH_WORDS = 130


@dataclass(frozen=True)
class Episode:
    chapter: int
    text: str
    evidence: Sequence[Evidence]
    stands_alone: bool = False  # as a paragraph


def recap(view: View, since: int, words: int) -> list[Episode]:
    """Of the chapters after `since`. The last ends on the open threads, and a mark adds its own words."""
    if since > view.position:
        raise AvatarError(f"Position {since} is past {view.described}. Give an earlier one to recap from.")
    if words < 1:
        raise AvatarError(f"A recap cannot have {words} words. Give 1 or more.")
    if view.position and not view.story.summaries:
        raise AvatarError(view.how_far_read, hint=view.how_to_read_on)
    summaries = [each for each in view.story.summaries if since < each.chapter <= view.position]
    stop = stopping_place(view, words // 4 if summaries else words)
    if not summaries:
        return stop
    words -= _words(stop)
    spare = words - count_words(summaries[-1].gist or summaries[-1].summary)
    threads = open_threads(view, min(spare, MOST_THREAD_WORDS, max(LEAST_THREAD_WORDS, words // 5)))
    ending = _episode(view.position, threads)
    label = label_in(view.story.language, "open")
    episodes = _told(view, summaries, words - count_words(f"{label} {ending.text}" * bool(threads)))
    if threads:
        last = episodes.pop()
        text = f"{last.text}\n\n{label} {ending.text}"
        episodes.append(Episode(last.chapter, text, [*last.evidence, *ending.evidence]))
    return [*episodes, *stop]


def recap_within(view: View, since: int, words: int, room: int, count: Callable[[str], int]) -> list[Episode]:
    """For a prompt: of the finished chapters, and shorter if `count` finds that it would not fit `room`."""
    view = View(view.story, view.position)
    episodes = recap(view, since, words)
    size = sum(count(f"[Chapter {each.chapter}] {each.text}") for each in episodes)
    return (
        episodes if size <= room else recap(view, since, max(1, _words(episodes) * room * 9 // (10 * size)))
    )


def recap_of(view: View, chapters: Sequence[int], words: int) -> list[Episode]:
    """The summaries of some chapters, or with none named the whole recap. Nothing, if any has no summary."""
    summaries = [
        each for each in view.story.summaries if each.chapter in chapters and each.chapter <= view.position
    ]
    if not view.story.summaries or len(summaries) < len(chapters):
        return []
    if not chapters:
        return recap(view, 0, words)
    return _told(view, summaries, min(words, sum(count_words(each.summary) for each in summaries)))


def paragraphs(episodes: Sequence[Episode]) -> list[str]:
    """A recap as prose: short episodes run on."""
    found: list[str] = []
    runs_on = False
    for episode in episodes:
        first, *rest = episode.text.split("\n\n")
        if (
            runs_on
            and count_words(found[-1]) + count_words(first) <= PARAGRAPH_WORDS
            and not episode.stands_alone
        ):
            first = f"{found.pop()} {first}"
        found += [first, *rest]
        runs_on = not (rest or episode.stands_alone)
    return found


def stopping_place(view: View, words: int) -> list[Episode]:
    """The last sentences before a mark inside a chapter."""
    if not (begun := view.begun):
        return []
    text, label = view.story.text, label_in(view.story.language, "stopped", begun.chapter)
    words = max(FEWEST_QUOTED, min(words - count_words(label), MOST_QUOTED))
    earliest = [each.start() for each in SIZED_WORD.finditer(text, begun.start, begun.end)][-words:][0]
    start = next((at for at, _ in sentences(text, begun.start, begun.end) if at >= earliest), None)
    first = earliest if start is None else start
    quoted = text[first : begun.end].rstrip()
    source = Evidence(chapter=begun.chapter, start=first, end=first + len(quoted), text=quoted)
    return [
        Episode(begun.chapter, f"{label} {'…' * (start is None)}{plain(quoted)}", [source], stands_alone=True)
    ]


def _told(view: View, summaries: Sequence[ChapterSummary], words: int) -> list[Episode]:
    """Words go where they are worth most: a chapter is told ever more fully, as far as there is room."""
    weights, notes = chapter_weights(view, [each.chapter for each in summaries]), defaultdict(list)
    for _, note in view.notes_known_to(None):
        notes[note.evidence.chapter].append(note)
    last = summaries[-1]
    told = {last.chapter: _version("gist", last, [], 0, 0)}
    spare = words - _words([*told.values()])
    steps = [(weights[each.chapter] * worth, form, each) for each in summaries for form, worth in WORTH]
    for _, form, each in sorted(steps, key=lambda step: -step[0]):
        had = _words([told[each.chapter]]) if each.chapter in told else 0
        is_padding = form == "opening" and each is not last and spare < words // 8
        if spare >= FEWEST_QUOTED and (had or form == "gist") and not is_padding:
            version = _version(form, each, notes[each.chapter], had, had + spare)
            if had < (size := _words([version])) <= had + spare:
                told[each.chapter], spare = version, spare + had - size
    return [told[chapter] for chapter in sorted(told)]


def _version(form: str, told: ChapterSummary, notes: Sequence[Note], had: int, room: int) -> Episode:
    """A chapter in one of the forms of `WORTH`. It now has `had` words, and may have `room`."""
    text, whole = told.gist or told.summary, count_words(told.summary)
    if form == "summary":
        text = told.summary
    elif form == "opening":
        text = shortened_summary(told.summary, text, room)
    elif form == "notes" and room > NOTES_LENGTH * whole:
        chief = chief_notes(notes, told.summary, min(room, 2 * max(had, whole)))
        return _episode(told.chapter, [each for each in notes if any(each is one for one in chief)])
    elif form == "passages" and (spare := room - sum(count_words(each.text) for each in notes)) > 0:
        parts, end = [], 0
        for note in notes:
            quote = plain(note.evidence.text).strip('"“”')
            is_quoted = note.evidence.start >= end and not note.key and count_words(quote) <= spare
            parts.append(f"{note.text} “{quote}”\n\n" if is_quoted else f"{note.text} ")
            spare, end = (spare - count_words(quote), note.evidence.end) if is_quoted else (spare, end)
        text = "".join(parts).strip()
    return Episode(told.chapter, text, told.evidence)


def _events(view: View, name: str | None) -> dict[int, list[Note]]:
    notes = defaultdict(list)
    for scene, note in view.notes_known_to(name):
        if note.kind == "event":
            notes[scene.chapter].append(note)
    return notes


def _episode(chapter: int, notes: Sequence[Note | Want]) -> Episode:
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
