"""Who a person is, or what a place or a thing, as far as the reader knows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Literal

from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.notes import Note
from avatar.schemas.story import Evidence, Fact
from avatar.story.importance import chief_notes
from avatar.story.introductions import introduction, sentence_at
from avatar.story.view import View
from avatar.text.labels import label_in
from avatar.text.prose import content_words, count_words, listed, plain, stems
from avatar.text.terms import terms

MOST_ON_A_TOPIC = 2
MOST_TIES, MOST_TIED = 3, 4  # kinds of tie in a paragraph, and people for each
PARAGRAPH_WORDS = 100
TOPICS = ("work", "past", "home", "age", "looks")  # the most telling first


@dataclass(frozen=True)
class Tie:
    relation: str  # what the person is to `other`
    other: str
    chapter: int


@dataclass(frozen=True)
class Entry:
    name: str
    description: str  # one line
    paragraph: str
    kind: Literal["person", "place", "thing", "words"]  # words: only the text knows of it
    aliases: list[str] = field(default_factory=list)
    facts: list[Note] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    first_named: Evidence | None = None
    first_seen: int | None = None  # None for someone who has only been spoken of
    last_seen: int | None = None
    others: list["Entry"] = field(default_factory=list)  # whom the same words might mean

    def lines(self) -> list[str]:
        """For people to read."""
        names, known = [], {*content_words(self.name)}
        for alias in self.aliases:  # "Mr. Hale" tells nothing more of John Hale
            if not {*content_words(alias)} <= known:
                names.append(alias)
                known |= {*content_words(alias)}
        seen = [f"Also called {listed(names)}."] if names else []
        if self.first_seen and self.first_seen != self.last_seen:
            seen.append(f"First seen in chapter {self.first_seen}, and last in chapter {self.last_seen}.")
        elif self.first_seen:
            seen.append(f"Seen in chapter {self.first_seen}.")
        elif self.first_named and self.kind != "words":
            seen.append(f"First spoken of in chapter {self.first_named.chapter}.")
        others = [f"Or you may mean {each.name}: {each.description}" for each in self.others]
        return [each for each in (self.paragraph, " ".join(seen), *others) if each]


class _Known:
    """A view's notes and facts, by whom they are about."""

    def __init__(self, view: View) -> None:
        self.all_notes = [note for _, note in view.notes_known_to(None)]
        self.notes: dict[str, list[Note]] = defaultdict(list)
        self.facts: dict[str, list[Fact]] = defaultdict(list)
        for note in self.all_notes:
            for name in dict.fromkeys(view.unmasked.get(each, each) for each in note.people):
                self.notes[name].append(note)
        for fact in (each for each in view.facts if each.kind != "event"):
            self.facts[view.unmasked.get(fact.subject, fact.subject)].append(fact)


_known = lru_cache(maxsize=1)(_Known)


def whos_who(view: View, person: Character, words: int = PARAGRAPH_WORDS) -> Entry:
    """`person` is one of the view's cast."""
    whole = view.story.character(person.character_id)
    own, notes = view.identities(whole.name), _known(view).notes[whole.name]
    facts, counts = [], Counter[str]()
    for note in notes:
        if note.topic and any(map(note.is_about, own)) and counts[note.topic] < MOST_ON_A_TOPIC:
            counts[note.topic] += 1
            facts.append(_as_known(view, note))
    ties, about = ties_of(view, whole.name), about_line(view, whole.name)
    chapters = [scene.chapter for scene in view.scenes if own.intersection(scene.present)]
    mentions = [
        each
        for each in view.story.mentions_of.get(person.character_id, [])[:1]
        if each.chapter <= view.position
    ]
    description = about or _description(view, person, own, facts, ties)
    telling = [note.text for note in sorted(facts, key=lambda note: TOPICS.index(note.topic or ""))]
    deeds = [note for note in notes if note.kind != "belief" and not note.topic]
    if not (about or notes) and (offset := introduction(view, person, view.scenes)) is not None:
        telling.append(quoted(view, [sentence_at(view, offset)]))
    parts = [_tied(view, person, ties, description), *telling]
    return Entry(
        person.name,
        description,
        _paragraph(
            view, description, parts, [each for each in deeds if any(map(each.is_about, own))] or deeds, words
        ),
        "person",
        [alias.text for alias in person.aliases if alias.text != person.name],
        facts,
        ties,
        sentence_at(view, mentions[0].start) if mentions else None,
        min(chapters, default=None),
        max(chapters, default=None),
    )


def places_and_things(view: View) -> list[Fact]:
    return [each for each in view.facts if each.kind in ("place", "thing") and each.relation == "is a"]


