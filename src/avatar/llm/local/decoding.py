"""Three ways to read an engine's logits: sample text, obey a schema, weigh options."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from avatar.llm.json_schemas import closed, rewrite
from avatar.llm.local.engines import Engine, Logits
from avatar.schemas.errors import ModelError
from avatar.schemas.model import SENTENCE

TEMPERATURE = 0.3
MIN_P = 0.12  # of the likeliest token's probability
FREQUENCY_PENALTY = 0.25
JSON_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# A small model invents in its trailing clauses, so a late comma ends the sentence too.
_LETTER = r'([^.,;"\\\x00-\x1f]|(Mr|Mrs|Dr|St| [A-Z])\.)'
ONE_SENTENCE = rf"^(({_LETTER}|,){{0,129}}\.|({_LETTER}|,){{130}}{_LETTER}{{0,120}}[.,;]|)$"


def softmax(logits: Logits) -> Logits:
    weights = np.exp(logits - logits.max())
    return np.asarray(weights / weights.sum())


def sample(engine: Engine, prompt: list[int], seed: int, banned: Sequence[int] = ()) -> Iterator[int]:
    """Tokens without end, by min-p sampling with a frequency penalty."""
    random = np.random.default_rng(seed)
    written: list[int] = []
    while True:
        logits = engine.logits(prompt + written)
        logits[list(banned)] = -np.inf
        for token, count in Counter(written[-64:]).items():
            logits[token] -= FREQUENCY_PENALTY * min(count, 4)
        likely = np.flatnonzero(logits >= logits.max() + np.log(MIN_P))
        written.append(int(random.choice(likely, p=softmax(logits[likely] / TEMPERATURE))))
        yield written[-1]


class JsonDecoder:
    """Writes the likeliest JSON that fits a schema, a token at a time."""

    def __init__(self, vocabulary: Any, prompt: list[int], schema: type[BaseModel], limit: int) -> None:
        from llguidance import LLMatcher

        held = rewrite(closed(schema), _one_sentence)
        grammar = LLMatcher.grammar_from_json_schema(held, defaults=JSON_LAYOUT)  # type: ignore[arg-type]
        self.matcher = LLMatcher(vocabulary, grammar, log_level=0)
        self.prompt, self.limit, self.size = prompt, limit, vocabulary.vocab_size
        self.written: list[int] = []
        self._write([])

    @property
    def tokens(self) -> list[int]:
        return self.prompt + self.written

    @property
    def is_done(self) -> bool:
        return self.matcher.is_stopped() or len(self.written) >= self.limit

    def step(self, logits: Logits) -> None:
        logits = logits[: self.size]
        allowed = np.frombuffer(self.matcher.compute_logit_bias(), np.uint8)[: len(logits)] > 0
        self._write([int(np.argmax(np.where(allowed, logits, -np.inf)))])

    def _write(self, tokens: list[int]) -> None:
        """These, and whatever the schema then forces."""
        self.matcher.consume_tokens(tokens)
        forced = self.matcher.compute_ff_tokens()
        self.matcher.consume_tokens(forced)
        self.written += tokens + forced
        if self.matcher.is_error():
            raise ModelError(
                f"The embedded model cannot follow this schema: {self.matcher.get_error()[:200]}"
            )


def _one_sentence(field: dict[str, Any]) -> dict[str, Any]:
    """A `Sentence` is held to one, since a small model runs on."""
    return {"type": "string", "pattern": ONE_SENTENCE} if field.get("description") == SENTENCE else field


def weigh(engine: Engine, answers: Sequence[list[int]]) -> list[float]:
    """A probability for each whole token sequence, reading only where the sequences part."""
    shares = [0.0] * len(answers)

    def share_out(members: list[int], depth: int, share: float) -> None:
        branches: dict[int, list[int]] = defaultdict(list)
        if len({tuple(answers[member]) for member in members}) == 1 or share < 1e-3:
            for member in members:
                shares[member] = share / len(members)
            return
        while len({answers[member][depth] for member in members}) == 1:
            depth += 1
        for member in members:
            branches[answers[member][depth]].append(member)
        odds = softmax(engine.logits(answers[members[0]][:depth])[list(branches)])
        for group, chance in zip(branches.values(), odds, strict=True):
            share_out(group, depth + 1, share * float(chance))

    share_out(list(range(len(answers))), 0, 1.0)
    return shares
