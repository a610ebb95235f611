"""Whether the rules that hold at a position foretell how the character answers in later chapters."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from avatar.evaluation.harness import Harness
from avatar.evaluation.judge import picks
from avatar.evaluation.trials import AVATAR, NAME_ONLY, Trial
from avatar.extractors.annotated_book import Sentence
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.schemas.model import Question
from avatar.store.embedding import Embedder
from avatar.story.rules import firing
from avatar.text.prose import plain

MEASURE = "the foretold action is the one that fits the answer best"
NEITHER = "do none of these"
NEAR = 400  # characters between a remark and its answer
MOST_WORDS = 70


def run(harness: Harness, size: int, judge: Backend) -> Iterator[Trial]:
    rules, me = harness.profile.rules, harness.me.character_id
    actions = tuple(dict.fromkeys(rule.action for rule in rules))
    exchanges = [
        (_said(heard[-2:]), _said(answer), answer[0].start)
        for heard, answer in pairwise(harness.annotated.turns)
        if heard[0].owner != me == answer[0].owner and answer[0].start - heard[-1].end < NEAR
        if heard[0].chapter > harness.view.position
    ]
    cases: list[tuple[str, str, int, str]] = []
    for heard, answer, start in harness.sample(exchanges, len(exchanges)) if len(actions) > 1 else ():
        if len(cases) < size and (fired := firing(rules, heard, Embedder())):
            cases.append((heard, answer, start, fired[0].action))
    # The judge sees the answer alone, so it cannot tell which rule fired.
    answered = [
        Question(f'Someone answers: "{case[1]}" What do they do?', (*actions, NEITHER), "They")
        for case in cases
    ]
    asked = [Question(f'Someone says to you: "{case[0]}"\nWhat do you do?', actions, "I") for case in cases]
    judged = picks(CachedModel(judge, harness.files.answers), "", answered)
    guessed = picks(CachedModel(harness.model, harness.files.answers), harness.baseline_prompt, asked)
    for (heard, answer, start, action), shown, guess in zip(cases, judged, guessed, strict=True):
        for arm, foretold in {AVATAR: [action], "shuffled rules": actions, NAME_ONLY: [guess]}.items():
            yield Trial(
                measure=MEASURE,
                arm=arm,
                item=str(start),
                score=foretold.count(shown) / len(foretold),
                asked=heard,
                answer=", ".join(foretold),
                source=answer,
                judge=judge.name,
            )


def _said(sentences: Sequence[Sentence]) -> str:
    return " ".join(plain(" ".join(each.text for each in sentences)).split()[:MOST_WORDS])
