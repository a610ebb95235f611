"""Weighs a ground for a tie by the two people's names, titles and genders."""

import re

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.people import MARK
from avatar.extractors.spans import around, within
from avatar.extractors.ties.kinds import GENDER_OF, KIND_OF, KINDS, Vote
from avatar.extractors.ties.statements import TIE
from avatar.schemas.dialogue import Mention
from avatar.schemas.story import Evidence
from avatar.text.prose import plain, straight_quotes

STATED, NOTED, TAGGED, CALLED, NEARBY, TITLED = 2.0, 1.3, 1.4, 0.7, 0.5, 1.0  # weights; 2 is enough for a tie
NAMESAKE = 2.0  # times the weight, for two of one surname
REACH = 600  # characters each way, for the names of those whom a passage speaks of
HAS_TIE = re.compile(rf"\b(?:{TIE}|married)", re.IGNORECASE)
PRONOUN_GENDER = {"his": "male", "her": "female"}


class Voter:
    def __init__(self, annotated: AnnotatedBook) -> None:
        self.annotated, self.cast = annotated, annotated.cast

    def vote(
        self, who: str | None, word: str, whom: str | None, weight: float, where: Evidence
    ) -> list[Vote]:
        """Empty if the word cannot fit the two."""
        word = word.lower()
        if not who or not whom or who == whom:
            return []
        if self.cast[who].gender not in (GENDER_OF.get(word, self.cast[who].gender), "unknown"):
            return []
        kind = KIND_OF[word]
        if KINDS[kind].group == "family" and self.are_namesakes(who, whom):
            weight *= NAMESAKE
        elif kind in ("sibling", "parent", "child") and all(
            self._has_birth_name(key, kind) for key in (who, whom)
        ):
            return []  # "my dear sister" to an in-law
        if self._is_of_the_wrong_generation(who, kind, whom):
            return []
        return [Vote(who, kind, whom, weight, where.chapter, self._naming(where, who, whom))]

    def _naming(self, where: Evidence, *people: str) -> Evidence:
        """A passage grown to name both people, since "said her father" shows nothing by itself."""
        annotated, start, end = self.annotated, where.start, where.end
        near = within(annotated.sentences, start - REACH, end + REACH)
        for key in people:
            naming = (each for each in near if key in each.named and each.chapter == where.chapter)
            if nearest := min(
                naming, key=lambda each: max(where.start - each.end, each.start - where.end), default=None
            ):
                start, end = min(start, nearest.start), max(end, nearest.end)
        return annotated.evidence(where.chapter, start, end)

    def surname(self, key: str) -> str | None:
        *rest, last = self.cast[key].name.split()
        return last if rest and last.istitle() and rest[-1] not in ("Sir", "Lady", "Aunt", "Uncle") else None

    def are_namesakes(self, one: str, other: str) -> bool:
        return self.surname(one) is not None and self.surname(one) == self.surname(other)

    def is_a_first_name(self, mention: Mention) -> bool:
        called = self.annotated.text[mention.start : mention.end]
        return called.isalpha() and called != self.surname(mention.character_id)

    def is_a_miss(self, key: str, chapter: int) -> bool:
        """Whether she is unmarried, and the book has given her surname by the chapter."""
        aliases, surname = self.cast[key].aliases, self.surname(key)
        so_far = [each.text for each in aliases if each.first_chapter <= chapter]
        return (
            any(each.text.startswith("Miss") for each in aliases)
            and any(each.endswith(f" {surname}") for each in so_far)
            and not any(each.startswith(("Mrs", "Lady")) for each in so_far)
        )

    def _is_of_the_wrong_generation(self, who: str, kind: str, whom: str) -> bool:
        """A Miss is nobody's mother. Mrs. Hale is no sister to Miss Hale, and no daughter to Mr. Hale."""
        titles = [
            {alias.text.split()[0].rstrip(".") for alias in self.cast[key].aliases} for key in (who, whom)
        ]
        is_miss, is_mrs = (
            [title in each and other not in each for each in titles]
            for title, other in (("Miss", "Mrs"), ("Mrs", "Miss"))
        )
        if kind in ("parent", "child"):
            child = self.cast[who if kind == "child" else whom]
            return is_miss[kind == "child"] or (
                child.name.startswith("Mrs") and self.are_namesakes(who, whom)
            )
        return kind == "sibling" and self.are_namesakes(who, whom) and is_mrs[0] != is_mrs[1] and any(is_miss)

    def _has_birth_name(self, key: str, kind: str) -> bool:
        """Of a woman, only "Miss" tells that: her last name may be a husband's, or a patronymic."""
        titles = {alias.text.split()[0].rstrip(".") for alias in self.cast[key].aliases}
        is_unwed = ("Miss" in titles or kind != "sibling") and not titles & {"Mrs", "Lady"}
        return bool(self.surname(key)) and (self.cast[key].gender != "female" or is_unwed)

    def antecedent(self, pronoun: str, before: str, subject: str | None = None) -> str | None:
        gender = PRONOUN_GENDER.get(pronoun)
        fitting = {key for key in (subject, *MARK.findall(before)) if key and self.cast[key].gender == gender}
        return fitting.pop() if len(fitting) == 1 else None

    def owner(self, sentence: Sentence, possessive: str, before: str) -> str | None:
        if named := MARK.match(possessive):
            return named[1]
        if (pronoun := possessive.lower()) == "my":
            if not sentence.spoken:
                return self.annotated.narrator_at(sentence.start)
            return None if self._is_guessed(sentence, sentence.owner) else sentence.owner
        if pronoun == "your":
            listener = sentence.listeners[0] if len(sentence.listeners) == 1 else None
            return None if self._is_guessed(sentence, listener) else listener
        return self.antecedent(pronoun, before, None if sentence.spoken else sentence.owner)

    def _is_guessed(self, sentence: Sentence, key: str | None) -> bool:
        """Whether an onlooker has a part in a line with no tag or name to show it."""
        line = around(self.annotated.dialogue.lines, sentence.start)
        is_shown = key in sentence.named or (key == sentence.owner and line and line.method != "context")
        return key == self.annotated.onlooker_at(sentence.start) and not is_shown

    def marked(self, sentence: Sentence) -> str:
        text = straight_quotes(sentence.text).replace("<", "(").replace(">", ")")
        for each in reversed(self.annotated.mentions(sentence)):
            if not HAS_TIE.search(self.annotated.text[each.start : each.end]):  # "Aunt Polly", "my father"
                start, end = each.start - sentence.start, each.end - sentence.start
                text = f"{text[:start]}<{each.character_id}>{text[end:]}"
        return plain(text)
