"""One book's ingestion, and the bookkeeping that tells what is already done."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from avatar.files import sweep_drafts
from avatar.llm.base import Backend
from avatar.llm.select import select_model
from avatar.llm.spending_cap import SpendingCap
from avatar.schemas.book import Book, Chapter
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import STAGES, Settings, Stage
from avatar.schemas.model import Usage, is_capable
from avatar.schemas.story import Scene
from avatar.settings import environment
from avatar.store.anchors import Anchors
from avatar.store.book import BookFiles
from avatar.store.revision import Revision
from avatar.store.workspace import Workspace

if TYPE_CHECKING:
    from avatar.extractors.annotated_book import AnnotatedBook
    from avatar.extractors.dialogue.parsed_book import ParsedBook


@dataclass
class Job:
    workspace: Workspace
    source: str  # a Gutenberg number, a URL or an absolute path
    book_id: str | None = None  # known once the title is
    characters: Sequence[str] = ()
    until: Stage = "arc"
    llm: str | None = None
    through: int | None = None  # the last chapter for the model to read
    options: dict[str, str | bool] = field(default_factory=dict)  # settings given in this run
    spending_cap: SpendingCap = field(default_factory=SpendingCap)  # shared by the jobs of a run
    is_one_of_many: bool = False
    reading: str | None = None  # a reading's path, "shelf" for the shipped one, or "none" for neither
    is_found_by_source: bool = False  # no id was given, so the source may prove to be another book
    parse: "Callable[[Book], ParsedBook] | None" = None  # gives a parse of the text that was made earlier

    stage: Stage | None = field(default=None, init=False)
    seconds: dict[Stage, float] = field(default_factory=dict, init=False)  # of the stages that ran
    usage: Usage = field(default_factory=Usage, init=False)
    parsed: tuple[Book, str] | None = field(default=None, init=False)  # the source, and its hash
    held: ExitStack = field(default_factory=ExitStack, init=False)  # locks
    failures: list[str] = field(default_factory=list, init=False)  # raised once the rest is done

    @property
    def book(self) -> BookFiles:
        if self.book_id is None:
            raise AvatarError(
                f"{self.source} has not been split into chapters. Use --until chapters or later."
            )
        return self.workspace.book(self.book_id)

    @property
    def is_known(self) -> bool:
        return self.book_id is not None and self.book.exists

    @property
    def reading_file(self) -> Path | None:
        return Path(self.reading) if self.reading and self.reading not in ("shelf", "none") else None

    @property
    def is_series(self) -> bool:
        return self.is_known and bool(self.book.manifest.parts)

    @property
    def settings(self) -> Settings:
        """Those stored with the book, under those given now. An empty one is back at its default."""
        stored = self.book.manifest.settings.model_dump() if self.is_known else {}
        return Settings.model_validate(
            {name: value for name, value in (stored | self.options).items() if value != ""}
        )

    @property
    def language(self) -> str:
        """Not to be asked for before the source is split."""
        return self.parsed[0].language if self.parsed else self.book.manifest.language

    @property
    def embedding_model(self) -> str:
        return self.book.manifest.model_copy(update={"settings": self.settings}).embedding_model

    @cached_property
    def model(self) -> Backend | None:
        if model := select_model(self.llm):
            model.usage, model.spending_cap = self.usage, self.spending_cap
        return model

    @property
    def names_a_model(self) -> bool:
        """A saved choice does not count, so that it replaces nothing that another model made."""
        return bool(self.llm or environment().llm)

    @property
    def asks_a_model(self) -> bool:
        """Whether the run may be a long one."""
        has_work = self.wants("profile") or (self.wants("read") and self.through != 0)
        return has_work and self.model is not None

    @property
    def last_to_read(self) -> int:
        if self.language != "en" and self.model and not is_capable(self.model):
            return 0  # a small model gives no cast, and its notes need one
        chapters = self.book.manifest.steps["chapters"].counts["chapters"]
        return chapters if self.through is None else min(self.through, chapters)

    @cached_property
    def annotated(self) -> "AnnotatedBook":
        """Kept from stage to stage. Not to be asked for before the dialogues are done."""
        from avatar.extractors.annotated_book import AnnotatedBook

        return AnnotatedBook(self.book.book(), self.book.dialogue(), self.book.read(Scene))

    @cached_property
    def anchors(self) -> Anchors:
        """Not to be asked for before the chapters are done."""
        return Anchors(self.book.text(), self.book.read(Chapter))

    def claim(self, book_id: str) -> None:
        """Become the book's only writer."""
        self.book_id = book_id
        self.held.enter_context(self.workspace.alone(f"book {book_id}"))
        readings = self.book.readings
        for folder in (
            self.book.folder,
            self.book.profiles,
            self.book.answers,
            readings,
            *readings.glob("*/"),
        ):
            sweep_drafts(folder)

    def let_go(self) -> None:
        """Of a book that the source has proved not to be."""
        self.held.close()
        self.book_id = self.parsed = None

    def wants(self, stage: Stage) -> bool:
        return STAGES.index(stage) <= STAGES.index(self.until)

    def is_done(self, step: str, fingerprint: str) -> bool:
        return (
            self.is_known
            and self.book.is_up_to_date(step)
            and self.book.manifest.steps[step].fingerprint == fingerprint
        )

    def release_model(self) -> None:
        """An embedded model's cache is large, and a run may hold many jobs."""
        for kept in ("model", "annotated", "anchors"):
            vars(self).pop(kept, None)

    def revise(self) -> Revision:
        return Revision(self.book, self.book.manifest.model_copy(update={"settings": self.settings}))
