"""A private Prefect server for one run, unless the user has given their own.

Prefect's built-in temporary server times out on slow machines, shares one database between runs,
and logs to the user's terminal. This one starts beside our own imports and dies with us.
"""

import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from avatar.hub import cache_folder
from avatar.schemas.errors import AvatarError
from avatar.settings import environment
from avatar.store.chroma import server_url

START_TIMEOUT = 300
PREFECT_LOGGERS = ("prefect", "websockets", "EventsWorker", "APILogWorker")


def users_server() -> str | None:
    return os.environ.get("PREFECT_API_URL") or None


def dask_scheduler() -> str | None:
    return environment().dask_scheduler or None


@contextmanager
def prefect_api() -> Iterator[None]:
    """Point Prefect at a server that answers, and keep it quiet."""
    if dask_scheduler() and not (users_server() and server_url()):
        raise AvatarError(
            "Dask's workers need servers that they all can reach.",
            hint="Set PREFECT_API_URL and AVATAR_CHROMA_URL, or unset AVATAR_DASK_SCHEDULER.",
        )
    with ExitStack() as stack:
        if url := users_server():
            process = None
        else:
            cache_folder().mkdir(parents=True, exist_ok=True)  # Prefect makes its home, but no parent
            os.environ.setdefault("PREFECT_HOME", str(cache_folder() / "prefect"))
            url, process, log = stack.enter_context(_private_server())
        _bypass_proxy(url)
        from prefect.events.worker import EventsWorker
        from prefect.settings import PREFECT_API_URL, PREFECT_LOGGING_TO_API_ENABLED, temporary_settings

        stack.enter_context(
            temporary_settings({PREFECT_API_URL: url, PREFECT_LOGGING_TO_API_ENABLED: not process})
        )
        _silence()
        if process:
            _wait(url, process, log)
        else:
            _check(url)
        try:
            yield
        finally:
            EventsWorker.drain_all()  # or the last task states are lost


def _bypass_proxy(url: str) -> None:
    """A proxy cannot reach this machine's own servers."""
    if (host := urlsplit(url).hostname) in ("127.0.0.1", "localhost", "::1"):
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        if listed != "*" and host not in listed.split(","):
            os.environ["NO_PROXY"] = os.environ["no_proxy"] = f"{listed},{host}".lstrip(",")


def _silence() -> None:
    from prefect.logging.configuration import setup_logging
    from prefect.logging.handlers import PrefectConsoleHandler

    setup_logging()
    for logger in [logging.root, *logging.root.manager.loggerDict.values()]:
        for handler in getattr(logger, "handlers", []):
            if isinstance(handler, PrefectConsoleHandler):
                handler.addFilter(lambda record: not record.name.startswith(PREFECT_LOGGERS))


@contextmanager
def _private_server() -> Iterator[tuple[str, subprocess.Popen[bytes], Path]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="avatar-prefect-") as folder:
        log = Path(folder, "server.log")
        blank = cache_folder() / "prefect" / f"blank-{version('prefect')}.db"
        if blank.is_file():  # saves running the migrations
            shutil.copy(blank, Path(folder, "prefect.db"))
        settings = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        settings |= {"PREFECT_HOME": folder, "PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
        command = [
            sys.executable,
            "-P",
            str(Path(__file__).with_name("prefect_child.py")),
            str(port),
            str(blank),
        ]
        with (
            log.open("wb") as output,
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=settings,
                cwd=folder,
                start_new_session=True,
            ) as process,
        ):
            try:
                yield f"http://127.0.0.1:{port}/api", process, log
            finally:
                process.kill()


def _wait(url: str, process: subprocess.Popen[bytes], log: Path) -> None:
    import requests

    deadline = time.monotonic() + START_TIMEOUT
    with requests.Session() as session:
        session.trust_env = False
        while process.poll() is None and time.monotonic() < deadline:
            try:
                session.get(f"{url}/health", timeout=5).raise_for_status()
                return
            except requests.RequestException:
                time.sleep(0.1)
    cause = log.read_text("utf-8", "replace").strip().rpartition("\n")[2] or "it timed out"
    raise AvatarError(
        f"Prefect's server did not start: {cause}. Try again.", hint="Or set PREFECT_API_URL to your own."
    )


def _check(url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise AvatarError(
                f"No Prefect server answers at {url}.", hint="Start it, or unset PREFECT_API_URL."
            )
