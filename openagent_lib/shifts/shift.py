"""A shift: a small, seeded function from scenario to scenario."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from openagent_lib.errors import InputError, unknown
from openagent_lib.sandbox.poi import ADULT, DISTANCE, SEARCH
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import Condition, Scenario

TARGETS = (DISTANCE, SEARCH, ADULT)


class Draw(NamedTuple):
    """The variant to apply, such as the tool to alter, and the dice for choosing words."""

    variant: str
    rng: Random


Change = Callable[[Scenario, Draw], Scenario]
Touches = Callable[[Scenario, str], bool]


def every_task(scenario: Scenario, variant: str) -> bool:
    return True


def uses_the_tool(scenario: Scenario, tool: str) -> bool:
    return tool in route_of(scenario)


@dataclass(frozen=True)
class Shift:
    """`axis` is what changes: the Query, the Actions, the Observations or the whole Domain.

    `touches` says, of the scenario before the change, whether the change bears on its solution.
    """

    id: str
    tier: int | None
    axis: str
    change: Change
    variants: tuple[str, ...] = ("",)
    touches: Touches = every_task
    recoverable: bool = False
    unsolvable: bool = False
    test_only: bool = False  # It has one wording, and that one is held out.

    def __call__(self, scenario: Scenario, variant: str | None = None, seed: int = 0) -> Scenario:
        """Without `variant`, the first one that touches the task."""
        if variant is None:
            touching = (v for v in self.variants if self.touches(scenario, v))
            variant = next(touching, self.variants[0])
        if variant not in self.variants:
            raise unknown(f"variant of {self.id}", variant, self.variants)
        if self.test_only and scenario.split != "test":
            raise InputError(f"{self.id} is held out: it applies to the test split only.")
        rng = Random(f"{self.id}/{variant}/{scenario.task}/{seed}")
        condition = Condition(
            self.id, self.tier, variant, self.touches(scenario, variant), self.recoverable
        )
        before = scenario.condition
        if before.shift != "closed":
            condition = Condition(
                f"{before.shift}+{self.id}",
                max(before.tier or 0, self.tier or 0) or None,
                "+".join(filter(None, (before.variant, variant))),
                before.touched or condition.touched,
                before.recoverable or self.recoverable,
            )
        return replace(self.change(scenario, Draw(variant, rng)), condition=condition)


def tool_shift(id: str, tier: int, axis: str, change: Change, recoverable: bool = False) -> Shift:
    """A shift that alters one of the paper's three target tools at a time."""
    return Shift(id, tier, axis, change, TARGETS, uses_the_tool, recoverable)
