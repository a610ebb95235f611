"""The notes and summaries tables: a reading's notes, each with who knows it and from when."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, get_args

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.spans import around, within
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import ChapterSummary, Note, SceneNotes, Topic, Want
from avatar.schemas.reading import Reading, SavedNote
from avatar.schemas.record import Span
from avatar.schemas.story import Learning, Scene
from avatar.text.prose import plain

SURE_SPEAKER = 0.9
SHOWN_IN_A_SUMMARY = 4  # of the book's own sentences


class CastNames:
    """Finds the reading's people in the book's cast."""

    def __init__(self, cast: Sequence[Character]) -> None:
        self.bearers = defaultdict(list)
        for character in sorted(cast, key=lambda each: each.same_from or 10**9):
            for key in character.reading_ids:
                self.bearers[key].append(character)

    def one(self, key: str, chapter: int) -> str | None:
        """A disguise is someone else until the chapter that reveals it."""
        return next((each.name for each in self.bearers[key] if chapter < (each.same_from or 10**9)), None)

    def all(self, keys: Iterable[str], chapter: int) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.one(key, chapter) for key in keys))))


def make_notes(annotated: AnnotatedBook, reading: Reading) -> list[SceneNotes]:
    cast, notes = CastNames(annotated.dialogue.characters), dict[str, Note]()
    for read in reading.in_order:
        for saved in read.notes:
            notes[saved.id] = _note(annotated, cast, saved, is_brief=read.is_brief)
        for telling in (each for each in read.learning if each.note in notes):
            note, scene = notes[telling.note], annotated.scene_at(telling.quote)
            new = [name for name in cast.all(telling.who, read.chapter) if name not in scene.absent]
            unaware = [name for name in new if note.known_to(name, read.chapter) == "unaware"]
            more = learnings(unaware, scene, "told")
            notes[telling.note] = note.model_copy(update={"learned": [*note.learned, *more]})
    for read in reading.in_order:
        for saved in (each for each in read.notes if each.replaces in notes and each.replaces != each.id):
            if (old := notes[saved.replaces]).kind != "event":  # what happened stays so
                outdated = [*old.outdated, *notes[saved.id].learned]
                until = old.until_chapter or read.chapter
                notes[saved.replaces] = old.model_copy(update={"until_chapter": until, "outdated": outdated})
        for key in (*read.closed, *(each.replaces for each in read.notes)):
            if key in notes and notes[key].is_open and not notes[key].closed_chapter:
                notes[key] = notes[key].model_copy(update={"closed_chapter": read.chapter})
    by_scene = defaultdict(list)
    for note in notes.values():
        by_scene[annotated.scene_at(note.evidence).scene].append(note)
    return [
        SceneNotes(
            **{key: value for key, value in scene if key in SceneNotes.model_fields},
            summary=" ".join(note.text for note in by_scene[scene.scene] if note.kind == "event"),
            notes=by_scene[scene.scene],
            model=reading.chapters[scene.chapter].model,
        )
        for scene in annotated.scenes
        if scene.chapter in reading.chapters
    ]


def learnings(names: Sequence[str], scene: Scene, how: Any = "saw") -> list[Learning]:
    """Those of them who are openly in the scene see each other learn it."""
    seen = [name for name in scene.present if name not in scene.overhears]
    witnesses = seen if how == "told" else [name for name in scene.present if name in names]
    return [
        Learning(
            name=name,
            chapter=scene.chapter,
            how=how if name in scene.present else "told",
            witnesses=witnesses if name in seen else [name],
        )
        for name in names
    ]


def _note(annotated: AnnotatedBook, cast: CastNames, saved: SavedNote[Span], *, is_brief: bool) -> Note:
    span, scene = saved.quote, annotated.scene_at(saved.quote)
    people, knowers = cast.all(saved.about, span.chapter), cast.all(saved.known_by, span.chapter)
    if is_brief:
        mentions = within(annotated.dialogue.mentions, span.start, span.end)
        people = list(dict.fromkeys(annotated.cast[each.character_id].name for each in mentions))
    if saved.is_key:
        knowers = [name for name in scene.present if not scene.hides(span.start, span.end, name)]
    elif {*scene.present} <= {*knowers, *scene.added}:
        knowers += [name for name in scene.added if name not in knowers]  # it is known to everyone there
    is_lasting = saved.kind in get_args(Topic)
    has_topic = is_lasting and people[:1] == cast.all(saved.about[:1], span.chapter)
    return Note.model_validate(
        {
            "kind": "fact" if is_lasting else saved.kind,
            "topic": saved.kind if has_topic else None,
            "text": own_words(annotated, span) if saved.is_key else saved.text,
            "key": saved.text if saved.is_key else None,
            "people": people,
            "evidence": annotated.evidence(span),
            "learned": learnings([name for name in knowers if name not in scene.absent], scene),
            "is_open": saved.is_open,
        }
    )


def own_words(annotated: AnnotatedBook, span: Span) -> str:
    """The book's sentence, with whose words they are if that is sure."""
    text = plain(annotated.text[span.start : span.end])
    line = around(annotated.dialogue.lines, span.start + 1)
    if line and span.end <= line.end + 1:
        teller = line.speaker_id if line.confidence >= SURE_SPEAKER else None
        text = "“" + text.strip("\"“”‘’' ") + "”"
    else:
        teller = None if line else annotated.narrator_at(span.start)
    return f"{annotated.names.of(annotated.cast[teller], span.chapter)}: {text}" if teller else text


def make_summaries(
    annotated: AnnotatedBook, rows: Sequence[SceneNotes], reading: Reading
) -> list[ChapterSummary]:
    notes: dict[int, list[Note]] = defaultdict(list)
    for row in rows:
        notes[row.chapter] += row.notes
    summaries, cast = [], CastNames(annotated.dialogue.characters)
    for read in reading.in_order:
        cited = notes[read.chapter]
        if not read.summary:
            cited = cited[:: max(1, -(-len(cited) // SHOWN_IN_A_SUMMARY))]
        if text := read.summary or " ".join(note.text for note in cited):
            gist = read.gist if read.summary else cited[0].text
            evidence = [note.evidence for note in cited]
            wants = [
                Want(name=name, text=state.wants, evidence=annotated.evidence(state.quote))
                for state in read.states
                if state.wants and (name := cast.one(state.id, read.chapter))
            ]
            summaries.append(
                ChapterSummary(chapter=read.chapter, summary=text, gist=gist, evidence=evidence, wants=wants)
            )
    return summaries
