"""What a character does again and again, by the narration."""

import math

from avatar.extractors.asking import Asker
from avatar.extractors.profile.lists import labels
from avatar.extractors.profile.subject import Subject, spread
from avatar.extractors.reading import Sentence
from avatar.extractors.wording import wording
from avatar.schemas.profile import Quality
from avatar.text.prose import any_of

HABITS = 7
STATED = 2
CUSTOM = any_of("""
    his habit, her habit, my habit, the habit of, his custom, her custom, my custom, his wont, her wont,
    always did, usual with him, usual with her, habitual*, invariably, used always, very fond of
""")


def find_habits(subject: Subject, asker: Asker | None) -> list[Quality]:
    told = [each for each in subject.told if each.length <= 60]
    repeated = _repeated(subject, told)
    habits = [_habit(subject, asker, name, passages) for name, passages in repeated[: HABITS - 1]]
    if asker:  # what the book calls a habit in so many words has no label, so needs a model
        used = {passage.start for _, passages in repeated[: HABITS - 1] for passage in passages}
        stated = [each for each in told if CUSTOM.search(each.text) and each.start not in used]
        habits += [_habit(subject, asker, None, [passage]) for passage in stated[:STATED]]
    return [habit for habit in habits if habit.name or habit.description][:HABITS]


def _repeated(subject: Subject, told: list[Sentence]) -> list[tuple[str, list[Sentence]]]:
    """The listed habits seen in several scenes, and more than in other people; most marked first."""
    others = [each for each in subject.reading.sentences if not each.spoken and each.owner != subject.id]
    their = {"female": "her", "male": "his"}.get(subject.character.gender, "their")
    found = []
    for label in labels("habits"):
        passages = [each for each in told if label.cues.search(each.text)]
        scenes = len({passage.scene for passage in passages})
        if scenes >= (2 if len(told) < 200 else 3):
            elsewhere = sum(bool(label.cues.search(each.text)) for each in others)
            lift = (len(passages) / len(told)) / ((elsewhere + 1) / max(len(others), 1))
            if lift > 1.2:
                found.append(
                    (math.log(min(lift, 8)) * math.sqrt(scenes), label.name.format(their=their), passages)
                )
    return [(name, passages) for _, name, passages in sorted(found, key=lambda entry: -entry[0])]


def _habit(subject: Subject, asker: Asker | None, name: str | None, passages: list[Sentence]) -> Quality:
    passages = [each for each in passages if each.length >= 8] or passages
    claim = None
    if asker:
        shown = asker.pack(passages[: 10 if asker.is_large else 2], 140)
        asked = wording(__file__, "habit" if name else "custom", name=subject.name(shown), label=name or "")
        claim = asker.claim(shown, asked.question, asked.opening, grounded=0.5)
    evidence = [*(claim.evidence if claim else []), *(each.evidence for each in spread(passages, 3))]
    return Quality(
        name=name,
        description=claim.description if claim else None,
        from_chapter=claim.from_chapter if claim else passages[0].chapter,
        evidence=list(dict.fromkeys(evidence)),
    )
