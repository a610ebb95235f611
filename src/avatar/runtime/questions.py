"""Answers a reader's question about the book so far, in no one's voice."""

from dataclasses import dataclass

from pydantic import BaseModel

from avatar.llm.base import Backend
from avatar.runtime.danger import assess
from avatar.runtime.guard import Guard
from avatar.runtime.notices import notices_in
from avatar.runtime.prompt import passage_words
from avatar.runtime.record import TurnRecord
from avatar.runtime.translation import from_the_book, read_language, translate_for
from avatar.runtime.understand import LONGEST_QUERY
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import Message, Question
from avatar.schemas.story import Evidence
from avatar.store.search import Search
from avatar.store.users.secrets import mask_secrets
from avatar.story.retrieval import Retriever
from avatar.story.view import View
from avatar.templates import render
from avatar.text.language import ENGLISH, detect_language, other_language
from avatar.text.prose import tidy_message

LEAST_WORDS = 380  # of passages; there is no persona or history to leave room for
LEAST_TOLD = 0.5


@dataclass(frozen=True)
class Answer:
    text: str  # the model's words; empty if the book has not told
    sources: list[Evidence]
    notice: str = ""  # Avatar's own words


class Reply(BaseModel):
    answer: str


def answer_question(view: View, question: str, model: Backend | None, language: str | None = None) -> Answer:
    question = mask_secrets(tidy_message(question))
    if not question or len(question) > 4 * LONGEST_QUERY:
        raise AvatarError(f"Give a question of up to {4 * LONGEST_QUERY:,} characters.")
    if model is None:
        raise AvatarError("An answer needs a model.", hint="--llm is none. `avatar search` needs none.")
    model.check()
    model.start_loading()
    books, asked_in = view.story.language_name, detect_language(question, view.story.language)
    record = TurnRecord(message=question, language=read_language(language) or asked_in)
    notices, search = notices_in(record.language), Search(view.story.files)
    if assess(question, model, foreign=asked_in != ENGLISH) == "danger":
        return Answer("", [], notices["distress"])
    query = question if asked_in == books else translate_for(view, model, [question])[0]
    guard = Guard(view, search, "", off=["voice"])
    words = max(LEAST_WORDS, passage_words(model))
    record.passages = passages = Retriever(view, search, None).find(query, words, view.mentioned(query)[:2])
    if view.position < view.story.end and books == ENGLISH:
        recalled = " ".join(each.shown for each in passages)
        record.later_words = guard.spoilers.later_answer(query, recalled, is_of_future=False)
    context = render(
        __file__, "passages", passages=passages, question=" ".join(dict.fromkeys([question, query]))
    )
    told = Question(render(__file__, "is_told"), ("Yes", "No"))
    if passages and model.choose(context, [told])[0][0] >= LEAST_TOLD:
        # It is written in the book's language, so that it can be compared with the book.
        request = render(__file__, "answer", language=other_language(view.story.language))
        record.prompt = [Message("user", f"{context}\n\n{request}")]
        written = model.generate_json(
            record.prompt, Reply, max_tokens=160 if books == ENGLISH else 480
        ).answer
        text = "".join(guard.checked([written], record.model_copy(update={"language": books}))).strip()
        if text:
            if record.language != books:
                [text] = from_the_book(model, [text], record.language, view.story.files)
            return Answer(text, [each.source for each in passages])
    return Answer("", [], notices["not_told"])
