"""What the reader carries from one chapter to the next."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations, product

from avatar.schemas.reading import ChapterReading, Entity, SavedNote
from avatar.schemas.record import Span
from avatar.text.name_forms import find_names
from avatar.text.prose import fold

CAST_SHARE, NOTES_SHARE, TIES_SHARE = 0.35, 0.6, 0.4  # each of the room that is still left
LEAST_MEETINGS, MOST_PAIRS, CROWD = 3, 8, 12  # in scenes, pairs and people


class Memory:
    def __init__(self, language: str = "en") -> None:
        self.language = language
        # In each, the latest comes last.
        self.cast: dict[str, Entity[Span]] = {}
        self.open_notes: dict[str, SavedNote[Span]] = {}
        self.ties: dict[tuple[frozenset[str], str], str] = {}
        self.story: list[ChapterReading[Span]] = []
        self.bearers: dict[str, set[str]] = {}  # by folded name
        self.meetings: Counter[tuple[str, str]] = Counter()  # since the pair was last asked about
        self.tied: set[frozenset[str]] = set()

    def add(self, read: ChapterReading[Span]) -> None:
        for untied in self.untied():
            del self.meetings[untied]
        for entity in read.cast:
            before = self.cast.pop(entity.id, entity)
            names = list(dict.fromkeys([*before.names, *entity.names]))
            about = entity.about or before.about
            self.cast[entity.id] = entity.model_copy(update={"names": names, "about": about})
            for name in entity.names:
                self.bearers.setdefault(fold(name), set()).add(entity.id)
        for key in (key for scene in read.scenes for key in scene.present if key in self.cast):
            self.cast[key] = self.cast.pop(key)
        for scene in (each for each in read.scenes if len(each.present) <= CROWD):
            self.meetings.update(combinations(sorted({*scene.present}), 2))
        for telling in read.learning:
            if note := self.open_notes.get(telling.note):
                known_by = list(dict.fromkeys([*note.known_by, *telling.who]))
                self.open_notes[note.id] = note.model_copy(update={"known_by": known_by})
        for key in read.closed:
            self.open_notes.pop(key, None)
        for note in read.notes:
            self.open_notes.pop(note.replaces, None)
            if note.is_open:
                self.open_notes[note.id] = note
        for tie in read.ties:
            self.tied.update(map(frozenset, product(tie.people, tie.of)))
            self.ties.pop(pair := (frozenset([*tie.people, *tie.of]), tie.are), None)
            if not tie.ends:
                secret = f" (known to {', '.join(tie.known_only_to)})" if tie.known_only_to else ""
                self.ties[pair] = f"{', '.join(tie.people)}: {tie.are} of {', '.join(tie.of)}{secret}"
        self.story.append(read)

    def untied(self) -> list[tuple[str, str]]:
        """Those who keep meeting and have no tie. A model seldom gives one that the book never states."""
        often = (pair for pair, count in self.meetings.most_common() if count >= LEAST_MEETINGS)
        return [pair for pair in often if frozenset(pair) not in self.tied][:MOST_PAIRS]

    def _used(self, text: str, names: set[str]) -> set[str]:
        if self.language != "en":
            return {use.name for use in find_names(text, sorted(names), self.language)}
        words = f" {fold(text)} ".replace("'s ", " ")
        return {name for name in names if f" {fold(name)} " in words}

    def recall(self, text: str, room: int, count_tokens: Callable[[str], int]) -> dict[str, list[str]]:
        """What bears most on the next text, under headings, in `room` tokens."""

        def take(lines: Iterable[str], share: float) -> list[str]:
            nonlocal room
            taken, floor = [], room * (1 - share)
            for line in lines:
                if room - (size := count_tokens(line)) < floor:
                    break
                taken.append(line)
                room -= size
            return taken

        latest = list(reversed(self.cast.values()))
        used = self._used(text, {name for each in latest for name in each.names})
        named = {each.id for each in latest if not used.isdisjoint(each.names)}
        ranked = sorted(latest, key=lambda each: each.id not in named)
        cast = take((f"{e.id}: {e.name} ({', '.join(e.names)}). {e.about}" for e in ranked), CAST_SHARE)
        others = take((f"{each.id} ({each.name})" for each in ranked[len(cast) :]), CAST_SHARE / 2)
        notes = sorted(self.open_notes.values(), key=lambda each: not named.isdisjoint(each.about))[::-1]
        open_notes = take((f"{n.id} {n.text} Known to: {', '.join(n.known_by)}" for n in notes), NOTES_SHARE)
        tied = sorted(self.ties, key=lambda pair: pair[0] <= named)[::-1]
        ties = take((self.ties[pair] for pair in tied), TIES_SHARE)
        told = (each.summary if each is self.story[-1] else each.gist for each in reversed(self.story))
        return {
            "Cast so far": [*cast, "; ".join(others)] if others else cast,
            "Ties so far": ties[::-1],
            "Pairs with no tie yet": ["; ".join(map(" & ".join, pairs))] if (pairs := self.untied()) else [],
            "Open notes": open_notes[::-1],
            "Story so far": take(filter(None, told), 1)[::-1],
        }
