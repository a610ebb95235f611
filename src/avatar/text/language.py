"""Tells which language a message or a book is in."""

import io
import re
from contextlib import suppress
from functools import cache
from typing import Any

from avatar.files import replace_file
from avatar.hub import cache_folder
from avatar.schemas.errors import AvatarError

ENGLISH = "English"
LANGUAGES = {
    "en": ENGLISH, "ar": "Arabic", "bn": "Bengali", "cs": "Czech", "de": "German", "el": "Greek",
    "es": "Spanish", "fa": "Persian", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "ta": "Tamil", "th": "Thai",
    "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
MARGIN = 15.0  # log-odds. A few words of English often look a little more like something else.
BOOKS_MARGIN = 3.0  # for a message in the language of the book
TEXT_MARGIN, LEAST_LETTERS = 100.0, 200

_NAME = re.compile(r"(?<=\s)[A-Z][\w'’-]*(?<=[a-zà-ÿ])\b")


def detect_language(text: str, book: str = "en") -> str:
    """English, unless another language is much likelier, or the `book`'s is likelier at all.

    Names say nothing of the language.
    """
    text = _NAME.sub("", text[:1000])
    ranked = _identifier(frozenset([*LANGUAGES, book])).rank(text)
    (code, score), scores = ranked[0], dict(ranked)
    if scores[book] > max(scores["en"] + BOOKS_MARGIN, score - MARGIN):
        return language_name(book)
    letters = [each for each in text if each.isalpha()]
    has_other_script = bool(letters) and min(letters) > "ɏ"
    return language_name(code) if has_other_script or score - scores["en"] >= MARGIN else ENGLISH


def language_of(sample: str) -> str:
    """The ISO 639-1 code of a book's text. It is English unless another language is much likelier."""
    ranked = [each for each in _identifier().rank(sample) if len(each[0]) == 2]
    ranked.sort(key=lambda each: -each[1] - MARGIN * (each[0] in LANGUAGES))  # Spanish before Aragonese
    letters = [each for each in sample if each.isalpha()]
    has_other_script = 2 * sum(each > "ɏ" for each in letters) > len(letters)
    is_clear = len(letters) >= LEAST_LETTERS and ranked[0][1] - dict(ranked)["en"] >= TEXT_MARGIN
    return ranked[0][0] if has_other_script or is_clear else "en"


def language_name(code: str) -> str:
    return LANGUAGES.get(code, f"the language whose ISO code is {code}")


def other_language(code: str) -> str | None:
    """Its name, for the prompts that say nothing of English."""
    return None if code == "en" else language_name(code)


def needs_a_reading(code: str, book: str = "BOOK") -> AvatarError:
    return AvatarError(
        f"This book is in {language_name(code)}, so it has only chapters, quotations and search until a "
        "capable model reads it. That adds the cast, speakers, recaps, profiles and chat.",
        hint=f"Run `avatar ingest {book}` with --llm MODEL (see `avatar models`) or --reading FILE.",
    )


def is_language(code: str) -> bool:
    return code in LANGUAGES or code in _identifier().nb_classes


@cache
def _identifier(languages: frozenset[str] = frozenset()) -> Any:
    import numpy as np
    from py3langid import __version__, langid, modelio

    # Unpacking the model takes half a second, which every chat would wait for.
    paths = [cache_folder() / f"langid-{__version__}" / f"{number}.npy" for number in range(6)]
    try:
        parts = [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
    except (OSError, ValueError, EOFError):  # never saved, or damaged
        parts = [np.asarray(each) for each in modelio.load_model(langid.MODEL_DIR / langid.MODEL_FILE)]
        with suppress(OSError):
            for path, part in zip(paths, parts, strict=True):
                np.save(buffer := io.BytesIO(), part)
                replace_file(path, buffer.getvalue())
    weights, priors, codes, moves, rows, outputs = parts
    identifier = langid.LanguageIdentifier(
        weights, priors, codes.tolist(), moves, outputs, tk_row=rows.tolist()
    )
    if languages:
        identifier.set_languages(sorted(languages))
    return identifier
