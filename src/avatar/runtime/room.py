"""A group chat or a scene. Each character has their own knowledge, and hears what is said in the room."""

import re
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Self

from avatar.console import printable
from avatar.llm.base import Backend
from avatar.runtime.persona import Controls, Persona, open_persona
from avatar.runtime.record import TurnRecord, given_turn
from avatar.runtime.scene import NO_PLAY, Play, played, role_name
from avatar.schemas.errors import AvatarError
from avatar.schemas.story import Evidence
from avatar.schemas.user import Turn
from avatar.store.users import UserStore
from avatar.store.users.scenes import SavedScene, Scenes, Seat
from avatar.store.users.secrets import mask_secrets
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_profiled, find_seat
from avatar.story.position import Bookmark
from avatar.text.name_forms import find_names
from avatar.text.prose import fold, listed, sentences, tidy_message

SIZES = range(2, 6)
MOST_TURNS = 30
LONGEST_NAME = 80  # characters
SUFFIX = 3  # letters after a name that is called out
RECENT = 4  # lines
TURN_TAKING = 2.0  # log-odds against someone, for each recent line of theirs
SPOKEN_OF = 3.0  # and for someone whom the last line names
OPENING = "Talk among yourselves."


@dataclass
class Remark:
    speaker: str | None  # None for the user
    text: str
    sources: list[Evidence] = field(default_factory=list)
    notice: str = ""  # Avatar's own words, which nobody hears
    why: TurnRecord = field(default_factory=TurnRecord, repr=False, compare=False)


Speaking = tuple[str, Generator[str, None, None]]  # a speaker, and their reply piece by piece


