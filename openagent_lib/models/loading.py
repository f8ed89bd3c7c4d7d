"""Load a model with its adapters merged in, and save trained weights."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import torch
from peft import PeftModel, set_peft_model_state_dict
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from openagent_lib.errors import InputError
from openagent_lib.models.cards import ADAPTER_WEIGHTS, Card
from openagent_lib.settings import Precision

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def settled(precision: Precision) -> Literal["fp32", "bf16", "fp16"]:
    """`auto` is bf16 only where the hardware has it: emulated, it is far slower than fp32."""
    if precision != "auto":
        return precision
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    return "bf16" if torch.cpu.get_capabilities().get("avx512_bf16") else "fp32"


def load_model(
    name: str, adapters: Sequence[Path] = (), precision: Precision = "fp32"
) -> tuple[Any, Any]:
    """The model and its tokenizer. Adapters are merged in fp32, so that nothing is lost there."""
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    dtype = DTYPES[settled(precision)]
    with loading_errors(name):
        tokenizer = AutoTokenizer.from_pretrained(name)
        model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32 if adapters else dtype
        )
    model = merged(model, adapters, name)
    for parameter in model.parameters():  # Not the buffers: rotary angles need fp32.
        parameter.data = parameter.data.to(dtype)
    return model, tokenizer


@contextmanager
def loading_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as fault:
        raise InputError(
            f"Cannot load the model {name!r}. Give a causal model's Hugging Face name or its "
            f"folder. The loader said: {str(fault).splitlines()[0]}"
        ) from None


def merged(model: Any, adapters: Sequence[Path], name: str) -> Any:
    for adapter in adapters:
        try:
            model = PeftModel.from_pretrained(model, adapter).merge_and_unload()
        except (OSError, ValueError, RuntimeError, SafetensorError) as fault:
            raise InputError(
                f"The adapter {adapter} does not load onto {name}: {str(fault).splitlines()[0]}"
            ) from None
        vars(model).pop("peft_config", None)  # Or the next adapter is taken for a second one.
        model.requires_grad_(True)  # PEFT leaves the weights frozen.
    return model


def load_adapter_weights(model: Any, adapter: Path) -> None:
    """Into the model's own adapter, which must have the same rank."""
    try:
        set_peft_model_state_dict(model, load_file(adapter / ADAPTER_WEIGHTS))
    except (AttributeError, RuntimeError):
        raise InputError(f"To go on from {adapter}, set `lora_rank` to that adapter's.") from None


def context_length(model: Any, tokenizer: Any) -> int:
    return int(getattr(model.config, "max_position_embeddings", tokenizer.model_max_length))


def save_weights(model: Any, tokenizer: Any, card: Card, folder: Path) -> None:
    """An adapter, in fp16 to halve its size, or a whole model."""
    model.save_pretrained(folder)
    if isinstance(model, PeftModel):
        weights = load_file(folder / ADAPTER_WEIGHTS)
        save_file({key: value.half() for key, value in weights.items()}, folder / ADAPTER_WEIGHTS)
        shutil.copymode(folder / "adapter_config.json", folder / ADAPTER_WEIGHTS)  # Not private.
        (folder / "README.md").unlink(missing_ok=True)  # PEFT's blank form.
    else:
        tokenizer.save_pretrained(folder)
    card.save(folder)
