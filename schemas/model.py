"""What extractors and the runtime may ask of a language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, Field

Parsed = TypeVar("Parsed", bound=BaseModel)

CAPABLE_BUDGET = 6000  # tokens
SENTENCE = "One sentence"
Sentence = Annotated[str, Field(description=SENTENCE)]


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request(Generic[Parsed]):
    messages: Sequence[Message]
    schema: type[Parsed]
    max_tokens: int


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
    concurrency: int  # calls that may be under way at once
    usage: Usage

    @property
    def context(self) -> int:
        """Tokens that it can take in: a prompt and its answer together."""

    @property
    def budget(self) -> int:
        """Tokens that are worth sending in one prompt, at its speed."""

    @property
    def reply_tokens(self) -> int:
        """The longest reply. It fits in the context beside a full budget."""

    @property
    def is_small(self) -> bool:
        """Whether it is known to have too few parameters to be a good reader."""

    def count_tokens(self, text: str) -> int:
        """An estimate that errs high. It loads and sends nothing."""

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        """The reply, piece by piece. Closing the iterator stops the model."""

    def generate_json(self, messages: Sequence[Message], schema: type[Parsed], *, max_tokens: int) -> Parsed:
        """A reply that validates as `schema`."""

    def generate_json_each(self, requests: Sequence[Request[Parsed]]) -> Iterator[tuple[int, Parsed | None]]:
        """Each request's number and reply, as it is finished. None stands for an unusable reply."""

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        """For each question about `context`, a probability for each option."""


def reading_budget(model: LanguageModel) -> int:
    """The budget of a prompt whose answer is long, and needs a third of the context."""
    return min(model.budget, model.context * 2 // 3)


def is_capable(model: LanguageModel) -> bool:
    """Whether it is asked for all that a good reader can give."""
    return not model.is_small and reading_budget(model) >= CAPABLE_BUDGET
