"""The axes and arms that can be chosen."""

from collections.abc import Sequence

from avatar.evaluation.trials import ARMS, NAME_ONLY, WHOLE_BOOK
from avatar.schemas.errors import AvatarError
from avatar.story.view import Story

KNOWLEDGE, VOICE, RULES, PEOPLE, QUESTIONS = "knowledge", "voice", "rules", "people", "questions"
SIZES = {KNOWLEDGE: 12, VOICE: 24, RULES: 40, PEOPLE: 24}
ABOUT = {
    QUESTIONS: "Your own questions, against their reference answers.",
    KNOWLEDGE: "Does the character recall what came before the position, and give away nothing after it?",
    VOICE: "Do replies to everyday remarks sound like the character's lines in the book?",
    RULES: "Do the rules that hold at the position foretell the answers after it?",
    PEOPLE: "Blind pairs, rated by people.",
}


def chosen_axes(given: Sequence[str]) -> list[str]:
    names = [name for each in given for name in each.replace(",", " ").split()]
    return _chosen("axis", names, [*SIZES]) or [KNOWLEDGE, VOICE]


def chosen_arms(given: Sequence[str]) -> list[str]:
    """The name alone is always one, since a model may know the book by heart."""
    names = [name.replace("-", " ").strip() for each in given for name in each.split(",")]
    return _chosen("arm", [*names, NAME_ONLY], ARMS) if names else [arm for arm in ARMS if arm != WHOLE_BOOK]


def _chosen(kind: str, given: Sequence[str], known: Sequence[str]) -> list[str]:
    names = [each.lower() for each in given]
    if unknown := [name for name in names if name not in (*known, "all")]:
        listed = ", ".join(each.replace(" ", "-") for each in known)
        raise AvatarError(f"There is no {kind} {unknown[0]!r}. Give all, or some of: {listed}.")
    return [name for name in known if name in names or "all" in names]


def midpoint(story: Story, character_id: str) -> int:
    """The chapter by which the character has said half of their lines, so that there are two sides."""
    chapters = [line.chapter for line in story.lines if line.speaker_id == character_id] or [story.end // 2]
    return max(1, min(chapters[(len(chapters) - 1) // 2], story.end - 1))
