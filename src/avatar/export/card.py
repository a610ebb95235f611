"""Character Cards, V2 and V3, as SillyTavern and its relatives read them."""

import base64
import json
from collections.abc import Sequence
from typing import Any, Literal

from avatar.console import printable
from avatar.export.card_text import description, inert, openings, personality, scenario
from avatar.export.example_dialogue import exchanges
from avatar.export.lore import LoreEntry, lore_entries
from avatar.export.picture import portrait
from avatar.schemas.profile import Profile
from avatar.story.view import View

Spec = Literal["v2", "v3"]
Json = dict[str, Any]

FORMAT_VERSION = 1


def card_json(view: View, profile: Profile, spec: Spec, greetings: Sequence[str]) -> str:
    card = _card(_data(view, profile, greetings), spec)
    return printable(json.dumps(card, ensure_ascii=False, indent=2)) + "\n"


def card_png(view: View, profile: Profile, spec: Spec, greetings: Sequence[str]) -> bytes:
    """A V3 picture holds the V2 card too, for older readers."""
    data = _data(view, profile, greetings)
    cards = {"chara": _card(data, "v2")} | ({"ccv3": _card(data, "v3")} if spec == "v3" else {})
    texts = {keyword: base64.b64encode(json.dumps(card).encode()) for keyword, card in cards.items()}
    return portrait(profile.name, texts)


def _card(data: Json, spec: Spec) -> Json:
    if spec == "v2":
        return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
    book = data["character_book"]
    entries = [entry | {"use_regex": False} for entry in book["entries"]]
    added = {"group_only_greetings": [], "character_book": book | {"entries": entries}}
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": data | added}


def _data(view: View, profile: Profile, greetings: Sequence[str]) -> Json:
    first, *others = openings(view, profile, greetings)
    # Importers file a lorebook under its name, so each position needs its own.
    lore_name = inert(f"{profile.name} at position {view.position}")
    return {
        "name": inert(profile.name),
        "description": inert(description(view, profile)),
        "personality": inert(personality(profile)),
        "scenario": scenario(view, profile),
        "first_mes": first,
        "alternate_greetings": others,
        "mes_example": "\n".join(
            "<START>\n{{user}}: " + inert(remark) + "\n{{char}}: " + inert(answer)
            for remark, answer in exchanges(view, profile)
        ),
        "creator_notes": inert(f"From {view.story.title}, at {view.described}. It holds nothing later."),
        "system_prompt": "",  # anything here would replace the user's own
        "post_history_instructions": "",
        "tags": [],
        "creator": "Avatar",
        "character_version": f"position {view.position}",
        "extensions": {
            "avatar": {"format_version": FORMAT_VERSION, "book": profile.book, "position": view.position},
            "world": lore_name,  # SillyTavern's link from a character to an imported lorebook
        },
        "character_book": _lorebook(lore_name, lore_entries(view, profile)),
    }


def _lorebook(name: str, entries: Sequence[LoreEntry]) -> Json:
    return {
        "name": name,
        "recursive_scanning": False,
        "extensions": {},
        "entries": [
            {
                "id": index,
                "comment": inert(entry.title),
                "keys": [inert(key).strip("/") for key in entry.keys],  # slashes would make a pattern of it
                "content": inert(entry.content),
                "enabled": True,
                "insertion_order": len(entries) - index,
                "position": "after_char",
                "extensions": {"prevent_recursion": True},  # SillyTavern's own word for the setting above
            }
            for index, entry in enumerate(entries)
        ],
    }
