"""Which edits to the source make a stage run again, on a copy of the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src" / "avatar"
PROGRAM = """
import json
from avatar.flows.recipes import recipe
from avatar.flows.stages import PIPELINE
from avatar.flows.profile_tasks import _save_profile
from avatar.flows.tables import build_tables
stages = {each.stage: each.run for each in PIPELINE[1:4]}
stages |= {"dialogues": build_tables, "profile": _save_profile}
print(json.dumps({stage: recipe(run) for stage, run in stages.items()}))
"""


def recipes(folder):
    return json.loads(subprocess.check_output([sys.executable, "-B", "-c", PROGRAM], cwd=folder))


def copy_to(folder):
    shutil.copytree(SOURCE, folder / "avatar", ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return recipes(copy_to(tmp_path_factory.mktemp("unedited")))


@pytest.mark.parametrize(
    ("file", "old", "new", "stages"),
    [
        ("extractors/scenes.py", '"""Divides chapters', '# A remark.\n\n"""Cuts chapters', []),
        ("extractors/scenes.py", "always opens a scene", "opens a scene", []),
        ("extractors/scenes.py", "SHORTEST = 120", "SHORTEST = 121", ["dialogues"]),
        ("extractors/dialogue/lexicon.toml", "said", "sayeth", ["dialogues"]),
        ("extractors/profile/arc.py", "CLOSEST = 8", "CLOSEST = 9", ["profile"]),
        ("text/windows.py", "WINDOW_WORDS = 80", "WINDOW_WORDS = 70", ["dialogues", "index"]),
        ("flows/text_tasks.py", '{"chunks": len', '{"pieces": len', ["index"]),
        ("runtime/guard.py", "DOUBTFUL = ", "DOUBTFUL = 0 + ", []),
    ],
)
def test_an_edit_reruns_the_stages_that_use_it(before, tmp_path, file, old, new, stages):
    path = copy_to(tmp_path) / "avatar" / file
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert [stage for stage, recipe in recipes(tmp_path).items() if recipe != before[stage]] == stages
