"""Bound the memory of a long row on a CPU, by gradient checkpointing in just enough layers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch.utils.checkpoint import checkpoint

KEPT_TOKENS = 1400  # SmolLM2-135M's activations for so many take 1.6 GB.


@contextmanager
def recomputing(model: Any, tokens: int) -> Iterator[None]:
    """For one forward pass. The first layers are chosen: by their turn, the rest are freed."""
    trains_on_cpu = model.training and torch.is_grad_enabled() and model.device.type == "cpu"
    if not trains_on_cpu or tokens <= KEPT_TOKENS or model.is_gradient_checkpointing:
        yield
        return
    layers = model.get_decoder().layers
    chosen = layers[: len(layers) - len(layers) * KEPT_TOKENS // tokens]
    for layer in chosen:
        layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)
    try:
        yield
    finally:
        for layer in chosen:
            del layer.forward
