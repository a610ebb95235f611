"""What one branch of a chat must not see of the others. It all stays on file, and other chats recall it."""

from collections.abc import Sequence
from dataclasses import dataclass

from avatar.memory.user_file import notes_without
from avatar.schemas.user import PASSING, Conversation, Memory
from avatar.store.users.episodes import Episodes
from avatar.store.users.memories import Memories
from avatar.text.prose import fold


@dataclass(frozen=True)
class SetAside:
    turns: Sequence[int] = ()
    facts: Sequence[Memory] = ()  # told only in those turns
    restored: Sequence[Memory] = ()  # replaced only by those facts

    def applied_to(self, conversation: Conversation) -> Conversation:
        """Preferences also reach a prompt through USER.md."""
        notes = notes_without(conversation.user_notes, self.facts)
        return conversation.model_copy(update={"user_notes": notes})


NOTHING = SetAside()


def set_aside(memories: Memories, turns: Sequence[int], sent: Sequence[str]) -> SetAside:
    """`sent` holds this branch's messages. A fact told on both is filed once, under the first telling."""
    if not turns:
        return NOTHING
    repeated = {turn.id for turn in Episodes(memories.store).get(turns) if turn.user_text in sent}
    said = f" {fold(' '.join(sent))} "
    facts = {
        each.id: each
        for each in memories.ever_from_turns(turns)
        if each.turn not in repeated and f" {fold(each.text)} " not in said
    }
    restored = []
    hidden = [each for each in memories.from_turns(None, turns) if each.id in facts]
    while hidden:
        for earlier in memories.replaced_by(hidden.pop().id):
            if earlier.id in facts:
                hidden.append(earlier)
            elif earlier.kind not in PASSING:
                restored.append(earlier)
    return SetAside(turns, list(facts.values()), restored)
