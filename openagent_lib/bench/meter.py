"""Time, memory and arithmetic: of one trial, and of the machine."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Thread, get_ident
from typing import Any

import psutil
import torch

from openagent_lib.bench.phases import phase


@dataclass
class Trial:
    """`operations` are those of the weights' matrix products. `played` has a digest an episode.

    `phases` counts what the work was at, each time that we looked.
    """

    episodes: int
    seconds: float = 0
    peak_gb: float = 0
    passes: int = 0
    tokens: int = 0
    operations: float = 0
    played: list[str] = field(default_factory=list)
    phases: Counter[str] = field(default_factory=Counter)

    @property
    def speed(self) -> float:
        return self.episodes / self.seconds


@contextmanager
def metered(episodes: int, model: Any) -> Iterator[Trial]:
    """Memory is that of this process and its children, without a GPU's."""
    trial, over, worker = Trial(episodes), Event(), get_ident()
    embedding, head = model.get_input_embeddings(), model.get_output_embeddings()
    linear = (layer for layer in model.modules() if isinstance(layer, torch.nn.Linear))
    body = sum(layer.weight.numel() for layer in linear if layer is not head)

    def multiply(tokens: int, weights: int) -> None:
        # With frozen weights, the backward pass costs what the forward pass does.
        trial.operations += 2 * tokens * weights * (1 + torch.is_grad_enabled())

    def count_tokens(module: Any, inputs: Any) -> None:
        trial.passes += 1
        trial.tokens += inputs[0].numel()
        multiply(inputs[0].numel(), body)

    def count_logits(module: Any, inputs: Any) -> None:
        multiply(inputs[0].shape[:-1].numel(), head.weight.numel())

    def watch() -> None:
        family = [psutil.Process(), *psutil.Process().children()]
        while True:
            trial.peak_gb = max(trial.peak_gb, sum(p.memory_info().rss for p in family) / 1e9)
            if over.wait(0.1):
                return
            trial.phases[phase(sys._current_frames()[worker])] += 1

    watcher = Thread(target=watch, daemon=True)
    with (
        embedding.register_forward_pre_hook(count_tokens),
        head.register_forward_pre_hook(count_logits),
    ):
        watcher.start()
        started = time.perf_counter()
        try:
            yield trial
        finally:
            trial.seconds = time.perf_counter() - started
            over.set()
            watcher.join()


def multiply_rate(dtype: torch.dtype, device: str) -> float:
    """Operations a second on large matrices, at best."""
    size = 2048 if device == "cpu" else 8192
    matrix = torch.ones(size, size, dtype=dtype, device=device)

    def seconds() -> float:
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # Reading it waits for a GPU.
        return time.perf_counter() - started

    return 2 * size**3 / min(seconds() for _ in range(10))
