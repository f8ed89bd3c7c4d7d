"""The settings of an arm's stages of training. Reading them loads no model library."""

from math import ceil
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from openagent_lib.agents.scripted import Remarks
from openagent_lib.errors import unknown
from openagent_lib.loop import MAX_TURNS
from openagent_lib.methods.cipr.interfaces import Interfaces
from openagent_lib.methods.noisyagent import NoiseSettings
from openagent_lib.methods.paft import Paft
from openagent_lib.methods.waft import Waft
from openagent_lib.plugins import is_plugin
from openagent_lib.sandbox.tasks import TASKS
from openagent_lib.settings import Settings
from openagent_lib.shifts import ALL_SHIFTS
from openagent_lib.training.rewards import Reward


class SftSettings(Settings):
    learning_rate: float = Field(gt=0)
    lora_rank: PositiveInt | None = 16  # None trains every weight.
    episodes_per_row: PositiveInt = 4
    rows_per_step: PositiveInt = 1
    epochs: PositiveInt = 1
    checkpoint_every: PositiveInt = 10


class SftStage(SftSettings):
    """A reader's own steps, as FILE.py:NAME, come after WAFT's and PAFT's, and before CIPR's."""

    tasks: PositiveInt
    remarks: Remarks = "none"
    waft: Waft | None = None
    paft: Paft | None = None
    interfaces: Interfaces | None = None
    scenario_steps: tuple[str, ...] = ()
    conversation_steps: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _waft_plans(cls, data: Any) -> Any:
        has_waft = isinstance(data, dict) and data.get("waft") is not None
        return {"remarks": "planning"} | data if has_waft else data

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.waft and self.remarks == "reworded":
            raise ValueError("waft has no reworded plans, so set `remarks` to planning or none")
        if self.waft and self.interfaces:
            raise ValueError("waft draws interfaces of its own, so leave `interfaces` out")
        if self.tasks > TASKS["train"] and not self.waft:
            raise ValueError(f"the train split has only {TASKS['train']} tasks; raise `epochs`")
        return self

    @property
    def steps(self) -> int:
        """There can be a few more, where tool menus differ and leave some rows short."""
        return self.epochs * ceil(self.tasks / (self.episodes_per_row * self.rows_per_step))


class Mix(Settings):
    """A `share` of the tasks comes under one of these shifts, in its training wordings."""

    shifts: tuple[str, ...] = Field(min_length=1)
    share: float = Field(0.3, ge=0, le=1)

    @field_validator("shifts")
    @classmethod
    def _not_held_out(cls, shifts: tuple[str, ...]) -> tuple[str, ...]:
        allowed = [shift.id for shift in ALL_SHIFTS.values() if "train" in shift.splits]
        for shift in shifts:
            if shift not in allowed and not is_plugin(shift):
                raise unknown("shift to train on", shift, allowed)
        return shifts


class GrpoStage(Settings):
    steps: PositiveInt
    learning_rate: float = Field(gt=0)
    lora_rank: PositiveInt | None = 16
    tasks_per_step: PositiveInt = 2
    group_size: int = Field(8, ge=2)
    episodes_per_row: PositiveInt = 4
    episodes_at_once: PositiveInt = 32
    temperature: float = Field(1.0, gt=0)
    max_turns: PositiveInt = MAX_TURNS
    checkpoint_every: PositiveInt = 5
    reward: Reward = Reward()
    loss_type: Literal["grpo", "dapo"] = "grpo"  # TRL's: episodes weigh the same, or tokens do.
    focus: bool = False
    scenario_steps: tuple[str, ...] = ()
    mix: Mix | None = None
    interfaces: Interfaces | None = None
    noise: NoiseSettings | None = None

    @property
    def rows_per_step(self) -> int:
        return self.tasks_per_step * self.group_size // self.episodes_per_row

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.tasks_per_step * self.group_size % self.episodes_per_row:
            raise ValueError("episodes_per_row must divide tasks_per_step × group_size")
        if sum(map(bool, (self.mix, self.interfaces, self.noise))) > 1:
            raise ValueError("keep only one of mix, interfaces and noise")
        if self.noise and (self.group_size < 4 or self.group_size % 2):
            raise ValueError("noise halves a group, so group_size must be even and at least 4")
        return self
