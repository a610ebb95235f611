"""The `local` back end."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from pydantic import BaseModel, ValidationError
from tokenizers.decoders import DecodeStream

from avatar.llm.base import Backend
from avatar.llm.local import DEFAULT_MODEL, prefix_cache
from avatar.llm.local.batching import LEAST_TOGETHER, decode_together
from avatar.llm.local.checkpoints import checkpoint_folder
from avatar.llm.local.convert import MAX_TOKENS
from avatar.llm.local.decoding import JsonDecoder, sample, weigh
from avatar.llm.local.engines import STEP, Engine, OnnxEngine
from avatar.llm.local.loading import load_engine, preload
from avatar.llm.local.tokenizer import ChatTokenizer
from avatar.llm.thinking import Thinking
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Message, Parsed, Question, Request


class LocalModel(Backend):
    context = MAX_TOKENS
    reading_speed = 35

    def __init__(self, model: str | None = None) -> None:
        super().__init__()
        self.model = model or DEFAULT_MODEL
        self.name = f"local:{self.model}"
        self.english_only = "smollm2" in self.model.lower()

    @cached_property
    def tokenizer(self) -> ChatTokenizer:
        return ChatTokenizer(checkpoint_folder(self.model))

    @cached_property
    def engine(self) -> Engine:
        return load_engine(checkpoint_folder(self.model)).fork()

    @cached_property
    def chat_engine(self) -> Engine:
        return self.engine.fork()

    def start_loading(self) -> None:
        if "engine" not in vars(self):
            preload(checkpoint_folder(self.model))

    def cache_prefix(self, messages: Sequence[Message]) -> None:
        tokens, engine = self._opening(messages), self.chat_engine
        # transformers keeps its own kind of cache, and mostly runs on a GPU, where reading is quick.
        if not isinstance(engine, OnnxEngine) or engine.shared(tokens) == len(tokens):
            return
        if not prefix_cache.restore(engine, tokens):
            self.prepare(messages)
            prefix_cache.save(engine, tokens)

    def prepare(self, messages: Sequence[Message]) -> None:
        tokens = self._opening(messages)
        for end in range(self.chat_engine.shared(tokens), len(tokens), STEP):
            if not self.stop_preparing.is_set():
                self.chat_engine.logits(tokens[: end + STEP])

    def _opening(self, messages: Sequence[Message]) -> list[int]:
        """The tokens that come before the user's next words, whatever those are."""
        one, other = (self._tokens([*messages, Message("user", each)]) for each in "AB")
        return one[: next(index for index, token in enumerate(one) if token != other[index])]

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        text = self.tokenizer.prompt(messages)
        prompt = self._encode(text)
        tokens = sample(
            self.chat_engine, prompt, seed=zlib.crc32(text.encode()), banned=self.tokenizer.thinking_tokens
        )
        decoder = DecodeStream(skip_special_tokens=True)  # holds back half a character
        written, thinking = 0, Thinking()
        try:
            for token in islice(tokens, min(max_tokens, MAX_TOKENS - len(prompt))):
                written += 1
                if token in self.tokenizer.markers:
                    return
                if piece := thinking.visible(decoder.step(self.tokenizer.backend, token) or ""):
                    yield piece
        finally:
            self.record(len(prompt), written)

    def write_json(self, messages: Sequence[Message], schema: type[BaseModel], max_tokens: int) -> str:
        decoder = self._decoder(messages, schema, max_tokens)
        with self.spending_cap.reserved(len(decoder.prompt) + decoder.limit):
            while not decoder.is_done:
                decoder.step(self.engine.logits(decoder.tokens))
        return self._written(decoder)

    def generate_json_each(self, requests: Sequence[Request[Parsed]]) -> Iterator[tuple[int, Parsed | None]]:
        if (
            not isinstance(self.engine, OnnxEngine)
            or len(requests) < LEAST_TOGETHER
            or self.spending_cap.limit
        ):
            yield from super().generate_json_each(requests)
            return
        decoders = (self._decoder(r.messages, r.schema, 2 * r.max_tokens) for r in requests)
        room = max(len(self._tokens(r.messages)) + 2 * r.max_tokens for r in requests)
        for number, decoder in decode_together(self.engine, decoders, min(room, MAX_TOKENS - 1)):
            try:
                yield number, requests[number].schema.model_validate_json(self._written(decoder))
            except ValidationError:
                yield number, None

    def _decoder(self, messages: Sequence[Message], schema: type[BaseModel], most: int) -> JsonDecoder:
        prompt = self._tokens(messages)
        return JsonDecoder(self.tokenizer.vocabulary, prompt, schema, min(most, MAX_TOKENS - len(prompt) - 1))

    def _written(self, decoder: JsonDecoder) -> str:
        self.record(len(decoder.prompt), len(decoder.written))
        return str(self.tokenizer.backend.decode(decoder.written))

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        before = self.engine.tokens_read
        with self.spending_cap.reserved(
            self.count_tokens(context + "".join({each.text for each in questions}))
        ):
            odds = [self._weigh(context, question) for question in questions]
        self.record(self.engine.tokens_read - before, len(questions))
        return odds

    def _weigh(self, context: str, question: Question) -> list[float]:
        opening = self.tokenizer.prompt([Message("user", f"{context}\n\n{question.text}".strip())])
        answers = [
            self.tokenizer.as_text(f"{question.lead} {option}.".lstrip()) for option in question.options
        ]
        return weigh(self.engine, [self._encode(opening + answer) for answer in answers])

    def _tokens(self, messages: Sequence[Message]) -> list[int]:
        return self._encode(self.tokenizer.prompt(messages))

    def _encode(self, text: str) -> list[int]:
        tokens = self.tokenizer.encode(text)
        if len(tokens) > MAX_TOKENS - 64:
            raise ModelError(
                f"The prompt has {len(tokens):,} tokens, and the embedded model reads {MAX_TOKENS:,}. "
                "Send less at once, or pick a larger model with --llm."
            )
        return tokens
