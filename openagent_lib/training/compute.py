"""How a run uses its machine. Choosing that loads no library that Unsloth has to patch."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from openagent_lib.errors import InputError
from openagent_lib.settings import Precision

Backend = Literal["auto", "transformers", "unsloth"]
Optimizer = Literal["adamw", "adamw_8bit"]

LOG = "log.jsonl"  # Beside the checkpoints: a line for each step so far.

_INSTALL = "On a machine with a GPU, `pip install '.[models,gpu]'` in the project's folder adds it."


@dataclass(frozen=True)
class Compute:
    precision: Precision = "fp32"
    backend: Backend = "transformers"
    optimizer: Optimizer = "adamw"
    recompute: bool = False
    checkpoints: bool = True

    def weights(self, lora_rank: int | None) -> Precision:
        """fp32, unless the weights are frozen or their updates are rounded at random."""
        if lora_rank and self.backend == "unsloth" and not gpu_memory():
            return "fp32"  # Its CPU backend leaves halving to the trainer's autocast.
        halved = lora_rank or self.optimizer == "adamw_8bit"
        return self.precision if halved else "fp32"

    def check_installed(self) -> None:
        if self.backend == "unsloth" and not find_spec("unsloth"):
            raise InputError(f"This run needs Unsloth, which is not installed. {_INSTALL}")
        if self.optimizer == "adamw_8bit" and not find_spec("torchao"):
            raise InputError(f"adamw_8bit needs torchao, which is not installed. {_INSTALL}")


def chosen_backend(backend: Backend) -> Backend:
    if backend != "auto":
        return backend
    return "unsloth" if find_spec("unsloth") and gpu_memory() else "transformers"


def gpu_memory() -> float | None:
    """Of the GPU that would be used, in GB."""
    import torch

    if not torch.cuda.is_available():
        return None
    return float(torch.cuda.get_device_properties(0).total_memory) / 1e9


def check_device(needed_gb: float | None, precision: Precision) -> None:
    found = gpu_memory()
    if needed_gb and (found or 0) < needed_gb:
        has = f"one with {found:.0f} GB" if found else "none that torch can use"
        raise InputError(
            f"This profile needs a GPU with {needed_gb:g} GB, and this machine has {has}. "
            "`quick` runs without a GPU, `colab` on a T4 and `paper` on an 80 GB card. "
            "If you have made a profile smaller, lower its gpu_memory_gb."
        )
    if precision == "fp16" and not found:
        raise InputError("fp16 needs a GPU, and torch finds none. Set `precision: auto`.")
