"""A real scheduler, two workers, a Prefect server and a Chroma server, all on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import requests
from standins.command import avatar_command, avatar_process
from standins.pipeline import run_stages
from standins.workspaces import SAMPLE, another_story, tables_of

from avatar import AvatarError
from avatar.flows.prefect_server import _private_server, _wait

BIN = Path(sys.executable).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(*command, cwd):
    with subprocess.Popen(
        [BIN / command[0], *map(str, command[1:])], cwd=cwd, stdout=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(is_ready):
    deadline = time.monotonic() + 300
    while not is_ready():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_cluster_that_loses_a_worker_makes_the_same_tables(home, tmp_path, model_server, monkeypatch):
    from distributed import Client

    books = [tmp_path / f"{word}.txt" for word in ("bell", "peace", "breath")]
    monkeypatch.setenv("AVATAR_HOME", str(tmp_path / "local"))
    for book in books:
        book.write_bytes(another_story(book.stem))
        run_stages(book, reading="none")
    monkeypatch.setenv("AVATAR_HOME", str(home))

    chroma, scheduler = free_port(), f"tcp://127.0.0.1:{free_port()}"
    with ExitStack() as stack:
        prefect, process, log = stack.enter_context(_private_server())
        monkeypatch.setenv("PREFECT_API_URL", prefect)
        monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
        monkeypatch.setenv("AVATAR_CHROMA_URL", f"http://127.0.0.1:{chroma}")
        monkeypatch.setenv("AVATAR_DASK_SCHEDULER", scheduler)

        def start(*command):
            return stack.enter_context(running(*command, cwd=tmp_path))

        start("chroma", "run", "--host", "127.0.0.1", "--port", chroma, "--path", tmp_path / "chroma")
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start("dask", "scheduler", "--host", scheduler, *quiet)
        worker = ["dask", "worker", scheduler, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", *quiet]
        workers = [start(*worker), start(*worker)]
        _wait(prefect, process, log)
        wait_until(lambda: is_listening(chroma))
        client = stack.enter_context(Client(scheduler, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)

        run = start("avatar", "ingest", *books, "--reading", "none")
        wait_until(lambda: len(list(home.glob("data/processed/*"))) >= 2 or run.poll() is not None)
        assert all(client.processing().values()), "both workers should be in mid-book"
        workers[0].kill()
        assert run.wait(600) == 0

        assert tables_of(home) == tables_of(tmp_path / "local")
        assert not (home / "data/vectordb/chroma.sqlite3").exists()
        searched = avatar_command("search", "bell", "clock", "--json")
        assert "clock" in searched.out
        assert not searched.err
        runs = requests.post(f"{prefect}/flow_runs/filter", timeout=30).json()
        assert [each["state_type"] for each in runs] == ["COMPLETED"]


def test_a_cluster_needs_both_servers(dead_mirror):
    scheduler = dead_mirror.replace("http", "tcp")
    result = avatar_process("ingest", SAMPLE, "--llm", "none", AVATAR_DASK_SCHEDULER=scheduler)
    assert "Set PREFECT_API_URL and AVATAR_CHROMA_URL" in result.stderr


def test_a_chroma_server_that_is_down_is_named(sample, monkeypatch, dead_mirror):
    monkeypatch.setenv("AVATAR_CHROMA_URL", dead_mirror)
    with pytest.raises(AvatarError, match="Start it, or unset AVATAR_CHROMA_URL"):
        avatar_command("search", "sample", "clock")
