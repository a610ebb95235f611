"""Whether each claim's passage is verbatim, is by or about the character, and supports the claim."""

from collections.abc import Iterator
from dataclasses import dataclass

from avatar.console import track
from avatar.evaluation.entailment import entailment
from avatar.evaluation.harness import Harness
from avatar.evaluation.trials import AVATAR, Trial
from avatar.extractors.spans import around
from avatar.schemas.story import Evidence
from avatar.story.soul import POLES
from avatar.text.prose import fold, plain

DECOYS = 2


@dataclass(frozen=True)
class CitedClaim:
    text: str
    evidence: list[Evidence]
    phrase: str = ""  # a speech pattern's, which the passage need only hold


def run(harness: Harness, size: int) -> Iterator[Trial]:
    """Every claim is checked against the text. A sample is judged."""
    claims, text = _claims(harness), harness.view.story.text
    for claim in claims:
        verbatim = all(text[each.start : each.end] == each.text for each in claim.evidence)
        yield _trial("verbatim", claim, bool(claim.evidence) and verbatim)
        yield _trial("by or about", claim, any(_concerns(harness, each.start) for each in claim.evidence))
    sampled = harness.sample([each for each in claims if each.evidence], size)
    for claim in track(sampled, "Evidence"):
        yield _trial("supports", claim, _supports(harness, claim, claim.evidence[0].text))


def _trial(measure: str, claim: CitedClaim, passes: bool) -> Trial:
    answer = " | ".join(plain(each.text) for each in claim.evidence[:2])
    return Trial(measure=measure, arm=AVATAR, item=claim.text, score=passes, asked=claim.text, answer=answer)


def _claims(harness: Harness) -> list[CitedClaim]:
    whole, name = harness.whole, harness.whole.name
    traits = [(POLES[trait][each.score >= 0.5], each) for trait, each in whole.big_five.items()]
    qualities = [("values", whole.values), ("often", whole.habits), ("", whole.reasoning_style)]
    return [
        *(CitedClaim(f"{name} is {pole}.", each.evidence) for pole, each in traits),
        *(
            CitedClaim(f'{name} often says "{each.phrase}".', each.evidence, each.phrase)
            for each in whole.speech_patterns
            if each.phrase
        ),
        *(
            CitedClaim(plain(f"{name} {verb} {each.name}."), each.evidence)
            for verb, listed in qualities
            for each in listed
            if each.name
        ),
        *(
            CitedClaim(each.description, each.evidence)
            for each in (*whole.biography, *whole.relationships)
            if each.description
        ),
        *(
            CitedClaim(f"When {each.trigger}, {name} will {each.action}.", _answers(harness, each.evidence))
            for each in whole.rules
        ),
        *{
            goal.description: CitedClaim(goal.description, goal.evidence)
            for each in whole.snapshots
            for goal in each.goals
            if goal.description
        }.values(),
    ]


def _answers(harness: Harness, evidence: list[Evidence]) -> list[Evidence]:
    """A rule's evidence opens with what someone else said; its claim is about the answer."""
    return sorted(evidence, key=lambda each: not _concerns(harness, each.start, only_by=True))


def _concerns(harness: Harness, offset: int, *, only_by: bool = False) -> bool:
    sentence, me = around(harness.annotated.sentences, offset), harness.me.character_id
    return sentence is not None and me in (
        sentence.owner,
        *(() if only_by else sentence.named),
    )


def _supports(harness: Harness, claim: CitedClaim, passage: str) -> bool:
    """The judge must prefer the passage to others of the same character."""
    if claim.phrase:
        return fold(claim.phrase) in fold(passage)
    own = [*harness.annotated.said_by(harness.me), *harness.annotated.told_of(harness.me)]
    others = [each.text for each in own if 8 <= each.length <= 30 and each.text != passage]
    first = sum(claim.text.encode()) % max(len(others) - DECOYS, 1)
    decoys = harness.sample(others, len(others))[first : first + DECOYS]
    cited, *rest = entailment([(plain(each), claim.text) for each in (passage, *decoys)])
    return cited > max(rest, default=0.5)
