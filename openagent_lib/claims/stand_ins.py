"""Put a claim to other arms than those that it names."""

from collections.abc import Mapping
from dataclasses import dataclass

from openagent_lib.analysis.intervals import Draws
from openagent_lib.claims.evidence import Evidence, Metric, Quantity, Shifts

FULLY_TUNED = {"sft": "sft_full"}
IN_THE_RACE = {
    "base": "sft_brief",
    "grpo": "grpo_after_sft",
    "grpo_dr": "dr_after_sft",
    "grpo_cipr": "cipr_after_sft",
    "grpo_noisy": "noisy_after_sft",
    "grpo_noisy_flat": "noisy_after_sft_flat",
    "grpo_noisy_all": "noisy_after_sft_all",
}
RACERS = {**IN_THE_RACE, "sft": "sft_continued"}


@dataclass(frozen=True)
class StandIns(Evidence):
    """`arms` gives the stand-in of each, and `source` their evidence. Any other arm is itself.

    A quantity's label names the arm that was measured.
    """

    evidence: Evidence
    arms: Mapping[str, str]
    source: Evidence

    def __call__(
        self, metric: Metric, arm: str, shift: Shifts = "closed", step: int | None = None
    ) -> Quantity:
        evidence, arm = self._find(arm)
        return evidence(metric, arm, shift, step)

    def steps(self, arm: str) -> set[int]:
        evidence, arm = self._find(arm)
        return evidence.steps(arm)

    def measure(
        self, metric: Metric, arm: str, shift: Shifts, step: int | None
    ) -> tuple[Draws, float]:
        evidence, arm = self._find(arm)
        return evidence.measure(metric, arm, shift, step)

    def _find(self, arm: str) -> tuple[Evidence, str]:
        return (self.source, self.arms[arm]) if arm in self.arms else (self.evidence, arm)