def whats_what(view: View, fact: Fact, words: int = PARAGRAPH_WORDS) -> Entry:
    """`fact` is one of `places_and_things`."""
    language, known = view.story.language, _known(view)
    wanted = terms(fact.subject, language)
    # Where the reading describes "the silver key", any key is likely to be that one.
    chapters = {each.from_chapter for each in known.facts[fact.subject] if fact.subject.split()[-1].islower()}
    notes = [
        note
        for note in known.all_notes
        if {*(wanted[-1:] if note.evidence.chapter in chapters else wanted)} <= _terms(note.text, language)
        if wanted and note.evidence.chapter >= fact.from_chapter
    ]
    description = about_line(view, fact.subject) or quoted(view, [sentence_at(view, fact.evidence[0].start)])
    paragraph = _paragraph(view, description, [each.text for each in notes[:1]], notes[1:], words)
    kind: Literal["place", "thing"] = "place" if fact.kind == "place" else "thing"
    return Entry(fact.subject, description, paragraph, kind, first_named=fact.evidence[0])


def about_line(view: View, name: str) -> str:
    """The reading's latest, for a name in the tables."""
    lines = {each.subject: each.object for each in _known(view).facts[name] if each.relation == "is"}
    return lines.get(name) or next(reversed(lines.values()), "")


def ties_of(view: View, name: str) -> list[Tie]:
    """To the chief people first."""
    names, ranks = view.shown_names, {each.name: rank for rank, each in enumerate(view.cast)}
    found = {
        (fact.relation, names[fact.object]): fact.from_chapter
        for fact in reversed(_known(view).facts[name])
        if fact.kind == "relation" and fact.object in names and fact.object not in view.identities(name)
    }
    return sorted((Tie(*key, chapter) for key, chapter in found.items()), key=lambda tie: ranks[tie.other])


def quoted(view: View, sentences: list[Evidence]) -> str:
    return " ".join(
        f"{label_in(view.story.language, 'quoted', chapter)} {' … '.join(plain(each.text) for each in group)}"
        for chapter, group in groupby(sentences, lambda each: each.chapter)
    )


@lru_cache(maxsize=20_000)
def _terms(text: str, language: str) -> frozenset[str]:
    return frozenset(terms(text, language))


def _as_known(view: View, note: Note) -> Note:
    learned = [each for each in note.learned if each.chapter <= view.position]
    later: dict[str, object] = {"until_chapter": None, "closed_chapter": None, "outdated": []}
    return note.model_copy(update={"learned": learned, **later})


def _paragraph(view: View, description: str, parts: list[str], deeds: list[Note], words: int) -> str:
    """Who they are, such of `parts` as are new and fit, and the latest news of them."""
    language, told = view.story.language, [description]
    news = []
    if deeds:
        last = deeds[-1].evidence.chapter
        gist = next((each.gist for each in view.story.summaries if each.chapter == last), "")
        latest = [
            each for each in reversed(deeds) if each.evidence.chapter == last and each.text not in description
        ]
        chief = chief_notes(latest, gist, words - count_words(description) - 3)
        news = [f"{label_in(language, 'chapter', last)} {each.text}" for each in chief[:1]]
    for part in filter(None, parts):
        own, said = _terms(part, language), " ".join([*told, *news])
        if count_words(f"{said} {part}") <= words and 3 * len(own - _terms(said, language)) > len(own):
            told.append(part)
    return " ".join([*told, *news])


def _tied(view: View, person: Character, ties: list[Tie], description: str) -> str:
    """The latest tie to each whom the description leaves out. Their words are English in any book."""
    others, said = defaultdict(list), {*stems(description)}
    for tie in ties:
        is_latest = tie is max(
            (each for each in ties if each.other == tie.other), key=lambda each: each.chapter
        )
        if (
            is_latest
            and tie.other[0].isupper()
            and not said & {*stems(tie.other)[:1]}
            and "'s " not in tie.other
        ):
            others[tie.relation].append(tie.other)
    told = [f"the {relation} of {listed(names[:MOST_TIED])}" for relation, names in others.items()][
        :MOST_TIES
    ]
    if not told or view.story.language != "en":
        return ""
    subject = {"female": "She is", "male": "He is"}.get(person.gender, "Also")
    return f"{subject} {', and '.join(filter(None, [', '.join(told[:-1]), told[-1]]))}."


def _description(view: View, person: Character, own: set[str], facts: list[Note], ties: list[Tie]) -> str:
    """For someone on whom the reading has no line."""
    telling = sorted(facts, key=lambda note: note.topic != "work")
    parts = [
        "The narrator." if person.is_narrator else "",
        f"{ties[0].relation.capitalize()} of {ties[0].other}." if ties else "",
        telling[0].text if telling else "",
    ]
    if any(parts[1:]):
        return " ".join(filter(None, parts))
    company = Counter(
        view.shown_names[line.addressees[0]]
        for line in view.story.lines
        if line.speaker in own and line.chapter <= view.position and line.confidence >= CONFIDENT
        if line.addressees and line.addressees[0] in view.shown_names
    )
    others = listed([name for name, _ in company.most_common(2)])
    known_for = f"Talks with {others}." if others else f"Comes up in chapter {person.first_chapter}."
    return f"{parts[0]} {known_for}".strip()
