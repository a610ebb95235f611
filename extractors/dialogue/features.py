"""What the text around a turn says about each candidate: tags, forms of address and narration."""

from math import log1p

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.candidates import Table, pick_candidates
from avatar.extractors.dialogue.lexicon import Gender
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.pronouns import INDEFINITE, Guess, guess_people
from avatar.extractors.dialogue.references import Finder, Reference
from avatar.extractors.dialogue.salience import note_salience
from avatar.extractors.dialogue.tags import Tag
from avatar.extractors.dialogue.tokens import EDGE, NARRATION
from avatar.extractors.dialogue.turns import SpeechTurn

LONGEST_ZONE = 150  # tokens of narration read on each side of a turn
VERB_CLASSES = {
    "reply": lex.REPLY_VERBS,
    "going on": lex.GOING_ON_VERBS,
    "thought": lex.THOUGHT_VERBS,
    "ask": {"asked", "inquired", "enquired", "demanded"},
    "repeat": {"repeated", "echoed"},
    "cry": {"cried", "exclaimed", "shouted", "called"},
}


def describe_turns(story: ParsedBook) -> Table:
    reader = _Reader(story)
    for at, turn in enumerate(story.turns):
        reader.read_tags(at, turn)
        reader.rule_out_narrator(at, turn)
        reader.read_speech(at, turn)
        reader.read_surroundings(at, turn)
    note_salience(story, reader.table, reader.guesses)
    return reader.table