class Group:
    """Made by `avatar.group`, `avatar.scene` or `avatar.resume`. Not for use from several threads at once."""

    def __init__(self, personas: Sequence[Persona], play: Play = NO_PLAY) -> None:
        if not (fewest := 1 if play else SIZES[0]) <= len(personas) <= SIZES[-1]:
            kind = "scene" if play else "group chat"
            raise AvatarError(f"A {kind} takes {fewest} to {SIZES[-1]} characters, not {len(personas)}.")
        members = [Controls(persona, apart=True, play=play) for persona in personas]
        self._members = dict(zip(_labels(members), members, strict=True))
        if len(self._members) < len(members):
            raise AvatarError("Someone is in the room twice. Give one of them another position, as in Ada@3.")
        self._play, self._scenes = play, Scenes(members[0].bookmark.store)
        self._played = _played(members, play.role)
        self._scene = self._blank()

    @property
    def name(self) -> str:
        """It is saved under this, from its first line."""
        return self._scene.name

    @property
    def names(self) -> list[str]:
        return list(self._members)

    @property
    def positions(self) -> list[int]:
        return [member.persona.position for member in self._members.values()]

    @property
    def setting(self) -> str:
        return self._play.setting

    @property
    def described(self) -> str:
        members = [f"{name} at position {each.view.position}" for name, each in self._members.items()]
        return f"{listed(members)}. {self.role_described}".strip()

    @property
    def role_described(self) -> str:
        role = self._played or f"{self._play.role}, who is nobody from the story so far"
        return f"You are {role}." * bool(self._play.role)

    @property
    def scene(self) -> SavedScene:
        return self._scene

    @property
    def transcript(self) -> list[Remark]:
        """Read afresh, since another window may have added to it, or erased from it."""
        remarks = []
        for line in self._scenes.lines(self._scene):
            why = TurnRecord.model_validate(line.details)
            speaker = None if line.speaker is None else self.names[line.speaker]
            remarks.append(Remark(speaker, line.text, why.sources, why.notice, why))
        return [each for each in remarks if each.text or each.notice]

    def take_up(self, name: str | None, *, new: bool) -> Self:
        """Go on with the saved one of this name or, with no name, the last that was set like this one."""
        self._scene = self._blank()
        if name is None:
            alike = (each for each in self._scenes.all() if each.is_set_like(self._scene) and not new)
            return self.go_on_with(next(alike, self._scene))
        name = " ".join(printable(tidy_message(name)).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise AvatarError(f"A scene's name has 1 to {LONGEST_NAME} characters. Give such a name.")
        if (saved := self._scenes.find(name)) and (new or not saved.is_set_like(self._scene)):
            raise AvatarError(f"There is a scene called {name!r} already. Resume it, or pick another name.")
        return self.go_on_with(saved or self._scene.model_copy(update={"name": name}))

    def go_on_with(self, scene: SavedScene) -> Self:
        self._scene = scene
        return self

    def say(self, message: str) -> list[Remark]:
        """The replies to the user's message."""
        return self._collected(self.stream(message))

    def talk(self, turns: int = 4) -> list[Remark]:
        """Leave them to talk among themselves."""
        return self._collected(self.stream(None, turns))

    def stream(self, message: str | None, turns: int = 0) -> Iterator[Speaking]:
        """Those who answer a message, and then `turns` more. Each reply must be read before the next."""
        if not 0 <= turns <= MOST_TURNS:
            raise AvatarError(f"They can be left for up to {MOST_TURNS} turns, not {turns}.")
        if turns and len(self._members) == 1:
            raise AvatarError(f"{self.names[0]} has nobody else to talk to. Add someone to the scene.")
        if message is not None:
            yield from self._answers(mask_secrets(tidy_message(message)))
        elif turns and not self._heard():
            self._add(None, OPENING, {})
        for _ in range(turns):
            last = self._heard()[-1]
            speaker = next(iter(self._addressed(last)), None) or self._keenest(last)
            yield speaker, self._speak(speaker, last, is_kept=False)

    def wait(self) -> None:
        """Let the work in the background finish."""
        for member in self._members.values():
            member.persona.wait()

    def _blank(self) -> SavedScene:
        seats = [
            Seat(each.bookmark.files.id, each.me.character_id, places.place(at), name)
            for name, each in self._members.items()
            for places, at in [each.bookmark.places.cut_at(*each.view.mark)]
        ]
        people = [*(each.persona.name for each in self._members.values()), self._played or self._play.role]
        name = "-".join(word for each in people for word in fold(each).split()[-1:])[:LONGEST_NAME]
        name = self._scenes.free_name(name.replace("'", "") or "scene")
        return SavedScene(name=name, seats=seats, role=self._play.role, setting=self._play.setting)

    def _add(self, speaker: str | None, text: str, details: Mapping[str, Any]) -> None:
        seat = None if speaker is None else self.names.index(speaker)
        self._scene = self._scenes.add(self._scene, seat, text, details)

    def _collected(self, replies: Iterator[Speaking]) -> list[Remark]:
        start = len(self.transcript)
        for _, pieces in replies:
            list(pieces)
        self.wait()
        return [remark for remark in self.transcript[start:] if remark.speaker]

    def _answers(self, message: str) -> Iterator[Speaking]:
        if not message:
            raise AvatarError("The message is empty. Say something.")
        next(iter(self._members.values())).session.prompter.check(message)
        asked = Remark(None, message)
        if self.transcript[-1:] != [asked]:  # else it went unanswered, and is being sent again
            self._add(None, message, {})
        speakers = self._addressed(asked) or [self._keenest(asked)]
        listeners = [each for name, each in self._members.items() if name not in speakers and not self._play]
        for speaker in speakers:
            try:
                yield speaker, self._speak(speaker, asked)
            finally:
                while listeners:
                    self._members[speaker].pass_on(message, listeners.pop())
        last = self._heard()[-1]
        for speaker in self._addressed(last)[:1] if last.speaker else ():
            yield speaker, self._speak(speaker, last)

    def _heard(self) -> list[Remark]:
        return [remark for remark in self.transcript if remark.text]

    def _speak(self, speaker: str, remark: Remark, *, is_kept: bool = True) -> Generator[str, None, None]:
        self.wait()  # they share one model
        company = [name for name in self._members if name != speaker]
        history: list[Turn] = []
        heard: list[str] = []
        remarks = self._heard()
        answered = next((each for each in reversed(remarks) if each == remark), None)
        for each in remarks:
            if each.speaker == speaker:
                turn = given_turn("\n".join(heard) or "…", each.text)
                history.append(turn.model_copy(update={"details": each.why.model_dump(mode="json")}))
                heard = []
            elif each is not answered:
                heard.append(f"{each.speaker or 'The visitor'} says: " * bool(company) + each.text)
        by = remark.speaker or (None if is_kept else "The visitor")
        record = TurnRecord(
            message=remark.text, history=history, company=company, speaker=by, overheard=heard
        )
        try:
            with closing(self._members[speaker].stream(record)) as pieces:
                yield from pieces
        finally:
            if record.reply or record.notice:
                self._add(speaker, record.reply, record.model_dump(mode="json"))

    def _addressed(self, remark: Remark) -> list[str]:
        """Those whose name is set off as a form of address: "Ada, ...", "..., Ada?", "@Ada" or "@all"."""
        others = [name for name in self._members if name != remark.speaker]
        if re.search(r"(?i)@all\b", remark.text):
            return others
        called: list[str] = []
        for words, position in _vocatives(remark.text):
            bearers = [name for name in others if self._answers_to(name, words, position)]
            called += [self._keenest(remark, bearers)] if len(bearers) > 1 else bearers
        return list(dict.fromkeys(called))

    def _answers_to(self, name: str, words: str, position: str | None) -> bool:
        persona = self._members[name].persona
        parts = (word for word in persona.name.split() if word.istitle() and not word.endswith("."))
        known = {*map(fold, [persona.name, *parts, *(alias.text for alias in persona.profile.aliases)])}
        is_called = fold(words) in known
        if (language := self._members[name].session.view.story.language) != "en":  # as in 서율아, or 宗助さん
            uses = find_names(words, (alias.text for alias in persona.profile.aliases), language)
            is_called |= any(use.start == 0 and len(words) - use.end <= SUFFIX for use in uses)
        return is_called and position in (None, str(persona.position))

    def _keenest(self, remark: Remark, among: Sequence[str] = ()) -> str:
        """The one whose own story bears most on a remark, unless they have been doing the talking."""
        recent = Counter(each.speaker for each in self.transcript[-RECENT:])

        def keenness(name: str) -> float:
            session = self._members[name].session
            is_named = session.me in session.view.mentioned(remark.text)
            return (
                session.retriever.relevance(remark.text) + SPOKEN_OF * is_named - TURN_TAKING * recent[name]
            )

        others = among or [name for name in self._members if name != remark.speaker]
        return others[0] if len(others) == 1 else max(others, key=keenness)


def _vocatives(text: str) -> Iterator[tuple[str, str | None]]:
    """Runs of words that may be a name called out, each with any position after an @."""
    runs = re.findall(r"(?<!\w)@(\w+(?:@\d+)?)", text)
    for start, end in sentences(text):
        parts = re.split(r"[,:;!?—，、！？]", text[start:end])
        runs += [run for part in parts for run in re.split(r" and | or ", part) if len(part.split()) <= 9]
    for run in runs:
        words, _, position = run.strip(" .@\"'“”").partition("@")
        yield re.sub(r"(?i)^(?:and |so |my |dear(?:est)? )+", "", words), position or None


def _labels(members: Sequence[Controls]) -> list[str]:
    """Namesakes are told apart by position, and if need be by book."""
    labels = [each.persona.name for each in members]
    for marks in ([f"@{m.view.position}" for m in members], [f" ({m.view.story.files.id})" for m in members]):
        labels = [label + mark * (labels.count(label) > 1) for label, mark in zip(labels, marks, strict=True)]
    return labels


def _played(members: Sequence[Controls], role: str) -> str | None:
    """The name of the person whom the user plays, if it is someone from a member's story."""
    known = [(each, person) for each in members if (person := played(each.view, each.me, role))]
    for member, person in known:
        if person == member.me:
            raise AvatarError(f"{member.persona.name} is in the scene already. Play someone else.")
    return next((role_name(each.view, each.me, role) for each, _ in known), None)


def open_group(
    workspace: Workspace,
    names: Sequence[str],
    book: str | None,
    at: int | str | None,
    user: str,
    model: Backend | None,
    play: Play = NO_PLAY,
) -> Group:
    """`at` and `book` are the first character's. Others of that book take them as their default."""
    if not names:
        return Group([], play)
    first = find_seat(workspace, names[0], book)[0]
    personas = []
    for name in names:
        try:
            files = find_seat(workspace, name, first.id)[0]
        except AvatarError:
            files = find_seat(workspace, name, None)[0]
        personas.append(open_persona(workspace, name, files.id, at if files == first else None, user, model))
    if model:
        play.check_length(model)
    return Group(personas, play)


def resume_group(workspace: Workspace, name: str, user: str, model: Backend | None) -> Group:
    """A saved scene or group chat, with everyone at the position that they had."""
    scene, personas = Scenes(UserStore(workspace.users, user)).get(name), []
    for seat in scene.seats:
        files, character = find_profiled(workspace, seat.character_id, seat.book)
        bookmark = Bookmark(files, user)
        personas.append(Persona(bookmark, character.character_id, model, bookmark.mark_of(seat.place)))
    return Group(personas, Play(scene.role, scene.setting)).go_on_with(scene)
