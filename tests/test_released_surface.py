"""Names that programs written against an earlier release rely on."""

from importlib import import_module

import pytest
from standins.command import avatar_command

import avatar

PATHS = [
    "extractors.edition.read_book",
    "extractors.dialogue.read_dialogue",
    "extractors.dialogue.review.review_doubtful",
    "runtime.mind.mood.Mood",
    "schemas.user.Who",
    "store.users.UserStore",
]
PARTS = (
    "recall beliefs rules spoilers voice rehearsal diction reminder emotion memory expiry reflection identity"
)


@pytest.mark.parametrize("path", PATHS)
def test_a_documented_import_works(path):
    module, _, name = path.rpartition(".")
    assert callable(getattr(import_module(f"avatar.{module}"), name))


def test_every_part_can_still_be_switched_off(sample, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_OFF", PARTS)
    assert avatar.load("Wren").reply("Who tied up the pendulum?")
    assert [len(body["messages"]) for body in model_server.bodies] == [2]


def test_a_retired_axis_is_accepted_and_explained(sample, model_server):
    assert "mind axis is gone" in avatar_command("eval", "Wren", "--axis", "mind").err
