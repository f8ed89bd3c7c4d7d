"""The work that every contender gets: samples of what a profile really runs."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from openagent_lib.conversation import Conversation
from openagent_lib.scenario import Scenario
from openagent_lib.shifts import ALL_SHIFTS
from openagent_lib.study.profiles import Profile
from openagent_lib.training.data import demonstrations
from openagent_lib.training.stages import GrpoStage, SftStage

_STRETCH = 16  # In the profile's evaluation, 20 episodes or more in a row have one tool list.


@dataclass(frozen=True)
class Workload:
    """So many evaluation `episodes` and SFT `rows`, and one GRPO step.

    A contender that shares nothing between episodes has the same pace on fewer of them, so it
    may be given one in `every`.
    """

    profile: Profile
    episodes: int
    rows: int
    every: int = 1

    @property
    def adapters(self) -> list[Path]:
        return self.profile.adapters()

    @property
    def sft(self) -> SftStage:
        stage = self.profile.arms["paft"].sft
        assert stage
        return stage

    @property
    def grpo(self) -> GrpoStage:
        stage = self.profile.arms["grpo"].grpo
        assert stage
        return stage.model_copy(update={"steps": 1, "group_size": stage.group_size // self.every})

    def tasks(self) -> list[Scenario]:
        return self.profile.sandbox.scenarios("train", 0)

    def scenarios(self) -> list[Scenario]:
        """Evenly spaced stretches, so that tool lists repeat no more than in the whole.

        They are training tasks: tuning must not meet the test split, and dev varies more than it.
        """
        evaluation = self.profile.evaluation
        shifts = tuple(name for name in evaluation.shifts if "train" in ALL_SHIFTS[name].splits)
        alike = evaluation.model_copy(update={"split": "train", "shifts": shifts})
        whole = alike.scenarios(self.profile.sandbox)
        stretches = -(-self.episodes // _STRETCH)
        starts = (len(whole) * i // stretches for i in range(stretches))
        sample = [s for start in starts for s in whole[start : start + _STRETCH]]
        return sample[: self.episodes : self.every]

    def conversations(self) -> list[Conversation]:
        """Evenly spaced whole rows of `paft`. The last has a rewritten tool list."""
        by_prompt, size = defaultdict(list), self.sft.episodes_per_row
        for conversation in demonstrations(self.tasks(), self.sft, 0).conversations:
            by_prompt[conversation.system_prompt()].append(conversation)
        alike = sorted(by_prompt.values(), key=len, reverse=True)
        rows = [c[i : i + size] for c in alike for i in range(0, len(c) - size + 1, size)]
        chosen = (rows[len(rows) * (i + 1) // self.rows - 1] for i in range(self.rows))
        return [conversation for row in chosen for conversation in row][:: self.every]
