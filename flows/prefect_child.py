"""The private Prefect server's process: `prefect_child.py PORT BLANK_DATABASE`."""

import os
import shutil
import sqlite3
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any


def exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes, even on kill -9
    shutil.rmtree(os.environ["PREFECT_HOME"], ignore_errors=True)
    os._exit(0)


def keep_blank(blank: Path) -> None:
    """Save the database as it is after its migrations, for later runs to start from."""
    blank.parent.mkdir(parents=True, exist_ok=True)
    draft = blank.with_suffix(f".{os.getpid()}")
    with closing(sqlite3.connect("prefect.db")) as database:
        database.execute("VACUUM INTO ?", [str(draft)])
    draft.replace(blank)


def serve(port: int, blank: Path) -> None:
    threading.Thread(target=exit_with_parent, daemon=True).start()
    os.environ.update(
        PREFECT_SERVER_UI_ENABLED="false",
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START=str(not Path("prefect.db").exists()),
        PREFECT_API_BLOCKS_REGISTER_ON_START="false",
    )
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    start_up = app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(running: Any) -> AsyncIterator[None]:
        async with start_up(running):
            if not blank.exists():
                keep_blank(blank)
            yield

    app.router.lifespan_context = lifespan
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="error")


if __name__ == "__main__":
    serve(int(sys.argv[1]), Path(sys.argv[2]))
