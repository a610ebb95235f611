"""Tells which language a message is in."""

import re
from functools import cache
from typing import Any

ENGLISH = "English"
LANGUAGES = {
    "en": ENGLISH, "ar": "Arabic", "bn": "Bengali", "cs": "Czech", "de": "German", "el": "Greek",
    "es": "Spanish", "fa": "Persian", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "ta": "Tamil", "th": "Thai",
    "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
MARGIN = 15.0  # log-odds. A few words of English often look a little more like something else.

_NAME = re.compile(r"(?<=\s)[A-Z][\w'’-]*(?<=[a-zà-ÿ])\b")


def detect_language(text: str) -> str:
    """English, unless another language is much likelier. Names say nothing of the language."""
    text = _NAME.sub("", text[:1000])
    ranked = _identifier().rank(text)
    code, score = ranked[0]
    letters = [each for each in text if each.isalpha()]
    has_other_script = bool(letters) and min(letters) > "ɏ"
    return LANGUAGES[code] if has_other_script or score - dict(ranked)["en"] >= MARGIN else ENGLISH


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(list(LANGUAGES))
    return identifier
