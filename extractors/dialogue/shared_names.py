"""Settles each mention of a name that several people bear, such as "Miss Hale" or "John", by who is there."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.clustering import MOST_RIVALS, title_class
from avatar.extractors.dialogue.people import MentionReader, Person
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import NARRATION

Namesakes = dict[Reference, list[Person]]

REACH = 500  # tokens over which a mention's weight falls by two thirds
ABSENT = 0.03  # the weight of someone with no mention near
AT_HOME = 2  # how much likelier a name is for the one whom the book as a whole gives it to
CONFLICT = 0.03  # what is left of someone's odds where the name cannot well be theirs
MOST_NEAR = 40  # mentions weighed on each side


class Whereabouts:
    """Where each person is, going by the mentions that are surely theirs."""

    def __init__(self, reader: MentionReader, sure: dict[Person, list[Reference]]) -> None:
        self.reader, self.tokens = reader, reader.tokens
        self.mentions = {person: sorted(found, key=lambda each: each.first) for person, found in sure.items()}
        self.firsts = {person: [each.first for each in found] for person, found in self.mentions.items()}
        self.spoke = {p: {reader.spoke[m] for m in found if m in reader.spoke} for p, found in sure.items()}
        self.called = {p: {reader.called[m] for m in own if m in reader.called} for p, own in sure.items()}

    def _near(self, person: Person, mention: Reference) -> list[Reference]:
        at = bisect_left(self.firsts[person], mention.first)
        chapter = self.tokens.chapter(mention.first)
        near = self.mentions[person][max(0, at - MOST_NEAR) : at + MOST_NEAR]
        return [each for each in near if self.tokens.chapter(each.first) == chapter]

    def _is_in_person(self, mention: Reference) -> bool:
        return self.tokens.quote[mention.first] == NARRATION or mention.role in ("address", "self")

    def weight(self, person: Person, mention: Reference) -> float:
        """Someone who speaks or is spoken to must be there. For talk of them, any mention will do."""
        must_be_there = mention in self.reader.spoke or mention.role == "address"
        return math.fsum(
            math.exp(-abs(each.first - mention.first) / REACH) + 0.02
            for each in self._near(person, mention)
            if self._is_in_person(each) or not must_be_there
        )

    def live_apart(self, one: Person, other: Person) -> bool:
        """Whether each has a single chapter of their own, as in two stories."""
        ours, theirs = ({self.tokens.chapter(first) for first in self.firsts[p]} for p in (one, other))
        return len(ours) == len(theirs) == 1 and ours != theirs

    def conflicts(self, person: Person, mention: Reference) -> bool:
        """Whether the name shares a sentence with them, is said by them, or answers them."""
        tokens, turn = self.tokens, self.reader.spoke.get(mention)
        if tokens.sentence[mention.first] in (tokens.sentence[m.first] for m in self._near(person, mention)):
            return True
        if turn is not None:
            return bool(self.spoke[person] & {turn - 1, turn + 1}) or turn in self.called[person]
        is_spoken = tokens.quote[mention.first] != NARRATION and mention.role != "self"
        return is_spoken and bisect_right(self.reader.starts, mention.first) - 1 in self.spoke[person]

    def answers(self, person: Person, mention: Reference) -> bool:
        called, spoke = self.reader.called.get(mention), self.reader.spoke.get(mention)
        if called is not None:
            return bool(self.spoke[person] & {called - 1, called + 1})
        return spoke is not None and bool(self.called[person] & {spoke - 1, spoke + 1})


def settle_shared_names(reader: MentionReader, people: list[Person], narrators: set[Person]) -> Namesakes:
    """Move each mention to its likeliest bearer, and list who else it could mean."""
    bearers: dict[str, list[Person]] = defaultdict(list)
    for person in sorted(people, key=lambda person: -len(person.mentions)):
        for word in sorted(person.givens | person.surnames):
            bearers[word].append(person)
    rivals = {
        (person, name): [p for p in bearers[name.words[0]][:MOST_RIVALS] if _could_bear(p, name, person)]
        for person in people
        for name in person.forms
        if person.named and len(name.words) == 1
    }
    sure = {p: [m for m in p.mentions if not rivals.get((p, m.name))] for p in people}
    where = Whereabouts(reader, sure)
    uses: dict[tuple[Person, Name, bool], list[Reference]] = defaultdict(list)
    for home in people:
        for mention in (each for each in home.mentions if rivals.get((home, each.name))):
            uses[home, mention.name, reader.tokens.quote[mention.first] == NARRATION].append(mention)
    namesakes: Namesakes = {}
    for (home, name, _), mentions in uses.items():
        # Someone with no other name, or a narrator, leaves no trace to go by.
        is_traced = len(sure[home]) * 4 >= len(home.mentions) and home not in narrators
        others = [other for other in rivals[home, name] if sure[other]]
        for mention, odds in zip(mentions, _odds(where, mentions, home, others), strict=True):
            ranked = sorted(odds, key=lambda person: -odds[person])
            first = ranked[0] if is_traced or where.live_apart(home, ranked[0]) else home
            likely = (p for p in ranked if p is not first and odds[p] > 0.05 * odds[first])
            namesakes[mention] = [first, *likely]
    for person in people:
        person.mentions = sure[person]
    for mention, (bearer, *_) in namesakes.items():
        bearer.mentions.append(mention)
    return namesakes


def _odds(
    where: Whereabouts, mentions: list[Reference], home: Person, others: list[Person]
) -> Iterator[dict[Person, float]]:
    """The mentions are all in speech, or all in narration, which may keep a name for one sister."""
    everyone = [home, *others]
    weights = {p: [where.weight(p, mention) for mention in mentions] for p in everyone}
    conflicts = {p: [where.conflicts(p, mention) for mention in mentions] for p in everyone}
    presence = {p: sum(min(1, weight) for weight in weights[p]) for p in everyone}
    priors = {
        person: (AT_HOME if person is home else 1)
        * (1 + sum(where.answers(person, mention) for mention in mentions))
        * (1 + presence[person])
        * math.exp(-min(25 * (0.7 + sum(conflicts[person])) / (4 + presence[person]), 8))
        for person in everyone
    }
    for at, mention in enumerate(mentions):
        yield {
            person: priors[person]
            * (min(weights[person][at], 3) + ABSENT * (person is home))
            * (CONFLICT if conflicts[person][at] else 1)
            * (CONFLICT if mention in where.reader.spoke and not where.spoke[person] else 1)
            * (30 if where.answers(person, mention) else 1)
            for person in everyone
        }


def familiar_names(reader: MentionReader, people: list[Person]) -> Iterator[tuple[Person, Person]]:
    """One whom only speakers call Ada is the Mrs. Hale who is there each time: that bearer, and the name."""
    formal = [p for p in people if p.named and not (p.givens or p.is_figure) and len(p.scenes) >= 3]
    where = Whereabouts(reader, {person: person.mentions for person in formal})
    taken = set()
    for name in sorted(people, key=lambda person: -len(person.called)):
        if not name.givens or name.surnames or name.narrated * 5 > len(name.mentions) or len(name.called) < 2:
            continue
        calls = [mention for mention in name.mentions if mention in reader.called]
        scores = Counter[Person]()
        for person in formal:
            fits = person not in taken and name.gender != "unknown" and person.likely_gender() == name.gender
            weights = [where.weight(person, call) for call in calls] if fits else [0]
            talks = sum(any(abs(turn - each) <= 2 for each in person.spoke) for turn in name.called)
            is_there = sum(weight > 0.05 for weight in weights) >= 0.75 * len(weights)
            if is_there and talks * 4 >= len(name.called):
                against = sum(where.conflicts(person, mention) for mention in name.mentions)
                for_it = sum(where.answers(person, call) for call in calls)
                scores[person] = round(10 * (sum(min(w, 1.5) for w in weights) + 2 * for_it - 2 * against))
        (best, most), (_, second) = [*scores.most_common(2), (name, 0), (name, 0)][:2]
        if most >= 15 and most >= 1.5 * second:
            taken.add(best)
            yield best, name


def narrators_names(
    reader: MentionReader, people: list[Person], narrators: list[Person | None]
) -> Iterator[tuple[Person, Person]]:
    """A name that is called out in someone's story, and that its narration never uses, is the teller's."""
    tokens, taken = reader.tokens, set()
    for name in sorted((each for each in people if each.named), key=lambda each: -len(each.called)):
        tellers = {mention: narrators[tokens.paragraph[mention.first]] for mention in name.mentions}
        calls = Counter(teller for mention, teller in tellers.items() if mention in reader.called)
        for narrator, count in calls.most_common(2):
            if narrator is None or count < 2 or narrator in taken or name in narrators or not narrator.forms:
                continue
            told = sum(t is narrator and tokens.quote[m.first] == NARRATION for m, t in tellers.items())
            is_other_half = not ((name.givens and narrator.givens) or (name.surnames and narrator.surnames))
            fits = is_other_half and not lex.clash(name.gender, narrator.gender)
            if fits and told * 4 <= count and not name.called & narrator.spoke:
                taken.add(narrator)
                yield narrator, name
                break


def _could_bear(person: Person, name: Name, home: Person) -> bool:
    word = name.words[0]
    if person is home or lex.clash(person.likely_gender(), home.likely_gender()):
        return False
    titles = {title_class(other.title) for other in person.forms} - {""}
    title = title_class(name.title)
    if word in home.givens:
        return word in person.givens and bool(titles & lex.NOBLE) == (title in lex.NOBLE)
    if word not in person.surnames:
        return False
    stations = {"mrs", "lady", "sir", "lord", *lex.RANKS}
    return not title or title in titles or (title in ("mr", "miss") and not titles & stations)
