"""A recap as the reader gets it: retold by their own model if that is capable, and in their language."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from avatar.console import warn
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.llm.select import default_name, select_model
from avatar.runtime.translation import in_language, read_language
from avatar.schemas.errors import ModelError, UnusableAnswerError
from avatar.schemas.model import Message, is_capable
from avatar.story.marks import read_position
from avatar.story.recap import Episode, recap, recap_within
from avatar.story.view import View
from avatar.templates import render
from avatar.text.language import other_language
from avatar.text.prose import count_words

MATERIAL = 5  # times the words asked for, and
LEAST_MATERIAL = 1500  # words
TOKENS_A_WORD = 4  # ample in any language
LEEWAY = 1.35  # times the words asked for


class Paragraph(BaseModel):
    last_chapter: int
    text: str


class WrittenRecap(BaseModel):
    paragraphs: list[Paragraph]


def tell_recap(
    view: View, since: int | str, words: int, language: str | None, llm: str | Backend | None
) -> list[Episode]:
    """With no `llm`, the saved choice. The embedded model is loaded only to translate."""
    language, first = read_language(language), read_position(since, view.story.chapters)
    episodes = recap(view, first, words)
    model = llm if isinstance(llm, Backend) else select_model(llm or default_name("none"))
    try:
        if model and first < view.position and not model.name.startswith("local:") and is_capable(model):
            episodes = _retold(view, first, episodes, model)
    except ModelError as error:
        warn(f"This recap is put together from the reading, since the model wrote none. {error}")
    parts = [each.text.split("\n\n") for each in episodes]
    texts = iter(in_language(view.story.files, [text for each in parts for text in each], language, llm))
    return [
        replace(episode, text="\n\n".join(next(texts) for _ in part))
        for episode, part in zip(episodes, parts, strict=True)
    ]


def _retold(view: View, since: int, episodes: Sequence[Episode], model: Backend) -> list[Episode]:
    """At the length of `episodes`. The book's own words at a mark stay as they are."""
    words = sum(count_words(each.text) for each in episodes if each.chapter <= view.position)
    material = recap_within(
        view, since, max(LEAST_MATERIAL, MATERIAL * words), model.budget - 500, model.count_tokens
    )
    if not material or words > model.reply_tokens // 2:
        return list(episodes)
    values = {"language": other_language(view.story.language), "is_part": since > 0}
    prompt = render(__file__, "recap", episodes=material, words=words, **values)
    room = min(model.reply_tokens, 200 + TOKENS_A_WORD * words)
    written = CachedModel(model, view.story.files.answers).generate_json(
        [Message("user", prompt)], WrittenRecap, max_tokens=room
    )
    text = " ".join(each.text for each in written.paragraphs)
    if view.later_people(text, prompt):
        raise UnusableAnswerError("Its own named someone who is still to come.")
    if not words / LEEWAY**2 <= count_words(text) <= words * LEEWAY:
        raise UnusableAnswerError(f"Its own had {count_words(text)} words.")
    retold, done = [], since
    for each in written.paragraphs:
        last = min(max(each.last_chapter, done, since + 1), view.position)
        evidence = [
            one for told in material if min(done, last - 1) < told.chapter <= last for one in told.evidence
        ]
        retold.append(Episode(done := last, " ".join(each.text.split()), evidence, stands_alone=True))
    return [*retold, *(each for each in episodes if each.chapter > view.position)]
