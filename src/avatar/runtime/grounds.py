"""What the book gives a character to answer one message with."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from avatar.runtime import asks
from avatar.runtime.beliefs import Belief, belief_about, mentioned, second_mind, whose_mind
from avatar.runtime.guard import Guard
from avatar.runtime.recall import Recall, Recollection
from avatar.runtime.rules import firing
from avatar.runtime.soul import people
from avatar.runtime.view import View
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import Profile, Rule
from avatar.schemas.user import Turn
from avatar.store.search import Search
from avatar.text.prose import any_of, content_words, plain

SHORT_MESSAGE = 2  # content words; such a message leans on the one before
POINTS_BACK = any_of("this, that, it, he, she, him, her, they, them, why, then, more, go on, know")


@dataclass(frozen=True)
class Grounds:
    query: str
    recollections: list[Recollection] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    belief: Belief | None = None
    rules: list[Rule] = field(default_factory=list)
    is_forgotten: bool = False  # the message asks after an event of which nothing is recalled
    unheard_of: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)  # the people whom the message asks to have described
    familiar: list[str] = field(default_factory=list)  # people whom the user has shown that they know


class Grounding:
    def __init__(self, view: View, profile: Profile, search: Search, off: Collection[str]) -> None:
        self.view, self.profile, self.search, self.off = view, profile, search, off
        self.me = view.story.character(profile.character_id)
        self.recall = Recall(view, search, self.me)

    def gather(
        self, message: str, history: Sequence[Turn], guard: Guard, scene_words: int, *, sparing: bool
    ) -> Grounds:
        asked = None if "beliefs" in self.off else whose_mind(self.view, self.me, message)
        nested = second_mind(self.view, asked[0], message) if asked else None
        query = self._query((nested or asked or (None, message))[1], message, history)
        named = [each for each, _ in mentioned(self.view, message) if each != self.me]
        recalls = "recall" not in self.off and not asks.OF_THE_USER.search(message)
        # The embedded model takes a scene that has no bearing on the message for the visitor's own story.
        is_of_events = not sparing or bool(named) or guard.foreign or asks.is_of_events(query)
        subject = asks.FRAMING.sub("", query) if content_words(asks.FRAMING.sub("", query)) else query
        about = named[0] if len(named) == 1 and asks.WHO_THEY_ARE.search(message) and not asked else None
        about = None if asks.FOR_AN_OPINION.search(message) else about
        told_to = (nested or asked or (None, ""))[0]
        recollections = (
            self.recall.find(subject, scene_words, about, told_to) if recalls and is_of_events else []
        )
        is_forgotten = (
            recalls and bool(asks.A_MEMORY.search(message)) and self.recall.lacks(query, recollections)
        )
        recollections = [] if is_forgotten else recollections
        described = [*filter(self._knows_of, named[:2])] if asks.WHO_THEY_ARE.search(message) else []
        earlier = mentioned(self.view, " ".join(turn.user_text for turn in history[-5:]))
        return Grounds(
            query=query,
            named=[self.view.shown_names.get(each.name, "") for each in described],
            recollections=recollections,
            is_forgotten=is_forgotten,
            people=[line for each in named[:2] for line in self._standing(each)],
            belief=belief_about(self.view, self.me, asked[0], nested and nested[0], recollections[0])
            if asked and recollections
            else None,
            rules=[]
            if "rules" in self.off
            else firing(self.profile.rules, message, self.search.embedder_for(message)),
            unheard_of=[] if "spoilers" in self.off else guard.unheard_of(message, self.profile.name),
            familiar=list(
                dict.fromkeys(
                    self.view.shown_names.get(each.name, "") for each, _ in earlier if each != self.me
                )
            )[:3],
        )

    def _query(self, topic: str, message: str, history: Sequence[Turn]) -> str:
        names_someone = mentioned(self.view, topic)
        if (
            history
            and not names_someone
            and len(content_words(topic)) <= SHORT_MESSAGE
            and POINTS_BACK.search(message)
        ):
            return f"{topic} {history[-1].details.get('query', history[-1].user_text)}"[:600]
        # The character's own name, used in address, says nothing of which scene is wanted.
        own = any_of(", ".join(sorted((alias.text for alias in self.profile.aliases), key=len, reverse=True)))
        bare = own.sub("", topic) if self.profile.aliases else topic
        return bare if content_words(bare) else message

    def _knows_of(self, other: Character) -> bool:
        person = next((f for f in self.view.facts if f.kind == "person" and f.subject == other.name), None)
        return not person or self.me.name in person.known_by or "beliefs" in self.off

    def _standing(self, other: Character) -> list[str]:
        """Whether the character knows of someone, by the graph, and what they think of them."""
        name = self.view.shown_names.get(other.name, "")
        if not self._knows_of(other):
            return [f"You have not met {name}, nor heard of them."]
        stance = next(
            (each for each in people(self.profile) if each.character_id == other.character_id), None
        )
        if not stance or not stance.description:
            return []
        reason = plain(stance.evidence[0].text) if stance.evidence else ""
        return [f"{stance.description} ({reason})" if 0 < len(reason) < 260 else stance.description]
