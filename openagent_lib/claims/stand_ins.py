"""Put a claim to other arms than those that it names."""

from collections.abc import Mapping
from dataclasses import dataclass

from openagent_lib.analysis.intervals import Draws
from openagent_lib.claims.evidence import Evidence, Metric, Quantity, Shifts

FULLY_TUNED = {"sft": "sft_full"}
IN_THE_RACE = {
    "base": "sft_brief",
    "grpo": "grpo_after_sft",
    "grpo_noisy": "noisy_after_sft",
    "grpo_noisy_flat": "noisy_after_sft_flat",
    "grpo_noisy_all": "noisy_after_sft_all",
}


@dataclass(frozen=True)
class StandIns(Evidence):
    """`arms` gives the stand-in of each. A quantity's label names the arm that was measured."""

    evidence: Evidence
    arms: Mapping[str, str]

    def __call__(
        self, metric: Metric, arm: str, shift: Shifts = "closed", step: int | None = None
    ) -> Quantity:
        return self.evidence(metric, self.arms.get(arm, arm), shift, step)

    def steps(self, arm: str) -> set[int]:
        return self.evidence.steps(self.arms.get(arm, arm))

    def measure(
        self, metric: Metric, arm: str, shift: Shifts, step: int | None
    ) -> tuple[Draws, float]:
        return self.evidence.measure(metric, self.arms.get(arm, arm), shift, step)
