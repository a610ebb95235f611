"""Finds who says "I", section by section.

The narrator is the one whom people address by name next to an "I said", and whom the narration does not name.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens, english
from avatar.extractors.dialogue.turns import SpeechTurn
from avatar.schemas.book import Book

UNNAMED = -2
INTRODUCTIONS = ("my name is", "my name was", "call me", "called myself", "came to be called")
LEAD = 4  # words in the longest of them
LONGEST_HEADING = 14  # tokens


@dataclass
class Section:
    """A chapter, or the part of one under a heading such as "Ada's Diary"."""

    paragraphs: list[int] = field(default_factory=list)
    author: int = NOBODY  # named in the heading
    headed: int = NOBODY  # the heading is their name, so it is by them or about them
    signed: int = NOBODY  # named at the very end
    is_letter: bool | None = None  # by its title; None within a chapter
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
    book: Book, tokens: Tokens, references: list[Reference], turns: list[SpeechTurn], people: list[Person]
) -> list[int]:
    """For each paragraph: the narrator's number, UNNAMED, or NOBODY in the third person."""
    sections = _sections(book, tokens, references, people)
    _weigh_narration(tokens, references, sections)
    _weigh_calls(tokens, turns, sections, people)
    told = _told_sections(list({id(section): section for section in sections}.values()))
    usual = _best(told)
    narrators = [NOBODY] * len(tokens.paragraphs)
    last, among_letters = usual, False
    for section in told:
        if section.is_letter not in (None, among_letters):
            last, among_letters = usual, not among_letters
        last = _narrator_of(section, last, usual)
        for paragraph in section.paragraphs:
            narrators[paragraph] = last
    return narrators


def _narrator_of(section: Section, last: int, usual: int) -> int:
    """The last section's narrator goes on, unless this one shows otherwise."""
    if section.author != NOBODY:
        return section.author
    if section.headed != NOBODY and section.narrated[section.headed] <= 2 and section.is_told:
        return section.headed
    if section.signed != NOBODY and section.addressed[usual] <= 0:
        return section.signed
    fitting = [one for one in (last, usual) if one != UNNAMED and not section.rules_out(one)]
    own = _best([section], least=3)
    takes_over = own != UNNAMED and not section.narrated[own] and last != usual
    found = fitting[0] if fitting and not takes_over else own
    return usual if usual in fitting and section.addressed[usual] > section.addressed[found] else found


def _told_sections(sections: list[Section]) -> list[Section]:
    """In a third-person book, an author's aside or a stray letter makes no narrator."""
    if _is_mostly_told(sections):
        return [section for section in sections if section.first_person]
    return [s for s in sections if s.is_told and (s.own_tags > 1 or (s.author != NOBODY and s.words > 500))]


def _is_mostly_told(sections: list[Section]) -> bool:
    words = sum(section.words for section in sections)
    own_tags = sum(section.own_tags for section in sections)
    chatty = own_tags >= 30 and sum(s.own_tags > 0 for s in sections) >= 8
    steady = sum(section.words for section in sections if section.first_person * 300 > section.words)
    return sum(s.words for s in sections if s.is_told) * 2 > words or (chatty and steady * 2 > words)


def _best(sections: list[Section], least: float = 0.5) -> int:
    scores: dict[int, float] = defaultdict(float)
    for section in sections:
        for person, weight in section.addressed.items():
            if not section.rules_out(person):
                scores[person] += weight / (1 + section.narrated[person])
    against = {
        person: sum(section.rules_out(person) for section in sections) / len(sections)
        for person in sorted(scores, key=lambda person: -scores[person])[:10]
    }
    weighed = {person: scores[person] * (1 - share) ** 2 for person, share in against.items()}
    best = max(weighed, key=weighed.__getitem__, default=UNNAMED)
    return best if weighed.get(best, 0) >= max(least, sum(s.own_tags for s in sections) / 200) else UNNAMED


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
            title = titles[paragraph.chapter]
            author, headed = _author_in_title(title, people), _named_in_title(title, people)
            section = Section(author=author, headed=headed, is_letter=title.lower().startswith("letter"))
        if index in first_named and _is_byline(tokens, index, first_named[index]):
            section = Section(headed=first_named[index].person)
        if index in first_named and _is_heading(tokens, span, first_named[index]):
            section = Section(author=first_named[index].person)
        section.paragraphs.append(index)
        sections.append(section)
    return sections


def _is_heading(tokens: Tokens, span: range, name: Reference) -> bool:
    words = tokens.lower[span.start : span.stop]
    if len(words) > LONGEST_HEADING or tokens.quote[span.start] != NARRATION or "i" in words:
        return False
    owns = name.first == span.start and name.role == "owner" and lex.PAPERS.intersection(words)
    return bool(owns) or (words[0] in lex.PAPERS and name.first - span.start <= 3)


