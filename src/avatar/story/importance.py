"""What matters most in the story so far: which chapters, which sentences, and which open threads."""

import re
from collections import Counter
from collections.abc import Sequence
from math import fsum, log

from avatar.schemas.notes import Note, Want
from avatar.schemas.record import Span
from avatar.story.view import View
from avatar.text.prose import count_words, sentences
from avatar.text.terms import terms

LATEST = (8.0, 2.5, 1.0, 0.5)  # added to the weights of the last chapters
PREMISE = 1.0  # and to the first one's
BESIDE = 0.8  # of its weight is left to a chapter beside a weightier, so that the whole story is covered
CHIEF = 8  # people
THREAD_FADING = 0.8  # for each chapter since
THREAD_KINDS = {"belief": 1.3, "fact": 0.7, "event": 0.55}
THREAD_WORDS = 18  # a longer note is more of an account than a thread
WANT_FADING = 0.75  # for each person who is more on stage
LEAST_THREAD = 0.25
MOST_SHARED = 0.5  # of a thread's words, with one already told


def chapter_weights(view: View, chapters: Sequence[int]) -> dict[int, float]:
    """More for one in which much befalls the chief people, whose news spreads, or which comes late."""
    notes = [note for row in view.notes for note in row.notes]
    chief = Counter(name for note in notes for name in note.people).most_common(CHIEF)
    share = {name: (count / chief[0][1]) ** 0.5 for name, count in chief}
    sizes, unmet = dict.fromkeys(range(view.position + 1), 1.0), dict(share)
    for note in notes:
        chapter = note.evidence.chapter
        retold = {each.chapter for each in note.learned if chapter < each.chapter <= view.position}
        concern = sum(share.get(name, 0) for name in note.people[:3])
        sizes[chapter] += concern * (0.3 + note.is_open + len(retold))
        sizes[chapter] += 8 * sum(unmet.pop(name, 0) for name in note.people)
    for fact in view.story.facts:
        if fact.kind == "relation" and fact.from_chapter <= view.position:
            sizes[fact.from_chapter] += 2 * share.get(fact.subject, 0) * share.get(fact.object, 0)
    usual, weights = sum(sizes[each] for each in chapters) / len(chapters), dict[int, float]()
    for each in sorted(chapters, key=lambda each: -sizes[each]):
        beside = sum(each + step in weights for step in (-1, 1))
        weights[each] = (sizes[each] / usual) ** 0.5 * BESIDE**beside + PREMISE * (each == 1)
    for each, more in zip(reversed(chapters), LATEST, strict=False):
        weights[each] += more
    return weights


def shortened_summary(summary: str, gist: str, words: int) -> str:
    """Its opening, and then the gist or, if that would repeat it, its end. With more gaps it falls apart."""
    spans, outcome = sentences(summary), {*terms(gist, "")}
    for _, end in reversed(spans[:-2]):
        is_repeated = len(outcome & {*terms(summary[:end], "")}) > MOST_SHARED * len(outcome)
        text = f"{summary[:end]} {summary[spans[-1][0] :] if is_repeated else gist}"
        if count_words(text) <= words:
            return text
    return gist


def chief_notes(notes: Sequence[Note], summary: str, words: int) -> list[Note]:
    """Those of a chapter that best cover its summary, the best first."""
    own = {number: {*terms(note.text, "")} for number, note in enumerate(notes)}
    uses = Counter(term for each in own.values() for term in each)
    worth = {term: log(1 + len(notes) / uses[term]) for term in terms(summary, "") if term in uses}
    kept = []
    while own:
        best = max(own, key=lambda each: fsum(worth.get(term, 0) for term in own[each]))
        covered = own.pop(best)
        if (size := count_words(notes[best].text)) <= words:
            kept.append(notes[best])
            words -= size
            worth |= {term: worth[term] / 3 for term in covered & worth.keys()}
    return kept


def open_threads(view: View, words: int) -> list[Note | Want]:
    """The late secrets, plans and wants of those who are now on stage, in the story's order."""
    notes = [note for _, note in view.notes_known_to(None)]
    latest = max((each.evidence.chapter for each in notes), default=0)
    on_stage = Counter(name for each in notes if each.evidence.chapter == latest for name in each.people)

    def worth(note: Note) -> float:
        share = min(on_stage[name] for name in note.people[:2]) / max(on_stage.values(), default=1)
        brevity = min(1, THREAD_WORDS / max(1, count_words(note.text))) ** 0.5
        age = latest - note.evidence.chapter
        return float(
            THREAD_KINDS[note.kind]
            * THREAD_FADING**age
            * share**0.25
            * brevity
            * (0.4 + 0.6 * _lateness(view, note.evidence))
        )

    scored: list[tuple[float, Note | Want]] = [
        (worth(note), note)
        for note in notes
        if note.is_open and note.people and (note.closed_chapter or view.position + 1) > view.position
    ]
    wants = [want for each in view.story.summaries if each.chapter == latest for want in each.wants]
    wants.sort(key=lambda each: -on_stage[each.name])
    last_scenes = {name: scene for scene in view.scenes if scene.chapter == latest for name in scene.present}
    for rank, want in enumerate(wants):
        lateness = _lateness(view, last_scenes.get(want.name, want.evidence))
        scored.append((WANT_FADING**rank * lateness**3, _named(view, want)))
    kept: list[Note | Want] = []
    for score, thread in sorted(scored, key=lambda each: -each[0]):
        own = {*terms(thread.text, view.story.language)}
        is_new = all(
            len(own & {*terms(each.text, view.story.language)}) <= MOST_SHARED * len(own) for each in kept
        )
        if (score >= LEAST_THREAD or (score and not kept)) and is_new and count_words(thread.text) <= words:
            kept.append(thread)
            words -= count_words(thread.text)
    return sorted(kept, key=lambda each: (isinstance(each, Want), each.evidence.start))


def _lateness(view: View, span: Span) -> float:
    """What a chapter opens early, it often settles itself."""
    chapter = view.story.chapters[span.chapter - 1]
    return (span.end - chapter.start) / (chapter.end - chapter.start)


def _named(view: View, want: Want) -> Want:
    """A want was written under its owner's name, and may lack it."""
    name = view.shown_names.get(want.name, "")
    if pronoun := re.match(r"(?:She|He) ", want.text):
        return want.model_copy(update={"text": f"{name[:1].upper()}{name[1:]} {want.text[pronoun.end() :]}"})
    is_named = view.story.language == "en" or any(
        each.name == want.name for each in view.mentioned(want.text)
    )
    return want if is_named else want.model_copy(update={"text": f"{name}: {want.text}"})
