"""Matrix products for decoding on an x86 processor.

By default torch rearranges a weight for every product, which is much of the work when there are
few tokens. oneDNN lets us rearrange it once, at the price of a second copy.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

_MOST_WEIGHTS = 500_000_000  # Of a larger model, a second copy might not fit.
_SMALLEST = 128  # An adapter's thin matrices gain nothing.
_USUAL_TOKENS = 64
_INSTRUCTIONS = {torch.float32: "avx2", torch.bfloat16: "avx512_bf16"}


class ArrangedWeights:
    def __init__(self, model: Any) -> None:
        helps = (
            model.device.type == "cpu"
            and torch.cpu.get_capabilities().get(_INSTRUCTIONS.get(model.dtype, ""))
            and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
            and model.num_parameters() < _MOST_WEIGHTS
        )
        self._layers = [layer for layer in model.modules() if helps and _is_plain(layer)]
        self._arranged: dict[nn.Linear, Tensor] = {}

    def forget_the_trainable(self) -> None:
        self._arranged = {k: v for k, v in self._arranged.items() if not k.weight.requires_grad}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Not for training: these products have no gradient."""
        for layer in self._layers:
            layer.forward = partial(self._product, layer)
        try:
            yield
        finally:
            for layer in self._layers:
                del layer.forward

    def _product(self, layer: nn.Linear, inputs: Tensor) -> Any:
        wanted = torch.bfloat16 if torch.is_autocast_enabled("cpu") else inputs.dtype
        if not inputs.dtype == layer.weight.dtype == wanted:
            return nn.Linear.forward(layer, inputs)
        onednn = torch.ops.mkldnn
        if layer not in self._arranged:
            self._arranged[layer] = onednn._reorder_linear_weight(layer.weight, _USUAL_TOKENS)
        return onednn._linear_pointwise(inputs, self._arranged[layer], layer.bias, "none", [], "")


def _is_plain(layer: nn.Module) -> bool:
    unhooked = type(layer) is nn.Linear and "forward" not in vars(layer)
    return unhooked and min(layer.weight.shape) >= _SMALLEST  # type: ignore[arg-type]
