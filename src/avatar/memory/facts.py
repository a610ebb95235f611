"""Files what a user says of themselves: new facts, repeated ones and corrections."""

from collections.abc import Callable, Sequence

from avatar.memory import cues
from avatar.memory.fact_updates import read_correction
from avatar.memory.settings import MemorySettings
from avatar.memory.statements import is_about_user, kind_of, own_clauses, statement
from avatar.schemas.user import PASSING, Kind, Memory, Turn
from avatar.store.users.memories import Memories, Scope
from avatar.text.prose import fold

DAY = 86_400
MOST_COMPARED = 20
MOST_JUDGED = 2  # older facts, for each new one


def expiry(kind: Kind, now: float, settings: MemorySettings) -> float | None:
    return now + settings.passing_days * DAY if kind in PASSING else None


class FactWriter:
    """What one turn teaches. `learned` and `replaced` grow as it is filed."""

    def __init__(self, memories: Memories, scope: Scope, turn: Turn, settings: MemorySettings) -> None:
        self.memories = memories
        self.scope = scope
        self.turn = turn
        self.settings = settings
        self.amending = bool(cues.AMENDING.search(turn.user_text))
        self.learned: list[Memory] = []
        self.replaced: list[Memory] = []

    def file_the_certain(self) -> list[str]:
        """Returns the sentences that only a model can judge."""
        doubtful = []
        with self.memories.db.transaction():
            for clause in own_clauses(self.turn):
                if correction := read_correction(clause, self.related(clause), self.amending):
                    self.file(correction.text, correction.old.kind, [correction.old])
                elif is_about_user(clause) and (kind := kind_of(clause)):
                    self.file(clause, kind)
                elif is_about_user(clause):
                    doubtful.append(clause)
        return doubtful

    def related(self, text: str) -> list[Memory]:
        found = self.memories.search(self.scope, text, MOST_COMPARED)
        return found + [each for each in self.memories.current(self.scope, 5) if each not in found]

    def file(self, text: str, kind: Kind, replacing: Sequence[Memory] = ()) -> None:
        said = statement(text, kind)
        ends = expiry(kind, self.turn.at.timestamp(), self.settings)
        with self.memories.db.transaction():
            memory = next((each for each in self.related(text) if fold(each.text) == fold(text)), None)
            if memory:
                self.memories.renew(memory.id, ends)
            else:
                memory = self.memories.add(said, self.turn, ends)
                self.learned.append(memory)
            for old in {each.id: each for each in (*replacing, *self._contradicted(memory))}.values():
                if old.id != memory.id:
                    self.memories.replace(old, memory)
                    self.replaced.append(old)

    def replace_outdated(self, is_outdated: Callable[[Memory, Memory], bool]) -> None:
        """Puts each new fact that has no topic to a judge, beside the older ones that share its words."""
        for new in (each for each in self.learned if each.kind not in PASSING and not each.topic):
            related = self.memories.search(self.scope, new.text, MOST_COMPARED)
            for old in [each for each in related if each.turn != self.turn.id][:MOST_JUDGED]:
                if is_outdated(old, new):
                    self.memories.replace(old, new)
                    self.replaced.append(old)

    def _contradicted(self, new: Memory) -> list[Memory]:
        """Whichever character was told them, since they are no longer true."""
        if new.kind in PASSING or (cues.SEVERAL.search(new.text) and not self.amending):
            return []
        others = [each for each in self.memories.on_topic(new.topic) if fold(each.text) != fold(new.text)]
        return [each for each in others if new.topic.startswith("taste") or each.signs != new.signs]
