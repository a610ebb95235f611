"""What a character does again and again, by the narration."""

import math
import re

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.profile.labels import labels
from avatar.extractors.profile.subject import Subject, spread
from avatar.schemas.profile import Quality
from avatar.text.prose import any_of

HABITS = 7
STATED = 2
CUSTOM = any_of("""
    his habit, her habit, my habit, the habit of, his custom, her custom, my custom, his wont, her wont,
    always did, usual with him, usual with her, habitual*, invariably, used always, very fond of
""")
REACH = 130  # characters

_NEW_SUBJECT = re.compile(r"[;:]|\b(?:who|whose|whom|which|that|while|they|people|there|and I)\b")
_DENIAL = any_of("not, never, no, than, without")


def find_habits(subject: Subject) -> list[Quality]:
    told = [each for each in subject.told if each.length <= 60]
    repeated = _repeated(subject, told)[: HABITS - 1]
    used = {passage.start for _, passages in repeated for passage in passages}
    stated = [
        each for each in told if _is_own_deed(CUSTOM, each) and each.stands_alone and each.start not in used
    ]
    habits = [_habit(subject, name, passages) for name, passages in repeated]
    return (habits + [_habit(subject, None, [passage]) for passage in stated[:STATED]])[:HABITS]


def _is_own_deed(cues: re.Pattern[str], sentence: Sentence) -> bool:
    """A cue in a later clause is more often someone else's doing, and a denied one is nobody's."""
    found = cues.search(sentence.text)
    if not found:
        return False
    before = sentence.text[: found.start()]
    return len(before) < REACH and not _NEW_SUBJECT.search(before) and not _DENIAL.search(before[-25:])


def _repeated(subject: Subject, told: list[Sentence]) -> list[tuple[str, list[Sentence]]]:
    """The listed habits seen in several scenes, and more than in other people; most marked first."""
    others = [each for each in subject.annotated.sentences if not each.spoken and each.owner != subject.id]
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


def _habit(subject: Subject, name: str | None, passages: list[Sentence]) -> Quality:
    passages = [each for each in passages if each.length >= 8] or passages
    claim = subject.annotated.quote(next((each for each in passages if each.stands_alone), passages[0]))
    evidence = [*claim.evidence, *(each.evidence for each in spread(passages, 3))]
    return Quality(
        name=name,
        description=claim.description,
        from_chapter=claim.from_chapter,
        evidence=list(dict.fromkeys(evidence)),
    )
