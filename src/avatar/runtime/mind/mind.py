"""A character's side of knowing one user, at one position. The turn loop needs nothing else here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from avatar.console import warn
from avatar.runtime.mind import emotion
from avatar.runtime.mind.bond import describe_bond, warmth
from avatar.runtime.mind.labelling import reflect_by_label
from avatar.runtime.mind.learning import Lesson
from avatar.runtime.mind.mood import Mood
from avatar.runtime.mind.notes import UserNotes
from avatar.runtime.mind.recall import recall, worries
from avatar.runtime.mind.reflection import Reflection, reflect_in_character
from avatar.runtime.mind.settings import MindSettings
from avatar.runtime.mind.soul import read_soul
from avatar.runtime.mind.summary import quote_instead, summarise
from avatar.runtime.mind.thoughts import Thoughts
from avatar.runtime.mind.traces import as_it_holds, summary_as_it_holds
from avatar.schemas.errors import ModelError
from avatar.schemas.model import LanguageModel, is_large
from avatar.schemas.profile import Profile
from avatar.schemas.user import Conversation, Memory, Turn, Who
from avatar.store.users import Places, UserStore
from avatar.store.users.episodes import Embed, Episodes, Impression
from avatar.store.users.memories import Memories, Scope

PARTS = ("emotion", "memory", "expiry", "reflection", "identity")
WORKING_TURNS = 20
FOR_EVER = 365_000  # days


@dataclass(frozen=True)
class Outcome:
    reflection: Reflection
    learned: list[Memory]
    failures: list[str]  # for the caller to show, since reflecting may go on in the background


class Mind:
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
    ) -> None:
        self.store, self.who, self.places, self.position = store, who, places, position
        self.name = profile.name if profile else who.character_id
        self.on = set(PARTS) - set(off)
        self.settings = MindSettings.from_environment()
        if "expiry" in off:
            self.settings = self.settings.model_copy(update={"passing_days": FOR_EVER})
        self.mood = Mood(store, who, profile, self.settings)
        self.memories = Memories(store)
        self.episodes = Episodes(store, embed)
        self.notes = UserNotes(store)

    @property
    def scope(self) -> Scope:
        return Scope(self.who, self.store.places_reached(self.who.book, self.places, self.position))

    def open(self, generated_soul: str, *, new: bool = False) -> Conversation:
        """The open conversation, unless it has lapsed; else a new one, with the identity files reread."""
        current = None if new else self.store.open_conversation(self.who, self.places, self.position)
        if current and not self.settings.resets(current.last_active, self.store.clock()):
            return current
        soul, notes = generated_soul, ""
        if "identity" in self.on:
            soul = read_soul(self.store, self.who, generated_soul, self.places, self.position)
            notes = self.notes.read(self.scope)
        return self.store.start_conversation(
            self.who, self.places, self.position, soul=soul, user_notes=notes
        )

    def history(self, conversation: Conversation) -> list[Turn]:
        """The last 20 turns, across a compaction, less those about facts that no longer hold."""
        turns = self.store.turns(conversation.id, WORKING_TURNS)
        if conversation.parent:
            turns = self.store.turns(conversation.parent, WORKING_TURNS - len(turns)) + turns
        return [left for turn in turns if (left := as_it_holds(turn, self.memories)).user_text and left.reply]

    def think(self, conversation: Conversation, message: str, in_prompt: Sequence[Turn] = ()) -> Thoughts:
        """Before the reply. It calls no model and changes nothing."""
        found: dict[str, object] = {}
        if "emotion" in self.on:
            levels = self.mood.levels()
            found |= {"emotions": levels, "feeling": emotion.phrase(levels)}
        if "reflection" in self.on and in_prompt:
            found["intention"] = self.episodes.impression(in_prompt[-1].id).intention
        if "memory" in self.on:
            scope = self.scope
            skip = [turn.id for turn in in_prompt]
            facts, found["episodes"] = recall(self.memories, self.episodes, scope, message, skip)
            found["facts"] = [each.text for each in facts]
            found["worry"], found["worries_voiced"] = worries(self.memories, scope, message)
            found["bond"] = describe_bond(self.episodes.acquaintance(scope))
            found["summary"] = summary_as_it_holds(conversation, self.memories)
        return Thoughts.model_validate(found)

    def reflect(self, turn: Turn, model: LanguageModel | None) -> Outcome:
        """After the turn is stored. What code can find is filed before the one model call is risked."""
        lesson = Lesson(self.memories, self.scope, turn, self.settings)
        doubtful = lesson.file_the_certain() if "memory" in self.on else []
        self._update_notes(lesson)
        reflection, failures = Reflection(), []
        try:
            if model and "reflection" in self.on:
                reflection = self._ask(model, lesson, doubtful)
        except ModelError as error:
            failures.append(f"The character's feelings were not updated after that reply. {error}")
        self._apply(reflection, lesson)
        try:
            if "memory" in self.on:
                self.episodes.save_vector(turn)
        except ModelError as error:
            failures.append(f"That turn can be recalled by its words only. {error}")
        return Outcome(reflection, lesson.learned, failures)

    def compact(self, conversation: Conversation, model: LanguageModel | None) -> Conversation:
        """Once it has 20 turns, a linked conversation with a summary; until then the same one."""
        turns = self.store.turns(conversation.id)
        if len(turns) < WORKING_TURNS or "memory" not in self.on:
            return conversation
        # Passing facts never reach the model, which might reword them past recognition.
        turns = [as_it_holds(turn, self.memories, passing_too=True) for turn in turns[-2 * WORKING_TURNS :]]
        earlier = summary_as_it_holds(conversation, self.memories)
        try:
            summary = summarise(model, earlier, turns) if model else quote_instead(earlier, turns)
        except ModelError as error:
            warn(f"The summary of this conversation quotes your words instead. {error}")
            summary = quote_instead(earlier, turns)
        return self.store.start_conversation(
            self.who,
            self.places,
            self.position,
            soul=conversation.soul,
            user_notes=self.store.conversation(
                conversation.id
            ).user_notes,  # an erasure may have changed them
            parent=conversation.id,
            summary=summary,
        )

    def _ask(self, model: LanguageModel, lesson: Lesson, doubtful: Sequence[str]) -> Reflection:
        if not is_large(model):
            return reflect_by_label(model, lesson.turn, doubtful)
        known = lesson.related(" ".join(doubtful)) if doubtful else []
        return reflect_in_character(model, self.name, lesson.turn, doubtful, known)

    def _apply(self, reflection: Reflection, lesson: Lesson) -> None:
        with self.store.db.transaction():
            for fact in reflection.facts:
                lesson.file(fact.text, fact.kind, fact.replaces)
            felt = emotion.label(self.mood.react(reflection.deltas)) if "emotion" in self.on else ""
            impression = Impression(felt, warmth(reflection.deltas), reflection.intention)
            self.episodes.save_impression(lesson.turn.id, impression)
        if any(fact.replaces for fact in reflection.facts):
            self._update_notes(lesson)

    def _update_notes(self, lesson: Lesson) -> None:
        if "identity" in self.on:
            self.notes.merge(lesson.learned, lesson.replaced)
