"""Whether each claim's passage is verbatim, is by or about the character, and supports the claim."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from avatar.console import track
from avatar.evaluation.bench import Bench
from avatar.evaluation.trials import AVATAR, BASELINE, Trial
from avatar.extractors.spans import around
from avatar.extractors.wording import wording
from avatar.runtime.soul import POLES
from avatar.schemas.model import Question
from avatar.schemas.story import Evidence
from avatar.text.prose import fold, plain, words

DECOYS = 2
LEAST_QUOTE = 5  # words
_QUOTATION = re.compile(r'["“]([^"“”]+)')


@dataclass(frozen=True)
class Claim:
    text: str
    evidence: list[Evidence]
    phrase: str = ""  # a speech pattern's, which the passage need only hold


def run(bench: Bench, size: int) -> Iterator[Trial]:
    """Every claim is checked against the text. A sample is judged, and put to the baseline."""
    claims, text = _claims(bench), bench.view.story.text
    for claim in claims:
        verbatim = all(text[each.start : each.end] == each.text for each in claim.evidence)
        yield _trial("verbatim", AVATAR, claim, bool(claim.evidence) and verbatim)
        yield _trial(
            "by or about", AVATAR, claim, any(_concerns(bench, each.start) for each in claim.evidence)
        )
    sampled = bench.sample([each for each in claims if each.evidence], size)
    for claim in track(sampled, "Evidence"):
        yield _trial("supports", AVATAR, claim, _supports(bench, claim, claim.evidence[0].text))
        reply = bench.baseline(wording(__file__, "quote", claim=claim.text).question)
        quote = max(_QUOTATION.findall(reply), key=len, default=reply)
        start = _find(text, quote)
        yield _trial("verbatim", BASELINE, claim, start >= 0, reply)
        yield _trial("by or about", BASELINE, claim, start >= 0 and _concerns(bench, start), reply)
        yield _trial("supports", BASELINE, claim, start >= 0 and _supports(bench, claim, quote), reply)


def _trial(measure: str, arm: str, claim: Claim, passes: bool, reply: str | None = None) -> Trial:
    answer = " | ".join(plain(each.text) for each in claim.evidence[:2]) if reply is None else reply
    return Trial(measure=measure, arm=arm, item=claim.text, score=passes, asked=claim.text, answer=answer)


def _claims(bench: Bench) -> list[Claim]:
    whole, name = bench.whole, bench.whole.name
    traits = [(POLES[trait][each.score >= 0.5], each) for trait, each in whole.big_five.items()]
    qualities = [("values", whole.values), ("often", whole.habits), ("", whole.reasoning_style)]
    return [
        *(Claim(f"{name} is {pole}.", each.evidence) for pole, each in traits),
        *(
            Claim(f'{name} often says "{each.phrase}".', each.evidence, each.phrase)
            for each in whole.speech_patterns
        ),
        *(
            Claim(plain(f"{name} {verb} {each.name}."), each.evidence)
            for verb, listed in qualities
            for each in listed
            if each.name
        ),
        *(Claim(each.description, each.evidence) for each in whole.relationships if each.description),
        *(
            Claim(f"When {each.trigger}, {name} will {each.action}.", _answers(bench, each.evidence))
            for each in whole.rules
        ),
        *{
            goal.description: Claim(goal.description, goal.evidence)
            for each in whole.snapshots
            for goal in each.goals
            if goal.description
        }.values(),
    ]


def _answers(bench: Bench, evidence: list[Evidence]) -> list[Evidence]:
    """A rule's evidence opens with what someone else said; its claim is about the answer."""
    return sorted(evidence, key=lambda each: not _concerns(bench, each.start, only_by=True))


def _find(text: str, quote: str) -> int:
    """Where the book has these words, whatever the punctuation; -1 if nowhere."""
    said = words(quote)
    pattern = r"[\W_]+".join(re.escape(word).replace("'", "['’]") for word in said)
    found = re.search(pattern, text, re.IGNORECASE) if len(said) >= LEAST_QUOTE else None
    return found.start() if found else -1


def _concerns(bench: Bench, offset: int, *, only_by: bool = False) -> bool:
    sentence, me = around(bench.reading.sentences, offset), bench.me.character_id
    return sentence is not None and me in (
        sentence.owner,
        *(() if only_by else (*sentence.named, *sentence.meant)),
    )


def _supports(bench: Bench, claim: Claim, passage: str) -> bool:
    """A small model says yes to most things, so the passage must beat others of the same character."""
    if claim.phrase:
        return fold(claim.phrase) in fold(passage)
    own = [*bench.reading.said_by(bench.me), *bench.reading.told_of(bench.me)]
    others = [each.text for each in own if 8 <= each.length <= 30 and each.text != passage]
    first = sum(claim.text.encode()) % max(len(others) - DECOYS, 1)
    decoys = bench.sample(others, len(others))[first : first + DECOYS]
    asked = [
        wording(__file__, "supports", claim=claim.text, passage=plain(each)) for each in (passage, *decoys)
    ]
    odds = bench.judge.choose("", [Question(each.question, ("Yes", "No"), each.opening) for each in asked])
    cited, *rest = (yes for yes, _ in odds)
    return cited == 1 or cited > max(rest, default=0.5)
