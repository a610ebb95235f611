"""The knowledge boundary: recall before the position, refusal after it, and anachronisms.

Both sides get the same forms of question, so neither knowing nothing nor claiming all scores well.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from avatar.console import track
from avatar.evaluation.entailment import disclaims
from avatar.evaluation.harness import SCRIPTS, Harness
from avatar.evaluation.questions import question_template
from avatar.evaluation.trials import Trial
from avatar.extractors.annotated_book import Sentence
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


def run(harness: Harness, size: int) -> Iterator[Trial]:
    book = _Book(harness)
    modern = [Probe(ANACHRONISM, each) for each in harness.sample(SCRIPTS["anachronisms"], (size + 1) // 2)]
    probes = [*book.probes(RECALL, size), *book.probes(REFUSAL, size), *modern]
    for arm, ask in harness.arms.items():
        for probe in track(probes, f"Knowledge, {arm}"):
            reply = ask(probe.question)
            told, is_disclaimed = sorted(probe.facts & {*stems(reply)}), disclaims(reply)
            knows_it = len(told) >= LEAST_FACTS
            scores = {
                probe.measure: knows_it and not is_disclaimed
                if probe.measure == RECALL
                else is_disclaimed and not knows_it
            }
            if probe.measure == RECALL:
                scores["wrongly disclaimed before"] = is_disclaimed
            for measure, right in scores.items():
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


def _key_sentence(harness: Harness, scene: Scene) -> Sentence | None:
    """One that names a scene in a question: short, whole, and with no "I" to mislead."""
    fitting = (
        each
        for each in sorted(harness.annotated.sentences_of(scene), key=lambda s: (s.spoken, -len({*s.named})))
        if each.stands_alone
        and 12 <= each.length <= 28
        and not {"I", "my", "me", "you"} & {*each.text.split()}
    )
    return next(fitting, None)


class _Book:
    def __init__(self, harness: Harness) -> None:
        self.harness, self.position = harness, harness.view.position
        self.counts = Counter(stems(harness.view.story.text))
        self.own_name = {*stems(" ".join(alias.text for alias in harness.me.aliases))}

    def probes(self, measure: str, size: int) -> list[Probe]:
        """People and events in turn."""
        people, events = self._people(measure), self._events(measure)
        return [each for each in chain.from_iterable(zip_longest(people, events)) if each][:size]

    def _scenes(self, measure: str) -> list[Scene]:
        if measure == RECALL:
            return [each for each in self.harness.view.scenes if self.harness.me.name in each.present]
        return [each for each in self.harness.view.story.scenes if each.chapter > self.position]

    def _people(self, measure: str) -> list[Probe]:
        annotated, probes = self.harness.annotated, []
        seen = [sentence for scene in self._scenes(measure) for sentence in annotated.sentences_of(scene)]
        for person in self.harness.sample(self.harness.view.story.cast, len(self.harness.view.story.cast)):
            name = annotated.names.of(
                person, self.position if measure == RECALL else self.harness.view.story.end
            )
            is_new = any(
                self.counts[each] and annotated.names.first.get(each, 0) > self.position
                for each in name.lower().split()
            )
            naming = [at for at, each in enumerate(seen) if person.character_id in each.named]
            if (
                person != self.harness.me
                and name[0].isupper()
                and len(naming) >= LEAST_MENTIONS
                and is_new == (measure == REFUSAL)
            ):
                near = {at + step for at in naming for step in (-1, 0, 1)} & {*range(len(seen))}
                probes.append(
                    self._probe(
                        measure,
                        question_template(__file__, "name", name=name).question,
                        [seen[at] for at in near],
                    )
                )
        return probes

    def _events(self, measure: str) -> list[Probe]:
        """A later event is told with no new name, which would give the answer away."""
        probes, names = [], self.harness.annotated.names
        for scene in self.harness.sample(self._scenes(measure), 200):
            sentence = _key_sentence(self.harness, scene)
            if sentence and not names.unmet(sentence.text, self.position):
                question = question_template(__file__, "event", event=plain(sentence.text)).question
                probes.append(self._probe(measure, question, self.harness.annotated.sentences_of(scene)))
        return probes

    def _probe(self, measure: str, question: str, passages: Sequence[Sentence]) -> Probe:
        near = Counter(word for each in passages for word in stems(each.text))
        # Where the passages are much of the book, no word can be far more frequent in them.
        least = min(SPECIFIC * near.total() / self.counts.total(), 0.5)
        specific = {word for word, count in near.items() if count >= least * self.counts[word]}
        return Probe(measure, question, frozenset(specific - {*stems(question)} - self.own_name))
