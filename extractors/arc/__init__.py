"""Follows a character through the story, a chapter at a time."""

from collections import defaultdict

from avatar.console import progress
from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.arc.events import event, worth_writing
from avatar.extractors.arc.rules import exchanges, find_rules
from avatar.extractors.arc.snapshots import before_the_story, offstage, take_snapshot
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.profile.subject import Embed
from avatar.schemas.model import LanguageModel
from avatar.schemas.profile import Method, Profile, Snapshot
from avatar.schemas.story import Fact, Scene
from avatar.threads import map_concurrently

METHODS = {
    "snapshots": "the most telling sentences of each chapter, in story order",
    "rules": "pairs of what was said to the character and the answer, sorted into fixed lists",
}


def make_arc(
    annotated: AnnotatedBook, profile: Profile, model: LanguageModel | None, embed: Embed
) -> tuple[Profile, list[Fact], dict[str, int]]:
    """The profile with its snapshots and rules, the events met on the way, and what was dropped."""
    tracer = Tracer(annotated, profile.character_id, ClaimWriter(model, annotated) if model else None)
    snapshots = [before_the_story()]
    with progress(f"Following {profile.name}", len(annotated.book.chapters) + 1) as advance:
        for _ in annotated.book.chapters:
            snapshots.append(tracer.after(snapshots[-1]))
            advance()
        rules = find_rules(exchanges(annotated, profile.character_id), tracer.writer, embed)
    methods = {part: Method(model=model.name if model else None, method=how) for part, how in METHODS.items()}
    absent = profile.absent if model else {**profile.absent, "goals": "needs a model; --llm was none"}
    traced = {
        "snapshots": snapshots[1:],
        "rules": rules,
        "made_by": profile.made_by | methods,
        "absent": absent,
    }
    dropped = dict(+tracer.writer.dropped) if tracer.writer else {}
    return profile.model_copy(update=traced), list(tracer.events.values()), dropped


class Tracer:
    def __init__(self, annotated: AnnotatedBook, me: str, writer: ClaimWriter | None) -> None:
        self.annotated, self.me, self.writer = annotated, me, writer
        self.name = annotated.cast[me].name
        self.events: dict[str, Fact] = {}
        self.staged: dict[int, list[Scene]] = defaultdict(list)
        self.learned: dict[int, list[Scene]] = defaultdict(list)  # by the chapter in which they learn of it
        for scene in annotated.scenes:
            self.staged[scene.chapter].append(scene)
            told = [telling.chapter for telling in scene.told if telling.listener == self.name]
            for chapter in [scene.chapter] if self.name in scene.present else told:
                self.learned[chapter].append(scene)

    def after(self, previous: Snapshot) -> Snapshot:
        """The snapshot for the next chapter."""
        chapter = previous.chapter + 1
        if not self.learned[chapter]:
            return offstage(previous)
        found = map_concurrently(
            self.writer.model if self.writer else None, self._event, self.learned[chapter]
        )
        events = [each for each in found if each]
        self.events |= {each.subject: each for each in events}
        return take_snapshot(self.annotated, self.writer, self.me, self._seen(chapter), events, previous)

    def _event(self, scene: Scene) -> Fact | None:
        asks = self.writer and scene.scene in worth_writing(self.staged[scene.chapter], self.writer)
        return event(self.annotated, scene, self.writer if asks else None)

    def _seen(self, chapter: int) -> list[Sentence]:
        """In their scenes: what the character says, and what is told of them or through their eyes."""
        return [
            sentence
            for scene in self.staged[chapter]
            if self.name in scene.present
            for sentence in self.annotated.sentences_of(scene)
            if self.annotated.witnessed(sentence, self.me)
        ]
