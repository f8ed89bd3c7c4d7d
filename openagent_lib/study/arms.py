"""An arm, and training one: SFT, then GRPO, as far as it has either."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from openagent_lib.scenario import Scenario
from openagent_lib.settings import Precision, Settings
from openagent_lib.study import store
from openagent_lib.training.lessons import demonstrations
from openagent_lib.training.stages import GrpoStage, SftStage


class Arm(Settings):
    """The training that is added to the profile's model. `base` adds none."""

    sft: SftStage | None = None
    grpo: GrpoStage | None = None

    @property
    def stages(self) -> list[SftStage | GrpoStage]:
        return [stage for stage in (self.sft, self.grpo) if stage]

    @model_validator(mode="after")
    def _one_adapter(self) -> Self:
        if len({stage.lora_rank for stage in self.stages}) > 1:
            raise ValueError("grpo goes on with the weights of sft, so give both one lora_rank")
        return self


def train_arm(
    arm: Arm,
    model: Any,
    tokenizer: Any,
    tasks: Sequence[Scenario],
    *,
    seed: int,
    precision: Precision,
    max_new_tokens: int | None,
    checkpoints: Path,
    note: Callable[[str, int, int], object],
) -> tuple[Any, dict[str, list[dict[str, float]]]]:
    """The trained model, and each stage's log under the name of its file."""
    from openagent_lib.agents.local import REPLY_TOKENS
    from openagent_lib.training.cipr import penalty_for
    from openagent_lib.training.grpo import train_grpo
    from openagent_lib.training.sft import train_sft

    curves = {}
    if arm.sft:
        conversations, interfaces = demonstrations(tasks, arm.sft, seed)
        penalty = penalty_for(arm.sft.interfaces, model, tokenizer)
        model, curves[store.CURVE] = train_sft(
            model,
            tokenizer,
            conversations,
            arm.sft,
            seed=seed,
            precision=precision,
            checkpoints=checkpoints,
            on_step=lambda done, total: note("training", done, total),
            added_loss=(lambda m, i: penalty(m, conversations[i], interfaces[i]))
            if penalty
            else None,
        )
    if arm.grpo:
        model, curves[store.GRPO_CURVE] = train_grpo(
            model,
            tokenizer,
            tasks,
            arm.grpo,
            seed=seed,
            precision=precision,
            max_new_tokens=max_new_tokens or REPLY_TOKENS[tasks[0].protocol.name],
            checkpoints=checkpoints / "grpo",
            on_step=lambda done, total: note("GRPO", done, total),
        )
    return model, curves
