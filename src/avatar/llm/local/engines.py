"""Engines turn tokens into next-token logits, and reuse the work on a prefix already seen."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from avatar.llm.local.convert import MAX_TOKENS
from avatar.llm.stopping import raise_if_stopped
from avatar.schemas.errors import ModelError
from avatar.settings import environment

Logits = NDArray[np.float32]

STEP = 256  # tokens a pass: more would be little quicker, and Ctrl-C waits for a pass to end


class Engine(ABC):
    def reset(self) -> None:
        """Start with nothing seen."""
        self.seen: list[int] = []
        self.tokens_read = 0
        self.latest: Logits | None = None  # what follows all that is seen

    def fork(self) -> Self:
        """The same weights with a cache of their own, so that one use does not evict another's prefix."""
        twin = copy.copy(self)
        twin.reset()
        return twin

    @abstractmethod
    def forward(self, tokens: Sequence[int], past: int) -> Logits:
        """Forget all but the first `past` tokens, then read these."""

    def shared(self, tokens: Sequence[int]) -> int:
        """How many of these tokens have been read already."""
        differing = (
            index for index, (old, new) in enumerate(zip(self.seen, tokens, strict=False)) if old != new
        )
        return next(differing, min(len(self.seen), len(tokens)))

    def logits(self, tokens: Sequence[int]) -> Logits:
        """The scores of the token that follows `tokens`."""
        if self.latest is not None and self.seen == list(tokens):
            return self.latest.copy()
        self.latest = None
        shared = min(self.shared(tokens), len(tokens) - 1)
        del self.seen[shared:]
        for start in range(shared, len(tokens), STEP):
            raise_if_stopped()
            piece = tokens[start : start + STEP]
            logits = self.forward(piece, start)
            self.seen += piece
            self.tokens_read += len(piece)
        self.latest = logits.copy()
        return logits


class OnnxEngine(Engine):
    """Runs a graph made by `convert` on the CPU."""

    def __init__(self, graph: Path) -> None:
        import onnxruntime

        self.graph = graph
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = environment().threads
        # Threads that spin while waiting are far slower when anything else wants the core.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.prepack.enable_parallel", "1")  # most of the loading
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.reset()

    def reset(self) -> None:
        self.bind(self.new_caches(1, MAX_TOKENS))

    def new_caches(self, batch: int, room: int) -> list[Logits]:
        pasts = self.session.get_inputs()[3:]
        return [np.zeros((batch, past.shape[1], room, past.shape[3]), np.float32) for past in pasts]

    def on(self, caches: list[Logits]) -> Self:
        """A fork that uses these buffers. `fork` would first make its own, of 0.7 GB."""
        twin = copy.copy(self)
        twin.bind(caches)
        return twin

    def bind(self, caches: list[Logits]) -> None:
        """Start with nothing seen, and keep attention in these buffers."""
        from onnxruntime import OrtValue

        super().reset()
        self.binding, self.caches = self.session.io_binding(), caches
        logits, *presents = self.session.get_outputs()
        self.output = np.zeros((len(caches[0]), *logits.shape[1:]), np.float32)
        self.binding.bind_ortvalue_output(logits.name, OrtValue.ortvalue_from_numpy(self.output))
        # Past and present share one buffer, so attention is cached in place and never copied.
        for past, present, cache in zip(self.session.get_inputs()[3:], presents, caches, strict=True):
            buffer = OrtValue.ortvalue_from_numpy(cache)
            self.binding.bind_ortvalue_input(past.name, buffer)
            self.binding.bind_ortvalue_output(present.name, buffer)

    def forward(self, tokens: Sequence[int], past: int) -> Logits:
        return np.array(self.run([tokens], [past])[0])

    def run(self, rows: Sequence[Sequence[int]], pasts: Sequence[int]) -> Logits:
        """As `forward`, for each row of the buffers. The result is overwritten by the next run."""
        totals = np.array(pasts, np.int32) + len(rows[0])
        inputs = {"tokens": np.array(rows, np.int64), "last": totals - 1, "total": np.array(totals.max())}
        for name, value in inputs.items():
            self.binding.bind_cpu_input(name, value)
        self.session.run_with_iobinding(self.binding)
        return self.output[:, 0]


class TorchEngine(Engine):
    """Runs any causal model through transformers: on a GPU, or where `convert` cannot help."""

    def __init__(self, checkpoint: Path, device: str) -> None:
        from transformers import AutoModelForCausalLM

        try:
            precision = "float32" if device == "cpu" else "auto"
            network: Any = AutoModelForCausalLM.from_pretrained(
                checkpoint, dtype=precision, use_safetensors=True
            )
            self.network = network.to(device).eval()
            kinds = getattr(network.config.get_text_config(), "layer_types", None) or []
            self.can_rewind = not getattr(network, "_is_stateful", False) and all(
                each.endswith("_attention") and "linear" not in each for each in kinds
            )
            self.reset()
            if not np.isfinite([self.logits([1, 2]), self.logits([1, 2, 3])]).all():
                raise ValueError("its scores are not numbers")
        except Exception as error:  # each device and architecture fails in a way of its own
            raise ModelError(
                f"{checkpoint} does not run on {device} ({error!s:.150}). "
                "Check AVATAR_DEVICE, or pick another model."
            ) from error
        self.reset()

    def reset(self) -> None:
        from transformers import DynamicCache

        super().reset()
        self.cache: Any = DynamicCache() if self.can_rewind else DynamicCache(config=self.network.config)

    def logits(self, tokens: Sequence[int]) -> Logits:
        """A hybrid model's running state can go on by one token, and cannot go back."""
        if self.can_rewind or (self.latest is not None and self.seen in (list(tokens), list(tokens[:-1]))):
            return super().logits(tokens)
        raise_if_stopped()
        read = self.tokens_read + len(tokens)
        self.reset()
        self.latest = self.forward(tokens, 0)
        self.seen, self.tokens_read = list(tokens), read
        return self.latest.copy()

    def forward(self, tokens: Sequence[int], past: int) -> Logits:
        import torch

        with torch.inference_mode():
            # A pass that was interrupted leaves the layers at different lengths.
            for layer in self.cache.layers if self.can_rewind else ():
                if (extra := layer.get_seq_length() - past) > 0:
                    layer.crop(-extra)
            ids = torch.tensor([tokens], device=self.network.device)
            output = self.network(ids, cache=self.cache, use_cache=True, logits_to_keep=1)
            return np.asarray(output.logits[0, -1].float().cpu())
