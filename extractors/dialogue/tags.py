"""Reads the tag on either side of a quotation: "said Ada", "he turned and asked"."""

from dataclasses import dataclass
from typing import Literal

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.references import Finder, Reference
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens

LONGEST_LEAD = 120  # tokens of a sentence that leads into a speech
BEFORE_ANOTHER = frozenset(["to", "at", "with", "of", "and", "which", "that", "from"])


@dataclass(frozen=True, slots=True)
class Tag:
    """A loose tag is a sentence that leads into the speech, whose subject may be somebody else."""

    subject: Reference
    verb: str
    place: Literal["after", "before", "loose"]
    listener: Reference | None = None


def tag_after(tokens: Tokens, finder: Finder, quoted: range) -> Tag | None:
    lower = tokens.lower
    at = quoted.stop + 1
    if tokens.quote[at] != NARRATION or tokens.paragraph[at] != tokens.paragraph[quoted.stop]:
        return None
    while lower[at] in (",", ";", "—", "(") and at - quoted.stop < 3:
        at += 1
    if lower[at] in ("and", "but", "when", "while", "then", "whereupon"):
        return None
    ending = lower[quoted.stop - 1]
    attached = ending in ",;" or tokens.words[at][0].islower()
    if ending == "." and not attached and at not in finder.at:
        return None
    verb = ""
    for word in range(at, at + 6):
        subject = finder.at.get(word)
        owns_a_thing = subject and subject.role == "owner" and subject.stop not in finder.at
        if subject and owns_a_thing and subject.kind == "name" and attached:
            return Tag(subject, verb, "after" if verb else "loose")  # "was Ada's answer", not "Ada's niece"
        if subject and lower[subject.stop - 1 : subject.stop + 1] == ["voice", "of"]:
            subject = finder.at.get(subject.stop + 1, subject)
        if subject and subject.role != "owner":
            return _finish_tag(tokens, finder, subject, verb, attached, ending)
        if not tokens.is_word(word) or (verb and lower[word] in BEFORE_ANOTHER):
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
    complete = lower[at] in ("said", "replied", "answered", "asked") and lower[at + 1] in ".;"
    is_aloud = speaks and ending != "." and lower[at] not in lex.THOUGHT_VERBS | {"began", "laughed"}
    if attached or complete or is_aloud:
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


def tag_before(tokens: Tokens, finder: Finder, quoted: range) -> Tag | None:
    lower = tokens.lower
    end = quoted.start - 2
    if tokens.quote[end] != NARRATION or lower[end] == EDGE or lower[end] in ".?!":
        return None
    if tokens.chapter(end) != tokens.chapter(quoted.start):
        return None
    start = end
    while not tokens.opens_sentence(start) and end - start < LONGEST_LEAD:
        start -= 1
    found_before = finder.within(start, end + 1)
    if found_before and found_before[-1].stop >= end - 1 and _is_sender(tokens, found_before[-1], quoted):
        return Tag(found_before[-1], "", "before")
    subjects = [found for found in found_before if found.role == "subject"]
    verbs = [at for at in range(start, end + 1) if lower[at] in lex.SPEECH_VERBS]
    verb = verbs[-1] if verbs else end + 1
    inverted = finder.at.get(verb + 1)
    if inverted and lower[verb] == "said" and lower[verb - 1] in (EDGE, ",", "then"):
        return Tag(inverted, "said", "before")
    owner = finder.at.get(verb - 2) if lower[verb - 1] == "s" else finder.at.get(verb - 1)
    if verbs and owner and owner.role == "owner":
        return Tag(owner, lower[verb], "before")  # "by Ada's saying"
    subjects = [found for found in subjects if found.first < verb]
    if not subjects:
        return None
    listener = _listener(tokens, finder, verb + 1) if verbs else None
    between = lower[subjects[-1].stop : verb]
    if verbs and end - verb < 14 and all(word in lex.AUXILIARIES or lex.is_adverb(word) for word in between):
        return Tag(subjects[-1], lower[verb], "before", listener)
    subject = _main_subject(tokens, subjects, verb)
    sure = bool(verbs) and end - verb < 8 and len(subjects) == 1
    return Tag(subject, lower[verb] if verbs else "", "before" if sure else "loose", listener)


def _is_sender(tokens: Tokens, person: Reference, quoted: range) -> bool:
    """ "This letter from Ada:", before a quotation of several paragraphs."""
    is_from = "from" in tokens.lower[person.first - 3 : person.first]
    return is_from and person.kind != "pronoun" and tokens.quotes[tokens.quote[quoted.start]].runs_on


def tag_of_label(tokens: Tokens, finder: Finder, quoted: range) -> Tag | None:
    first = tokens.paragraph_ranges[tokens.paragraph[quoted.start]].start
    return Tag(finder.at[first], "said", "before") if first in finder.at else None


def signature(tokens: Tokens, finder: Finder, quoted: range) -> Tag | None:
    """A paragraph of a letter that is one name and a full stop."""
    name = finder.at.get(quoted.start)
    if not name or name.kind != "name" or tokens.lower[name.stop : quoted.stop] not in ([], ["."]):
        return None
    name.role = "self"
    return Tag(name, "", "after")


def _main_subject(tokens: Tokens, subjects: list[Reference], verb: int) -> Reference:
    """The subject still waiting for its verb ("Ada, rising, said"), else that of the last main clause."""
    lower = tokens.lower
    if lower[verb - 1] != "and":
        for subject in reversed(subjects):
            is_object = lower[subject.first - 1] in lex.PREPOSITIONS - {"by"}
            if lower[subject.stop] in (",", "who") and not is_object:
                return subject
    main = None
    for index, subject in enumerate(subjects):
        before = lower[subject.first - 1]
        listed = index > 0 and subjects[index - 1].stop + 1 == subject.first and before == "and"
        takes_over = main is None or before in (";", "and", "but", "then", "while")
        if before not in lex.SUBORDINATORS and not listed and takes_over:
            main = subject if before != "when" or index else None
        elif before == "when" and index:
            main = subject
    return main or subjects[-1]
