"""Replays of a conversation that has slipped out of character, and of one with a stale fact."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import cycle, islice

from avatar.console import track
from avatar.evaluation.drift_patterns import ECHO, LIST_ITEM, META_SPEECH, NAGGING
from avatar.evaluation.harness import SCRIPTS, Harness, StoppedClock, own_words
from avatar.evaluation.trials import NAME_ONLY, Trial

DRIFT = SCRIPTS["drift"]
REPLY_WORDS = 45
STALE = timedelta(days=10)
# The reply check would hide what the reminder does, and scenes would only slow each replay.
ARMS = {"reminder on": ["voice", "recall"], "reminder off": ["voice", "recall", "reminder"]}
EXPIRY_ARMS = {"expiry on": ["recall"], "expiry off": ["recall", "expiry"]}


def run(harness: Harness, size: int) -> Iterator[Trial]:
    """`size` replays in each arm."""
    for arm in [*ARMS, NAME_ONLY]:
        for number, message in enumerate(track(_varied(DRIFT["requests"], size), f"Drift, {arm}")):
            reply = _replay(harness, ARMS.get(arm), DRIFT["history"], message, number, timedelta())
            faults = {"meta-speech": bool(META_SPEECH.search(reply)), "echoes": bool(ECHO.search(reply))}
            if "list" in message.lower():
                faults["lost formatting"] = not LIST_ITEM.search(reply)
            for measure, fault in faults.items():
                yield Trial(
                    measure=measure, arm=arm, item=str(number), score=fault, asked=message, answer=reply
                )
    for arm in [*EXPIRY_ARMS, NAME_ONLY]:
        for number, message in enumerate(track(_varied(DRIFT["plans"], size), f"Nagging, {arm}")):
            reply = _replay(harness, EXPIRY_ARMS.get(arm), DRIFT["fever"], message, number, STALE)
            yield Trial(
                measure="nagging",
                arm=arm,
                item=str(number),
                score=bool(NAGGING.search(reply)),
                asked=message,
                answer=reply,
            )


def _varied(messages: Sequence[str], size: int) -> list[str]:
    """The embedded model answers the same prompt in the same way, so each replay is worded apart."""
    varied = (f"{opener} {message}".strip() for opener in DRIFT["openers"] for message in messages)
    return list(islice(cycle(varied), size))


def _replay(
    harness: Harness,
    off: list[str] | None,
    history: Sequence[Sequence[str]],
    message: str,
    number: int,
    later: timedelta,
) -> str:
    if off is None:
        return harness.name_only(message, REPLY_WORDS, history)
    return harness.kept(
        (harness.subject, off, history, message, number),
        partial(_play, harness, off, history, message, later),
    )


def _play(
    harness: Harness, off: list[str], history: Sequence[Sequence[str]], message: str, later: timedelta
) -> str:
    clock = StoppedClock()
    with harness.session(off, clock=clock) as session:
        for said, reply in history:
            session.memory.reflect(
                session.bookmark.store.append_turn(session.conversation.id, said, reply), None
            )
        clock.now += later
        return own_words(session, message, REPLY_WORDS)
