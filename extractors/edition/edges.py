"""Whether an introduction or an afterword is told from inside the story, or is about the book."""

import re
from collections import Counter
from functools import cached_property

from avatar.extractors.edition.ending import chapter_end
from avatar.extractors.edition.headings import MONTHS, QUOTES
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout, Unit
from avatar.extractors.edition.matter import AFTERWORD, FRAME, INTRODUCTION, THE_END, is_matter, is_named

# What only an author says; what is said of a book as a thing made and sold; and what a narrator may say too.
TO_READERS = re.compile(
    r"(?i)\b(?:thank(?:s| you)(?: \w+){0,3} for reading(?! (?:my|to|it to) )"
    r"|(?:leav|post)\w* a (?:\w+ )?review"
    r"|(?:hope|if) you(?:['’]ve| have)? (?:enjoyed|liked|loved) (?:reading )?this (?:book|story|novel)"
    r"|(?:writing|wrote|write|began|started|finished) this novel|my (?:newsletter|mailing list|beta readers))"
)
SHOP_TALK = re.compile(
    r"(?i)\b(?:novel(?=s?\b)|author(?=s?\b)|edition|publishe|editor|translat(?=or|ion)|fiction|characters\b"
    r"|readers\b|first draft|sequel|newsletter|mailing list|patreon|amazon|goodreads|paperback|e-?book"
    r"|audiobook|book(?:shop|store|seller)|my agent|my research|(?:leav|post|writ)\w* a (?:review|comment)"
    r"|kudos|thank(?:s| you)(?: \w+){0,3} for reading|hope you(?:['’]ve| have)? (?:enjoyed|liked)"
    r"|my (?:\w+ )?thanks|(?:writing|wrote|write|began|finished) this (?:book|story|novel)|next book"
    r"|pre-?order|on sale|available (?:now|from|in)|www\.|https?:|inspired by|beta read|proofread|manuscript"
    r"|idea for (?:this|the)|first (?:imagined|invented)|protagonist"
    r"|(?:am|are) (?:\w+ )?(?:grateful|indebted) to)"
)
SMALL_TALK = re.compile(
    r"(?i)\b(?:th(?:is|e|ese) (?:books?|stor(?:y|ies)|tales?|volumes?|work)|reader|chapter|character"
    r"|writer)\b"
)
NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")
FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b")
SPEECH = re.compile(r"[,?!][”\"’'] (?:\w+ ){0,2}(?:said|asked|cried|answered)\b")
NOT_NAMES = {
    *(*MONTHS, "god", "english", "england", "london", "mrs", "miss", "sir", "lord", "lady"),
    *("then", "there", "this", "that", "they", "she", "her", "his", "but", "when", "what", "you", "yes"),
}
SAMPLE = 300_000  # characters in which the cast is looked for
CAST = 12
LONGEST_AFTERWORD = 30  # paragraphs
LONGEST_SIGNATURE = 80


