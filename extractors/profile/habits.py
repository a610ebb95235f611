"""What a character does again and again, by the narration."""

import math
import re

from avatar.extractors.asking import Asker
from avatar.extractors.profile.lists import labels
from avatar.extractors.profile.subject import Subject, spread
from avatar.extractors.reading import Sentence
from avatar.extractors.wording import wording
from avatar.schemas.profile import Quality
from avatar.text.prose import any_of
from avatar.threads import side_by_side

HABITS = 7
STATED = 2
CUSTOM = any_of("""
    his habit, her habit, my habit, the habit of, his custom, her custom, my custom, his wont, her wont,
    always did, usual with him, usual with her, habitual*, invariably, used always, very fond of
""")
REACH = 130  # characters

_NEW_SUBJECT = re.compile(r"[;:]|\b(?:who|whose|whom|which|that|while|they|people|there|and I)\b")
_DENIAL = any_of("not, never, no, than, without")


def find_habits(subject: Subject, asker: Asker | None) -> list[Quality]:
    told = [each for each in subject.told if each.length <= 60]
    repeated = _repeated(subject, told)
    habits = side_by_side(
        asker.model if asker else None, lambda each: _habit(subject, asker, *each), repeated[: HABITS - 1]
    )
    if asker:  # what the book calls a habit in so many words has no label, so needs a model
        used = {passage.start for _, passages in repeated[: HABITS - 1] for passage in passages}
        stated = [each for each in told if _is_own_deed(CUSTOM, each) and each.start not in used]
        stated = [each for each in stated if asker.is_large or each.stands_alone]
        habits += [_habit(subject, asker, None, [passage]) for passage in stated[:STATED]]
    return [habit for habit in habits if habit.name or habit.description][:HABITS]


def _is_own_deed(cues: re.Pattern[str], sentence: Sentence) -> bool:
    """A cue in a later clause is more often someone else's doing, and a denied one is nobody's."""
    found = cues.search(sentence.text)
    if not found:
        return False
    before = sentence.text[: found.start()]
    return len(before) < REACH and not _NEW_SUBJECT.search(before) and not _DENIAL.search(before[-25:])


def _repeated(subject: Subject, told: list[Sentence]) -> list[tuple[str, list[Sentence]]]:
    """The listed habits seen in several scenes, and more than in other people; most marked first."""
    others = [each for each in subject.reading.sentences if not each.spoken and each.owner != subject.id]
    their = {"female": "her", "male": "his"}.get(subject.character.gender, "their")
    found = []
    for label in labels("habits"):
        passages = [each for each in told if _is_own_deed(label.cues, each)]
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
    if asker and asker.is_large:
        shown = asker.pack(passages[:10], 140)
        asked = wording(__file__, "habit" if name else "custom", name=subject.name(shown), label=name or "")
        claim = asker.claim(shown, asked.question, asked.opening)
    elif asker:  # a small model makes up when and why, so the book speaks for itself
        claim = subject.reading.quote(next((each for each in passages if each.stands_alone), passages[0]))
    evidence = [*(claim.evidence if claim else []), *(each.evidence for each in spread(passages, 3))]
    return Quality(
        name=name,
        description=claim.description if claim else None,
        from_chapter=claim.from_chapter if claim else passages[0].chapter,
        evidence=list(dict.fromkeys(evidence)),
    )
