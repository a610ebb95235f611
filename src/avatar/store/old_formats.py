"""Brings the notes and profiles of formats 1 and 2 up to date as they are read."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from avatar.schemas.story import Aside, Scene

LEAST_SUPPORT = 0.5  # below this, a note served only for search

Fields = dict[str, Any]


def upgraded_rule(rule: Fields) -> Fields:
    if "trigger_id" not in rule:
        return rule
    triggers = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    trigger = triggers.get(rule["trigger_id"], {"cues": "", "example": ""})
    kept = {key: value for key, value in rule.items() if key not in ("trigger_id", "action_id")}
    return kept | {"cues": list(filter(None, trigger["cues"].split(", "))), "example": trigger["example"]}


def upgraded_notes(row: Fields, scenes: Sequence[Scene]) -> Fields:
    """Who knows a note followed from its scene. Now each note says so itself."""
    scene, present = scenes[row["scene"]], row["present"]
    learned = [
        {"name": name, "chapter": scene.chapter, "how": "saw", "witnesses": present} for name in present
    ]
    learned += [
        {
            "name": each.listener,
            "chapter": each.chapter,
            "how": "told",
            "witnesses": sorted({each.teller, each.listener, *scenes[each.scene].present}),
        }
        for each in scene.told
    ]

    def upgraded(note: Fields) -> Fields:
        private = [Aside(**each) for each in note["private"]]
        knowers = [each for each in learned if not any(aside.hides_from(each["name"]) for aside in private)]
        is_sure = note["support"] >= LEAST_SUPPORT or note.get("unmasks")
        if is_sure and note["topic"] in ("age", "work", "home"):  # people know the plain facts of their lives
            knowers.append(
                {"name": note["people"][0], "chapter": scene.chapter, "how": "saw", "witnesses": []}
            )
        return {
            "kind": "fact" if note["kind"] == "fact" else "event",
            "topic": note["topic"] if is_sure else None,
            "text": note["text"] if is_sure else " ".join(note["evidence"]["text"].split()),
            "key": None if is_sure else note["text"],
            "people": note["people"],
            "evidence": note["evidence"],
            "learned": knowers,
        }

    return row | {"notes": [upgraded(each) if "support" in each else each for each in row["notes"]]}
