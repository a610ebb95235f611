"""Takes out of old turns and summaries whatever repeats a fact that no longer holds."""

from collections.abc import Sequence

from avatar.schemas.user import Conversation, Turn
from avatar.store.users.memories import Memories, Trace
from avatar.store.users.terms import split_sentences, terms


def repeats(sentence: str, traces: Sequence[Trace]) -> bool:
    said = set(terms(sentence))
    return any(len(trace.signs & said) >= trace.needed for trace in traces if trace.signs & said)


def without(text: str, traces: Sequence[Trace]) -> str:
    """The very same text, if there is nothing to take out."""
    if not traces or not repeats(text, traces):
        return text
    return "\n".join(_line_without(line, traces) for line in text.split("\n")).strip()


def _line_without(line: str, traces: Sequence[Trace]) -> str:
    said = split_sentences(line)
    kept = [each for each in said if not repeats(each, traces)]
    return line if kept == said else " ".join(kept)


def redacted_turn(turn: Turn, memories: Memories, *, passing_too: bool = False) -> Turn:
    return turn_without(turn, memories.traces(turn.at, turn.id, passing_too=passing_too))


def turn_without(turn: Turn, traces: Sequence[Trace]) -> Turn:
    """A reply to a fact goes with it, since it may repeat the fact in any words."""
    user_text = without(turn.user_text, traces)
    reply = without(turn.reply, traces) if user_text == turn.user_text else ""
    return turn.model_copy(update={"user_text": user_text, "reply": reply})


def redacted_summary(conversation: Conversation, memories: Memories) -> str:
    """Facts that ended before the summary was written were never in it."""
    if not conversation.summary:
        return ""
    summary = memories.store.conversation(conversation.id).summary  # an erasure may have changed it
    return without(summary, memories.traces(conversation.started))
