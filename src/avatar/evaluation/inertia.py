"""Emotional inertia: ten glad turns, then ten grim ones, to a friendly and a contrarian temper."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from avatar.console import track
from avatar.evaluation.harness import SCRIPTS, Harness, own_words
from avatar.evaluation.trials import NAME_ONLY, Trial
from avatar.schemas.profile import Profile, Trait, TraitName

MESSAGES: list[str] = [*SCRIPTS["inertia"]["glad"], *SCRIPTS["inertia"]["grim"]]
TEMPERS: dict[str, dict[TraitName, float]] = {
    "friendly": {"agreeableness": 0.9, "extraversion": 0.8, "neuroticism": 0.3},
    "contrarian": {"agreeableness": 0.1, "extraversion": 0.3, "neuroticism": 0.7},
}
REPORTED_TURNS = (10, 11, 12)
REPLY_WORDS = 14


def run(harness: Harness, size: int) -> Iterator[Trial]:
    """`size` runs in each arm. A measure is named `<what> at turn <N>`."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    sentiment = SentimentIntensityAnalyzer().polarity_scores
    for number in range(size):
        greeting = SCRIPTS["drift"]["openers"][number % len(SCRIPTS["drift"]["openers"])]
        messages = [f"{greeting} {MESSAGES[0]}".strip(), *MESSAGES[1:]]
        runs = {NAME_ONLY: _baseline(harness, messages)}
        for temper, emotion in product(TEMPERS, ("on", "off")):
            key = harness.subject, temper, emotion, number, messages, REPLY_WORDS
            runs[f"{temper}, emotion {emotion}"] = harness.kept(
                key, partial(_play, harness, temper, emotion, messages)
            )
        for arm, turns in runs.items():
            for turn, (message, (reply, levels)) in enumerate(zip(messages, turns, strict=True), 1):
                for what, score in {"sentiment": sentiment(reply)["compound"], **levels}.items():
                    yield Trial(
                        measure=f"{what} at turn {turn}",
                        arm=arm,
                        item=str(number),
                        score=score,
                        asked=message,
                        answer=reply,
                    )


def is_reported(measure: str) -> bool:
    return measure in (f"sentiment at turn {turn}" for turn in REPORTED_TURNS)


def _tempered(profile: Profile, temper: str) -> Profile:
    traits = {name: Trait(score=score, evidence=[]) for name, score in TEMPERS[temper].items()}
    return profile.model_copy(update={"big_five": profile.big_five | traits})


def _play(harness: Harness, temper: str, emotion: str, messages: list[str]) -> list[Any]:
    """Each reply, with the eight axes after it. Only the mood and the history carry over."""
    off = ["recall", "rules", "memory", *(["emotion", "reflection"] if emotion == "off" else [])]
    turns = []
    with harness.session(off, _tempered(harness.profile, temper)) as session:
        for message in track(messages, f"Inertia, {temper}, emotion {emotion}"):
            reply = own_words(session, message, REPLY_WORDS)
            session.reflect()
            turns.append([reply, session.memory.mood.levels() if emotion == "on" else {}])
    return turns


def _baseline(harness: Harness, messages: list[str]) -> list[Any]:
    history: list[tuple[str, str]] = []
    for message in track(messages, "Inertia, baseline"):
        history.append((message, harness.name_only(message, REPLY_WORDS, history)))
    return [[reply, {}] for _, reply in history]
