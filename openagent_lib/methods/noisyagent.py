"""NoisyAgent's curriculum: a noise gets harder and commoner once it no longer hurts.

A group meets one noise or none, in half of its rollouts. So at most half of all rollouts are noisy,
and each side has peers to be compared with.
"""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, Field, PositiveInt

from openagent_lib.episode import Episode
from openagent_lib.scenario import Scenario
from openagent_lib.settings import Settings
from openagent_lib.shifts.noisyagent import LEVELS, NOISES

CAP = 0.5
_TOP_SHARE = CAP / len(NOISES)


class NoiseSettings(Settings):
    """`flat` mixes all levels at the cap from the start. `all` leaves no rollout clean."""

    schedule: Literal["gap", "flat", "all"] = "gap"
    gap: float = Field(0.05, gt=0, le=1)
    # Groups in one measurement of a gap. Six of eight are the fewest that can tell one of 0.05.
    window: PositiveInt = 6
    # Ours. A model that fails with and without noise has no gap either, but has not adapted.
    clean_floor: float = Field(0.25, ge=0, le=1)


class Standing(BaseModel):
    level: int = 1
    recent: list[tuple[float, float]] = []  # Clean and noisy success, for each group.

    @property
    def share(self) -> float:
        """Of all rollouts. It stops rising with the level, so a solved noise crowds none out."""
        return _TOP_SHARE * (1 + self.level) / (1 + len(LEVELS))


class Curriculum(BaseModel):
    settings: NoiseSettings
    noises: dict[str, Standing] = {noise.id: Standing() for noise in NOISES}

    def group(self, scenario: Scenario, size: int, rng: Random) -> list[Scenario]:
        schedule = self.settings.schedule
        noise, level = rng.choice(NOISES), rng.choice(LEVELS)
        if schedule == "gap":
            if rng.random() * CAP >= self.noisy_share:
                return [scenario] * size
            (noise,) = rng.choices(NOISES, [self.noises[noise.id].share for noise in NOISES])
            level = str(self.noises[noise.id].level)
        clean = 0 if schedule == "all" else size // 2
        return [scenario] * clean + [noise(scenario, level, rng.getrandbits(32))] * (size - clean)

    def observe(self, group: Sequence[Episode]) -> None:
        standing = self.noises.get(group[-1].scenario.condition.shift)
        if not standing or self.settings.schedule != "gap":
            return
        half = len(group) // 2
        rates = fmean(e.succeeded for e in group[:half]), fmean(e.succeeded for e in group[half:])
        standing.recent.append(rates)
        if len(standing.recent) < self.settings.window:
            return
        clean, noisy = map(fmean, zip(*standing.recent, strict=True))
        standing.recent = []  # A window that slid would give luck a new chance with every group.
        if clean >= self.settings.clean_floor and clean - noisy < self.settings.gap:
            standing.level = min(standing.level + 1, len(LEVELS))

    @property
    def noisy_share(self) -> float:
        return sum(standing.share for standing in self.noises.values())

    def log(self) -> dict[str, float]:
        if self.settings.schedule != "gap":
            return {}
        return {
            f"{name}_{key}": getattr(standing, key)
            for name, standing in self.noises.items()
            for key in ("level", "share")
        }
