import runpy

from standins.command import avatar_command
from standins.workspaces import save_profile

import avatar
from avatar.runtime.persona import Controls
from avatar.schemas.profile import Rule
from avatar.store.workspace import Workspace

HOSTILE = '"""\nraise SystemExit("ran")  # \\'


def give_rules(action):
    files = Workspace.at().book("sample")
    shared = {"support": 2, "evidence": []}
    rules = [
        Rule(
            trigger="complimented",
            action=action,
            cues=["brilliant", "clever"],
            priority=6,
            from_chapter=3,
            support_chapters=[3, 5],
            **shared,
        ),
        Rule(
            trigger="greeted",
            action="nod",
            cues=["good morn*"],
            priority=1,
            from_chapter=1,
            support_chapters=[1, 2],
            **shared,
        ),
    ]
    save_profile(files, files.profile("tabitha-wren").model_copy(update={"rules": rules}))


def fired(message, position):
    wren = avatar.load("Wren", at=position)
    wren.reply(message)
    return Controls(wren).why().rules


def test_rules_fire_by_priority_from_their_chapter_on(sample, model_server):
    give_rules("deflect")
    assert fired("Good morning! That was brilliant.", 3) == [
        "When complimented, you deflect.",
        "When greeted, you nod.",
    ]
    assert any("When complimented, you deflect." in prompt for prompt in model_server.prompts)
    assert fired("Good morning! That was brilliant.", 2) == ["When greeted, you nod."]
    assert fired("The tide is out.", 3) == []


def test_the_exported_module_runs_and_its_strings_stay_strings(sample, tmp_path):
    give_rules(HOSTILE)
    avatar_command("export", "Wren", "--format", "rules", "--at", 3, "-o", tmp_path / "rules.py")
    (rule,) = runpy.run_path(str(tmp_path / "rules.py"))["match"]("How clever!")
    assert (rule.action, rule.support) == (HOSTILE, 1)
