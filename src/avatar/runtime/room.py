"""A group chat. Each character has their own knowledge and memories, and hears what is said in the room."""

import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from avatar.llm.base import Backend
from avatar.runtime.persona import Controls, Persona, open_persona
from avatar.runtime.record import TurnRecord, given_turn
from avatar.schemas.errors import AvatarError
from avatar.schemas.story import Evidence
from avatar.schemas.user import Turn
from avatar.store.users.secrets import mask_secrets
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_seat
from avatar.text.prose import fold, sentences, tidy_message

SIZES = range(2, 6)
MOST_TURNS = 30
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


Speaking = tuple[str, Generator[str, None, None]]  # a speaker, and their reply piece by piece


class Group:
    """Made by `avatar.group`. Not for use from several threads at once."""

    def __init__(self, personas: Sequence[Persona]) -> None:
        if len(personas) not in SIZES:
            raise AvatarError(
                f"A group chat takes {SIZES[0]} to {SIZES[-1]} characters, not {len(personas)}."
            )
        members = [Controls(persona, apart=True) for persona in personas]
        self._members = dict(zip(_labels(members), members, strict=True))
        if len(self._members) < len(members):
            raise AvatarError("Someone is in the room twice. Give one of them another position, as in Ada@3.")
        self.transcript: list[Remark] = []

    @property
    def names(self) -> list[str]:
        return list(self._members)

    @property
    def positions(self) -> list[int]:
        return [member.persona.position for member in self._members.values()]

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
        if message is not None:
            yield from self._answers(mask_secrets(tidy_message(message)))
        elif not self.transcript:
            self.transcript.append(Remark(None, OPENING))
        for _ in range(turns):
            last = self._heard()[-1]
            speaker = next(iter(self._addressed(last)), None) or self._keenest(last)
            yield speaker, self._speak(speaker, last, is_kept=False)

    def wait(self) -> None:
        """Let the work in the background finish."""
        for member in self._members.values():
            member.persona.wait()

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
        self.transcript.append(asked := Remark(None, message))
        speakers = self._addressed(asked) or [self._keenest(asked)]
        for name in self._members.keys() - {*speakers}:
            self._members[name].session.overhear(message)
        for speaker in speakers:
            yield speaker, self._speak(speaker, asked)
        last = self._heard()[-1]
        for speaker in self._addressed(last)[:1] if last is not asked else ():
            yield speaker, self._speak(speaker, last)

    def _heard(self) -> list[Remark]:
        return [remark for remark in self.transcript if remark.text]

    def _speak(self, speaker: str, remark: Remark, *, is_kept: bool = True) -> Generator[str, None, None]:
        self.wait()  # they share one model
        history: list[Turn] = []
        heard: list[str] = []
        for each in self._heard():
            if each.speaker == speaker:
                history.append(given_turn("\n".join(heard) or "…", each.text))
                heard = []
            elif each is not remark:
                heard.append(f"{each.speaker or 'The visitor'} says: {each.text}")
        company = [name for name in self._members if name != speaker]
        by = remark.speaker or (None if is_kept else "The visitor")
        record = TurnRecord(
            message=remark.text, history=history, company=company, speaker=by, overheard=heard
        )
        try:
            with closing(self._members[speaker].stream(record)) as pieces:
                yield from pieces
        finally:
            if record.reply or record.notice:
                self.transcript.append(Remark(speaker, record.reply, record.sources, record.notice))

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
        return fold(words) in known and position in (None, str(persona.position))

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
        parts = re.split(r"[,:;!?—]", text[start:end])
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


def open_group(
    workspace: Workspace,
    names: Sequence[str],
    book: str | None,
    at: int | str | None,
    user: str,
    model: Backend | None,
) -> Group:
    """`at` and `book` are the first character's. Others of that book take them as their default."""
    if not names:
        return Group([])
    first = find_seat(workspace, names[0], book)[0]
    personas = []
    for name in names:
        try:
            files = find_seat(workspace, name, first.id)[0]
        except AvatarError:
            files = find_seat(workspace, name, None)[0]
        personas.append(open_persona(workspace, name, files.id, at if files == first else None, user, model))
    return Group(personas)
