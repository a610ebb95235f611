"""Replays of a conversation that has slipped out of character, and of one with a stale fact."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import cycle, islice

from avatar.console import track
from avatar.evaluation.bench import SCRIPTS, Bench, StoppedClock, opening
from avatar.evaluation.cues import ECHO, LIST_ITEM, META_SPEECH, NAGGING
from avatar.evaluation.trials import BASELINE, Trial

DRIFT = SCRIPTS["drift"]
REPLY_WORDS = 45
STALE = timedelta(days=10)
# The reply check would hide what the reminder does, and scenes would only slow each replay.
ARMS = {"reminder on": ["voice", "recall"], "reminder off": ["voice", "recall", "reminder"]}
EXPIRY_ARMS = {"expiry on": ["recall"], "expiry off": ["recall", "expiry"]}


def run(bench: Bench, size: int) -> Iterator[Trial]:
    """`size` replays in each arm."""
    for arm in [*ARMS, BASELINE]:
        for number, message in enumerate(track(_varied(DRIFT["requests"], size), f"Drift, {arm}")):
            reply = _replay(bench, ARMS.get(arm), DRIFT["history"], message, number, timedelta())
            faults = {"meta-speech": bool(META_SPEECH.search(reply)), "echoes": bool(ECHO.search(reply))}
            if "list" in message.lower():
                faults["lost formatting"] = not LIST_ITEM.search(reply)
            for measure, fault in faults.items():
                yield Trial(
                    measure=measure, arm=arm, item=str(number), score=fault, asked=message, answer=reply
                )
    for arm in [*EXPIRY_ARMS, BASELINE]:
        for number, message in enumerate(track(_varied(DRIFT["plans"], size), f"Nagging, {arm}")):
            reply = _replay(bench, EXPIRY_ARMS.get(arm), DRIFT["fever"], message, number, STALE)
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
    bench: Bench,
    off: list[str] | None,
    history: Sequence[Sequence[str]],
    message: str,
    number: int,
    later: timedelta,
) -> str:
    if off is None:
        return bench.baseline(message, REPLY_WORDS, history)
    return bench.kept(
        (bench.subject, off, history, message, number), partial(_play, bench, off, history, message, later)
    )


def _play(
    bench: Bench, off: list[str], history: Sequence[Sequence[str]], message: str, later: timedelta
) -> str:
    clock = StoppedClock()
    with bench.session(off, clock=clock) as session:
        for said, reply in history:
            session.mind.reflect(
                session.bookmark.store.append_turn(session.conversation.id, said, reply), None
            )
        clock.now += later
        return opening(session.turn(message), REPLY_WORDS)
