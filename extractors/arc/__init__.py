"""Follows a character through the story, a chapter at a time."""

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.arc.accounts import write_accounts
from avatar.extractors.arc.rules import exchanges, find_rules
from avatar.extractors.arc.snapshots import Tracer
from avatar.extractors.judge import Judge
from avatar.extractors.notes.entailment import Infer, infer
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.profile.subject import Embed
from avatar.schemas.model import LanguageModel
from avatar.schemas.profile import Method, Profile

METHODS = {
    "snapshots": "written from the notes on each chapter that the character can know",
    "rules": "pairs of what was said to the character and the answer, sorted into fixed lists",
}


def make_arc(
    annotated: AnnotatedBook,
    knowledge: Knowledge,
    profile: Profile,
    model: LanguageModel | None,
    embed: Embed,
    infer: Infer = infer,
) -> tuple[Profile, dict[str, int]]:
    """The profile with its snapshots and rules, and what was dropped."""
    tracer = Tracer(annotated, knowledge, profile)
    judge = Judge(model, annotated.through(knowledge.read_through), infer) if model else None
    learned = {
        chapter: notes for chapter, notes in tracer.learned.items() if chapter <= knowledge.read_through
    }
    accounts = write_accounts(judge, tracer.me, learned) if judge else {}
    methods = {part: Method(model=model.name if model else None, method=how) for part, how in METHODS.items()}
    traced = {
        "snapshots": [tracer.advance(accounts.get(each.chapter)) for each in annotated.book.chapters],
        "rules": find_rules(
            exchanges(judge.annotated if judge else annotated, profile.character_id), judge, embed
        ),
        "made_by": profile.made_by | methods,
        "absent": profile.absent if model else {**profile.absent, "goals": "needs a model; --llm was none"},
    }
    return profile.model_copy(update=traced), dict(+judge.dropped) if judge else {}
