"""Which scenarios an evaluation plays, and a fingerprint of how they behave."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Self

from pydantic import PositiveInt, field_validator, model_validator

from openagent_lib.agents import Memoriser, Reference
from openagent_lib.errors import unknown
from openagent_lib.files import digest
from openagent_lib.loop import MAX_TURNS, rollout
from openagent_lib.sandbox import Sandbox
from openagent_lib.sandbox.tasks import TASKS
from openagent_lib.scenario import Scenario, Split
from openagent_lib.settings import Settings
from openagent_lib.shifts import ALL_SHIFTS, SHIFTS, Shift

_FINGERPRINT_SAMPLE = 400


class Evaluation(Settings):
    """The first `tasks` of a split, closed and under each variant of each shift.

    With `touched_per_shift`, a shift runs on no more than that many tasks, all touched by it.
    """

    split: Split = "test"
    seed: int = 0
    tasks: PositiveInt = TASKS["test"]
    shifts: tuple[str, ...] = tuple(SHIFTS)
    touched_per_shift: PositiveInt | None = None
    max_turns: PositiveInt = MAX_TURNS

    @field_validator("shifts")
    @classmethod
    def _known_and_in_order(cls, shifts: tuple[str, ...]) -> tuple[str, ...]:
        for shift in shifts:
            if shift not in ALL_SHIFTS:
                raise unknown("shift", shift, ALL_SHIFTS)
        # Every comparison needs the closed world.
        return tuple(shift for shift in ALL_SHIFTS if shift in ("closed", *shifts))

    @model_validator(mode="after")
    def _fits_the_split(self) -> Self:
        if self.tasks > TASKS[self.split]:
            raise ValueError(f"the {self.split} split has only {TASKS[self.split]} tasks")
        held_out = [shift for shift in self.shifts if ALL_SHIFTS[shift].test_only]
        if held_out and self.split != "test":
            raise ValueError(f"{', '.join(held_out)} can run on the test split only; list `shifts`")
        return self

    def scenarios(self, sandbox: Sandbox) -> list[Scenario]:
        closed = sandbox.scenarios(self.split, self.seed)[: self.tasks]
        shifts = (ALL_SHIFTS[shift] for shift in self.shifts if shift != "closed")
        return sum((self._under(shift, closed) for shift in shifts), closed)

    def _under(self, shift: Shift, closed: Sequence[Scenario]) -> list[Scenario]:
        by_variant = [[shift(s, v, self.seed) for s in closed] for v in shift.variants]
        every = [scenario for scenarios in by_variant for scenario in scenarios]
        if self.touched_per_shift is None:
            # A shift that makes tasks unsolvable is about refusals, so it runs on those alone.
            return [s for s in every if s.expected is None or not shift.unsolvable]
        touched = [[s for s in scenarios if s.condition.touched] for scenarios in by_variant]
        share = sum(map(len, touched)) / len(every)
        return [
            replace(scenario, condition=replace(scenario.condition, touched_share=share))
            for scenario in _spread(touched, self.touched_per_shift)
        ]


def _spread(groups: list[list[Scenario]], count: int) -> list[Scenario]:
    """Up to `count`, as evenly from the groups as they allow. Groups stay together."""
    turns = sorted((rank, at) for at, group in enumerate(groups) for rank in range(len(group)))
    return [groups[at][rank] for at, rank in sorted((at, rank) for rank, at in turns[:count])]


@cache
def fingerprint(sandbox: Sandbox, evaluation: Evaluation) -> str:
    return fingerprint_of(evaluation.scenarios(sandbox))


def fingerprint_of(scenarios: Sequence[Scenario]) -> str:
    """Changes when a query or an answer does, or what the tools show to two scripted agents."""
    sample = scenarios[:: 1 + len(scenarios) // _FINGERPRINT_SAMPLE]
    agents = Reference("none"), Memoriser(scenarios[0].listed_tools, scenarios[0].protocol)
    played = [
        (episode.conversation.turns(), episode.outcome, episode.correct)
        for agent in agents
        for episode in rollout(agent, sample)
    ]
    return digest([[(s.task, s.query, s.expected) for s in scenarios], played])
