"""bf16 on a processor that lacks it, for a run that began on another machine.

There torch's bf16 products are some eight times slower than its fp32 ones. bf16 hardware adds up in
fp32 and rounds once, so we do the same: widen the factors, multiply, and round the result.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from openagent_lib.models.loading import device, settled
from openagent_lib.settings import Precision

_aten = torch.ops.aten
_ATTENTION = _aten._scaled_dot_product_flash_attention_for_cpu.default
_PRODUCTS = {
    _aten.linear.default,
    _aten.matmul.default,
    _aten.mm.default,
    _aten.addmm.default,
    _aten.addmm_.default,
    _aten.bmm.default,
    _aten.baddbmm.default,
    _aten.scaled_dot_product_attention.default,
    _ATTENTION,
    _aten._scaled_dot_product_flash_attention_for_cpu_backward.default,
}


def widened_where_needed(precision: Precision) -> AbstractContextManager[Any]:
    emulated = precision == "bf16" and device() == "cpu" and settled("auto") != "bf16"
    return WidenedProducts() if emulated else nullcontext()  # type: ignore[no-untyped-call]


class WidenedProducts(TorchDispatchMode):  # type: ignore[no-untyped-call]
    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if op not in _PRODUCTS or not _is_narrow(args[0]):
            return op(*args, **kwargs)
        result = op(*map(_wide, args), **{name: _wide(value) for name, value in kwargs.items()})
        if op is _aten.addmm_.default:
            return args[0].copy_(result)
        if op is _ATTENTION:  # Its second result is in fp32 on any hardware.
            return result[0].bfloat16(), result[1]
        if isinstance(result, Tensor):
            return result.bfloat16()
        return tuple(gradient.bfloat16() for gradient in result)


def _is_narrow(value: Any) -> bool:
    return isinstance(value, Tensor) and value.dtype == torch.bfloat16


def _wide(value: Any) -> Any:
    return value.float() if _is_narrow(value) else value
