"""Notice a text that is not in English."""

import re

# Frequent in any English prose, and rare as words of other languages.
ENGLISH = re.compile(
    r"\b(?:the|and|of|to|that|it|with|you|she|his|had|said|not|is|were|they)\b", re.IGNORECASE
)
LEAST_SHARE = 0.07  # of words; English novels have about 0.2
SAMPLE = 60_000
LEAST_LETTERS = 200


def language_warning(text: str) -> str | None:
    start = max(0, (len(text) - SAMPLE) // 2)
    sample = text[start : start + SAMPLE]
    letters = sum(map(str.isalpha, sample))
    words = max(len(sample.split()), letters / 6)  # some scripts leave no spaces
    if letters < LEAST_LETTERS or len(ENGLISH.findall(sample)) >= LEAST_SHARE * words:
        return None
    return (
        "The text does not seem to be in English. Chapter headings, the cast, speakers, "
        "speech patterns and search will be unreliable; --heading can mend the chapters."
    )
