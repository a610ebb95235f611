"""`avatar profile`."""

import json
from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from avatar.cli.options import DEFAULT_USER, At, BookOption, CharacterArgument, Json, User, open_workspace
from avatar.cli.output import say

if TYPE_CHECKING:
    from avatar.schemas.profile import Profile
    from avatar.schemas.story import Evidence

Entry = tuple[str, Sequence["Evidence"]]

STORY_WORDS = 600
LONGEST_QUOTE = 280  # characters


def profile(
    character: CharacterArgument,
    at: At = None,
    as_json: Json = False,
    book: BookOption = None,
    user: User = DEFAULT_USER,
) -> None:
    """Show a character's profile at a position."""
    from avatar.story.position import open_profile
    from avatar.story.recap import own_story, shortened
    from avatar.text.prose import plain

    view, shown = open_profile(open_workspace(), character, book, at, user)
    if as_json:
        print(json.dumps(view.published(shown), indent=2))
        return
    say(f"{shown.name}, {view.described}", "bold")
    told = shortened(own_story(view, shown), STORY_WORDS)
    story: list[Entry] = [(f"{each.chapter}. {each.text}", ()) for each in told]
    for heading, entries in {**_sections(shown, view.story.language), "Story so far": story}.items():
        if entries:
            say(f"\n{heading}", "bold")
        for line, evidence in entries:
            say(f"  {line}")
            for each in evidence[:1]:
                say(f"      {each.chapter}: “{_opening(plain(each.text))}”", "dim")
    for part, reason in shown.absent.items():
        say(f"Absent: {part.replace('_', ' ')} ({reason})", "yellow")


def _opening(text: str) -> str:
    short = shorten(text, LONGEST_QUOTE, placeholder=" …")
    has_no_spaces = len(text) > LONGEST_QUOTE > 2 * len(short)
    return f"{text[: LONGEST_QUOTE // 2]} …" if has_no_spaces else short


def _sections(shown: "Profile", language: str) -> dict[str, list[Entry]]:
    def joined(*parts: str | None) -> str:
        return ": ".join(part for part in parts if part)

    sections: dict[str, list[Entry]] = {
        "Biography": [(each.description or "", each.evidence) for each in shown.biography],
        "Big Five": [
            (f"{name:18}{trait.score:.2f}  {trait.description or ''}".strip(), trait.evidence)
            for name, trait in shown.big_five.items()
        ],
        "Speech": [
            (
                joined(
                    each.phrase and f"“{each.phrase}” ({each.count} times, {each.lift}× the others)",
                    each.description,
                ),
                each.evidence,
            )
            for each in shown.speech_patterns
        ],
        "Values": [(joined(each.name, each.description), each.evidence) for each in shown.values],
        "Reasoning": [(joined(each.name, each.description), each.evidence) for each in shown.reasoning_style],
        "Habits": [
            (joined(each.name and "often " * (language == "en") + each.name, each.description), each.evidence)
            for each in shown.habits
        ],
        "Relationships": [
            (joined(each.name + (f" ({each.kind})" if each.kind else ""), each.description), each.evidence)
            for each in shown.relationships[:16]
        ],
        "Rules": [(f"When {each.trigger}, {each.action}", each.evidence) for each in shown.rules],
    }
    for latest in shown.snapshots[-1:]:
        strongest = sorted(latest.emotions.items(), key=lambda pair: -pair[1])[:3]
        sections["Now"] = [
            *([(latest.summary, ())] if latest.summary else []),
            *([(latest.feeling, ())] if latest.feeling else []),
            *((each.description or "", each.evidence) for each in latest.changes),
            *((goal.description or "", goal.evidence) for goal in latest.goals),
            ("Feels " + ", ".join(f"{emotion} {level:.2f}" for emotion, level in strongest), ()),
        ]
    return sections
