"""Supervised fine-tuning on TRL's SFTTrainer.

The loss is the mean negative log-likelihood of the agent's tokens. Two savings leave it unchanged:
episodes share one copy of their tool prompt, and logits are made only where there is a label.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import PrinterCallback, TrainerCallback, set_seed
from trl import SFTConfig, SFTTrainer

from openagent_lib.conversation import Conversation
from openagent_lib.models.attention import PackedRow, can_share_prompt, shared_prompt_attention
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.loading import context_length, device, settled
from openagent_lib.settings import Precision, SftSettings
from openagent_lib.training.checkpoints import SealCheckpoints, last_whole_checkpoint
from openagent_lib.training.packing import NO_LOSS, Row, pack

OnStep = Callable[[int, int], object]


def summed_loss(model: Any, input_ids: torch.Tensor, labels: torch.Tensor, row: PackedRow) -> Any:
    """Of one row, [1, tokens]. The position before each label is the one that predicts it."""
    (predicting,) = torch.where(labels[0, 1:] != NO_LOSS)
    if can_share_prompt(model):
        positions = torch.tensor([row.positions()], device=input_ids.device)
        logits = model(
            input_ids=input_ids,
            position_ids=positions,
            layout=row,
            logits_to_keep=predicting,
            use_cache=False,
        ).logits[0]
    else:
        logits = model(input_ids=input_ids, use_cache=False).logits[0, predicting]
    targets = labels[0, predicting + 1]
    return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="sum")


class PackedTrainer(SFTTrainer):
    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        # The count covers all rows of a step, so every token weighs the same.
        return summed_loss(model, **inputs) / num_items_in_batch


class _Report(TrainerCallback):
    def __init__(self, on_step: OnStep) -> None:
        self.on_step = on_step

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.on_step(state.global_step, state.max_steps)


def train_sft(
    model: Any,
    tokenizer: Any,
    conversations: Sequence[Conversation],
    settings: SftSettings,
    *,
    seed: int,
    precision: Precision,
    checkpoints: Path,
    on_step: OnStep = lambda done, total: None,
) -> tuple[Any, list[dict[str, float]]]:
    """The trained model and its loss at each step. Goes on from `checkpoints` if it can."""
    shares = can_share_prompt(model)
    per_row, per_step = settings.episodes_per_row, settings.rows_per_step
    if not shares:
        print(f"{model.config.model_type} models cannot share a prompt: training on plain rows.")
        per_row, per_step = 1, per_row * per_step
    rows = pack(conversations, ChatFormat(tokenizer), per_row, context_length(model, tokenizer))

    set_seed(seed)
    if rank := settings.lora_rank:
        lora = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        model = get_peft_model(model, lora)
    config = SFTConfig(
        output_dir=str(checkpoints),
        seed=seed,
        use_cpu=device() == "cpu",
        bf16=settled(precision) == "bf16",
        learning_rate=settings.learning_rate,
        lr_scheduler_type="linear",
        warmup_steps=0.03,
        adam_beta2=0.99,
        weight_decay=0.0,
        max_grad_norm=1.0,
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=per_step,
        gradient_checkpointing=False,
        loss_type="nll",
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        save_steps=settings.checkpoint_every,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
    )
    trainer = PackedTrainer(
        model,
        args=config,
        train_dataset=Dataset.from_list(rows),
        data_collator=_collate,
        processing_class=tokenizer,
        callbacks=[SealCheckpoints(), _Report(on_step)],
    )
    trainer.remove_callback(PrinterCallback)
    resume = last_whole_checkpoint(checkpoints)
    with shared_prompt_attention(model) if shares else nullcontext():
        trainer.train(resume_from_checkpoint=str(resume) if resume else None)
    curve = [
        {key: entry[key] for key in ("step", "loss", "grad_norm", "learning_rate")}
        for entry in trainer.state.log_history
        if "loss" in entry
    ]
    return trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False), curve


def _collate(rows: list[Row]) -> dict[str, Any]:
    (row,) = rows
    return {
        "input_ids": torch.tensor([row["input_ids"]]),
        "labels": torch.tensor([row["labels"]]),
        "row": PackedRow(row["lengths"]),
    }
