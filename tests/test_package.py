"""The wheel holds everything, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import avatar

ROOT = Path(__file__).resolve().parents[1]


def test_the_public_names():
    released = {"AvatarError", "Persona", "ingest", "load", "load_book"}
    released |= {"ask", "group", "recap", "series", "who"}
    assert set(avatar.__all__) == released | {"emotion", "resume", "scene", "scenes"}
    assert all(callable(getattr(avatar, name)) for name in avatar.__all__)


def test_the_wheel_holds_every_source_file(tmp_path, sample, model_server):
    source = tmp_path / "source"
    for folder in ("src/avatar", "flows", "extractors", "schemas", "data/sample"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source], check=True)

    expected = {
        Path(folder, name).relative_to(ROOT / "src").as_posix()
        for folder, _, names in os.walk(ROOT / "src/avatar", followlinks=True)
        for name in names
        if "__pycache__" not in folder
    }
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected
        wheel.extractall(tmp_path / "site")

    # The same code in another place finds the checkout's work up to date.
    script = "import avatar.flows.job as job; print(job.__file__); from avatar.cli.app import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "ingest", "sample"],
        cwd=tmp_path / "site",
        capture_output=True,
        text=True,
        check=True,
    )
    assert str(tmp_path / "site") in result.stdout
    assert "Up to date" in result.stdout
