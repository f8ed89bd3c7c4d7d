"""What SFT and GRPO have in common: the adapter, the optimiser and progress reports."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import TrainerCallback, set_seed

from openagent_lib.models.loading import device, settled
from openagent_lib.settings import Precision

OnStep = Callable[[int, int], object]
Curve = list[dict[str, float]]


def trainable(model: Any, lora_rank: int | None, seed: int) -> Any:
    """A model that has an adapter from an earlier stage goes on with that one."""
    set_seed(seed)
    if not lora_rank or isinstance(model, PeftModel):
        return model
    lora = LoraConfig(
        r=lora_rank, lora_alpha=2 * lora_rank, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    return get_peft_model(model, lora)


def common_arguments(checkpoints: Path, seed: int, precision: Precision) -> dict[str, Any]:
    return {
        "output_dir": str(checkpoints),
        "seed": seed,
        "use_cpu": device() == "cpu",
        "bf16": settled(precision) == "bf16",
        "lr_scheduler_type": "linear",
        "warmup_steps": 0.03,
        "adam_beta2": 0.99,
        "weight_decay": 0.0,
        "max_grad_norm": 1.0,
        "gradient_checkpointing": False,
        "remove_unused_columns": False,
        "dataloader_pin_memory": False,
        "logging_steps": 1,
        "disable_tqdm": True,
        "report_to": "none",
    }


class Report(TrainerCallback):
    def __init__(self, on_step: OnStep) -> None:
        self.on_step = on_step

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.on_step(state.global_step, state.max_steps)
