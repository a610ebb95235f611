"""Measures the phrases that set a character apart from the rest of the cast."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.schemas.dialogue import Character
from avatar.text.prose import STOP_WORDS, WORD, any_of

LONGEST = 6  # words
LEAST_LIFT = 1.6

_CLAUSE = re.compile(r"[^,;:.!?()“”\"—«»„¿¡…。，、！？：；「」『』]+")
_CANNOT_END = any_of("""
    a, an, the, my, your, his, her, its, our, their, of, to, in, on, at, by, for, with, from, and, or,
    but, as, than, that, which, who, i, we, he, she, they, is, are, was, were, be, been, have, has, had,
    very, mr, mrs, st,  miss, dr, if, upon, into, some, any, more, most, such, this, these, no, will, would
""")
_CANNOT_OPEN = any_of(
    "the, a, an, and, or, of the, to the, in the, at the, that, which, is, was, be, been, s"
)
# Fragments that break off in mid-thought, and those that belong to the plot.
_DANGLES = re.compile(r"(?:n't|\b(?:not|cannot|what|how|so|must|made|many|(?:do|did|what) you|let it))$")
_OF_THE_PLOT = re.compile(r"your \w+$|(?:i|you) (?:came|felt|thought|go)$|told\b|know\b")
# Words of manner, as against those of the matter in hand.
_MANNER = any_of("""
    i, i'*, me, my, you, your, us, we, *ly, very, quite, rather, so, too, no, not, never, indeed, pray,
    perhaps, doubt, course, sure, all, such, how, what, dear, good, well, *n't
""")


@dataclass(frozen=True)
class Phrase:
    text: str
    uses: list[Sentence]
    lift: float
    score: float


def distinctive_phrases(annotated: AnnotatedBook, character: Character) -> list[Phrase]:
    """Best first, and none that is part of a better one."""
    uses: dict[str, list[Sentence]] = defaultdict(list)
    everyones = _phrase_counts(annotated)
    set_off: Counter[str] = Counter()
    names = {each.name.split()[-1].lower() for each in annotated.cast.values() if each.name.istitle()}
    sizes = [0, 0]
    for sentence in annotated.sentences:
        if sentence.spoken and sentence.owner:
            own = sentence.owner == character.character_id
            sizes[own] += sentence.length
            for phrase, opens in dict(_phrases(annotated, sentence.text) if own else ()).items():
                uses[phrase].append(sentence)
                set_off[phrase] += opens

    least = 2 if sizes[True] < 3000 else 3
    phrases = []
    for text, found in uses.items():
        if len(found) < 2:
            continue
        others = everyones[text] - len(found)
        scenes = len({sentence.scene for sentence in found})
        opening = set_off[text] / len(found)
        cries = sum(f"{text}!" in each.text.lower() and each.length <= LONGEST for each in found)
        is_a_cry = cries >= max(2, len(found) / 2) and opening >= 0.5
        is_rare = scenes < least or (scenes < 6 and opening < 0.3)
        if not (is_a_cry and scenes >= least - 1) and (is_rare or not _is_manner(text, opening)):
            continue
        times = lift(len(found), others, sizes)
        chapters = len({sentence.chapter for sentence in found})
        # A log-odds z-score, weighted toward longer phrases, openers, and those used all through the book.
        certainty = math.log(times) / math.sqrt(1 / scenes + 1 / (others + 0.7))
        weight = (1 + 0.15 * text.count(" ")) * (1 + 0.5 * opening) * chapters**0.25 * (1 + is_a_cry)
        if times >= LEAST_LIFT and text not in names:
            phrases.append(Phrase(text, found, times, certainty * weight))
    return _distinct(sorted(phrases, key=lambda phrase: (-phrase.score, phrase.text)))


@lru_cache(maxsize=1)
def _phrase_counts(annotated: AnnotatedBook) -> Counter[str]:
    """In how many spoken sentences each stands."""
    spoken = (each for each in annotated.sentences if each.spoken and each.owner)
    return Counter(phrase for each in spoken for phrase in dict(_phrases(annotated, each.text)))


def lift(own: int, others: int, sizes: list[int]) -> float:
    """How many times more often they use a phrase. `sizes` has the words of the others, then their own."""
    return (own / sizes[True]) / ((others + 0.5) / max(sizes[False], sizes[True], 1))


def _phrases(annotated: AnnotatedBook, text: str) -> Iterator[tuple[str, bool]]:
    """Each run of words with no name in it, and whether it opens the sentence or is a whole clause."""
    if annotated.book.language != "en":  # a particle or an ending would hide a name from the test below
        text = annotated.names.masked(text, ",")
    for number, clause in enumerate(_CLAUSE.findall(text.replace("--", "—"))):
        tokens = WORD.findall(clause.replace("’", "'"))
        for first in range(len(tokens)):
            for last in range(first, min(first + LONGEST, len(tokens))):
                word = tokens[last].split("'")[0]
                if annotated.names.is_name(word) or (last and word[0].isupper() and word != "I"):
                    break
                set_off = first == 0 and (number == 0 or last == len(tokens) - 1)
                yield " ".join(tokens[first : last + 1]).lower(), set_off


def _is_manner(phrase: str, opening: float) -> bool:
    tokens = phrase.split()
    if _DANGLES.search(phrase) or _OF_THE_PLOT.match(phrase):
        return False
    if _CANNOT_END.fullmatch(tokens[-1]) or (_CANNOT_OPEN.match(phrase) and opening < 0.8):
        return False
    if len(tokens) == 1:
        is_plain = phrase in STOP_WORDS or phrase.endswith(("'s", "'ll", "'d", "'m", "'ve", "'re"))
        return not is_plain and (opening >= 0.5 or phrase.endswith("ly"))
    if all(token in STOP_WORDS for token in tokens):
        return (len(tokens) > 2 or tokens[0] == "quite") and opening >= 0.5
    return opening >= 0.5 or bool(_MANNER.search(phrase))


def _distinct(ranked: list[Phrase]) -> list[Phrase]:
    kept: list[Phrase] = []
    for phrase in ranked[:200]:
        places = {sentence.start for sentence in phrase.uses}
        core = set(phrase.text.split()) - STOP_WORDS
        if not any(
            len(places & {use.start for use in other.uses}) > min(len(places), len(other.uses)) / 2
            or core & set(other.text.split())
            for other in kept
        ):
            kept.append(phrase)
    return kept
