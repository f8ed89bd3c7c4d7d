"""What SFT and GRPO have in common: the trainer's settings, the optimiser and progress reports."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, TrainerCallback

from openagent_lib.errors import InputError
from openagent_lib.models.attention import (
    can_share_prompt,
    shared_prompt_attention,
    under_unsloth,
)
from openagent_lib.models.loading import device
from openagent_lib.training.allocator import memory_kept, release_free_memory
from openagent_lib.training.checkpoints import SealCheckpoints
from openagent_lib.training.compute import LOG, Compute
from openagent_lib.training.lora import lora_in_place

OnStep = Callable[[int, int], object]
Curve = list[dict[str, float]]

_STEPS_A_RELEASE = 8


def common_arguments(checkpoints: Path, seed: int, compute: Compute) -> dict[str, Any]:
    """Nothing is left to a default, because Unsloth changes those."""
    return {
        "output_dir": str(checkpoints),
        "seed": seed,
        "use_cpu": device() == "cpu",
        "bf16": compute.precision == "bf16",
        "fp16": compute.precision == "fp16",
        "optim": "adamw_torch_fused",
        "lr_scheduler_type": "linear",
        "warmup_steps": 0.03,
        "adam_beta2": 0.99,
        "weight_decay": 0.0,
        "max_grad_norm": 1.0,
        "gradient_checkpointing": compute.recompute,
        "remove_unused_columns": False,
        "dataloader_pin_memory": False,
        "save_strategy": "steps" if compute.checkpoints else "no",
        "logging_steps": 1,
        "disable_tqdm": True,
        "report_to": "none",
    }


def fit(trainer: Any, compute: Compute, resume: Path | None, on_step: OnStep) -> Any:
    """The trained model."""
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(SealCheckpoints())
    trainer.add_callback(_Report(on_step))
    model = trainer.model
    if compute.precision == "bf16" and not trainer.args.bf16 and model.dtype == torch.float32:
        raise InputError("Unsloth does not use bf16 on this processor. Set `precision: fp32`.")
    with ExitStack() as during:
        if can_share_prompt(model):  # In the backward passes too, where they recompute.
            during.enter_context(shared_prompt_attention(model))
            if device() == "cpu":
                during.enter_context(memory_kept())
                trainer.add_callback(_ReleaseMemory())
                during.enter_context(lora_in_place(model))
        if compute.optimizer == "adamw_8bit":
            trainer.optimizer_cls_and_kwargs = _adamw_8bit(trainer.args)
            if device() == "cpu":  # It would want a C++ compiler.
                during.enter_context(torch.compiler.set_stance("force_eager"))
        trainer.train(resume_from_checkpoint=str(resume) if resume else None)
    return trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)


def halving(trainer: Any) -> AbstractContextManager[None]:
    """The trainer puts its mixed precision on the model's forward pass. Ours goes round that."""
    context: AbstractContextManager[None] = trainer.accelerator.autocast()
    return context if under_unsloth() else nullcontext()


def _adamw_8bit(args: Any) -> tuple[Any, dict[str, Any]]:
    """Given as a class, because Unsloth may swap an optimiser that is given by name."""
    from torchao.optim import AdamW8bit

    return AdamW8bit, {
        "lr": args.learning_rate,
        "betas": (args.adam_beta1, args.adam_beta2),
        "weight_decay": args.weight_decay,
        # Rounded to the nearest, a bf16 weight would lose any update below 1/512 of itself.
        "bf16_stochastic_round": True,
    }


class _ReleaseMemory(TrainerCallback):
    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.global_step % _STEPS_A_RELEASE == 0:
            release_free_memory()


class _Report(TrainerCallback):
    def __init__(self, on_step: OnStep) -> None:
        self.on_step = on_step

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        _write_log(args, "w", state.log_history)

    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        _write_log(args, "a", state.log_history[-1:])

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.on_step(state.global_step, state.max_steps)


def _write_log(args: Any, mode: str, entries: Curve) -> None:
    with Path(args.output_dir, LOG).open(mode, encoding="utf-8") as log:
        log.writelines(f"{json.dumps(entry)}\n" for entry in entries)
