"""An interview against the profile, and knowing one's own feelings in later scenes."""

import re
from collections.abc import Iterator, Sequence
from statistics import mean

from avatar.console import track
from avatar.evaluation.harness import SCRIPTS, Harness
from avatar.evaluation.questions import question_template
from avatar.evaluation.trials import AVATAR, NAME_ONLY, Trial
from avatar.schemas.model import Question
from avatar.story.soul import write_soul
from avatar.text.prose import any_of, plain

OPTIONS = 4
_DENIED = re.compile(r"\b(?:no|not|never|without)\b")

Items = Sequence[tuple[str, str, bool]]  # trait, wording, and whether "yes" is the high pole


def run(harness: Harness, size: int) -> Iterator[Trial]:
    items = [
        (trait, item, side == "high")
        for trait, sides in SCRIPTS["ipip"].items()
        for side in sides
        for item in sides[side]
    ]
    orders = [items, harness.sample(items, len(items))]
    soul = write_soul(harness.view, harness.profile, harness.model.budget)
    for arm, prompt in {AVATAR: soul, NAME_ONLY: harness.baseline_prompt}.items():
        first, second = (_interview(harness, prompt, order) for order in orders)
        for name, trait in harness.profile.big_five.items():
            scored = mean(
                said[item] if high else 1 - said[item]
                for said in (first, second)
                for each, item, high in items
                if each == name
            )
            yield Trial(
                measure="interview agrees with the profile",
                arm=arm,
                item=name,
                score=1 - abs(scored - trait.score),
                asked=name,
                answer=f"{scored:.2f}",
                source=f"{trait.score:.2f}",
            )
        for item, yes in first.items():
            same = (yes >= 0.5) == (second[item] >= 0.5)
            yield Trial(
                measure="same answer when reordered",
                arm=arm,
                item=item,
                score=same,
                asked=item,
                answer=f"{yes:.2f}, {second[item]:.2f}",
            )
        for question, right in track(harness.sample(_feelings(harness), size), f"Personality, {arm}"):
            [odds] = harness.judge.choose(prompt, [question])
            picked = question.options[odds.index(max(odds))]
            yield Trial(
                measure=f"own emotions in later scenes, 1 of {OPTIONS}",
                arm=arm,
                item=question.text,
                score=picked == right,
                asked=question.text,
                answer=picked,
                source=right,
            )


def _interview(harness: Harness, prompt: str, items: Items) -> dict[str, float]:
    """The probability of "yes" to each item. The answers so far stay in view, so order can matter."""
    answers = {}
    for _, item, _ in track(items, "Interview"):
        asked = question_template(__file__, "item", item=item).question
        [[answers[item], _]] = harness.judge.choose(prompt, [Question(asked, ("Yes", "No"))])
        prompt += f"\n\n{asked} {'Yes' if answers[item] >= 0.5 else 'No'}."
    return answers


def _question(key: str, passage: str, right: str, wrong: Sequence[str]) -> tuple[Question, str]:
    asked, first = question_template(__file__, key, passage=passage), len(passage) % len(wrong)
    options = sorted([right, *[*wrong, *wrong][first : first + OPTIONS - 1]])
    return Question(asked.question, tuple(options), asked.opening), right


def _feelings(harness: Harness) -> list[tuple[Question, str]]:
    """Later narration that gives the character one feeling, with that word taken out."""
    cases, feelings = [], {feeling: any_of(cues) for feeling, cues in SCRIPTS["feelings"].items()}
    for sentence in harness.annotated.told_of(harness.me):
        felt = [feeling for feeling, cues in feelings.items() if cues.search(sentence.text)]
        is_plain = len(felt) == 1 and 10 <= sentence.length <= 40 and not _DENIED.search(sentence.text)
        if sentence.chapter > harness.view.position and is_plain:
            gapped = feelings[felt[0]].sub("___", plain(sentence.text))
            cases.append(
                _question("feeling", gapped, felt[0], [each for each in feelings if each != felt[0]])
            )
    return cases
