"""The process in which the app reads a book. What it prints on stdout is a failure, in words for a page."""

import gc
import json
import sys

from avatar.console import warn
from avatar.flows.ingest import plan, run
from avatar.schemas.errors import AvatarError, plain_cause
from avatar.store.workspace import Workspace

if __name__ == "__main__":
    gc.set_threshold(100_000)  # as the command does
    home, source, wishes = json.load(sys.stdin)
    try:
        run(plan(Workspace.at(home), source, {}, **wishes))
    except (AvatarError, OSError) as error:
        warn(str(error))
        print(plain_cause(error))
        sys.exit(1)