def _is_byline(tokens: Tokens, index: int, name: Reference) -> bool:
    """A name alone, under a chapter's heading or a divider; or "Ada, continued"."""
    span, chapter = tokens.paragraph_ranges[index], tokens.paragraphs[index].chapter
    rest = [word for word in tokens.lower[name.stop : span.stop] if word[0].isalpha()]
    if name.first != span.start or tokens.quote[name.first] != NARRATION or len(rest) > 2:
        return False
    is_first = not index or tokens.paragraphs[index - 1].chapter != chapter
    opens = is_first or not any(map(tokens.is_word, tokens.paragraph_ranges[index - 1]))
    return (opens and set(rest) <= {"s", "pov"}) or rest[-1:] in (["continuation"], ["resumes"])


def _named_in_title(title: str, people: list[Person]) -> int:
    words = tuple(re.findall(r"[^\W\d]+", re.split(r"[:.—–(]| - |\d", title.lower().strip(" .)"))[-1]))
    name = Name("", tuple(word for word in words if word not in ("s", "pov")))
    return next((number for number, person in enumerate(people) if name in person.forms), NOBODY)


def _author_in_title(title: str, people: list[Person]) -> int:
    papers = "|".join(lex.PAPERS)
    owner = re.search(rf"(?i)(\w+ )?(\w+)['’]s (?:\w+ )?(?:{papers})\b", title)
    if not owner:
        return NOBODY
    words = {word.strip().lower() for word in owner.groups() if word}
    bearers = [
        (len(words & {name.title, *name.words}), count, number)
        for number, person in enumerate(people)
        for name, count in person.forms.items()
        if owner[2].lower() in name.words
    ]
    return max(bearers)[2] if bearers else NOBODY


def _is_signature(tokens: Tokens, name: Reference) -> bool:
    """A name at the very end of a chapter, in a short paragraph with no verb of its own."""
    paragraph = tokens.paragraph_ranges[tokens.paragraph[name.first]]
    ends = paragraph.stop - name.stop <= 2 and len(paragraph) <= 10 and not tokens.is_word(name.first - 1)
    last = tokens.paragraph[name.first] + 1 == len(tokens.paragraphs)
    return ends and (last or tokens.chapter(paragraph.stop) != tokens.chapter(name.first))


def _introductions(tokens: Tokens, references: list[Reference]) -> set[int]:
    """Where a name follows words such as "my name is"."""
    from spacy.matcher import PhraseMatcher
    from spacy.tokens import Doc

    nlp = english()
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("introduction", [nlp.make_doc(phrase) for phrase in INTRODUCTIONS])
    firsts = [r.first for r in references if r.kind == "name" and tokens.quote[r.first] == NARRATION]
    leads = Doc(nlp.vocab, [word for at in firsts for word in (*tokens.lower[at - LEAD : at], EDGE)])
    return {firsts[end // (LEAD + 1)] for _, _, end in matcher(leads) if end % (LEAD + 1) == LEAD}


def _weigh_narration(tokens: Tokens, references: list[Reference], sections: list[Section]) -> None:
    introduced = _introductions(tokens, references)
    for section, span in zip(sections, tokens.paragraph_ranges, strict=True):
        section.words += tokens.quote[span.start : span.stop].count(NARRATION)
    for reference in references:
        section = sections[tokens.paragraph[reference.first]]
        narrated = tokens.quote[reference.first] == NARRATION
        if reference.kind == "narrator":
            section.first_person += 1
        elif reference.kind == "name" and narrated:
            if reference.first in introduced:
                section.addressed[reference.person] += 10
            elif _is_signature(tokens, reference):
                section.signed = reference.person
            elif tokens.is_word(reference.stop) or reference.role == "subject":
                section.narrated[reference.person] += 1 + (reference.role == "subject")


def _weigh_calls(
    tokens: Tokens, turns: list[SpeechTurn], sections: list[Section], people: list[Person]
) -> None:
    own = [turn.tag is not None and turn.tag.subject.kind == "narrator" for turn in turns]
    for at, turn in enumerate(turns):
        section = sections[tokens.paragraph[turn.first]]
        section.own_tags += own[at] and turn.sure_tag is not None
        weight = -1 if own[at] else 1 if any(own[max(0, at - 1) : at + 2]) else 0.3
        for person in {call.person for call in turn.calls if call.kind == "name"}:
            # A narrator is spoken to far more than spoken of.
            called, spoken_of = len(people[person].called), len(people[person].spoken_of)
            section.addressed[person] += weight * min(1, 2 * called / (called + spoken_of + 1e-9))
