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

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"  # those trained on single sentences fail on passages
LEAST_ODDS = 2.0
BEYOND_DOUBT = 0.9  # asked of words that can be given up at little loss


class Verdict(Record):
    """Probabilities. What they leave is the chance that the text says nothing either way."""

    contradiction: float
    entailment: float


Infer = Callable[[str, str], Verdict]  # from a premise and a claim


def infer(premise: str, claim: str) -> Verdict:
    odds = np.exp(cross_encode(MODEL, [(premise, claim)])[0].astype(float))
    entailment, _, contradiction = odds / odds.sum()
    return Verdict(contradiction=contradiction, entailment=entailment)


def support(infer: Infer, premise: str, claim: str) -> float:
    """The chance that the premise entails the claim."""
    return 1.0 if _quotes(premise, claim) else infer(premise, claim).entailment


def suggests(infer: Infer, premise: str, claim: str) -> bool:
    """For a claim such as a habit, which no one passage can prove."""
    if _quotes(premise, claim):
        return True
    verdict = infer(premise, claim)
    return verdict.entailment >= LEAST_ODDS * verdict.contradiction


def _quotes(premise: str, claim: str) -> bool:
    return " ".join(["", *words(claim), ""]) in " ".join(["", *words(premise), ""])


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
