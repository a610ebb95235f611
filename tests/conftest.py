import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
OUTSIDE_SETTINGS = ("AVATAR_", "ANTHROPIC_", "OPENAI_", "PREFECT_API_")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def dead_mirror():
    """A loopback port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, dead_mirror):
    """An empty workspace, cut off from the developer's settings and from Gutenberg."""
    for name in [name for name in os.environ if name.startswith(OUTSIDE_SETTINGS)]:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("AVATAR_HOME", str(folder))
    monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", dead_mirror)
    return folder


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the reference books in ../shared/data")
    return SHARED_DATA
