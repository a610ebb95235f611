"""Reads ties off the grammar of a sentence, the book's or the model's: "her sister Ada"."""

import re
from collections.abc import Callable, Iterator

from avatar.extractors.notes.people import MARK, ids_in
from avatar.extractors.ties.kinds import KIND_OF, KINDS

TIE = "|".join(sorted(KIND_OF, key=len, reverse=True))
_NUMBERS = "only|second|two|three|four|five|new|poor"
ADJECTIVES = rf"(?:(?:own|dear|old|good|intimate|close|elder|younger|little|young|{_NUMBERS}|\w+est) )*"
_MUTUAL = "sister|brother|sibling|cousin|friend|lover|colleague"
_ONE = r"<[^<> ]+>"
_ANOTHER = rf"{_ONE}(?!'s)"
_MANY = rf"{_ANOTHER}(?:(?:, {_ANOTHER})*,? and {_ANOTHER})?"
OWNER = rf"(?P<owner>{_ONE}'s?|\b(?:[Mm]y|[Yy]our|[Hh]is|[Hh]er))"
_WORD = rf"{ADJECTIVES}(?P<word>{TIE})"
_IS = r"(?:,? who)? (?:is|was)"

_PATTERNS = [
    rf"{OWNER} {_WORD}(?: and \w+)? (?P<who>{_ANOTHER})",
    rf"{OWNER} {_WORD}(?: and \w+)?(?:,| is| was| named| called) (?P<who>{_ANOTHER})(?=[,.;:]|$)",
    rf"{OWNER} {_WORD}s(?:,| are| were)? (?P<who>{_MANY})",
    rf"(?P<who>{_ONE}){_IS} {OWNER} {_WORD}\b(?!['-])",
    rf"(?P<who>{_ONE}), {OWNER} {_WORD}(?=[,.;]|$)",
    rf"(?P<who>{_MANY})(?:,| are| were) {OWNER} {_WORD}s\b(?!')",
    rf"(?P<who>{_ONE})(?:,|{_IS}) (?:the |an? )?{_WORD} (?:of|to) (?P<owner>{_MANY})",
    rf"(?P<who>{_MANY}) (?:are|were) (?:the )?{_WORD}s (?:of|to) (?P<owner>{_MANY})",
    rf"(?P<owner>{_ONE}) has an? {_WORD},? (?:named |called )?(?P<who>{_ANOTHER})",
    rf"(?P<who>{_ONE}) and (?P<owner>{_ONE}) (?:are|were) {ADJECTIVES}(?P<word>{_MUTUAL})s(?! \w+ <)",
]
_STATED = [re.compile(each) for each in _PATTERNS]
_WEDS = rf" (?:is|was) married to | (?:has |had )?married | and (?={_ONE} (?:are|were) married)"
_PROVES = r"(?:is|was|prove[sd]|turn(?:s|ed) out) (?:really|actually|in fact|(?:revealed )?to be|revealed as)"
_POSES = r"(?:disguis\w+(?: \w+self)?|pos\w+|masquerad\w+) as|pretend\w+ to be|impersonat\w+"
_MARRIED = re.compile(rf"({_ONE})(?:{_WEDS})({_ANOTHER})")
_NOUN = r"\b(?:[Tt]he|[Aa]n?)(?: [a-z-]+){1,3}?"
_SOMEONE = rf"{_ANOTHER}|{_NOUN}(?: (?:in|of|with) {_NOUN})?"
_GAP = r"(?:(?!\b(?:the|an?|that)\b)[^<>]){0,40}?"  # with nobody else in it
_UNMASKED = re.compile(rf"({_SOMEONE})(?:,? who)? {_PROVES} (?:the \w+ )?({_ANOTHER})")
_POSER = rf"({_ANOTHER}{_GAP}|{_SOMEONE})(?:,? who|,)?(?: is| was| ha[ds])?"
_DISGUISED = re.compile(rf"{_POSER} (?:{_POSES}) (?:an? \w+ named )?({_ANOTHER})")
_UNREAL = re.compile(r"\b(?:[Ii]f|would|should|might|will|shall|suppos\w+|hop\w+|wish\w*)\b|\?")

Owner = Callable[[str, str], str | None]  # from a possessive and the marked text before it, an id


def stated_ties(marked: str, owner_of: Owner) -> Iterator[tuple[str, str, str]]:
    """Who is what of whom, as (id, word, id). `marked` has `<id>` for each name."""
    for pattern in _STATED:
        for found in pattern.finditer(marked):
            if KIND_OF[found["word"]] == "spouse" and _UNREAL.search(marked):
                continue
            before = marked[: found.start()]
            owners = ids_in(found["owner"]) or [owner_of(found["owner"].lower(), before) or ""]
            yield from ((who, found["word"], whom) for who in ids_in(found["who"]) for whom in owners if whom)
    if not _UNREAL.search(marked):
        yield from ((one[1:-1], "spouse", other[1:-1]) for one, other in _MARRIED.findall(marked))


def stated_aliases(marked: str) -> list[tuple[str, str]]:
    """A false name, and whose it is. Each is `<id>` or a description: "the beggar turns out to be Owen"."""
    return [*_UNMASKED.findall(marked), *((alias, person) for person, alias in _DISGUISED.findall(marked))]


def is_spoken_of(kind: str, text: str) -> bool:
    """Whether a text has any word for a kind of tie, or for its converse."""
    words = (*KINDS[kind].words, *KINDS[KINDS[kind].converse].words, *["marri"] * (kind == "spouse"))
    return bool(re.search(rf"\b(?:{'|'.join(words)})", MARK.sub("", text), re.IGNORECASE))
