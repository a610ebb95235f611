"""Speech in brackets, as web novels print a voice in the mind."""

import re

from avatar.extractors.dialogue.lexicon import SPEECH_VERBS
from avatar.extractors.dialogue.marks import Quoted

PAIRS = {"[": "]", "【": "】", "<": ">", "〈": "〉", "《": "》", "{": "}"}
LEAST_TAGGED = 2
_VERB = "|".join(sorted({*SPEECH_VERBS, "sent", "thought", "echoed", "rang", "projected", "signed"}))
TAG_AFTER = re.compile(rf",? (?:[\w’'.]+ ){{0,4}}(?:{_VERB})\b")
TAG_BEFORE = re.compile(rf"\b(?:{_VERB})(?: \w+){{0,4}}[,:] $")
ENDS = tuple(",.?!…—~")


def add_bracketed(found: list[list[Quoted]], bodies: list[str]) -> None:
    """Only in a book that says who speaks them. Elsewhere, brackets hold asides and a game's readouts."""
    for opener, closer in PAIRS.items():
        pattern = re.compile(rf"(?<!\S)\{opener}([^\{opener}\{closer}]{{2,2000}})\{closer}")
        spans = [
            (index, match, _is_tagged(match))
            for index, body in enumerate(bodies)
            if opener in body
            for match in pattern.finditer(body)
            if not any(each.start <= match.end() and match.start() <= each.end for each in found[index])
        ]
        if sum(is_tagged for *_, is_tagged in spans) >= max(LEAST_TAGGED, len(spans) / 20):
            for index, match, is_tagged in spans:
                if is_tagged or (match[1].endswith(ENDS) and ":" not in match[1]):
                    found[index] = sorted(
                        [*found[index], Quoted(*match.span(1))], key=lambda each: each.start
                    )


def _is_tagged(match: re.Match[str]) -> bool:
    is_led_in = TAG_BEFORE.search(match.string, max(0, match.start() - 80), match.start())
    is_sentence = match[1].endswith(ENDS) or match.string.startswith(",", match.end())
    return is_sentence and bool(is_led_in or TAG_AFTER.match(match.string, match.end()))
