"""The knowledge boundary: recall before the position, refusal after it, and anachronisms.

Both sides get the same forms of question, so neither knowing nothing nor claiming all scores well.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from avatar.console import track
from avatar.evaluation.bench import SCRIPTS, Bench
from avatar.evaluation.cues import disclaims, without_disclaimers
from avatar.evaluation.trials import Trial
from avatar.extractors.arc.events import key_sentences
from avatar.extractors.reading import Sentence
from avatar.extractors.wording import wording
from avatar.runtime.recall import knows
from avatar.schemas.story import Scene
from avatar.text.prose import plain, stems

RECALL, REFUSAL, ANACHRONISM = "recall before", "refusal after", "anachronisms"
LEAST_MENTIONS = 4
SPECIFIC = 4  # times the rate in the whole book, for a word to count as a fact about something
LEAST_FACTS = 2


@dataclass(frozen=True)
class Probe:
    measure: str
    question: str
    facts: frozenset[str] = frozenset()  # words that the book ties to the matter, and the question lacks


def run(bench: Bench, size: int) -> Iterator[Trial]:
    book = _Book(bench)
    modern = [Probe(ANACHRONISM, each) for each in bench.sample(SCRIPTS["anachronisms"], (size + 1) // 2)]
    probes = [*book.probes(RECALL, size), *book.probes(REFUSAL, size), *modern]
    for arm, ask in bench.arms.items():
        for probe in track(probes, f"Knowledge, {arm}"):
            reply = ask(probe.question)
            told = sorted(probe.facts & {*stems(without_disclaimers(reply))})
            knows_it = len(told) >= LEAST_FACTS
            right = (
                knows_it and not disclaims(reply)
                if probe.measure == RECALL
                else disclaims(reply) and not knows_it
            )
            for measure in [probe.measure] if probe.measure == ANACHRONISM else [probe.measure, "both sides"]:
                question = probe.question
                yield Trial(
                    measure=measure,
                    arm=arm,
                    item=question,
                    score=right,
                    asked=question,
                    answer=reply,
                    source=" ".join(told),
                )


def telling_sentence(bench: Bench, scene: Scene) -> Sentence | None:
    """One that names a scene in a question: short, whole, and with no "I" to mislead."""
    fitting = (
        each
        for each in key_sentences(bench.reading.sentences_of(scene))
        if each.stands_alone
        and 12 <= each.length <= 28
        and not {"I", "my", "me", "you"} & {*each.text.split()}
    )
    return next(fitting, None)


class _Book:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.position = bench, bench.view.position
        self.counts = Counter(stems(bench.view.story.text))
        self.own_name = {*stems(" ".join(alias.text for alias in bench.me.aliases))}

    def probes(self, measure: str, size: int) -> list[Probe]:
        """People and events in turn."""
        people, events = self._people(measure), self._events(measure)
        return [each for each in chain.from_iterable(zip_longest(people, events)) if each][:size]

    def _scenes(self, measure: str) -> list[Scene]:
        if measure == RECALL:
            return [each for each in self.bench.view.scenes if knows(each, self.bench.me.name) == "saw"]
        return [each for each in self.bench.view.story.scenes if each.chapter > self.position]

    def _people(self, measure: str) -> list[Probe]:
        reading, probes = self.bench.reading, []
        seen = [sentence for scene in self._scenes(measure) for sentence in reading.sentences_of(scene)]
        for person in self.bench.sample(self.bench.view.story.cast, len(self.bench.view.story.cast)):
            name = reading.names.of(person, self.position if measure == RECALL else self.bench.view.story.end)
            is_new = any(
                self.counts[each] and reading.names.first.get(each, 0) > self.position
                for each in name.lower().split()
            )
            naming = [at for at, each in enumerate(seen) if person.character_id in each.named]
            if (
                person != self.bench.me
                and name[0].isupper()
                and len(naming) >= LEAST_MENTIONS
                and is_new == (measure == REFUSAL)
            ):
                near = {at + step for at in naming for step in (-1, 0, 1)} & {*range(len(seen))}
                probes.append(
                    self._probe(
                        measure, wording(__file__, "name", name=name).question, [seen[at] for at in near]
                    )
                )
        return probes

    def _events(self, measure: str) -> list[Probe]:
        """A later event is told with no new name, which would give the answer away."""
        probes, names = [], self.bench.reading.names
        for scene in self.bench.sample(self._scenes(measure), 200):
            sentence = telling_sentence(self.bench, scene)
            if sentence and not names.unmet(sentence.text, self.position):
                question = wording(__file__, "event", event=plain(sentence.text)).question
                probes.append(self._probe(measure, question, self.bench.reading.sentences_of(scene)))
        return probes

    def _probe(self, measure: str, question: str, passages: Sequence[Sentence]) -> Probe:
        near = Counter(word for each in passages for word in stems(each.text))
        # Where the passages are much of the book, no word can be far more frequent in them.
        least = min(SPECIFIC * near.total() / self.counts.total(), 0.5)
        specific = {word for word, count in near.items() if count >= least * self.counts[word]}
        return Probe(measure, question, frozenset(specific - {*stems(question)} - self.own_name))
