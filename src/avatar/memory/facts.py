"""Checks the facts that the model found against the user's own words, and files them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast, get_args

from avatar.console import printable
from avatar.memory.reflection import Fact, own_words
from avatar.schemas.user import PASSING, Kind, Memory, Statement, Turn, Wish
from avatar.settings import Environment
from avatar.store.users.memories import Memories, Scope
from avatar.store.users.secrets import contains_secret
from avatar.store.users.terms import terms
from avatar.text.prose import fold

DAY = 86_400
MOST_CHARACTERS = 300
MOST_COMPARED, MOST_FOR_A_SMALL_MODEL = 40, 2
LEAST_GROUNDED = 0.6  # the share of a small model's words that must be the user's
WISHES: tuple[Wish, ...] = get_args(Wish)  # each is filed as a preference, with the wish as its topic


def expiry(kind: Kind, now: float, settings: Environment) -> float | None:
    return now + settings.passing_days * DAY if kind in PASSING else None


def statement(text: str, kind: Kind, signs: Sequence[str] = (), topic: str = "") -> Statement:
    """Signs must come in pairs where there are several, or "dog" would hide every sentence about dogs."""
    signs = list(dict.fromkeys(signs or terms(text)))
    needed = max(1, min(2, len(signs)))
    return Statement(text=text, kind=kind, topic=topic, signs=" ".join(signs), signs_needed=needed)


def wishes(memories: Memories) -> list[Memory]:
    """Those that hold, whichever character was told. The newest is last."""
    return sorted((each for wish in WISHES for each in memories.on_topic(wish)), key=lambda each: each.id)


class FactWriter:
    """What one turn teaches. The three lists grow as it is filed."""

    def __init__(self, memories: Memories, scope: Scope, turn: Turn, settings: Environment) -> None:
        self.memories, self.scope, self.turn, self.settings = memories, scope, turn, settings
        self.said = own_words(turn)
        self.filed: list[Fact] = []
        self.learned: list[Memory] = []
        self.replaced: list[Memory] = []

    def known(self, *, capable: bool) -> list[Memory]:
        """What the message may correct: the character's own facts, and the preferences that all share."""
        hidden = {each.id for each in self.memories.hidden_preferences(self.scope)}
        shared = [each for each in reversed(self.memories.preferences()) if each.id not in hidden]
        found = self.memories.search(self.scope, self.said, MOST_COMPARED)
        if capable:
            found += [*self.memories.current(self.scope, MOST_COMPARED // 2), *shared]
            found += self.memories.current(self.scope, MOST_COMPARED)
        else:
            found += [each for each in shared if set(terms(each.text)) & set(terms(self.said))]
        most = MOST_COMPARED if capable else MOST_FOR_A_SMALL_MODEL
        return list({each.id: each for each in found}.values())[:most]

    def file_all(self, facts: Sequence[Fact], *, capable: bool) -> None:
        with self.memories.db.transaction():
            for fact in facts:
                if self._is_the_users(fact, capable):
                    self._file(fact)
                    self.filed.append(fact)

    def file_overheard(self, facts: Sequence[Fact]) -> None:
        """They were checked for another character, and what they replace is that one's copy."""
        with self.memories.db.transaction():
            for fact in facts:
                self._file(replace(fact, replaces=fact.replaces and self._worded(fact.replaces.text)))

    def _worded(self, text: str) -> Memory | None:
        alike = self.memories.search(self.scope, text, MOST_COMPARED)
        return next((each for each in alike if fold(each.text) == fold(text)), None)

    def _is_the_users(self, fact: Fact, capable: bool) -> bool:
        # Someone who acts a part may still give their name or tastes, but their wounds are the part's.
        if self.turn.details.get("acted") and fact.kind not in ("preference", *WISHES):
            return False
        if not fold(fact.text) or len(fact.text) > MOST_CHARACTERS or contains_secret(fact.text):
            return False
        if capable:
            return bool(fold(fact.key)) and fold(fact.key) in fold(self.said)
        written, said = set(terms(fact.text)), set(terms(self.said))
        corrected = set(terms(fact.replaces.text if fact.replaces else ""))
        return bool(written & said) and len(written & (said | corrected)) >= LEAST_GROUNDED * len(written)

    def _file(self, fact: Fact) -> None:
        text, outdated = " ".join(printable(fact.text).split()), [fact.replaces] if fact.replaces else []
        if fact.kind in WISHES:
            said = statement(text, "preference", topic=fact.kind)
            outdated += [each for each in wishes(self.memories) if each not in self.learned]
        else:
            # Erasure finds the message by these signs, so they must be in it.
            ours = terms(self.said)
            signs = [each for each in terms(fact.key) if each in ours]
            signs = signs or [each for each in terms(text) if each in ours]
            said = statement(text, cast(Kind, fact.kind), signs)
        ends = expiry(said.kind, self.turn.at.timestamp(), self.settings)
        if memory := self._worded(text):
            if memory.kind in PASSING:
                self.memories.renew(memory.id, ends)
        else:
            self.learned.append(memory := self.memories.add(said, self.turn, ends))
        holding = {each.id for each in self.memories.current()} if outdated else set()
        for old in {each.id: each for each in outdated}.values():
            # What lasts a few days must not take a lasting fact with it when it goes.
            is_weaker = said.kind in PASSING and old.kind not in PASSING
            if old.id in holding and fold(old.text) != fold(text) and not is_weaker:
                self.memories.replace(old, memory)
                self.replaced.append(old)
