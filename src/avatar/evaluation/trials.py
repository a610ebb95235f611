"""Questions, replies and their scores, and the figures that are made from many."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from avatar.schemas.record import Record

ARMS = AVATAR, NAME_ONLY, PLAIN_RETRIEVAL, WHOLE_BOOK = "avatar", "name only", "plain retrieval", "whole book"
TOKENS = "prompt tokens"
Z = 1.96
RESAMPLES = 4000


class Item(Record):
    question: str
    answers: list[str] = []  # any one is right; with none, the reply is judged for its voice
    is_hidden: bool = False  # the character cannot know the answer
    character: str = ""  # NAME or NAME@N, where it is not the run's own

    @property
    def label(self) -> str:
        return f"{self.character}: {self.question}" if self.character else self.question


class Reply(Record):
    axis: str
    arm: str
    item: Item
    text: str
    prompt_tokens: int  # of all the calls that it took

    def scored(self, measure: str, score: float, judge: str = "") -> "Trial":
        return Trial(
            measure=measure,
            arm=self.arm,
            item=self.item.label,
            score=score,
            asked=self.item.label,
            answer=self.text,
            source=" | ".join(self.item.answers),
            judge=judge,
        )


class Trial(Record):
    measure: str
    arm: str
    item: str  # the same in each arm that is asked the same thing
    score: float
    asked: str = ""
    answer: str = ""
    source: str = ""  # what the answer was checked against
    judge: str = ""  # the model that scored it, if one did
    axis: str = ""
    subject: str = ""  # a hash of the code, model, profile and position


class Figure(Record):
    axis: str
    measure: str
    arm: str
    value: float
    low: float  # of a 95% interval
    high: float
    n: int
    model: str

    @property
    def shown(self) -> tuple[str, str]:
        """The value and the interval, as they are printed."""
        form = ",.0f" if self.measure == TOKENS else ".2f"
        return f"{self.value:{form}}", f"{self.low:{form}} to {self.high:{form}}"


def figures(trials: Sequence[Trial], model: str) -> list[Figure]:
    """The mean of each measure in each arm, and Avatar's lead on the items that both were asked."""
    scores: dict[tuple[str, str], dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for trial in trials:
        scores[trial.axis, trial.measure][trial.arm][trial.item] = trial.score
    found = []
    for (axis, measure), arms in scores.items():
        samples = {arm: list(by_item.values()) for arm, by_item in arms.items()}
        for other in ARMS[1:]:
            if AVATAR in arms and other in arms and arms[AVATAR].keys() == arms[other].keys():
                samples[f"{AVATAR} - {other}"] = [own - arms[other][key] for key, own in arms[AVATAR].items()]
        for arm, sample in samples.items():
            is_share = arm in arms and {*sample} <= {0, 1}
            low, high = wilson(sample) if is_share else bootstrap(sample)
            value, n = float(np.mean(sample)), len(sample)
            found.append(
                Figure(axis=axis, measure=measure, arm=arm, value=value, low=low, high=high, n=n, model=model)
            )
    return found


def wilson(sample: Sequence[float]) -> tuple[float, float]:
    n, share = len(sample), float(np.mean(sample))
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def bootstrap(sample: Sequence[float]) -> tuple[float, float]:
    if len(sample) == 1:  # says nothing of its spread, so the interval is a share's whole scale
        return min(-1.0, sample[0]), max(1.0, sample[0])
    means = np.random.default_rng(0).choice(sample, (RESAMPLES, len(sample))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
