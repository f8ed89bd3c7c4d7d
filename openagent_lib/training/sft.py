"""Supervised fine-tuning on TRL's SFTTrainer.

The loss is the mean negative log-likelihood of the agent's tokens. Two savings leave it unchanged:
episodes share one copy of their tool prompt, and logits are made only where there is a label.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.functional import cross_entropy
from trl import SFTConfig, SFTTrainer

from openagent_lib.conversation import Conversation
from openagent_lib.models.attention import PackedRow, can_share_prompt, logits_at
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.loading import context_length
from openagent_lib.training.checkpoints import last_whole_checkpoint
from openagent_lib.training.common import Curve, OnStep, common_arguments, fit, halving
from openagent_lib.training.compute import Compute
from openagent_lib.training.guards import AddedTermGuard
from openagent_lib.training.lora import trainable
from openagent_lib.training.packing import NO_LOSS, Row, pack
from openagent_lib.training.stages import SftSettings

_LOGITS_AT_ONCE = 32
_LOGGED = ("step", "loss", "grad_norm", "learning_rate", "penalty")

# From the model and the index of a row's first conversation.
AddedLoss = Callable[[Any, int], Tensor]


def summed_loss(model: Any, input_ids: Tensor, labels: Tensor, row: PackedRow) -> Any:
    """Of one row, [1, tokens]. The position before each label is the one that predicts it."""
    (predicting,) = torch.where(labels[0, 1:] != NO_LOSS)
    if can_share_prompt(model):
        logits = logits_at(model, input_ids[0].tolist(), row, predicting.tolist(), fp32=False)
    else:
        logits = model(input_ids=input_ids, use_cache=False).logits[0, predicting]
    return _CrossEntropy.apply(logits, labels[0, predicting + 1])  # type: ignore[no-untyped-call]


class _CrossEntropy(torch.autograd.Function):
    """Summed, and worked out in pieces: all logits in fp32 would take a gigabyte."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, targets: Tensor) -> Any:
        ctx.save_for_backward(logits, targets)
        pieces = _in_pieces(logits, targets)
        return sum(cross_entropy(piece.float(), own, reduction="sum") for piece, own in pieces)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        logits, targets = ctx.saved_tensors
        to_logits = torch.empty_like(logits)
        for piece, own, out in _in_pieces(logits, targets, to_logits):
            chances = piece.float().softmax(-1)
            chances[torch.arange(len(own)), own] -= 1
            out.copy_(chances.mul_(gradients[0]))
        return to_logits, None


def _in_pieces(*tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    return zip(*(torch.split(tensor, _LOGITS_AT_ONCE) for tensor in tensors), strict=True)


class PackedTrainer(SFTTrainer):
    added_loss: AddedLoss | None = None
    guard: AddedTermGuard

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        with halving(self):
            loss = summed_loss(model, inputs["input_ids"], inputs["labels"], inputs["row"])
            # The count covers all rows of a step, so every token weighs the same.
            loss = loss / num_items_in_batch
            if self.added_loss:
                penalty = self.added_loss(model, inputs["first"])
                self._metrics["train"]["penalty"].append(penalty.item())
                loss = loss + self.guard.watched(penalty) / self.current_gradient_accumulation_steps
        return loss


def train_sft(
    model: Any,
    tokenizer: Any,
    conversations: Sequence[Conversation],
    settings: SftSettings,
    *,
    seed: int,
    compute: Compute,
    checkpoints: Path,
    on_step: OnStep = lambda done, total: None,
    added_loss: AddedLoss | None = None,
) -> tuple[Any, Curve]:
    """The trained model and its loss at each step. Goes on from `checkpoints` if it can."""
    per_row, per_step = settings.episodes_per_row, settings.rows_per_step
    if not can_share_prompt(model):
        per_row, per_step = 1, per_row * per_step
    rows = pack(conversations, ChatFormat(tokenizer), per_row, context_length(model, tokenizer))

    model = trainable(model, settings.lora_rank, seed)
    config = SFTConfig(
        **common_arguments(checkpoints, seed, compute),
        learning_rate=settings.learning_rate,
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=per_step,
        loss_type="nll",
        max_length=None,
        packing=False,
        padding_free=False,
        dataset_kwargs={"skip_prepare_dataset": True},
        save_steps=settings.checkpoint_every,
    )
    trainer = PackedTrainer(
        model,
        args=config,
        train_dataset=Dataset.from_list(rows),
        data_collator=_collate,
        processing_class=tokenizer,
    )
    if added_loss:
        trainer.added_loss, trainer.guard = added_loss, AddedTermGuard()
        trainer.add_callback(trainer.guard)
    model = fit(trainer, compute, last_whole_checkpoint(checkpoints), on_step)
    curve = [
        {key: entry[key] for key in _LOGGED if key in entry}
        for entry in trainer.state.log_history
        if "loss" in entry
    ]
    return model, curve


def _collate(rows: list[Row]) -> dict[str, Any]:
    (row,) = rows
    return {
        "input_ids": torch.tensor([row["input_ids"]]),
        "labels": torch.tensor([row["labels"]]),
        "row": PackedRow(row["lengths"]),
        "first": row["first"],
    }
