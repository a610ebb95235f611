"""What the reader carries from one chapter to the next. Recalling takes no longer as the book goes on."""

import heapq
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import chain, combinations, count, groupby, islice, product
from typing import Generic, TypeVar

from avatar.schemas.reading import ChapterReading, Entity, SavedNote
from avatar.schemas.record import Span
from avatar.text.name_forms import find_names
from avatar.text.prose import fold

CAST_SHARE, NOTES_SHARE, TIES_SHARE = 0.35, 0.6, 0.4  # each of the room that is still left
LEAST_MEETINGS, MOST_PAIRS, CROWD = 3, 8, 12  # in scenes, pairs and people
MOST_GISTS = 1000  # more than any prompt has room for

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


class Latest(Generic[Key, Item]):
    """Items in the order in which they were last put, and filed under those whom they are about."""

    def __init__(self, *, needs_all: bool = False) -> None:
        self.needs_all = needs_all  # whether an item bears on a text only if that names all whom it is about
        self.items: OrderedDict[Key, Item] = OrderedDict()
        self._about: dict[Key, Collection[str]] = {}
        self._filed: dict[str, OrderedDict[Key, int]] = defaultdict(OrderedDict)
        self._clock = count()

    def put(self, key: Key, item: Item, about: Collection[str]) -> None:
        self.drop(key)
        self.items[key], self._about[key], now = item, about, next(self._clock)
        # Any one of them would find it then, and the least busy finds least else.
        for each in sorted(about, key=lambda each: len(self._filed[each]))[: 1 if self.needs_all else None]:
            self._filed[each][key] = now

    def drop(self, key: Key) -> None:
        self.items.pop(key, None)
        for each in self._about.pop(key, ()):
            self._filed[each].pop(key, None)

    def ranked(self, named: set[str]) -> Iterator[Item]:
        """The latest first, and before the rest those that bear on the named."""

        def is_first(key: Key) -> bool:
            return (all if self.needs_all else any)(each in named for each in self._about[key])

        filed = (reversed(self._filed[each].items()) for each in named)
        theirs = (key for (key, _), _ in groupby(heapq.merge(*filed, key=lambda each: -each[1])))
        rest = (key for key in reversed(self.items) if not is_first(key))
        return (self.items[key] for key in chain(filter(is_first, theirs), rest))


class Memory:
    def __init__(self, language: str = "en") -> None:
        self.language = language
        self.cast = Latest[str, Entity[Span]]()
        self.open_notes = Latest[str, SavedNote[Span]]()
        self.ties = Latest[tuple[frozenset[str], str], str](needs_all=True)
        self.summary, self.gists = "", deque[str](maxlen=MOST_GISTS)
        self.bearers: dict[str, set[str]] = {}  # by folded name
        self.names: dict[str, set[str]] = defaultdict(set)  # as spelt, by their folded first word or letter
        self.meetings: Counter[tuple[str, str]] = Counter()  # since the pair was last asked about
        self.often: Counter[tuple[str, str]] = Counter()  # those of them that are to be asked about
        self.tied: set[frozenset[str]] = set()

    def add(self, read: ChapterReading[Span]) -> None:
        for untied in self.untied():
            del self.meetings[untied], self.often[untied]
        for entity in read.cast:
            before = self.cast.items.get(entity.id, entity)
            names = list(dict.fromkeys([*before.names, *entity.names]))
            about = entity.about or before.about
            self.cast.put(entity.id, entity.model_copy(update={"names": names, "about": about}), [entity.id])
            for name in entity.names:
                self.bearers.setdefault(fold(name), set()).add(entity.id)
                first = fold(name).partition(" ")[0] if self.language == "en" else name[:1].lower()
                self.names[first].add(name)
        for key in (key for scene in read.scenes for key in scene.present if key in self.cast.items):
            self.cast.put(key, self.cast.items[key], [key])
        for scene in (each for each in read.scenes if len(each.present) <= CROWD):
            for two in combinations(sorted({*scene.present}), 2):
                self.meetings[two] += 1
                if self.meetings[two] >= LEAST_MEETINGS and frozenset(two) not in self.tied:
                    self.often[two] = self.meetings[two]
        for telling in read.learning:
            if note := self.open_notes.items.get(telling.note):
                known_by = list(dict.fromkeys([*note.known_by, *telling.who]))
                self.open_notes.items[note.id] = note.model_copy(update={"known_by": known_by})
        for key in read.closed:
            self.open_notes.drop(key)
        for note in read.notes:
            self.open_notes.drop(note.replaces)
            if note.is_open:
                self.open_notes.put(note.id, note, note.about)
        for tie in read.ties:
            for one, other in product(tie.people, tie.of):
                self.tied.add(frozenset([one, other]))
                del self.often[min(one, other), max(one, other)]
            self.ties.drop(pair := (frozenset([*tie.people, *tie.of]), tie.are))
            if not tie.ends:
                secret = f" (known to {', '.join(tie.known_only_to)})" if tie.known_only_to else ""
                line = f"{', '.join(tie.people)}: {tie.are} of {', '.join(tie.of)}{secret}"
                self.ties.put(pair, line, pair[0])
        self.summary = read.summary
        self.gists.append(read.gist)

    def untied(self) -> list[tuple[str, str]]:
        """Those who keep meeting and have no tie. A model seldom gives one that the book never states."""
        return [pair for pair, _ in self.often.most_common(MOST_PAIRS)]

    def _named(self, text: str) -> set[str]:
        if self.language == "en":
            words = f" {fold(text)} ".replace("'s ", " ")
            likely = (name for word in {*words.split()} for name in self.names.get(word, ()))
            used = {name for name in likely if f" {fold(name)} " in words}
        else:
            likely = (name for letter in {*text.lower()} for name in self.names.get(letter, ()))
            used = {use.name for use in find_names(text, sorted(likely), self.language)}
        return {key for name in used for key in self.bearers[fold(name)]}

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

        named = self._named(text)
        lines = (f"{e.id}: {e.name} ({', '.join(e.names)}). {e.about}" for e in self.cast.ranked(named))
        cast = take(lines, CAST_SHARE)
        rest = islice(self.cast.ranked(named), len(cast), None)
        others = take((f"{each.id} ({each.name})" for each in rest), CAST_SHARE / 2)
        notes = self.open_notes.ranked(named)
        open_notes = take((f"{n.id} {n.text} Known to: {', '.join(n.known_by)}" for n in notes), NOTES_SHARE)
        ties = take(self.ties.ranked(named), TIES_SHARE)
        told = chain([self.summary], islice(reversed(self.gists), 1, None))
        return {
            "Cast so far": [*cast, "; ".join(others)] if others else cast,
            "Ties so far": ties[::-1],
            "Pairs with no tie yet": ["; ".join(map(" & ".join, pairs))] if (pairs := self.untied()) else [],
            "Open notes": open_notes[::-1],
            "Story so far": take(filter(None, told), 1)[::-1],
        }
