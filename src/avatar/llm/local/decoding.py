"""Three ways to read an engine's logits: sample text, obey a schema, weigh options."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from avatar.llm.local.engines import Engine, Logits
from avatar.schemas.errors import ModelError
from avatar.schemas.model import OPENING

TEMPERATURE = 0.3
MIN_P = 0.12  # of the likeliest token's probability
FREQUENCY_PENALTY = 0.25
JSON_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# A small model invents in its trailing clauses, so a late comma ends the sentence too.
_LETTER = r'([^.,;"\\\x00-\x1f]|(Mr|Mrs|Dr|St)\.)'
SENTENCE_END = rf"(({_LETTER}|,){{3,44}}\.|({_LETTER}|,){{45}}{_LETTER}{{0,220}}[.,;])"


def softmax(logits: Logits) -> Logits:
    weights = np.exp(logits - logits.max())
    return np.asarray(weights / weights.sum())


def sample(engine: Engine, prompt: list[int], seed: int) -> Iterator[int]:
    """Tokens without end, by min-p sampling with a frequency penalty."""
    random = np.random.default_rng(seed)
    written: list[int] = []
    while True:
        logits = engine.logits(prompt + written)
        for token, count in Counter(written[-64:]).items():
            logits[token] -= FREQUENCY_PENALTY * min(count, 4)
        likely = np.flatnonzero(logits >= logits.max() + np.log(MIN_P))
        written.append(int(random.choice(likely, p=softmax(logits[likely] / TEMPERATURE))))
        yield written[-1]


def obey(engine: Engine, vocabulary: Any, prompt: list[int], schema: dict[str, Any], limit: int) -> list[int]:
    """The likeliest JSON that fits the schema. Tokens that the schema forces cost no step."""
    from llguidance import LLMatcher

    grammar = LLMatcher.grammar_from_json_schema(_with_openings(schema), defaults=JSON_LAYOUT)  # type: ignore[arg-type]
    matcher = LLMatcher(vocabulary, grammar, log_level=0)
    written: list[int] = []
    while not matcher.is_stopped() and len(written) < limit:
        tokens = matcher.compute_ff_tokens()
        if not tokens:
            logits = engine.logits(prompt + written)[: vocabulary.vocab_size]
            allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(logits)] > 0
            tokens = [int(np.argmax(np.where(allowed, logits, -np.inf)))]
        matcher.consume_tokens(tokens)
        written += tokens
    if matcher.is_error():
        raise ModelError(f"The embedded model cannot follow this schema: {matcher.get_error()[:200]}")
    return written


def _with_openings(schema: Any) -> Any:
    """The schema with a pattern on each `sentence` field, which forces its opening and its end."""
    if not isinstance(schema, dict):
        return schema
    description = schema.get("description")
    if isinstance(description, str) and description.startswith(OPENING):
        opening = re.sub(r"([.^$*+?()\[\]{}|\\])", r"\\\1", description.removeprefix(OPENING))
        return {"type": "string", "pattern": f"^{opening}{' ' if opening else ''}{SENTENCE_END}$"}
    return {key: _with_openings(value) for key, value in schema.items()}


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
