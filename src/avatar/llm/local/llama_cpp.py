"""Runs a GGUF file in llama.cpp, which uses a Mac's GPU."""

import atexit
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from avatar.llm.local.convert import MAX_TOKENS
from avatar.llm.local.engines import Engine, Logits
from avatar.schemas.errors import ModelError

CANDIDATES = 1000  # llama.cpp lists the likeliest tokens, not all logits
UNLISTED = -50.0  # the log-probability of the others
OTHERWISE = "Set AVATAR_DEVICE=cpu to do without it."


class LlamaCppEngine(Engine):
    def __init__(self, file: Path, vocabulary_size: int) -> None:
        try:
            import xllamacpp

            params = xllamacpp.CommonParams()
            params.model.path, params.n_ctx, params.n_parallel = str(file), MAX_TOKENS + 1, 1
            params.cache_ram_mib = 1000  # for the prefixes of the forks that wait
            params.warmup, params.ui, params.verbosity = False, False, 0
            # It insists on listening, though calls do not go that way.
            self._private = tempfile.TemporaryDirectory(prefix="avatar-")
            params.hostnames = [f"{self._private.name}/llama.sock"]
            self._servers: list[Any] = [xllamacpp.Server(params)]
        except (ImportError, RuntimeError) as error:
            raise ModelError(
                f"{file} does not run in xllamacpp ({error}).", hint=OTHERWISE, path=file
            ) from error
        atexit.register(self._servers.clear)  # Metal aborts if a model outlives it
        self._size = vocabulary_size
        self.reset()

    def forward(self, tokens: Sequence[int], past: int) -> Logits:
        request = {"prompt": [*self.seen[:past], *tokens], "n_predict": 1, "n_probs": CANDIDATES}
        # It lists nothing if the token that it picks is half a character, so it is made to pick a letter.
        answer = self._servers[0].handle_completions(request | {"logit_bias": [["a", 1000]]})
        if "choices" not in answer:
            raise ModelError(f"llama.cpp failed ({answer!s:.200}).", hint=OTHERWISE)
        logits = np.full(self._size, UNLISTED, np.float32)
        for each in answer["choices"][0]["logprobs"]["content"][0]["top_logprobs"]:
            logits[each["id"]] = max(each["logprob"], UNLISTED)
        return logits
