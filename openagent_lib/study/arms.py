"""An arm: the training that is added to a profile's model."""

from typing import Self

from pydantic import Field, model_validator

from openagent_lib.evaluation.selection import Samples
from openagent_lib.training.stages import GrpoStage, SftStage


class Arm(Samples):
    """Its stages of training. `base` has none. `evaluate_at` counts the steps of the last one.

    With `start_from`, as PROFILE/ARM, it begins with that arm's adapter of the same seed.
    """

    start_from: str | None = Field(None, pattern=r"^\w[\w.-]*/\w[\w.-]*$")
    sft: SftStage | None = None
    grpo: GrpoStage | None = None

    @property
    def stages(self) -> list[SftStage | GrpoStage]:
        return [stage for stage in (self.sft, self.grpo) if stage]

    @property
    def has_weights(self) -> bool:
        return bool(self.stages or self.start_from)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if len({stage.lora_rank for stage in self.stages}) > 1:
            raise ValueError("grpo goes on with the weights of sft, so give both one lora_rank")
        steps = self.stages[-1].steps if self.stages else 0
        if any(step >= steps for step in self.evaluate_at):
            raise ValueError(f"evaluate_at takes steps before the last, which is {steps}")
        return self
