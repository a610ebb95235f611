"""Writes a character, as they stand at a position, for use elsewhere. `profile` is always the view's."""

from avatar.runtime.export.card import card_json, card_png
from avatar.runtime.export.hermes import hermes_soul
from avatar.runtime.export.rules import rules_module

__all__ = ["card_json", "card_png", "hermes_soul", "rules_module"]
