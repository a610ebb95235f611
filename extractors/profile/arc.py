"""Follows a character through a reading: a snapshot for each chapter, and their relationships."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.reading.notes import CastNames
from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.notes import Note
from avatar.schemas.profile import EMOTIONS, Belief, Claim, Relationship, Snapshot, Stance
from avatar.schemas.reading import Reading, State
from avatar.schemas.record import Span
from avatar.schemas.story import Evidence, Fact

RESTING = 0.15
LEVELS = (0.7, 0.5, 0.35)  # of the emotions that the model lists, strongest first
CLOSEST = 8  # relationships in a snapshot
MOST_BELIEFS = 6


class Arc:
    def __init__(
        self,
        annotated: AnnotatedBook,
        reading: Reading,
        notes: Sequence[Note],
        facts: Sequence[Fact],
        me: Character,
    ) -> None:
        self.annotated, self.reading, self.me = annotated, reading, me.name
        self.cast = CastNames(annotated.dialogue.characters)
        self.learned: dict[int, list[Note]] = defaultdict(list)
        for note in notes:
            if chapters := [each.chapter for each in note.learned if each.name == me.name]:
                self.learned[min(chapters)].append(note)
        relations = (each for each in facts if each.kind == "relation" and each.relation != "alias")
        self.ties = [each for each in relations if each.object == me.name]
        self.talks: dict[int, list[tuple[str, Span]]] = defaultdict(list)
        for line in annotated.dialogue.lines:
            pair = [line.speaker or "", *line.addressees[:1]]
            if line.confidence >= CONFIDENT and len(pair) == 2 and me.name in pair:
                self.talks[line.chapter].append((pair[pair[0] == me.name], line))
        self.present = {scene.chapter for scene in annotated.scenes if me.name in scene.present}
        self.stances: dict[str, list[Stance]] = defaultdict(list)
        self.dealings: Counter[str] = Counter()
        self.secrets: list[Note] = []
        self.snapshots: list[Snapshot] = []
        for chapter in sorted(reading.chapters):
            self.snapshots.append(self._snapshot(chapter))

    def relationships(self, most: int | None = None) -> list[Relationship]:
        """The closest first."""
        return [
            Relationship(
                character_id=self.annotated.ids[name],
                name=name,
                earlier=[] if most else self.stances[name][:-1],
                **dict(self.stances[name][-1]),
            )
            for name in sorted(self.stances, key=lambda name: -self.dealings[name])[:most]
        ]

    def _snapshot(self, chapter: int) -> Snapshot:
        states = [s for s in self.reading.chapters[chapter].states if self.cast.one(s.id, chapter) == self.me]
        notes, before = self.learned[chapter], self.snapshots[-1] if self.snapshots else None
        self.secrets += (note for note in notes if note.is_open)
        changes = list(self._relate(chapter, states))
        events = [note for note in notes if note.kind == "event" and note.evidence.chapter == chapter]
        told = [*events[:1], *events[1:][-1:]]
        resting = dict.fromkeys(EMOTIONS, RESTING)
        emotions = before.emotions if before and chapter not in self.present else resting
        goals, feeling = (before.goals, "") if before else ([], "")
        for state in states[-1:]:
            emotions = resting | dict(zip(state.emotions, LEVELS, strict=False))
            evidence = self.annotated.evidence(state.quote)
            goals = [_claim(state.wants, chapter, evidence)] if state.wants else []
            feeling = state.feels
        cited = notes if states else told
        return Snapshot(
            chapter=chapter,
            present=chapter in self.present,
            summary=" ".join(state.story for state in states) or " ".join(note.text for note in told),
            knowledge=[_claim(note.text, chapter, note.evidence) for note in notes],
            goals=goals,
            feeling=feeling,
            emotions=emotions,
            relationships=self.relationships(CLOSEST),
            evidence=[note.evidence for note in cited if note.evidence.chapter == chapter],
            changes=changes,
            beliefs=list(self._beliefs(chapter))[-MOST_BELIEFS:],
        )

    def _relate(self, chapter: int, states: Sequence[State[Span]]) -> Iterator[Claim]:
        """Brings each stance up to a chapter, and yields what changed."""
        fresh: dict[str, dict[str, object]] = defaultdict(dict)
        for name, line in self.talks[chapter]:
            self.dealings[name] += 1
            if name not in self.stances and name not in fresh:
                fresh[name]["evidence"] = [self.annotated.evidence(line)]
        holding = defaultdict(list)
        for tie in self.ties:
            is_known = any(each.name == self.me and each.chapter <= chapter for each in tie.learned)
            if is_known and chapter < (tie.until_chapter or chapter + 1):
                holding[tie.subject].append(tie)
        for name in dict.fromkeys([*holding, *self.stances]):
            ties = [*holding[name][:1], *holding[name][1:][-1:]]  # the first and the latest
            kind = " and ".join(tie.relation for tie in ties) or None
            if kind != (self.stances[name][-1].kind if name in self.stances else None):
                evidence = [each for tie in ties for each in tie.evidence]
                fresh[name] |= {"kind": kind, "evidence": evidence} if kind else {"kind": None}
                if kind:
                    keys = self.annotated.ids[name], self.annotated.ids[self.me]
                    names = (self.annotated.name(key, chapter) for key in keys)
                    yield _claim("{} is {}'s {}.".format(*names, kind), chapter, *evidence)
        for opinion in (each for state in states for each in state.opinions):
            if (other := self.cast.one(opinion.of, chapter)) and other != self.me:
                claim = _claim(opinion.text, chapter, self.annotated.evidence(opinion.quote))
                fresh[other] |= {**dict(claim), "attitude": opinion.attitude, "warmth": opinion.warmth / 2}
                self.dealings[other] += 5
                yield claim
        blank = Stance(
            description=None, from_chapter=chapter, evidence=[], kind=None, attitude=None, warmth=None
        )
        for name, fields in fresh.items():
            last = self.stances[name][-1] if name in self.stances else blank
            if last.description and "description" not in fields:  # its words keep their passage
                fields.pop("evidence", None)
            self.stances[name].append(last.model_copy(update={**fields, "from_chapter": chapter}))

    def _beliefs(self, chapter: int) -> Iterator[Belief]:
        """The secrets that they take someone whom those concern not to know."""
        for note in (each for each in self.secrets[-4 * MOST_BELIEFS :] if each.holds_for(self.me, chapter)):
            for other in (name for name in note.people[1:] if name != self.me):
                if note.thought_known(self.me, other, chapter) == "unaware":
                    claim = _claim(note.text, chapter, note.evidence)
                    is_mistaken = note.known_to(other, chapter) != "unaware"
                    yield Belief(**dict(claim), about=other, is_mistaken=is_mistaken)


def _claim(text: str, chapter: int, *evidence: Evidence) -> Claim:
    return Claim(description=text, from_chapter=chapter, evidence=list(evidence))
