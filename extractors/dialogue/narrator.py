"""Finds who says "I", section by section.

The narrator is the one whom people address by name next to an "I said", and whom the narration does not name.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.tokens import NARRATION, Tokens
from avatar.extractors.dialogue.turns import Turn
from avatar.schemas.book import Book

UNNAMED = -2
PAPERS = frozenset(["journal", "diary", "narrative", "letter", "statement", "memorandum", "account", "log"])
INTRODUCTION = re.compile(r"(?:my name (?:is|was|being)|call me|called myself|came to be called)$")
LONGEST_HEADING = 14  # tokens


@dataclass
class Section:
    """A chapter, or the part of one under a heading such as "Ada's Diary"."""

    paragraphs: list[int] = field(default_factory=list)
    author: int = NOBODY  # named in the heading
    words: int = 0
    first_person: int = 0
    own_tags: int = 0
    addressed: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    narrated: Counter[int] = field(default_factory=Counter)

    @property
    def is_told(self) -> bool:
        return self.own_tags > 0 or self.first_person * 70 > self.words > 0

    def rules_out(self, person: int) -> bool:
        return self.narrated[person] >= 3 + self.first_person / 60


def find_narrators(
    book: Book, tokens: Tokens, references: list[Reference], turns: list[Turn], people: list[Person]
) -> list[int]:
    """For each paragraph: the narrator's number, UNNAMED, or NOBODY in the third person."""
    sections = _sections(book, tokens, references, people)
    _weigh(tokens, references, turns, sections)
    ordered = list({id(section): section for section in sections}.values())
    told = [section for section in ordered if section.is_told]
    if sum(section.words for section in told) * 2 > sum(section.words for section in ordered):
        told = [section for section in ordered if section.first_person]
    else:
        told = [s for s in told if s.own_tags > 1 or s.first_person * 50 > s.words > 200 or len(ordered) == 1]
    usual = _best(told)
    narrators = [NOBODY] * len(tokens.paragraphs)
    last = usual
    for section in told:
        if section.author != NOBODY:
            last = section.author
        else:
            fitting = [one for one in (last, usual) if one != UNNAMED and not section.rules_out(one)]
            own = _best([section], least=3)
            outweighs = own != UNNAMED and not section.narrated[own] and last != usual
            last = fitting[0] if fitting and not outweighs else own
            last = usual if usual in fitting and section.addressed[usual] > section.addressed[last] else last
        for paragraph in section.paragraphs:
            narrators[paragraph] = last
    return narrators


def _best(sections: list[Section], least: float = 1) -> int:
    scores: dict[int, float] = defaultdict(float)
    narrated: Counter[int] = Counter()
    for section in sections:
        narrated.update(section.narrated)
        for person, weight in section.addressed.items():
            if not section.rules_out(person):
                scores[person] += weight / (1 + section.narrated[person])
    against = {
        person: sum(section.rules_out(person) for section in sections) / len(sections)
        for person in sorted(scores, key=lambda person: -scores[person])[:10]
    }
    weighed = {person: scores[person] * (1 - share) ** 2 for person, share in against.items()}
    best = max(weighed, key=weighed.__getitem__, default=UNNAMED)
    return best if weighed.get(best, 0) >= max(least, sum(s.own_tags for s in sections) / 40) else UNNAMED


def _sections(book: Book, tokens: Tokens, references: list[Reference], people: list[Person]) -> list[Section]:
    """The section of each paragraph."""
    titles = {chapter.chapter: chapter.title for chapter in book.chapters}
    first_named: dict[int, Reference] = {}
    for reference in references:
        if reference.kind == "name":
            first_named.setdefault(tokens.paragraph[reference.first], reference)
    sections: list[Section] = []
    for index, (paragraph, span) in enumerate(zip(tokens.paragraphs, tokens.paragraph_ranges, strict=True)):
        section = sections[-1] if sections else None
        if section is None or paragraph.chapter != tokens.paragraphs[index - 1].chapter:
            section = Section(author=_author_in_title(titles[paragraph.chapter], people))
        if index in first_named and _is_heading(tokens, span, first_named[index]):
            section = Section(author=first_named[index].person)
        section.paragraphs.append(index)
        sections.append(section)
    return sections


def _is_heading(tokens: Tokens, span: range, name: Reference) -> bool:
    words = tokens.lower[span.start : span.stop]
    if len(words) > LONGEST_HEADING or tokens.quote[span.start] != NARRATION or "i" in words:
        return False
    owns = name.first == span.start and name.role == "owner" and PAPERS.intersection(words)
    return bool(owns) or (words[0] in PAPERS and name.first - span.start <= 3)


def _author_in_title(title: str, people: list[Person]) -> int:
    papers = "|".join(PAPERS)
    owner = re.search(rf"(?i)(\w+ )?(\w+)['’]s (?:\w+ )?(?:{papers})\b", title)
    if not owner:
        return NOBODY
    words = {word.strip().lower() for word in owner.groups() if word}
    return max(
        (
            n
            for n, person in enumerate(people)
            if any(owner[2].lower() in name.words for name in person.forms)
        ),
        key=lambda n: (max(len(words & {name.title, *name.words}) for name in people[n].forms), -n),
        default=NOBODY,
    )


def _weigh(tokens: Tokens, references: list[Reference], turns: list[Turn], sections: list[Section]) -> None:
    for section, span in zip(sections, tokens.paragraph_ranges, strict=True):
        section.words += tokens.quote[span.start : span.stop].count(NARRATION)
    for reference in references:
        section = sections[tokens.paragraph[reference.first]]
        narrated = tokens.quote[reference.first] == NARRATION
        if reference.kind == "narrator":
            section.first_person += 1
        elif reference.kind == "name" and narrated:
            if INTRODUCTION.search(" ".join(tokens.lower[reference.first - 4 : reference.first])):
                section.addressed[reference.person] += 10
            elif tokens.is_word(reference.stop):
                section.narrated[reference.person] += 1 + (reference.role == "subject")
    own = [turn.tag is not None and turn.tag.subject.kind == "narrator" for turn in turns]
    for at, turn in enumerate(turns):
        section = sections[tokens.paragraph[turn.first]]
        section.own_tags += own[at] and turn.tag is not None and turn.tag.place != "loose"
        weight = -1 if own[at] else 1 if any(own[max(0, at - 1) : at + 2]) else 0.3
        for person in {call.person for call in turn.calls if call.kind == "name"}:
            section.addressed[person] += weight
