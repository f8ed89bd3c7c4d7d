"""Load a model for training, with Unsloth or with transformers and PEFT.

Unsloth patches those libraries as it is imported, so nothing here imports them any earlier.
"""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from openagent_lib.errors import Failure
from openagent_lib.training.compute import Backend, Compute, gpu_memory

_PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
_UNSLOTH_CONTEXT = 8192


def load_for_training(
    name: str, adapters: Sequence[Path], lora_rank: int | None, seed: int, compute: Compute
) -> tuple[Any, Any]:
    """The model, with `adapters` merged in and a new one added, and its tokenizer."""
    if compute.backend == "unsloth":
        return _with_unsloth(name, adapters, lora_rank, seed, compute)
    from openagent_lib.models.loading import device, load_model
    from openagent_lib.training.lora import trainable

    model, tokenizer = load_model(name, adapters, compute.weights(lora_rank))
    return trainable(model.to(device()), lora_rank, seed), tokenizer


def import_backend(backend: Backend) -> None:
    if backend != "unsloth" or "unsloth" in sys.modules:
        return
    if {"peft", "transformers", "trl"} & set(sys.modules):
        raise Failure("Unsloth must be imported before transformers. Restart Python or the kernel.")
    os.environ.setdefault("UNSLOTH_DISABLE_STATISTICS", "1")
    import_module("unsloth")


def _with_unsloth(
    name: str, adapters: Sequence[Path], lora_rank: int | None, seed: int, compute: Compute
) -> tuple[Any, Any]:
    import_backend("unsloth")
    from unsloth import FastLanguageModel

    from openagent_lib.models.loading import DTYPES, loading_errors, merged

    weights = compute.weights(lora_rank)
    options: dict[str, object] = {"dtype": DTYPES[weights]}
    if gpu_memory() and not lora_rank:  # There it wants the trainer's precision, and upcasts.
        options = {"dtype": DTYPES[compute.precision], "float32_mixed_precision": weights == "fp32"}
    recompute = compute.recompute  # Not "unsloth": its offloading counts on its own forward pass.
    with loading_errors(name):
        model, tokenizer = FastLanguageModel.from_pretrained(
            name,
            max_seq_length=_UNSLOTH_CONTEXT,
            load_in_4bit=False,
            full_finetuning=not lora_rank,
            use_exact_model_name=True,
            use_gradient_checkpointing=recompute,
            **options,
        )
    model = merged(model, adapters, name)
    if lora_rank:
        model = FastLanguageModel.get_peft_model(
            model,
            r=lora_rank,
            lora_alpha=2 * lora_rank,
            target_modules=_PROJECTIONS,
            use_gradient_checkpointing=recompute,
            random_state=seed,
        )
    return model, tokenizer
