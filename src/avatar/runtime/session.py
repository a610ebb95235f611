"""One user's conversation with one character at one position: the turn, part by part."""

from collections.abc import Collection, Generator
from contextlib import closing
from functools import cached_property

from avatar.llm.base import Backend
from avatar.runtime import asks
from avatar.runtime.grounds import Grounding
from avatar.runtime.guard import Guard, drift, straight_answer
from avatar.runtime.mind.mind import Mind
from avatar.runtime.position import Bookmark
from avatar.runtime.prompt import Layout, Request
from avatar.runtime.rehearsal import diction, rehearsal
from avatar.runtime.soul import write_soul
from avatar.runtime.speaking import speak
from avatar.runtime.view import View
from avatar.runtime.why import Why, explain
from avatar.schemas.model import Diction
from avatar.schemas.profile import Profile
from avatar.schemas.user import Turn, Who
from avatar.store.search import Search
from avatar.text.language import ANOTHER, language_by_script


class Session:
    def __init__(
        self,
        view: View,
        profile: Profile,
        bookmark: Bookmark,
        search: Search,
        model: Backend,
        off: Collection[str],
        *,
        new: bool,
    ) -> None:
        """`profile` is the view's."""
        self.view, self.profile, self.bookmark, self.model, self.off = view, profile, bookmark, model, off
        self.search = search
        me = view.story.character(profile.character_id)
        who = Who.of(view.story.files.id, me)
        self.mind = Mind(
            bookmark.store, who, bookmark.places, view.position, profile, embed=search.embedder, off=off
        )
        self.conversation = self.mind.open(self._soul, new=new)
        self.unreflected: Turn | None = None

    @cached_property
    def _soul(self) -> str:
        return write_soul(self.view, self.profile, full=self.model.is_large)

    @cached_property
    def layout(self) -> Layout:
        """Only a model that reads the opening once can afford a rehearsal."""
        if "rehearsal" in self.off or not self.model.reuses_prefix:
            return Layout(self.model)
        return Layout(self.model, rehearsal(self.view, self.profile.character_id, self.search.keywords))

    @cached_property
    def diction(self) -> Diction | None:
        if "diction" in self.off or not self.model.takes_a_diction:
            return None
        return diction(self.view, self.profile.character_id)

    @cached_property
    def grounding(self) -> Grounding:
        return Grounding(self.view, self.profile, self.search, self.off)

    def turn(self, message: str) -> Generator[str, None, None]:
        self.layout.check(message)
        self.conversation = self.mind.open(self._soul)  # it may have lapsed, or been compacted
        why, reply = Why(), ""
        if straight := straight_answer(message, self.profile.name):
            pieces = (piece for piece in [straight])
        else:
            request, guard, why = self._request(message)
            pieces = speak(self.model, request, guard, message, why.rejections)
        try:
            with closing(pieces):
                for piece in pieces:
                    reply += piece
                    yield piece
        except (GeneratorExit, KeyboardInterrupt):  # the user stopped it; what they saw still counts
            self._keep(message, reply, why)
            raise
        self._keep(message, reply, why)

    def _request(self, message: str) -> tuple[Request, Guard, Why]:
        system = self.layout.system(self.conversation)
        history = self.mind.history(self.conversation)
        window = self.layout.window(system, history)
        thoughts = self.mind.think(self.conversation, message, window)
        said = [self.conversation.soul, self.conversation.user_notes, thoughts.text(), message]
        foreign = self.search.is_foreign(message)
        guard = Guard(self.view, " ".join([*said, *(turn.user_text for turn in history)]), self.off, foreign)
        grounds = self.grounding.gather(
            message, history, guard, self.layout.scene_words, sparing=bool(self.layout.rehearsal)
        )

        saved = self.bookmark.saved
        body = self.layout.body(message, grounds, thoughts, self.view.position if saved is None else saved)
        window = self.layout.window(system, history, reserve=self.model.count_tokens(body) + 150)
        of_the_user, told = bool(asks.OF_THE_USER.search(message)), thoughts.statements(window)
        reminder = {
            "reminder": "reminder" not in self.off,
            "name": self.profile.name,
            "language": language_by_script(message) or (ANOTHER if foreign else None),
            "drift": None
            if "voice" in self.off
            else drift(self.profile.voice, [turn.reply for turn in history]),
            "unheard_of": grounds.unheard_of,
            "named": grounds.named,
            "belief": grounds.belief,
            "recalls": bool(grounds.recollections) and asks.is_for_facts(message) and not grounds.named,
            "is_forgotten": grounds.is_forgotten,
            "was_not_told": of_the_user and not (told or window or self.conversation.user_notes),
            "told": asks.best_answer(message, told) if of_the_user and self.model.takes_a_lead else None,
            "wants_list": bool(asks.A_LIST.search(message)),
        }
        leaning = None if grounds.recollections else self.diction  # it would crowd out the facts
        request = Request(self.layout.opening(system, window), body, reminder, leaning)
        return request, guard, explain(self.profile, grounds, thoughts)

    def _keep(self, message: str, reply: str, why: Why) -> None:
        if reply.strip():
            store = self.bookmark.store
            self.unreflected = store.append_turn(
                self.conversation.id, message, reply.strip(), why.model_dump(mode="json")
            )

    def reflect(self) -> list[str]:
        """What follows a reply, while the user reads it. Returns what went wrong."""
        turn, self.unreflected = self.unreflected, None
        if turn is None:
            return []
        failures = self.mind.reflect(turn, self.model).failures
        self.conversation = self.mind.compact(self.conversation, self.model)
        return failures

    def prepare(self) -> None:
        """Load the models and read the prompt's opening, so that the next reply starts sooner."""
        if "recall" not in self.off:
            self.grounding.recall.find(self.profile.name, self.layout.scene_words)
        system = self.layout.system(self.conversation)
        window = self.layout.window(system, self.mind.history(self.conversation))
        self.model.prepare(self.layout.opening(system, window), self.diction)

    def why(self) -> Why | None:
        """What lay behind the last reply."""
        store, parent = self.bookmark.store, self.conversation.parent
        last = store.turns(self.conversation.id, 1) or (store.turns(parent, 1) if parent else [])
        return Why.model_validate(last[0].details) if last else None