class Edges:
    """`units` are the chapters with their edges settled; `doubts` are the paragraphs hardest to judge."""

    def __init__(self, layout: Layout, units: list[Unit], author: str | None) -> None:
        self.layout, self.author = layout, author
        self._story = range(units[0].body, units[-1].end)
        self.doubts: list[int] = []
        self.units = [*self._introductions(units[0].start), *units]
        if len(units) > 1 and is_named(layout, units[-1].start, AFTERWORD):
            self._story = range(units[0].body, units[-1].start)
            self.units = self.units if self._is_story(units[-1], is_first=False) else self.units[:-1]
        self._cut_afterword()
        self.doubts += self._strays()

    def _strays(self) -> list[int]:
        """One or two last chapters that leave a long count, as another book's opening does."""
        layout, starts = self.layout, [unit.start for unit in self.units[-3:]]
        if max(map(layout.number, starts)) < 3 or any(map(layout.is_part, range(starts[0], len(layout)))):
            return []
        strays = starts[starts.index(max(starts, key=layout.number)) + 1 :]
        return [start for start in strays if layout.number(start) >= 0 and not is_named(layout, start, FRAME)]

    def _introductions(self, first: int) -> list[Unit]:
        layout, found = self.layout, list[Unit]()
        for start in (index for index in range(first) if is_named(layout, index, INTRODUCTION)):
            ends = (index for index in range(start + 2, first) if self._ends_section(index, start))
            end = chapter_end(layout, start + 1, next(ends, first), is_last=False)
            has_text = start + 1 < first and not is_matter(layout, start + 1)
            is_section = has_text and layout.narrative(start, min(end, start + 4))
            if is_section and (not found or found[-1].end <= start):
                unit = Unit(layout.line(start), start, start + 1, end)
                found += [unit] if self._is_story(unit, is_first=True) else []
        return found

    def _ends_section(self, index: int, start: int) -> bool:
        layout = self.layout
        is_heading = layout.is_title[index] and layout.stands_out(index)
        is_peer = is_heading and layout.ranks_with(index, layout.gaps[start])
        return is_peer or is_matter(layout, index) or layout.is_part(index) or layout.is_book_title(index)

    def _is_story(self, unit: Unit, is_first: bool) -> bool:
        """An introduction must be narrated by somebody; an afterword need only go on with the story."""
        text = "\n".join(self.layout.texts[unit.body : unit.end])
        last = self.layout.texts[unit.end - 1]
        is_signed = len(last) < LONGEST_SIGNATURE and not self.layout.narrative(unit.end - 1, unit.end)
        credit = f"{unit.title} {last if is_signed else ''}"
        is_personal = len(FIRST_PERSON.findall(text)) > max(1, len(text) / 1500)
        inside = min(3, len(self._cast_in(text))) + bool(SPEECH.search(text))
        inside += 3 * bool(self._cast_in(credit))
        inside += is_personal and self._is_told_in_first_person
        inside += 2 * bool(re.search(r"\b(?:[Mm]y name is|[Cc]all me|I am called) [A-Z]", text))
        small_talk = {each.lower() for each in SMALL_TALK.findall(text)}
        outside = 2 * len(self._shop_talk(text + credit)) + len(small_talk)
        outside += 4 * bool(self.author and self.author.lower() in f"{text} {credit}".lower())
        if (outside or inside < 3 or not is_personal) and outside < 8:
            self.doubts.append(unit.start)
        return inside > outside and (is_personal or not is_first)

    def _cut_afterword(self) -> None:
        """One that has no heading: the last paragraphs turn from the story to the book."""
        layout, last = self.layout, self.units[-1]
        start, earliest = last.end, max(last.body + 1, last.end - LONGEST_AFTERWORD)
        while start > earliest and not _is_spoken(layout.texts[start - 1]):
            start -= 1
        self._story = range(self._story.start, start)
        ends = [index for index in range(start, last.end - 1) if is_named(layout, index, THE_END)]
        if ends:  # a character may be reading these words, so the rules kept what follows
            self.doubts.append(ends[-1])
            tail = " ".join(layout.texts[ends[-1] : last.end])
            if SMALL_TALK.search(tail) or self._shop_talk(tail):
                self.units[-1] = last._replace(end=chapter_end(layout, last.body, ends[-1], is_last=False))
            return
        talk = {index: self._shop_talk(layout.texts[index]) for index in range(start, last.end)}
        first = next((index for index in talk if talk[index] and self._keeps_on(talk, index)), None)
        if first is None:
            return
        above = range(first, max(start - 1, first - 3), -1)
        pause = next((index for index in above if self._follows_break(index)), None)
        terms = set().union(*(talk[index] for index in range(first, last.end)))
        cut = first if pause is None else pause
        tail = " ".join(layout.texts[cut : last.end])
        weight = len(terms) + 2 * bool(TO_READERS.search(tail)) + bool(self._names_the_book(tail))
        if weight >= (3 if pause is None else 2):
            self.units[-1] = last._replace(end=chapter_end(layout, last.body, cut, is_last=False))
        if weight < 5 and (pause is not None or weight > 1):
            self.doubts.append(cut)

    def _names_the_book(self, text: str) -> bool:
        names = ("this book", "this story", self.author, self.layout.title)
        names_it = any(name and " " in name and name.lower() in text.lower() for name in names)
        return names_it and not self._is_told_in_first_person

    def _keeps_on(self, talk: dict[int, set[str]], index: int) -> bool:
        """A word that the story happens to use, some way above the afterword, does not start it."""
        following = [talk.get(each) for each in range(index + 1, index + 3)]
        is_above_break = any(self._follows_break(each) for each in talk if each > index)
        if len(talk[index]) > 1 or self._follows_break(index) or TO_READERS.search(self.layout.texts[index]):
            return True
        return not is_above_break and (any(following) or following[0] is None)

    def _follows_break(self, index: int) -> bool:
        return self.layout.stands_out(index) or not any(map(str.isalnum, self.layout.texts[index - 1]))

    def _shop_talk(self, text: str) -> set[str]:
        """A novel about novelists has these words throughout, and there they prove nothing."""
        terms = {each.lower() for each in SHOP_TALK.findall(text)}
        story = self._text.lower() if terms else ""
        return {term for term in terms if story.count(term) < max(2, len(story) / (20 * SHORTEST_STORY))}

    @property
    def _text(self) -> str:
        return "\n".join(self.layout.texts[self._story.start : self._story.stop])

    @cached_property
    def _cast(self) -> set[str]:
        return cast_of(self._text)

    @cached_property
    def _is_told_in_first_person(self) -> bool:
        narration = [text for text in self._text.split("\n") if not _is_spoken(text)]
        return 3 * sum(bool(FIRST_PERSON.search(text)) for text in narration) > len(narration)

    def _cast_in(self, text: str) -> set[str]:
        return self._cast.intersection(word.lower() for word in re.findall(r"\b[A-Z][A-Za-z]+", text))


def cast_of(text: str) -> set[str]:
    """The commonest words that are never without their capital, in lower case."""
    plain = NOT_NAMES.union(re.findall(r"\b[a-z]{3,}", text[:SAMPLE]))
    counts = Counter(name for name in map(str.lower, NAME.findall(text, 0, SAMPLE)) if name not in plain)
    return {name for name, count in counts.most_common(CAST) if count > 1}


def _is_spoken(text: str) -> bool:
    return text.lstrip("_")[:1] in QUOTES or bool(SPEECH.search(text))
