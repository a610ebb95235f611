"""A character's if-then rules as a Python module."""

from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import plain


def rules_module(view: View, profile: Profile) -> str:
    """Python source. Every string goes in through `repr`, so nothing from a book or a model can run."""
    if "rules" not in profile.made_by:
        raise AvatarError(
            f"{profile.name} has no rules, which need a model or a reading. "
            f"Run `avatar ingest {profile.book} --character {profile.character_id}`."
        )
    rules = [
        {
            "trigger": repr(rule.trigger),
            "action": repr(rule.action),
            "priority": rule.priority,
            "from_chapter": rule.from_chapter,
            "support": rule.support,
            "cues": repr(", ".join(rule.cues)),
            "evidence": [repr((each.chapter, plain(each.text))) for each in rule.evidence],
        }
        for rule in profile.rules
    ]
    return (
        render(
            __file__,
            "rules.py",
            name=repr(profile.name),
            book=repr(profile.book),
            position=view.position,
            rules=rules,
        )
        + "\n"
    )
