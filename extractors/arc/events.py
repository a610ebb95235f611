"""What happens in each scene. Nothing here depends on the character, so the book's cast shares it."""

from collections import Counter
from collections.abc import Sequence

from avatar.extractors.asking import Asker
from avatar.extractors.reading import Reading, Sentence
from avatar.extractors.wording import wording
from avatar.schemas.story import Evidence, Fact, Learning, Scene
from avatar.text.prose import any_of, stems

WORDS_AN_EVENT = 2500  # a small model is asked about one scene for so many words
TURNING = any_of("""
    married, marry, marriage, engaged, propos*, refus*, accept*, died, dead, death, killed, murder*,
    born, arrest*, escap*, fled, eloped, stole*, robbe*, beaten, defeat*, discover*, confess*, reveal*,
    learn*, truth, secret, arrived, invit*, letter, decided, resolved, promis*, saved
""")


def key_sentences(sentences: Sequence[Sentence]) -> list[Sentence]:
    """A scene's sentences, those that best stand alone and tell what happened first."""
    words = [set(stems(each.text)) for each in sentences]
    counts = Counter(word for each in words for word in each)

    def weight(index: int) -> float:
        sentence = sentences[index]
        central = sum(min(counts[word] - 1, 4) for word in words[index]) / (len(words[index]) + 6)
        turning = min(len(TURNING.findall(sentence.text)), 2)
        return (
            central + 0.6 * turning + 0.5 * min(len(set(sentence.named)), 2) + 0.4 * (not sentence.spoken)
        ) * (1 if sentence.stands_alone else 0.2)

    return [sentences[index] for index in sorted(range(len(sentences)), key=lambda index: -weight(index))]


def worth_writing(scenes: Sequence[Scene], asker: Asker) -> set[int]:
    """The scenes of a chapter that the model is asked about: the longest, and the last."""
    if asker.is_large:
        return {scene.scene for scene in scenes}
    count = min(3, (scenes[-1].end - scenes[0].start) // (6 * WORDS_AN_EVENT) + 1)
    longest = sorted(scenes, key=lambda scene: scene.start - scene.end)
    ranked = dict.fromkeys(scene.scene for scene in [longest[0], scenes[-1], *longest])
    return set(list(ranked)[:count])


def event(reading: Reading, scene: Scene, asker: Asker | None = None) -> Fact | None:
    """As the model tells or picks it; with no model, the scene's key sentence."""
    ranked = key_sentences(reading.sentences_of(scene))
    if not ranked:
        return None
    if asker:
        asked = wording(__file__, "event")
        if claim := asker.digest(ranked, asked.question, asked.opening):
            return _fact(reading, scene, "happened", claim.description or "", claim.evidence)
    return _fact(reading, scene, "is told as", reading.show(ranked[0]), [ranked[0].evidence])


def _fact(reading: Reading, scene: Scene, relation: str, what: str, evidence: list[Evidence]) -> Fact:
    learned = learners(reading, scene)
    return Fact(
        kind="event",
        subject=f"scene {scene.scene}",
        relation=relation,
        object=what,
        from_chapter=scene.chapter,
        known_by=[each.name for each in learned if each.chapter == scene.chapter],
        learned=learned,
        evidence=evidence,
    )


def learners(reading: Reading, scene: Scene) -> list[Learning]:
    """Who comes to know of a scene, and who is by when they do."""
    saw = [
        Learning(name=name, chapter=scene.chapter, how="saw", witnesses=scene.present)
        for name in scene.present
    ]
    told = [
        Learning(
            name=telling.listener,
            chapter=telling.chapter,
            how="told",
            witnesses=sorted({telling.teller, telling.listener, *reading.scenes[telling.scene].present}),
        )
        for telling in scene.told
    ]
    return saw + told
