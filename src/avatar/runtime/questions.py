"""Answers a reader's question about the book so far, in no one's voice."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from avatar.llm.base import Backend
from avatar.runtime.danger import assess
from avatar.runtime.guard import Guard
from avatar.runtime.notices import notices_in
from avatar.runtime.prompt import passage_words
from avatar.runtime.record import TurnRecord
from avatar.runtime.translation import from_the_book, read_language, translate_for
from avatar.runtime.understand import LONGEST_QUERY
from avatar.schemas.errors import AvatarError, UnusableAnswerError
from avatar.schemas.model import Message, Question, is_capable
from avatar.schemas.story import Evidence
from avatar.store.classifier import OTHER, classifier
from avatar.store.search import Search
from avatar.store.users.secrets import mask_secrets
from avatar.story.chapter_references import chapters_in
from avatar.story.note_search import without_names
from avatar.story.reader_passages import passages_for
from avatar.story.recap import paragraphs, recap_of, recap_within
from avatar.story.view import View
from avatar.templates import render
from avatar.text.language import ENGLISH, detect_language, other_language
from avatar.text.prose import tidy_message

LEAST_WORDS = 380  # of passages; there is no persona or history to leave room for
STORY_WORDS = 3000  # of the story so far, for a capable model
SUMMARY_WORDS = 250
LEAST_TOLD = 0.5
MOST_EARLIER = 3  # exchanges that a follow-up may lean on
MOST_SOURCES = 8


@dataclass(frozen=True)
class Answer:
    text: str  # a model's words; empty if the book has not told
    sources: list[Evidence]  # in the story's order
    notice: str = ""  # Avatar's own words
    question: str = ""
    # For follow-ups: the exchanges before this one, and the book and offset that they stop at.
    earlier: tuple["Answer", ...] = field(default=(), repr=False)
    place: tuple[str, int] = field(default=("", 0), repr=False)


class Reply(BaseModel):
    answer: str


class CitedReply(Reply):
    passages: list[int] = []


class Reworded(BaseModel):
    question: str


def answer_question(
    view: View, question: str, model: Backend | None, language: str | None = None, after: Answer | None = None
) -> Answer:
    """It follows up `after`, unless that was given further on, or of another book."""
    question = mask_secrets(tidy_message(question))
    if not question or len(question) > 4 * LONGEST_QUERY:
        raise AvatarError(f"Give a question of up to {4 * LONGEST_QUERY:,} characters.")
    if model is None:
        raise AvatarError("An answer needs a model.", hint="--llm is none. `avatar search` needs none.")
    model.check()
    model.start_loading()
    place, earlier = (view.story.files.id, view.read_to), list[Answer]()
    if after and after.place[0] == place[0] and after.place <= place:
        earlier = [*after.earlier, replace(after, earlier=())][-MOST_EARLIER:]
    asked_in = detect_language(question, view.story.language)
    language = read_language(language) or asked_in
    if assess(question, model, foreign=asked_in != ENGLISH) == "danger":
        return Answer("", [], notices_in(language)["distress"])
    question = _standing_alone(view, question, earlier, model) if earlier else question
    answer = _answer(view, question, asked_in, earlier, model, notices_in(language))
    if answer.text and language != view.story.language_name:
        translated = from_the_book(model, answer.text.split("\n\n"), language, view.story.files)
        answer = replace(answer, text="\n\n".join(translated))
    return replace(answer, question=question, earlier=tuple(earlier), place=place)


def _standing_alone(view: View, question: str, earlier: Sequence[Answer], model: Backend) -> str:
    prompt = render(__file__, "follow_up", earlier=earlier, question=question)
    with suppress(UnusableAnswerError):
        room = 100 + 2 * model.count_tokens(question)
        alone = model.generate_json([Message("user", prompt)], Reworded, max_tokens=room).question.strip()
        if alone and not view.later_people(alone, prompt):
            return alone
    return question


def _answer(
    view: View,
    question: str,
    asked_in: str,
    earlier: Sequence[Answer],
    model: Backend,
    notices: dict[str, str],
) -> Answer:
    """In the book's language, so that it can be compared with the book."""
    story, capable = view.story, is_capable(model)
    query = question if asked_in == story.language_name else translate_for(view, model, [question])[0]
    asked_of = chapters_in(view, question) or chapters_in(view, query)
    chapters = [each for each in asked_of if 0 < each <= view.last_begun]
    unread = [each for each in asked_of if each not in chapters]
    notice = (
        notices["unread" if 0 < unread[0] <= story.end else "no_chapter"].format(chapter=unread[0])
        if unread
        else ""
    )
    if unread and not chapters:
        return Answer("", [], notice)
    kind, search = _kind(view, query), Search(story.files)
    is_broad, words = kind != OTHER, max(LEAST_WORDS, passage_words(model))
    is_overview = kind == "summary" or (is_broad and bool(view.mentioned(query)))
    passages = passages_for(view, search, query, chapters, words, is_overview=is_overview)
    # A small model would only garble what the reading has already summarised.
    if kind == "summary" and not capable and (summary := recap_of(view, chapters, SUMMARY_WORDS)):
        return Answer("\n\n".join(paragraphs(summary)), _some([each.source for each in passages]), notice)

    record = TurnRecord(message=question, language=story.language_name, passages=passages)
    guard = Guard(view, search, "", off=["voice"], model=model if capable else None)
    if view.position < story.end and story.language == "en" and not (is_overview or chapters):
        recalled = " ".join(each.shown for each in passages)
        record.later_words = guard.spoilers.later_answer(query, recalled, is_of_future=False)
    so_far = (
        recap_within(view, 0, STORY_WORDS, model.budget // 3, model.count_tokens)
        if capable and story.summaries
        else []
    )
    asked = " ".join(dict.fromkeys([question, query]))
    values = {
        "passages": passages,
        "earlier": earlier[-MOST_EARLIER if capable else -1 :],
        "is_capable": capable,
    }
    context = render(__file__, "passages", story=so_far, question=asked, **values)
    told = Question(render(__file__, "is_told"), ("Yes", "No"))
    if not (passages or so_far) or (not is_overview and model.choose(context, [told])[0][0] < LEAST_TOLD):
        return Answer("", [], notices["not_told"])
    request = render(
        __file__,
        "answer",
        language=other_language(story.language),
        is_broad=is_broad,
        most=MOST_SOURCES,
        **values,
    )
    record.prompt = [Message("user", f"{context}\n\n{request}")]
    room = model.reply_tokens if capable else (160 + 100 * is_broad) * (1 if story.language == "en" else 3)
    reply = model.generate_json(record.prompt, CitedReply if capable else Reply, max_tokens=room)
    if not (text := "".join(guard.checked([reply.answer], record)).strip()):
        return Answer("", [], notices["not_told"])
    numbers = reply.passages if isinstance(reply, CitedReply) else []
    cited = [each for number, each in enumerate(passages, 1) if number in numbers]
    return Answer(text, _some([each.source for each in cited or passages]), notice)


def _kind(view: View, query: str) -> str:
    """A label from examples/questions.toml. A summary that names somebody is about them."""
    scores = classifier(__file__, "questions", foreign=view.story.language != "en").scores(
        [without_names(view.story, query)]
    )
    if scores["summary"] + scores["broad"] <= scores[OTHER]:
        return OTHER
    return "summary" if scores["summary"] > scores["broad"] and not view.mentioned(query) else "broad"


def _some(sources: list[Evidence]) -> list[Evidence]:
    """Spread evenly, and less any that lies inside another."""
    own = [
        one
        for one in dict.fromkeys(sources)
        if not any(one != each and each.start <= one.start and one.end <= each.end for each in sources)
    ]
    count = min(len(own), MOST_SOURCES)
    return [own[step * (len(own) - 1) // max(1, count - 1)] for step in range(count)]
