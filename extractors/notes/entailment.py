"""Whether the book's words bear a note out, by a natural language inference model."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from avatar.files import replace_file
from avatar.schemas.record import Record
from avatar.store.book import digest
from avatar.store.embedding import cross_encode
from avatar.text.prose import words

MODEL = "cross-encoder/nli-deberta-v3-base"


class Verdict(Record):
    """Probabilities. What they leave is the chance that the text says nothing either way."""

    contradiction: float
    entailment: float


Infer = Callable[[str, str], Verdict]  # from a premise and a claim


def infer(premise: str, claim: str) -> Verdict:
    odds = np.exp(cross_encode(MODEL, [(premise, claim)])[0].astype(float))
    contradiction, entailment, _ = odds / odds.sum()
    return Verdict(contradiction=contradiction, entailment=entailment)


def support(infer: Infer, premise: str, claim: str) -> float:
    """The chance that the premise is for a claim rather than against it. Few passages say all of a note."""
    if " ".join(["", *words(claim), ""]) in " ".join(["", *words(premise), ""]):
        return 1.0
    verdict = infer(premise, claim)
    return verdict.entailment / (verdict.entailment + verdict.contradiction)


def cached_in(folder: Path) -> Infer:
    """So that a correction to the cast checks again only the notes that it touches."""

    def cached(premise: str, claim: str) -> Verdict:
        path = folder / f"{digest(repr([MODEL, premise, claim]))}.json"
        try:
            return Verdict.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):  # never asked, or the file is damaged
            verdict = infer(premise, claim)
        replace_file(path, verdict.model_dump_json())
        return verdict

    return cached
