"""Contenders at SFT and GRPO. Imports wait for the model, because Unsloth must come first."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from openagent_lib.bench.meter import Trial, metered
from openagent_lib.bench.workload import Workload
from openagent_lib.training.allocator import memory_kept
from openagent_lib.training.backends import load_for_training
from openagent_lib.training.compute import Backend, Compute
from openagent_lib.training.stages import GrpoStage

_CHECKPOINTS = Path("checkpoints")  # A trial runs in a folder of its own.


def sft_ours(work: Workload, episodes_per_row: int) -> Trial:
    model, tokenizer, compute = _load(work, work.sft.lora_rank)
    from openagent_lib.training.sft import train_sft

    conversations = work.conversations()
    stage = work.sft.model_copy(update={"episodes_per_row": episodes_per_row})
    with metered(len(conversations), model) as trial:
        train_sft(
            model, tokenizer, conversations, stage,
            seed=0, compute=compute, checkpoints=_CHECKPOINTS,
        )  # fmt: skip
    return trial


def sft_stock(work: Workload, batch_size: int, backend: Backend = "transformers") -> Trial:
    """An update takes as many episodes as ours does, and it gets our allocator settings."""
    model, tokenizer, compute = _load(work, work.sft.lora_rank, backend)
    from datasets import Dataset
    from transformers import PrinterCallback
    from trl import SFTConfig, SFTTrainer

    from openagent_lib.models.chat import ChatFormat
    from openagent_lib.models.loading import context_length
    from openagent_lib.training.common import common_arguments
    from openagent_lib.training.packing import pack

    conversations = work.conversations()
    with memory_kept(), metered(len(conversations), model) as trial:
        rows = pack(conversations, ChatFormat(tokenizer), 1, context_length(model, tokenizer))
        config = SFTConfig(
            **common_arguments(_CHECKPOINTS, 0, replace(compute, checkpoints=False)),
            learning_rate=work.sft.learning_rate,
            num_train_epochs=1,
            per_device_train_batch_size=batch_size,
            gradient_accumulation_steps=max(1, work.sft.episodes_per_row // batch_size),
            max_length=None,
        )
        plain = Dataset.from_list(rows).select_columns(["input_ids", "labels"])
        trainer = SFTTrainer(model, args=config, train_dataset=plain, processing_class=tokenizer)
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    return trial


def sft_unsloth(work: Workload, batch_size: int) -> Trial:
    return sft_stock(work, batch_size, "unsloth")


def grpo_ours(work: Workload, episodes_at_once: int) -> Trial:
    return _grpo_step(work, work.grpo.model_copy(update={"episodes_at_once": episodes_at_once}))


def grpo_stock(work: Workload, episodes_at_once: int) -> Trial:
    """Without prompt sharing, our trainer samples with `generate` and leaves the rest to TRL.

    It trains on one episode at a time, which wastes nothing on padding.
    """
    sizes = {"episodes_at_once": episodes_at_once, "episodes_per_row": 1}
    return _grpo_step(work, work.grpo.model_copy(update=sizes), plain=True)


def _grpo_step(work: Workload, stage: GrpoStage, plain: bool = False) -> Trial:
    model, tokenizer, compute = _load(work, stage.lora_rank)
    from openagent_lib.models.attention import forgo_prompt_sharing
    from openagent_lib.training.grpo import train_grpo

    if plain:
        forgo_prompt_sharing(model)
    tasks = work.tasks()
    limit = work.profile.max_new_tokens
    with memory_kept(), metered(stage.tasks_per_step * stage.group_size, model) as trial:
        train_grpo(
            model, tokenizer, tasks, stage,
            seed=0, compute=compute, max_new_tokens=limit, checkpoints=_CHECKPOINTS,
        )  # fmt: skip
    return trial


def _load(
    work: Workload, lora_rank: int | None, backend: Backend = "transformers"
) -> tuple[Any, Any, Compute]:
    compute = Compute(work.profile.precision, backend)
    return *load_for_training(work.profile.model, work.adapters, lora_rank, 0, compute), compute
