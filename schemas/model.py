"""What extractors and the runtime may ask of a language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

from pydantic import BaseModel, Field

Form = TypeVar("Form", bound=BaseModel)

OPENING = "One sentence, which begins: "


def sentence(opening: str) -> Any:
    """A form's field for one sentence. Back ends that can force the opening words do so."""
    return Field(description=OPENING + opening)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Question:
    """A choice. `lead` opens the answer and each option ends it: "She is" + "calm" or "tense"."""

    text: str
    options: tuple[str, ...]
    lead: str = ""


@dataclass
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


class LanguageModel(Protocol):
    name: str  # as given to --llm, with the model spelled out
    budget: int  # tokens that one prompt may hold
    concurrency: int  # calls that may be under way at once
    usage: Usage

    def count_tokens(self, text: str) -> int:
        """An estimate that errs high. It loads and sends nothing."""

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        """The reply, piece by piece. Closing the iterator stops the model."""

    def fill(self, messages: Sequence[Message], form: type[Form], *, max_tokens: int) -> Form:
        """A reply that validates as `form`."""

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        """For each question about `context`, a probability for each option."""
