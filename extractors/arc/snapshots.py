"""A character after each chapter, made from that chapter and the snapshot before it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.arc.accounts import WARMTH, Account
from avatar.extractors.feelings import emotions_in
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.notes.summaries import as_claim
from avatar.extractors.profile.relationships import dealings
from avatar.schemas.notes import Note, sure_events
from avatar.schemas.profile import EMOTIONS, Belief, Claim, Emotion, Profile, Relationship, Snapshot
from avatar.schemas.story import Scene

FADING = 0.6  # what is left of a feeling after a chapter offstage
CLOSENESS_FADING = 0.85
INERTIA = 0.7  # the share of the old warmth in the new
FAINT = 0.1  # warmth, either way
MOST_PEOPLE = 12  # in a snapshot, beside those whose attitude has just been judged
CONFIDANTS = 3
RECENT = 12  # scenes


class Tracer:
    def __init__(self, annotated: AnnotatedBook, knowledge: Knowledge, profile: Profile) -> None:
        self.annotated, self.knowledge, self.profile = annotated, knowledge, profile
        self.me = annotated.cast[profile.character_id]
        self.learned = knowledge.learned(self.me.name)
        self.dealt = {
            key: Counter(s.chapter for s in found) for key, found in dealings(annotated, self.me).items()
        }
        self.notes = {row.scene: row.notes for row in knowledge.rows}
        self.closeness: dict[str, float] = {}
        self.people: dict[str, Relationship] = {}
        self.latest = Snapshot(
            chapter=0,
            present=False,
            summary="",
            knowledge=[],
            goals=[],
            emotions=dict.fromkeys(EMOTIONS, 0.0),
            relationships=[],
            evidence=[],
        )

    def advance(self, account: Account | None) -> Snapshot:
        """The snapshot for the next chapter. With no account, it has what code can count."""
        previous, chapter = self.latest, self.latest.chapter + 1
        so_far = [scene for scene in self.knowledge.scenes if scene.chapter <= chapter]
        staged = [scene for scene in so_far if scene.chapter == chapter and self.me.name in scene.present]
        changes = [*self._new_ties(chapter), *self._new_attitudes(chapter, account)]
        people = self._closest(chapter)
        fields = {
            "chapter": chapter,
            "present": bool(staged or account),
            "knowledge": [
                as_claim(note) for note in sure_events(self.learned[chapter]) if note.kind == "outcome"
            ],
            "emotions": self._emotions(staged, account),
            "relationships": people,
            "changes": changes,
            "beliefs": [each for other in people[:CONFIDANTS] for each in self._beliefs(so_far, other)],
        }
        if account:
            fields |= {
                "summary": " ".join(claim.description or "" for claim in account.events),
                "evidence": list(dict.fromkeys(each for claim in account.events for each in claim.evidence)),
                "goals": [account.wants] if account.wants else [],
                "feeling": (account.feels and account.feels.description) or "",
            }
        elif staged:  # what was so before may not be so now
            fields |= {"summary": "", "evidence": [], "goals": [], "feeling": ""}
        self.latest = previous.model_copy(update=fields)
        return self.latest

    def _new_ties(self, chapter: int) -> Iterator[Claim]:
        for whole in self.profile.relationships:
            for stance in (each for each in (*whole.earlier, whole) if each.from_chapter == chapter):
                key = whole.character_id
                kept = self.people.get(key) or whole.model_copy(update={"earlier": []})
                fields = {"kind": stance.kind, "from_chapter": chapter, "evidence": stance.evidence}
                self.people[key] = kept.model_copy(update=fields)
                if stance.kind:
                    text = f"{self._called(key, chapter)} is {self._called(None, chapter)}'s {stance.kind}."
                    yield Claim(description=text, from_chapter=chapter, evidence=stance.evidence)

    def _new_attitudes(self, chapter: int, account: Account | None) -> Iterator[Claim]:
        for name, attitude, note in account.attitudes if account else ():
            key = self.annotated.ids[name]
            before = self.people.get(key)
            old = before.warmth if before and before.warmth is not None else WARMTH[attitude] / 2
            warmth = round(INERTIA * old + (1 - INERTIA) * WARMTH[attitude], 2)
            if before and before.attitude and warmth * WARMTH[attitude] <= 0 and abs(warmth) >= FAINT:
                self.people[key] = before.model_copy(update={"warmth": warmth})  # one quarrel ends no love
                continue
            self.people[key] = Relationship(
                character_id=key,
                name=name,
                kind=before.kind if before else None,
                attitude=attitude,
                warmth=warmth,
                description=f"{self._called(None, chapter)} {attitude} {self._called(key, chapter)}.",
                from_chapter=chapter,
                evidence=[note.evidence],
            )
            if before and before.attitude and WARMTH[before.attitude] * WARMTH[attitude] < 0:
                text = f"{self._called(None, chapter)} now {attitude} {self._called(key, chapter)}."
                yield Claim(description=text, from_chapter=chapter, evidence=[note.evidence])

    def _called(self, key: str | None, chapter: int) -> str:
        return self.annotated.name(key or self.me.character_id, chapter)

    def _closest(self, chapter: int) -> list[Relationship]:
        """By recent dealings, with each name as it stands at the chapter."""
        for key, counts in self.dealt.items():
            self.closeness[key] = self.closeness.get(key, 0) * CLOSENESS_FADING + counts[chapter] ** 0.5
        ranked = sorted(self.people.values(), key=lambda each: -self.closeness.get(each.character_id, 0))
        kept = [
            each for rank, each in enumerate(ranked) if rank < MOST_PEOPLE or each.from_chapter == chapter
        ]
        names, cast = self.annotated.names, self.annotated.cast
        return [each.model_copy(update={"name": names.of(cast[each.character_id], chapter)}) for each in kept]

    def _emotions(self, staged: Sequence[Scene], account: Account | None) -> dict[Emotion, float]:
        """From the words of feeling in the chapter, the later the more, and from the model."""
        sentences = (each for scene in staged for each in self.annotated.sentences_of(scene))
        own = [each for each in sentences if self.annotated.concerns(each, self.me.character_id)]
        levels = {name: level * FADING for name, level in self.latest.emotions.items()}
        if own:
            counts = dict.fromkeys(EMOTIONS, 0.0)
            for number, sentence in enumerate(own):
                for emotion, count in emotions_in(sentence.text).items():
                    counts[emotion] += (
                        count * (1 + (number / len(own)) ** 2) * (0.5 if sentence.spoken else 1)
                    )
            levels = {emotion: count / (max(counts.values()) + 4) for emotion, count in counts.items()}
        if account and account.emotion:
            levels = {name: 0.6 * level + 0.4 * (name == account.emotion) for name, level in levels.items()}
        return {emotion: round(level, 2) for emotion, level in levels.items()}

    def _beliefs(self, so_far: Sequence[Scene], other: Relationship) -> Iterator[Belief]:
        """The latest thing that the other is taken not to know, and any that they do know after all."""
        me, name, chapter = self.me.name, self.annotated.cast[other.character_id].name, so_far[-1].chapter
        is_latest = True
        for whole in reversed(so_far[-RECENT:]):
            scene = whole.model_copy(
                update={"told": [each for each in whole.told if each.chapter <= chapter]}
            )
            notes = [each for each in self.notes.get(scene.scene, ()) if _is_secret(each, scene, me)]
            if notes and scene.thought_known(so_far, me, name) == "unaware":
                is_mistaken = scene.known_to(name) != "unaware"
                if is_latest or is_mistaken:
                    yield Belief(
                        about=other.name,
                        is_mistaken=is_mistaken,
                        description=notes[-1].text,
                        from_chapter=chapter,
                        evidence=[notes[-1].evidence],
                    )
                is_latest = False


def _is_secret(note: Note, scene: Scene, name: str) -> bool:
    return note.kind == "summary" and note.is_sure and name in note.people and note.is_known(scene, name)
