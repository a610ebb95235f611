"""One user's conversation with one character at one position. `Session.turn` is the whole of a turn."""

from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from functools import cached_property

from avatar.llm.base import Backend
from avatar.llm.stopping import StoppedError
from avatar.memory.branches import set_aside
from avatar.memory.reflection import Fact
from avatar.memory.user_memory import PERSONAL, UserMemory
from avatar.runtime.gather import Gatherer
from avatar.runtime.guard import Guard
from avatar.runtime.notices import notices_in
from avatar.runtime.prompt import Prompter
from avatar.runtime.record import TurnRecord
from avatar.runtime.scene import NO_PLAY, Play, describe_scene, role_name
from avatar.runtime.understand import understand
from avatar.schemas.errors import AvatarError, UnusableAnswerError
from avatar.schemas.model import Message, is_capable
from avatar.schemas.profile import Profile
from avatar.schemas.user import Turn, Who
from avatar.store.embedding import Embedder
from avatar.store.search import Search
from avatar.story.few_shot import few_shot
from avatar.story.position import Bookmark
from avatar.story.retrieval import Retriever
from avatar.story.soul import cut_to_fit, write_soul
from avatar.story.view import View
from avatar.templates import render

ATTEMPTS = 2
SOUL_SHARE = 0.45  # of the budget, at most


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
        apart: bool = False,
        play: Play = NO_PLAY,
    ) -> None:
        """`profile` is the view's. A session `apart` is given its history, and resumes none.

        In a scene the user is not themself, so nothing is recalled of them and no turn is stored.
        """
        self.apart, self.play = apart, play
        self.view, self.profile, self.bookmark, self.model, self.off = view, profile, bookmark, model, off
        self.search, self.me = search, view.story.character(profile.character_id)
        self.guard = Guard(view, search, profile.name, off, model)
        who = Who.of(view.story.files.id, self.me)
        in_books = bookmark.in_books(profile.character_id, view.position)
        self.memory = UserMemory(
            bookmark.store,
            who,
            *bookmark.places.cut_at(*view.mark),
            profile,
            embed=Embedder(),
            off={*off, *(PERSONAL if play else ())},
            in_books=in_books,
            capable=is_capable(model),
        )
        self.soul = write_soul(view, profile, model.budget)
        if view.story.language != "en":
            self.soul = cut_to_fit(self.soul, int(SOUL_SHARE * model.budget), model.count_tokens)
        self.conversation = self.memory.open(self.soul, new=new, apart=apart)
        self._is_warm = False
        self.unreflected: Turn | None = None
        self.last_facts: list[Fact] = []

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever(self.view, self.search, self.me.name)

    @cached_property
    def prompter(self) -> Prompter:
        # A scene needs their room. A capable model would copy their length, so it gets a list of speeches.
        is_off = "few_shot" in self.off or self.play or is_capable(self.model)
        examples = [] if is_off else few_shot(self.view, self.me.character_id, self.search.keywords)
        scene = describe_scene(self.play, self.view, self.profile, self.model)
        return Prompter(self.model, self.view, self.profile, examples, self.off, scene)

    @cached_property
    def gatherer(self) -> Gatherer:
        words, is_capable = self.prompter.passage_words, self.prompter.is_capable
        return Gatherer(self.retriever, self.guard.spoilers, self.profile, words, is_capable, self.off)

    def turn(self, record: TurnRecord) -> Generator[str, None, None]:
        """The reply to the record's message, piece by piece, and then any notice."""
        message, record.role = record.message, role_name(self.view, self.me, self.play.role)
        self.prompter.check(message)
        self.model.start_loading()
        if self.apart:  # an erasure may have changed it, or deleted it
            stored = self.bookmark.store.carried_on(self.conversation.id)
            self.conversation = stored or self.memory.open(self.soul, apart=True)
        else:
            self.conversation = self.memory.open(self.soul)  # it may have lapsed, or been compacted
            record.history = self.memory.history(self.conversation)
        sent = [message, *(turn.user_text for turn in record.history)]
        aside = set_aside(self.memory.memories, record.other_branches, sent)
        conversation = aside.applied_to(self.conversation)
        read = (self.bookmark.saved_mark or self.view.mark).end(self.bookmark.chapters)

        understand(record, self.view, self.me, self.model)
        self.gatherer.gather(record)
        in_prompt = self.prompter.window(conversation, record.history)
        lately = record.intent == "asks_of_last_time"
        record.memory = self.memory.recall(conversation, message, in_prompt, lately=lately, aside=aside)
        self.prompter.render(record, conversation, read)
        try:
            self.model.cache_prefix(self.prompter.stable(conversation))
            yield from self._generate_and_check(record)
        except (GeneratorExit, KeyboardInterrupt, StoppedError):  # what the user saw still counts
            self._store(record)
            raise
        except AvatarError:
            if record.intent == "distress":  # help does not wait on a model that is down
                yield _notice(record)
            raise
        record.notice = _notice(record)
        self._store(record)
        if record.notice:
            yield "\n\n" * bool(record.reply) + record.notice

    def _generate_and_check(self, record: TurnRecord) -> Iterator[str]:
        """A rejected sentence ends an attempt, and the next goes on from what was shown."""
        for attempt in range(1, ATTEMPTS + 1):
            most = self.prompter.most_tokens(record)
            stream = self.model.stream(_request(record), max_tokens=min(most, record.most_tokens or most))
            with closing(stream):  # type: ignore[type-var]
                for number, piece in enumerate(self.guard.checked(stream, record)):
                    if number == 0:
                        piece = " " * bool(record.reply) + piece.lstrip()
                    record.reply += piece
                    yield piece
                    if self.prompter.is_long_enough(record):
                        break
            if len(record.rejections) < attempt:
                break
        if not record.reply and not record.rejections:
            raise UnusableAnswerError(
                f"{self.model.name} gave an empty reply. Try again.", hint="Or pick another model with --llm."
            )

    def _store(self, record: TurnRecord) -> None:
        """Of a group chat only the user's words are kept: a reply may echo someone from a later chapter."""
        if (record.reply or record.notice) and record.speaker is None and not self.play:
            reply = "" if record.company else record.reply
            self.unreflected = self.bookmark.store.append_turn(
                self.conversation.id, record.message, reply, record.model_dump(mode="json")
            )
            self.conversation = self.bookmark.store.conversation(self.unreflected.conversation)

    def overhear(self, message: str, answerer: "Session") -> list[str]:
        """Remember what the user said to the room, once the one who answered has reflected on it."""
        turn = self.bookmark.store.append_turn(self.conversation.id, message, "")
        return self.memory.overhear(turn, answerer.last_facts)

    def reflect(self) -> list[str]:
        """Learn about the user, while they read the reply. Returns what went wrong."""
        turn, self.unreflected, self.last_facts = self.unreflected, None, []
        if turn is None:
            return []
        result = self.memory.reflect(turn, self.model)
        self.last_facts = result.facts
        if not self.apart:
            self.conversation = self.memory.compact(self.conversation, self.model)
        return result.failures

    def prepare(self) -> None:
        """Load the models and read the prompt's opening, so that the next reply starts sooner."""
        self.model.start_loading()
        if not self._is_warm:
            warm_up = TurnRecord(message=self.profile.name)
            understand(warm_up, self.view, self.me, None)
            self.gatherer.gather(warm_up)
            self._is_warm = True
        self.model.cache_prefix(self.prompter.stable(self.conversation))
        window = self.prompter.window(self.conversation, self.memory.history(self.conversation))
        self.model.prepare(self.prompter.opening(self.conversation, window))

    def why(self) -> TurnRecord | None:
        """The record of the last turn."""
        store, parent = self.bookmark.store, self.conversation.parent
        last = store.turns(self.conversation.id, 1) or (store.turns(parent, 1) if parent else [])
        return TurnRecord.model_validate(last[0].details) if last else None


def _request(record: TurnRecord) -> list[Message]:
    if not record.rejections:
        return record.prompt
    *opening, last = record.prompt
    retry = render(__file__, "retry", request=last.content, fault=record.rejections[-1], shown=record.reply)
    return [*opening, Message("user", retry)]


def _notice(record: TurnRecord) -> str:
    notices = notices_in(record.language)
    withheld = record.rejections[-1] if record.rejections and not record.reply else None
    text = notices.get(record.intent) or notices.get(withheld or "")
    return f"[{text}]" if text else ""
