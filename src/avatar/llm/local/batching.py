"""Decodes several answers at once. A step streams all the weights from memory, however many rows use them."""

from collections.abc import Iterable, Iterator

from avatar.llm.local.decoding import JsonDecoder
from avatar.llm.local.engines import OnnxEngine

ROWS = 6  # each takes about 0.3 GB with the default model
LEAST_TOGETHER = 3  # fewer rows are quicker one by one
MOST_PENDING = 4  # tokens; a row with more to read than this catches up alone


def decode_together(
    engine: OnnxEngine, decoders: Iterable[JsonDecoder], room: int
) -> Iterator[tuple[int, JsonDecoder]]:
    """Each decoder and its number as it finishes. Its row then goes to the next, of up to `room` tokens."""
    batch = engine.on(engine.new_caches(ROWS, room + 1))
    rows = [engine.on([cache[place : place + 1] for cache in batch.caches]) for place in range(ROWS)]
    waiting = enumerate(decoders)
    busy: dict[OnnxEngine, tuple[int, JsonDecoder]] = {}
    while True:
        for row in rows:
            if row not in busy and (entry := next(waiting, None)):
                _borrow_prefix(row, rows, entry[1].prompt)
                busy[row] = entry
        if not busy:
            return
        _step(batch, rows, {row: decoder for row, (_, decoder) in busy.items()})
        for row in [row for row, (_, decoder) in busy.items() if decoder.is_done]:
            yield busy.pop(row)


def _borrow_prefix(row: OnnxEngine, rows: list[OnnxEngine], prompt: list[int]) -> None:
    """Read the prompt, less what any row has read already: mostly the instructions."""
    source = max(rows, key=lambda each: each.shared(prompt))
    if (count := source.shared(prompt)) > row.shared(prompt):
        for cache, other in zip(row.caches, source.caches, strict=True):
            cache[:, :, :count] = other[:, :, :count]
        row.seen, row.latest = prompt[:count], None
    row.logits(prompt[:-1])


def _step(batch: OnnxEngine, rows: list[OnnxEngine], decoders: dict[OnnxEngine, JsonDecoder]) -> None:
    for row, decoder in decoders.items():
        if len(decoders) < LEAST_TOGETHER:
            decoder.step(row.logits(decoder.tokens))
        elif len(decoder.tokens) - len(row.seen) > MOST_PENDING:
            row.logits(decoder.tokens[:-1])
    if len(decoders) < LEAST_TOGETHER:
        return
    # An idle row reads a dummy token, past the end of what it keeps.
    tokens = [[decoders[row].tokens[len(row.seen)] if row in decoders else 0] for row in rows]
    for row, token, logits in zip(
        rows, tokens, batch.run(tokens, [len(row.seen) for row in rows]), strict=True
    ):
        if row in decoders:
            row.seen, row.latest = row.seen + token, None
            if len(row.seen) == len(decoders[row].tokens):
                decoders[row].step(logits)
