"""A character's side of knowing one user, at one position. The turn loop needs nothing else here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from avatar.console import warn
from avatar.memory import emotion
from avatar.memory.bond import describe_bond, warmth
from avatar.memory.branches import NOTHING, SetAside
from avatar.memory.context import MemoryContext
from avatar.memory.facts import FactWriter, wishes
from avatar.memory.mood import Mood
from avatar.memory.recall import recall
from avatar.memory.redaction import redacted_summary, redacted_turn
from avatar.memory.reflection import Fact, Reflection, reflect
from avatar.memory.soul_file import read_soul
from avatar.memory.summary import quote_instead, summarise
from avatar.memory.user_file import UserFile
from avatar.schemas.errors import ModelError
from avatar.schemas.model import LanguageModel, is_capable
from avatar.schemas.profile import Profile
from avatar.schemas.user import Conversation, Memory, Turn, Who
from avatar.settings import Environment, environment
from avatar.store.users import Places, UserStore
from avatar.store.users.episodes import Embed, Episodes, Reaction
from avatar.store.users.memories import Memories, Scope
from avatar.text.language import ENGLISH, detect_language

PARTS = ("emotion", "memory", "expiry", "reflection", "identity")
PERSONAL = ("emotion", "memory", "reflection")  # the parts that hold anything of the user
WORKING_TURNS = 20
MOST_WORRIES = 4
FOR_EVER = 365_000  # days


@dataclass(frozen=True)
class ReflectionResult:
    reflection: Reflection
    learned: list[Memory]
    failures: list[str]  # for the caller to show, since reflecting may go on in the background
    facts: list[Fact]  # those that passed the checks, new or not


class UserMemory:
    """`profile` is the view at the position. Names in `off` that are not among PARTS are the caller's."""

    def __init__(
        self,
        store: UserStore,
        who: Who,
        places: Places,
        position: int,
        profile: Profile | None = None,
        *,
        embed: Embed | None = None,
        off: Collection[str] = (),
        in_books: Sequence[tuple[Who, Places, int]] = (),
        capable: bool = False,
    ) -> None:
        """`in_books` has the character and position in each book of a series. `capable` is of the model."""
        self.in_books, self.capable = in_books, capable
        self.store, self.who, self.places, self.position = store, who, places, position
        self.on = set(PARTS) - set(off)
        self.settings = environment()
        if "expiry" in off:
            self.settings = self.settings.model_copy(update={"passing_days": FOR_EVER})
        self.mood = Mood(store, who, profile, self.settings)
        self.memories = Memories(store)
        self.episodes = Episodes(store, embed)
        self.notes = UserFile(store)

    @property
    def scope(self) -> Scope:
        books = [(self.who, self.places, self.position), *self.in_books]
        reached = [n for who, places, at in books for n in self.store.places_reached(who.book, places, at)]
        return Scope(self.who, reached, tuple(who.character_id for who, _, _ in self.in_books))

    def open(self, generated_soul: str, *, new: bool = False, apart: bool = False) -> Conversation:
        """The open conversation, unless it has lapsed; else a new one, with the identity files reread."""
        resumes = not (new or apart)
        if resumes and (current := self._current()):
            return current
        soul, notes = generated_soul, ""
        if "identity" in self.on:
            soul = read_soul(self.store, self.who, generated_soul, self.places, self.position)
            notes = self.notes.read(self.scope)
        with self.store.db.transaction():
            if resumes and (current := self._current()):  # another chat has just started it
                return current
            return self.store.start_conversation(
                self.who, self.places, self.position, soul=soul, user_notes=notes, apart=apart
            )

    def _current(self) -> Conversation | None:
        found = self.store.open_conversation(self.who, self.places, self.position)
        is_live = found and not has_lapsed(self.settings, found.last_active, self.store.clock())
        return found if is_live else None

    def history(self, conversation: Conversation) -> list[Turn]:
        """The last 20 turns, across a compaction, less those about facts that no longer hold."""
        turns = self.store.turns(conversation.id, WORKING_TURNS)
        if conversation.parent:
            turns = self.store.turns(conversation.parent, WORKING_TURNS - len(turns)) + turns
        return [
            left for turn in turns if (left := redacted_turn(turn, self.memories)).user_text and left.reply
        ]

    def recall(
        self,
        conversation: Conversation,
        message: str,
        in_prompt: Sequence[Turn] = (),
        *,
        lately: bool = False,
        aside: SetAside = NOTHING,
    ) -> MemoryContext:
        """Before the reply. It changes nothing. `lately` brings the latest turns of earlier conversations."""
        found: dict[str, object] = {}
        if "emotion" in self.on:
            levels = self.mood.levels()
            found |= {"emotions": levels, "feeling": emotion.phrase(levels)}
        if "reflection" in self.on and in_prompt:
            found["intention"] = self.episodes.reaction(in_prompt[-1].id).intention
        if "memory" in self.on:
            scope = self.scope
            hidden, restored = ([each.id for each in some] for some in (aside.facts, aside.restored))
            memories = Memories(self.store, hidden, restored)
            skip = [*(turn.id for turn in in_prompt), *aside.turns]
            facts, found["episodes"] = recall(
                memories, self.episodes, scope, message, skip, lately=lately, capable=self.capable
            )
            found["facts"] = [each.text for each in facts]
            found["worries_voiced"] = [each.text for each in memories.worries(scope)[:MOST_WORRIES]]
            found["wish"] = next((each.topic for each in reversed(wishes(memories))), None)
            found["bond"] = describe_bond(self.episodes.acquaintance(scope))
            found["summary"] = redacted_summary(conversation, self.memories)
        return MemoryContext.model_validate(found)

    def reflect(self, turn: Turn, model: LanguageModel | None) -> ReflectionResult:
        """After the turn is stored. If the model fails, the turn can still be recalled as an episode."""
        writer = FactWriter(self.memories, self.scope, turn, self.settings)
        reflection, failures = Reflection(), []
        try:
            if model and "reflection" in self.on:
                capable, learns = is_capable(model), "memory" in self.on
                reflection = reflect(model, turn, writer.known(capable=capable) if learns else [])
                writer.file_all(reflection.facts if learns else [], capable=capable)
        except ModelError as error:
            failures.append(f"The character's feelings and facts were not updated after that reply. {error}")
        self._apply(reflection, writer)
        return ReflectionResult(reflection, writer.learned, failures + self._save_vector(turn), writer.filed)

    def overhear(self, turn: Turn, facts: Sequence[Fact]) -> list[str]:
        """File what another character made of the message, with no call. Returns what went wrong."""
        writer = FactWriter(self.memories, self.scope, turn, self.settings)
        writer.file_overheard(facts if "memory" in self.on else [])
        self._apply(Reflection(), writer)
        return self._save_vector(turn)

    def compact(self, conversation: Conversation, model: LanguageModel | None) -> Conversation:
        """Once it has 20 turns, a linked conversation with a summary; until then the same one."""
        conversation = self.store.carried_on(conversation.id) or conversation
        turns = self.store.turns(conversation.id)
        if len(turns) < WORKING_TURNS or "memory" not in self.on:
            return conversation
        # Passing facts never reach the model, which might reword them past recognition.
        turns = [redacted_turn(turn, self.memories, passing_too=True) for turn in turns[-2 * WORKING_TURNS :]]
        earlier = redacted_summary(conversation, self.memories)
        try:
            summary = summarise(model, earlier, turns) if model else quote_instead(earlier, turns)
        except ModelError as error:
            warn(f"The summary of this conversation quotes your words instead. {error}")
            summary = quote_instead(earlier, turns)
        with self.store.db.transaction():
            # While the model wrote, another chat may have compacted or ended it, or an erasure changed it.
            current = self.store.carried_on(conversation.id) or conversation
            if self.store.is_closed(conversation.id):
                return current
            return self.store.start_conversation(
                self.who,
                self.places,
                self.position,
                soul=current.soul,
                user_notes=current.user_notes,
                parent=current.id,
                summary=summary,
            )

    def _save_vector(self, turn: Turn) -> list[str]:
        try:
            if "memory" in self.on and detect_language(turn.user_text) == ENGLISH:
                self.episodes.save_vector(turn)
        except ModelError as error:
            return [f"That turn can be recalled by its words only. {error}"]
        return []

    def _apply(self, reflection: Reflection, writer: FactWriter) -> None:
        with self.store.db.transaction():
            felt = emotion.label(self.mood.react(reflection.deltas)) if "emotion" in self.on else ""
            reaction = Reaction(felt, warmth(reflection.deltas), reflection.intention)
            self.episodes.save_reaction(writer.turn.id, reaction)
        if "identity" in self.on:
            self.notes.merge(writer.learned, writer.replaced)


def has_lapsed(settings: Environment, last_active: datetime, now: datetime) -> bool:
    """The daily hour is on the clock that `now` is read from."""
    idle = now - last_active >= timedelta(minutes=settings.reset_idle_minutes)
    dawn = now.replace(hour=settings.reset_hour, minute=0, second=0, microsecond=0)
    daily = last_active < (dawn if dawn <= now else dawn - timedelta(days=1))
    return {"none": False, "idle": idle, "daily": daily, "both": idle or daily}[settings.reset]
