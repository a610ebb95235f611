import os
import shutil
import socket
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from standins.checkpoints import save_random_model
from standins.openai_server import OpenAIServer

import avatar
from avatar.llm.servers import PROGRAMS
from avatar.store.bert import Bert

SAMPLE = Path(__file__).resolve().parents[1] / "data" / "sample" / "sample.txt"
STAND_IN = "openai:stand-in"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
OUTSIDE_SETTINGS = ("AVATAR_", "ANTHROPIC_", "OPENAI_", "PREFECT_API_")

# Tests run side by side, and torch's threads crawl when they must share cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cached_encoders():
    """Tests put the same batches to the real encoders again and again, so each is computed once."""
    cached = cache(Bert.__call__)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Bert, "__call__", lambda model, texts: cached(model, tuple(texts)).copy())
        yield


@pytest.fixture(scope="session")
def dead_mirror():
    """A loopback port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def no_own_models(dead_mirror, tmp_path_factory):
    """Avatar looks for no server but the tests' own, and does not see the developer's saved choice."""
    with pytest.MonkeyPatch.context() as patch:
        for program in PROGRAMS.values():
            patch.setenv(program.setting, dead_mirror)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, dead_mirror):
    """An empty workspace, cut off from the developer's settings and from Gutenberg."""
    for name in [name for name in os.environ if name.startswith(OUTSIDE_SETTINGS)]:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("AVATAR_HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", dead_mirror)
    return folder


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the reference books in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def small_model():
    """The name of the smallest real chat model."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    try:
        snapshot_download(SMALL_MODEL, allow_patterns="config.json")
    except (HfHubHTTPError, LocalEntryNotFoundError):
        pytest.skip(f"needs {SMALL_MODEL}, which the hub did not serve")
    return SMALL_MODEL


@pytest.fixture(scope="session")
def random_model(tmp_path_factory):
    return save_random_model(tmp_path_factory.mktemp("random") / "model")


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory, dead_mirror):
    """The sample story, as the book `sample`, through every stage for Miss Wren. Do not write to it."""
    folder = tmp_path_factory.mktemp("sample")
    with OpenAIServer() as server, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OUTSIDE_SETTINGS)]:
            patch.delenv(name)
        patch.setenv("AVATAR_GUTENBERG_MIRROR", dead_mirror)
        patch.setenv("OPENAI_BASE_URL", server.base_url)
        avatar.ingest(SAMPLE, id="sample", llm=STAND_IN, home=folder)
    return folder


@pytest.fixture
def sample(sample_home, home):
    """This test's workspace, holding a copy of the ingested sample."""
    shutil.copytree(sample_home, home, dirs_exist_ok=True)
    return home


@pytest.fixture
def model_server(home, monkeypatch):
    """An OpenAI stand-in, set as the model."""
    with OpenAIServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("AVATAR_LLM", STAND_IN)
        yield server
