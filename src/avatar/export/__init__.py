"""Writes a character, as they stand at a position, for use elsewhere. `profile` is always the view's."""

from avatar.export.card import card_json, card_png
from avatar.export.hermes import hermes_soul
from avatar.export.rules import rules_module

__all__ = ["card_json", "card_png", "hermes_soul", "rules_module"]
