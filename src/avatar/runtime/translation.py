"""Translates to and from the reader's language. The model sees nothing but the words to translate."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.llm.select import select_model
from avatar.schemas.errors import AvatarError, UnusableAnswerError
from avatar.schemas.model import LanguageModel, Message, Request
from avatar.store.book import BookFiles
from avatar.story.view import View
from avatar.templates import render
from avatar.text.language import LANGUAGES, language_name

TOKENS_A_NAME = 200  # of the budget

_NAME = re.compile(r"\b(?:(?:Mrs?\.|Dr\.|Miss|Lady|Lord|Sir) )?([A-Z][^\W\d_]+)")
_LABEL = re.compile(r"\[?(N\d+)\]?")  # a model may drop the brackets


class Translation(BaseModel):
    translation: str


def read_language(given: str | None) -> str | None:
    """From a name or a code, such as Korean or ko."""
    known = LANGUAGES | {name.lower(): name for name in LANGUAGES.values()} | {"한국어": "Korean"}
    if given and given.strip().lower() not in known:
        raise AvatarError(
            f"Avatar knows no language {given!r}. Give one of: {', '.join(LANGUAGES.values())}."
        )
    return known[given.strip().lower()] if given else None


def language_code(given: str | None) -> str | None:
    return next((code for code, name in LANGUAGES.items() if name == read_language(given)), None)


def translate(
    model: LanguageModel, texts: Sequence[str], language: str, names: Sequence[str] = ()
) -> list[str]:
    """`names` give the spelling of those that the texts may have in another script."""
    system = Message("system", render(__file__, "translate", language=language, names=names))
    # Given a bare question, a small model answers it.
    asked = [Message("user", f'Translate into {language}: "{text}"') for text in texts]
    requests = [Request([system, each], Translation, 40 + len(each.content.encode())) for each in asked]
    answers = {
        number: each.translation.strip() for number, each in model.generate_json_each(requests) if each
    }
    if len(answers) < len(texts) or not all(answers.values()):
        raise UnusableAnswerError(
            f"{model.name} gave no translation. Try again.", hint="Or pick another with --llm."
        )
    return [answers[number] for number in range(len(texts))]


def translate_for(view: View, model: LanguageModel, texts: Sequence[str], language: str = "") -> list[str]:
    """Into the book's language by default, with the names met so far spelled as the book has them."""
    met = sorted(
        (each for each in view.story.cast if each.first_chapter <= view.position), key=lambda c: -c.lines
    )
    names = [view.story.names.of(each, view.position) for each in met[: model.budget // TOKENS_A_NAME]]
    return translate(model, [text.strip() for text in texts], language or view.story.language_name, names)


def from_the_book(model: LanguageModel, texts: Sequence[str], language: str, files: BookFiles) -> list[str]:
    """An English book's names stay as it spells them. A small model garbles them, so it sees only labels."""
    words = set(re.findall(r"[^\W\d_]+", files.text())) if files.manifest.language == "en" else set()
    masked = [_masked(text, words) for text in texts]
    translated = translate(model, [text for text, _ in masked], language)
    return [_unmasked(text, names) for text, (_, names) in zip(translated, masked, strict=True)]


def _masked(text: str, words: set[str]) -> tuple[str, dict[str, str]]:
    """The text with a label for each name, and the name for each label."""
    labels: dict[str, str] = {}

    def label(found: re.Match[str]) -> str:
        if found[1] not in words or found[1].lower() in words:
            return found[0]
        return f"[{labels.setdefault(found[0], f'N{len(labels) + 1}')}]"

    return _NAME.sub(label, text), {label: name for name, label in labels.items()}


def _unmasked(text: str, names: dict[str, str]) -> str:
    return _LABEL.sub(lambda found: names.get(found[1], found[0]), text)


def in_language(
    files: BookFiles, texts: Sequence[str], language: str | None, llm: str | Backend | None
) -> list[str]:
    """Translations are kept with the book, so a model is loaded only for what is new."""
    language = read_language(language)
    if not language or language == language_name(files.manifest.language):
        return list(texts)
    model = llm if isinstance(llm, Backend) else select_model(llm)
    if model is None or model.english_only:
        raise AvatarError(
            f"{language} needs a model that writes it.", hint="Use --llm local, or name another."
        )
    return from_the_book(CachedModel(model, files.answers), texts, language, files)