class _Reader:
    def __init__(self, story: ParsedBook) -> None:
        self.story, self.tokens = story, story.tokens
        self.guesses: dict[Reference, Guess] = guess_people(story)
        self.table = pick_candidates(story, self.guesses)
        self.finder = Finder(story.references)
        self.last_words: list[set[str]] = [set(), set()]

    def _mark(self, name: str, at: int, reference: Reference) -> None:
        for person, share in self.guesses.get(reference, {reference.person: 1}).items():
            self.table.mark(name, at, person, share)

    def _mark_gender(self, name: str, at: int, gender: Gender) -> None:
        if gender == "unknown":
            return
        for person in self.table.slots[at]:
            theirs = self.story.people[person].gender
            if theirs != "unknown":
                self.table.mark(f"{name}: {'same' if theirs == gender else 'other'} gender", at, person)

    def read_tags(self, at: int, turn: SpeechTurn) -> None:
        tag = turn.tag
        if tag is None:
            return
        table, subject = self.table, tag.subject
        strength = "loose tag" if tag.place == "loose" else "tag"
        kind = "name" if subject.kind == "narrator" else subject.kind
        table.note(f"{strength}: {kind}", at)
        if strength == "tag" and kind == "name":
            for bearer in subject.options:
                table.mark("tag: sure", at, bearer)
        table.note(f"tag place: {tag.place}", at)
        self._mark(f"{strength}: {kind}", at, subject)
        self._mark_gender(strength, at, subject.gender)
        for namesake in subject.options[1:]:
            table.mark("tag: rival", at, namesake)
        for other in turn.tags:
            if other is not tag:
                self._mark("second tag", at, other.subject)
                self._mark_gender("second tag", at, other.subject.gender)
            if other.listener:
                self._mark("listener", at, other.listener)
        for name, verbs in VERB_CLASSES.items():
            if tag.verb in verbs or (tag.verb == "said" and name == "thought" and self._to_self(tag)):
                table.note(f"verb: {name}", at)
        if subject.kind == "description":
            self._read_description(at, subject)

    def rule_out_narrator(self, at: int, turn: SpeechTurn) -> None:
        """Nobody is "said he" in their own telling, though the networks often think so."""
        narrator = self.story.narrator_at(turn.first)
        if narrator and turn.sure_tag and turn.sure_tag.subject.kind == "pronoun":
            self.table.mark("ruled out", at, self.story.people.index(narrator))

    def _to_self(self, tag: Tag) -> bool:
        following = self.tokens.lower[tag.subject.stop : tag.subject.stop + 4]
        return any(word.endswith("self") for word in following)

    def _read_description(self, at: int, subject: Reference) -> None:
        determiner, head = subject.name.title, subject.name.words[-1]
        kind = "the" if determiner == "the" else "a" if determiner in INDEFINITE else "owned"
        self.table.note(f"description: {kind}", at)
        self.table.note("description: vague", at, head in lex.VAGUE_NOUNS)
        self.table.note("description: common", at, head in lex.GENERAL_NOUNS)
        self.table.note("description: kin", at, head in lex.KIN_NOUNS)
        self.table.note("description: trade", at, head not in lex.COMMON_NOUNS | lex.VAGUE_NOUNS)
        self.table.mark("description: own", at, subject.person)
        for person in self.table.slots[at]:
            if self.story.people[person].has_title_of(head):
                self.table.mark("description: fits title", at, person)

    def read_speech(self, at: int, turn: SpeechTurn) -> None:
        tokens = self.tokens
        spans = [tokens.quote_ranges[index] for index in turn.quotes]
        words = [word for span in spans for word in tokens.lower[span.start : span.stop]]
        self._read_wording(at, turn, words)
        for span in spans:
            for reference in self.finder.within(span.start, span.stop):
                self._read_spoken_name(at, reference, turn)

    def _read_wording(self, at: int, turn: SpeechTurn, words: list[str]) -> None:
        table, present = self.table, set(words)
        table.note("speech: length", at, log1p(len(words)) / 3)
        table.note("speech: parts", at, log1p(len(turn.quotes) - 1))
        table.note("speech: lower case", at, self.tokens.words[turn.first][0].islower())
        table.note("speech: opens with a dash", at, words[:1] == ["—"])
        if words and words[0] in lex.OPENERS:
            table.note(f"opens: {lex.OPENERS[words[0]]}", at)
        for mark in ("?", "!", "—"):
            table.note(f"ends: {mark}", at, words[-1:] == [mark])
        for word in ("?", "i", "you", "we", "sir"):
            table.note(f"holds: {word}", at, word in present)
        content = {word for word in present if word.isalpha() and word not in self.tokens.stop_words}
        for back, earlier in enumerate(self.last_words, 1):
            table.note(f"echo {back}", at, len(content & earlier) / (1 + min(len(content), len(earlier))))
        self.last_words = [content, self.last_words[0]]

    def _read_spoken_name(self, at: int, reference: Reference, turn: SpeechTurn) -> None:
        if reference.role == "address":
            self.table.note(f"calls: {reference.kind}", at)
            self._mark("called", at, reference)
            self._mark_gender("called", at, reference.gender)
            if reference.first - turn.first < 4:
                self._mark("called first", at, reference)
            if reference is turn.calls[-1]:
                self._mark("called last", at, reference)
            if turn.stop - turn.first <= reference.stop - reference.first + 1:
                self.table.note("calls: and no more", at)
            for namesake in reference.options[1:]:
                self.table.mark("called: rival", at, namesake)
        elif reference.role == "self":
            self._mark("introduces self", at, reference)
        else:
            is_quoted = reference.first in self.tokens.nested
            self._mark("quoted about" if is_quoted else "spoken of", at, reference)

    def read_surroundings(self, at: int, turn: SpeechTurn) -> None:
        tokens, turns, table = self.tokens, self.story.turns, self.table
        earlier = turns[at - 1].stop if at else 0
        later = turns[at + 1].first if at + 1 < len(turns) else len(tokens.words)
        opening, closing = tokens.paragraph[turn.first], tokens.paragraph[turn.stop - 1]
        own = range(tokens.paragraph_ranges[opening].start, tokens.paragraph_ranges[closing].stop)
        gap_start = tokens.paragraph_ranges[tokens.paragraph[earlier - 1]].stop if at else 0
        gap_stop = tokens.paragraph_ranges[tokens.paragraph[min(later, len(tokens.words) - 1)]].start
        new_chapter = not at or tokens.chapter(earlier - 1) != tokens.chapter(turn.first)
        table.note("new chapter", at, new_chapter)
        table.note("same paragraph", at, earlier > own.start)
        table.note("last left open", at, at > 0 and tokens.quotes[turn.quotes[0] - 1].runs_on)
        table.note("gap", at, log1p(sum(word != EDGE for word in tokens.lower[earlier : turn.first])) / 3)
        table.note("gap paragraphs", at, log1p(max(0, opening - tokens.paragraph[earlier] - 1)))
        table.note("gap ends in a colon", at, tokens.lower[turn.first - 2] in (":", ",", "—"))
        self._read_zone("lead", at, max(own.start, earlier, turn.first - LONGEST_ZONE), turn.first)
        self._read_zone("trail", at, turn.first, min(own.stop, later, turn.stop + LONGEST_ZONE))
        if gap_start < own.start:
            above = tokens.paragraph_ranges[opening - 1]
            self._read_zone("above", at, max(above.start, above.stop - LONGEST_ZONE), above.stop)
        if own.stop < gap_stop:
            below = tokens.paragraph_ranges[closing + 1]
            stop = min(below.stop, below.start + LONGEST_ZONE)
            same = [t for t in range(below.start, stop) if tokens.sentence[t] == tokens.sentence[below.start]]
            self._read_zone("below", at, below.start, below.start + len(same))

    def _read_zone(self, zone: str, at: int, first: int, stop: int) -> None:
        tokens, table = self.tokens, self.table
        words = [tokens.lower[t] for t in range(first, stop) if tokens.quote[t] == NARRATION]
        words = [word for word in words if word != EDGE]
        if not words:
            return
        table.note(f"{zone}: length", at, log1p(len(words)) / 3)
        for cue in {lex.CUES[word] for word in words[-40:] if word in lex.CUES}:
            table.note(f"{zone}: {cue}", at)
        tagged = {tag.subject for tag in self.story.turns[at].tags}
        found = [r for r in self.finder.within(first, stop) if r in self.guesses and r not in tagged]
        for reference in found:
            certainty = "name" if reference.kind == "narrator" else reference.kind
            self._mark(f"{zone}: {certainty} as {reference.role}", at, reference)
            if tokens.lower[reference.first - 1] in ("to", "at", "towards", "toward"):
                self._mark(f"{zone}: faced", at, reference)
        subjects = [reference for reference in found if reference.role == "subject"]
        if subjects:
            self._read_subjects(zone, at, subjects)
        if found:
            self._mark(f"{zone}: first of all", at, found[0])
            self._mark(f"{zone}: last of all", at, found[-1])

    def _read_subjects(self, zone: str, at: int, subjects: list[Reference]) -> None:
        tokens = self.tokens
        last_sentence = tokens.sentence[subjects[-1].first]
        main = next(subject for subject in subjects if tokens.sentence[subject.first] == last_sentence)
        for name, subject in (("first", subjects[0]), ("main", main), ("last", subjects[-1])):
            self._mark(f"{zone}: {name} subject", at, subject)
            if subject.kind == "description" and name != "first":
                kind = "new" if subject.name.title in INDEFINITE else "described"
                self.table.note(f"{zone}: subject is {kind}", at)
            if subject.kind != "name" and name != "last":
                self._mark_gender(f"{zone}: {name} subject", at, subject.gender)
        for subject in subjects[-4:]:
            predicate = tokens.lower[subject.stop : subject.stop + 5]
            predicate = predicate[: predicate.index(EDGE)] if EDGE in predicate else predicate
            cues = {lex.CUES.get(word) for word in predicate}
            if "silence" in cues or ("answering" in cues and {"no", "not", "t"} & set(predicate)):
                self._mark(f"{zone}: is silent", at, subject)
            elif lex.SPEECH_VERBS.intersection(predicate):
                self._mark(f"{zone}: speaks", at, subject)
            for cue in cues & {"listening", "arriving", "leaving", "turning"}:
                self._mark(f"{zone}: is {cue}", at, subject)
