"""Keeps a model's answers on disk, so that no finished call is ever made twice."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, TypeVar

from avatar.files import replace_file
from avatar.schemas.model import LanguageModel, Message, Parsed, Question, Request

Answer = TypeVar("Answer")

ANSWERS_VERSION = 1


class CachedModel:
    """A `LanguageModel` that looks in `folder` before it asks `model`."""

    def __init__(self, model: LanguageModel, folder: Path) -> None:
        self.model = model
        self.folder = folder
        self.name, self.usage, self.concurrency = model.name, model.usage, model.concurrency
        self.context, self.budget, self.reply_tokens = model.context, model.budget, model.reply_tokens
        self.is_small = model.is_small

    def count_tokens(self, text: str) -> int:
        return self.model.count_tokens(text)

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        return self.model.stream(messages, max_tokens=max_tokens)

    def generate_json(self, messages: Sequence[Message], schema: type[Parsed], *, max_tokens: int) -> Parsed:
        return self._answer(
            _asked(messages, schema),
            ask=lambda: self.model.generate_json(messages, schema, max_tokens=max_tokens).model_dump(
                mode="json"
            ),
            read=schema.model_validate,
        )

    def generate_json_each(self, requests: Sequence[Request[Parsed]]) -> Iterator[tuple[int, Parsed | None]]:
        paths = [self._path(_asked(request.messages, request.schema)) for request in requests]
        waiting = []
        for number, request in enumerate(requests):
            try:
                saved = request.schema.model_validate_json(paths[number].read_bytes())
            except (FileNotFoundError, ValueError):
                waiting.append(number)
            else:
                yield number, saved
        for place, answer in (
            self.model.generate_json_each([requests[each] for each in waiting]) if waiting else ()
        ):
            if answer:
                replace_file(paths[waiting[place]], answer.model_dump_json())
            yield waiting[place], answer

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        return self._answer(
            [context, [astuple(question) for question in questions]],
            ask=lambda: self.model.choose(context, questions),
            read=lambda rows: [[float(share) for share in row] for row in rows],
        )

    def _path(self, request: object) -> Path:
        key = hashlib.sha256(json.dumps([ANSWERS_VERSION, self.name, request]).encode()).hexdigest()
        return self.folder / f"{key[:32]}.json"

    def _answer(self, request: object, ask: Callable[[], object], read: Callable[[Any], Answer]) -> Answer:
        path = self._path(request)
        try:
            return read(json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):  # never asked, or the file is damaged
            answer = ask()
        replace_file(path, json.dumps(answer))
        return read(answer)


def _asked(messages: Sequence[Message], schema: type[Parsed]) -> object:
    return [[astuple(message) for message in messages], schema.model_json_schema()]
