"""What happens in each scene. Nothing here depends on the character, so the book's cast shares it."""

from collections import Counter
from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.questions import question_template
from avatar.schemas.story import Evidence, Fact, Learning, Scene
from avatar.text.prose import any_of, stems

WORDS_AN_EVENT = 2500  # the model is asked about one scene for so many words, times its scale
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


def worth_writing(scenes: Sequence[Scene], writer: ClaimWriter) -> set[int]:
    """The scenes of a chapter that the model is asked about: the longest, and the last."""
    count = writer.scale * min(3, (scenes[-1].end - scenes[0].start) // (6 * WORDS_AN_EVENT) + 1)
    longest = sorted(scenes, key=lambda scene: scene.start - scene.end)
    ranked = dict.fromkeys(scene.scene for scene in [longest[0], scenes[-1], *longest])
    return set(list(ranked)[:count])


def event(annotated: AnnotatedBook, scene: Scene, writer: ClaimWriter | None = None) -> Fact | None:
    """As the model picks it; with no model, the scene's key sentence."""
    ranked = key_sentences(annotated.sentences_of(scene))
    if not ranked:
        return None
    if writer:
        asked = question_template(__file__, "event")
        if claim := writer.digest(ranked, asked.question):
            return _fact(annotated, scene, "happened", claim.description or "", claim.evidence)
    return _fact(annotated, scene, "is told as", annotated.show(ranked[0]), [ranked[0].evidence])


def _fact(annotated: AnnotatedBook, scene: Scene, relation: str, what: str, evidence: list[Evidence]) -> Fact:
    learned = learners(annotated, scene)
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


def learners(annotated: AnnotatedBook, scene: Scene) -> list[Learning]:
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
            witnesses=sorted({telling.teller, telling.listener, *annotated.scenes[telling.scene].present}),
        )
        for telling in scene.told
    ]
    return saw + told
