"""What this book's speakers tend to say and be called, learnt from the turns given out so far.

Each turn is scored against the other turns only, so that a guess never confirms itself.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from avatar.extractors.dialogue.candidates import SLOTS, Floats, Integers, Table
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.references import Finder
from avatar.extractors.dialogue.turns import SpeechTurn

LONGEST_SAMPLE = 400  # tokens of one speech
WORD_PRIOR = 1500  # words of average speech that smooth each person's own


class Keys:
    """Which turn has which keys, as two parallel arrays."""

    def __init__(self, keys_of_turns: Iterable[Iterable[Hashable]]) -> None:
        numbers: dict[Hashable, int] = defaultdict(lambda: len(numbers))
        pairs = [(at, numbers[key]) for at, keys in enumerate(keys_of_turns) for key in dict.fromkeys(keys)]
        turns, keys = np.array(pairs, np.int64).reshape(-1, 2).T
        shared = np.bincount(keys)[keys] > 1
        self.turns: Integers = turns[shared]
        self.keys: Integers = keys[shared]


class SpeakerVocabulary:
    def __init__(self, story: ParsedBook, table: Table) -> None:
        tokens, turns = story.tokens, story.turns
        finder = Finder(story.references)
        self.table = table

        def spoken(turn: SpeechTurn) -> list[str]:
            spans = (tokens.quote_ranges[index] for index in turn.quotes)
            return [word for span in spans for word in tokens.lower[span.start : span.stop]][:LONGEST_SAMPLE]

        def named(turn: SpeechTurn) -> list[Hashable]:
            found = finder.within(turn.first, turn.stop)
            return [r.name for r in found if tokens.quote[r.first] >= 0 and r.role != "address"]

        def described(turn: SpeechTurn) -> list[Hashable]:
            return [t.subject.name.words for t in turn.tags if t.subject.kind == "description"]

        speeches = [spoken(turn) for turn in turns]
        chapters = [tokens.chapter(turn.first) for turn in turns]
        calls = Keys([call.name for call in turn.calls] for turn in turns)
        nearby = ([(c, key) for key in described(t)] for c, t in zip(chapters, turns, strict=True))
        manners = ([len(s).bit_length(), *s[:1], tuple(s[:2]), tuple(s[-1:])] for s in speeches)
        content = ([word for word in words if word not in tokens.stop_words] for words in speeches)
        topics = ([(c, word) for word in words] for c, words in zip(chapters, content, strict=True))
        keys = {
            "words": (Keys(speeches), WORD_PRIOR),
            "topic": (Keys(topics), 300),
            "manner": (Keys(manners), 150),
            "calls": (calls, 8),
            "names": (Keys(map(named, turns)), 20),
            "described": (Keys(map(described, turns)), 3),
            "described nearby": (Keys(nearby), 3),
        }
        self.tallies = {name: _Tally(found, table.people, prior) for name, (found, prior) in keys.items()}

    def note(self, speaks: Floats, hears: Floats) -> None:
        """Write the features, given how likely each candidate is to speak each turn and to be spoken to."""
        columns = self.table.of_candidate
        for name, tally in self.tallies.items():
            columns[f"habit: {name}"] = tally.likeness(speaks)
        for name in ("calls", "described", "described nearby"):
            columns[f"share: {name}"] = self.tallies[name].share(speaks)
        columns["share: answers to"] = self.tallies["calls"].share(hears)
        columns["habit: answers to"] = self.tallies["calls"].likeness(hears)


class _Tally:
    """Counts of each key for each person."""

    def __init__(self, keys: Keys, people: Integers, prior: float) -> None:
        self.keys, self.people, self.prior = keys, people + 1, prior
        pairs = keys.keys[:, None] * (self.people.max(initial=0) + 1) + self.people[keys.turns]
        self.cells = np.unique(pairs, return_inverse=True)[1].reshape(-1, SLOTS)

    def _elsewhere(self, belief: Floats) -> Floats:
        own = belief[self.keys.turns]
        counts: Floats = (np.bincount(self.cells.ravel(), own.ravel())[self.cells] - own).clip(0)
        return counts

    def _by_turn(self, values: Floats) -> Floats:
        turns = len(self.people)
        sums = [np.bincount(self.keys.turns, values[:, slot], turns) for slot in range(SLOTS)]
        return np.stack(sums, 1).astype(np.float32)

    def _key_weights(self, belief: Floats) -> Floats:
        own = belief.sum(1)[self.keys.turns]
        weights: Floats = (np.bincount(self.keys.keys, own)[self.keys.keys] - own).clip(0)[:, None]
        return weights

    def share(self, belief: Floats) -> Floats:
        """How much of the other turns with the same keys falls to the candidate."""
        shares = self._by_turn(self._elsewhere(belief) / (self._key_weights(belief) + 1))
        return np.minimum(shares, 1)

    def likeness(self, belief: Floats) -> Floats:
        """Naive Bayes: how much likelier the turn's keys are for the candidate than for anyone."""
        sizes = np.bincount(self.keys.turns, minlength=len(self.people))[:, None] * belief
        said = (np.bincount(self.people.ravel(), sizes.ravel())[self.people] - sizes).clip(0)
        usual = (self._key_weights(belief) + 0.5) / (sizes.sum() + 1)
        rate = (self._elsewhere(belief) + self.prior * usual) / (said[self.keys.turns] + self.prior)
        return np.asarray(np.arcsinh(self._by_turn(np.log(rate / usual))) / 2, np.float32)


def from_tags(table: Table) -> tuple[Floats, Floats]:
    """A first belief about who speaks and who is spoken to, from named tags alone."""
    columns = table.of_candidate
    speaks = columns["tag: name"]
    flat = np.append(speaks.ravel(), np.float32(0))
    return speaks, np.maximum(flat[table.same_person(-1)], flat[table.same_person(1)]) * (1 - speaks)
