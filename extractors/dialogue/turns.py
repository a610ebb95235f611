"""Reads speech tags, and groups quotations into turns."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Literal

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens

LONGEST_LEAD = 120  # tokens of a sentence that leads into a speech
LONGEST_PAUSE = 60  # tokens of narration inside one turn
TAG_RANK = {"name": 0, "narrator": 0, "description": 1, "pronoun": 2}


@dataclass(frozen=True, slots=True)
class Tag:
    """ "said Ada". A loose tag is a sentence that leads into the speech, whose subject may be another."""

    subject: Reference
    verb: str
    place: Literal["after", "before", "loose"]
    listener: Reference | None = None


@dataclass(slots=True)
class Turn:
    quotes: list[int]
    first: int  # tokens
    stop: int
    tags: list[Tag] = field(default_factory=list)
    calls: list[Reference] = field(default_factory=list)  # forms of address

    @property
    def tag(self) -> Tag | None:
        """The tag that says most."""
        return min(
            self.tags, key=lambda tag: (tag.place == "loose", TAG_RANK[tag.subject.kind]), default=None
        )


class Finder:
    """Looks references up by position."""

    def __init__(self, references: list[Reference]) -> None:
        self.references = references
        self.firsts = [reference.first for reference in references]
        self.at = {reference.first: reference for reference in references}

    def within(self, first: int, stop: int) -> list[Reference]:
        return self.references[bisect_left(self.firsts, first) : bisect_left(self.firsts, stop)]


def find_turns(tokens: Tokens, references: list[Reference]) -> list[Turn]:
    finder = Finder(references)
    turns: list[Turn] = []
    used = None
    for index, quoted in enumerate(tokens.quote_ranges):
        before, after = _tag_before(tokens, finder, quoted), _tag_after(tokens, finder, quoted)
        if before and used and before.subject is used.subject:
            before = None
        if before and before.place == "loose" and used and _same_sentence(tokens, used, quoted):
            before = None
        tags = [tag for tag in (after, before) if tag]
        if not turns or not _goes_on(tokens, turns[-1], index, tags):
            turns.append(Turn([], quoted.start, quoted.stop))
        turn = turns[-1]
        turn.quotes.append(index)
        turn.stop = quoted.stop
        turn.tags += tags[: max(0, 6 - len(turn.tags))]
        turn.calls += [found for found in finder.within(quoted.start, quoted.stop) if found.role == "address"]
        used = after
    return turns


def _same_sentence(tokens: Tokens, tag: Tag, quoted: range) -> bool:
    return tokens.sentence[tag.subject.first] == tokens.sentence[quoted.start - 2]


def _goes_on(tokens: Tokens, turn: Turn, index: int, tags: list[Tag]) -> bool:
    """Whether this quotation is more of the same speech."""
    previous, quote = tokens.quotes[index - 1], tokens.quotes[index]
    pause = tokens.quote_ranges[index].start - turn.stop
    if quote.paragraph != previous.paragraph:
        same_chapter = tokens.chapter(turn.first) == tokens.chapter(turn.stop + pause)
        joined = previous.runs_on and pause <= 1 and same_chapter
        return joined and not any(_differ(old, new) for old in turn.tags for new in tags)
    if pause > LONGEST_PAUSE:
        return False
    for tag in tags:
        if tag.verb in lex.REPLY_VERBS and pause > 1 and turn.tags:
            return False
        if any(_differ(old, tag) for old in turn.tags):
            return False
        if not turn.tags and tag.place != "after" and tag.verb not in lex.GOING_ON_VERBS:
            return False
    return True


def _differ(old: Tag, new: Tag) -> bool:
    one, other = old.subject, new.subject
    if "narrator" in (one.kind, other.kind):
        return one.kind != other.kind
    if lex.clash(one.gender, other.gender):
        return True
    if other.kind == "pronoun" or new.verb in lex.GOING_ON_VERBS:
        return False
    return one.name != other.name


def _tag_after(tokens: Tokens, finder: Finder, quoted: range) -> Tag | None:
    lower = tokens.lower
    at = quoted.stop + 1
    if tokens.quote[at] != NARRATION or tokens.paragraph[at] != tokens.paragraph[quoted.stop]:
        return None
    while lower[at] in (",", "—", "(") and at - quoted.stop < 3:
        at += 1
    ending = lower[quoted.stop - 1]
    attached = ending in ",;" or tokens.words[at][0].islower()
    if ending == "." and not attached and at not in finder.at:
        return None
    verb = ""
    for word in range(at, at + 6):
        subject = finder.at.get(word)
        if subject and subject.role == "owner" and subject.kind == "name" and attached:
            return Tag(subject, verb, "after" if verb else "loose")  # "was Ada's answer"
        if subject and subject.role != "owner":
            return _finish_tag(tokens, finder, subject, verb, attached, ending)
        if not tokens.is_word(word) or (verb and lower[word] in ("to", "at", "with", "of", "and")):
            break
        if not verb and lex.is_verb(lower[word]) and attached:
            verb = lower[word]
    return None


def _finish_tag(
    tokens: Tokens, finder: Finder, subject: Reference, verb: str, attached: bool, ending: str
) -> Tag | None:
    lower = tokens.lower
    if verb:
        if subject.kind in ("pronoun", "narrator") and subject.role != "subject":
            return None
        return Tag(subject, verb, "after", _listener(tokens, finder, subject.stop))
    at = subject.stop
    while (lower[at] in lex.AUXILIARIES - {"went"} or lex.is_adverb(lower[at])) and at - subject.stop < 3:
        at += 1
    speaks = lower[at] in lex.SPEECH_VERBS or (lower[at], lower[at + 1]) in (("went", "on"), ("put", "in"))
    if attached or (speaks and ending != "." and lower[at] not in lex.THOUGHT_VERBS | {"began", "laughed"}):
        if not attached and lower[at + 1] in ("nothing", "no", "not"):
            return None
        place: Literal["after", "loose"] = "after" if speaks or ending == "," else "loose"
        return Tag(subject, lower[at], place, _listener(tokens, finder, at + 1))
    return None


def _listener(tokens: Tokens, finder: Finder, start: int) -> Reference | None:
    """The "Clara" of "he said, turning to Clara"."""
    for found in finder.within(start, start + 9):
        if tokens.sentence[found.first] != tokens.sentence[start - 1] or found.kind == "pronoun":
            continue
        before = tokens.lower[found.first - 1 - (tokens.lower[found.first - 1] == "the")]
        if before in ("to", "at", "towards", "toward", "addressing", "told", "asked"):
            return found
    return None


def _tag_before(tokens: Tokens, finder: Finder, quoted: range) -> Tag | None:
    lower = tokens.lower
    end = quoted.start - 2
    if tokens.quote[end] != NARRATION or lower[end] == EDGE or lower[end] in ".?!":
        return None
    if tokens.chapter(end) != tokens.chapter(quoted.start):
        return None
    start = end
    while not tokens.opens_sentence(start) and end - start < LONGEST_LEAD:
        start -= 1
    subjects = [found for found in finder.within(start, end + 1) if found.role == "subject"]
    verbs = [at for at in range(start, end + 1) if lower[at] in lex.SPEECH_VERBS]
    verb = verbs[-1] if verbs else end + 1
    if (
        (inverted := finder.at.get(verb + 1))
        and lower[verb] == "said"
        and lower[verb - 1] in (EDGE, ",", "then")
    ):
        return Tag(inverted, "said", "before")
    subjects = [found for found in subjects if found.first < verb]
    if not subjects:
        return None
    listener = _listener(tokens, finder, verb + 1) if verbs else None
    between = lower[subjects[-1].stop : verb]
    if verbs and end - verb < 14 and all(word in lex.AUXILIARIES or lex.is_adverb(word) for word in between):
        return Tag(subjects[-1], lower[verb], "before", listener)
    subject = _main_subject(tokens, subjects)
    sure = bool(verbs) and end - verb < 8 and len(subjects) == 1
    return Tag(subject, lower[verb] if verbs else "", "before" if sure else "loose", listener)


def _main_subject(tokens: Tokens, subjects: list[Reference]) -> Reference:
    """The subject of the last main clause."""
    main = None
    for subject in subjects:
        before = tokens.lower[subject.first - 1]
        subordinate = before in lex.CLAUSE_OPENERS - {"and", "but", "then", "so", "yet", "whereupon"}
        if not subordinate and (main is None or before in (";", "and", "but", "then")):
            main = subject
    return main or subjects[-1]
