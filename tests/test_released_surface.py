"""Names that the docs teach."""

from importlib import import_module

import pytest

import avatar

PATHS = [
    "extractors.edition.read_book",
    "extractors.dialogue.read_dialogue",
    "extractors.dialogue.review.review_doubtful",
]
PARTS = "recall beliefs rules spoilers voice few_shot reminder emotion memory expiry reflection identity"


@pytest.mark.parametrize("path", PATHS)
def test_a_documented_import_works(path):
    module, _, name = path.rpartition(".")
    assert callable(getattr(import_module(f"avatar.{module}"), name))


def test_every_part_can_be_switched_off(sample, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_OFF", PARTS)
    assert avatar.load("Wren").reply("Who tied up the pendulum?")
    assert [len(body["messages"]) for body in model_server.bodies] == [2]
