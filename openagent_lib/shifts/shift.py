"""A shift: a small, seeded function from scenario to scenario."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

from openagent_lib.errors import InputError, unknown
from openagent_lib.sandbox.poi import ADULT, CALLER, CHILD, CONTACT, DISTANCE, SEARCH
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import SPLITS, VARIED, Condition, LiveTool, Scenario, Split

# The paper's three, and then every tool that no other can stand in for.
TARGETS = (DISTANCE, SEARCH, ADULT)
VARIED_TARGETS = (*TARGETS, CONTACT, CALLER, CHILD)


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
    It applies to `splits` alone, and those in `variants_by_split` have variants of their own.
    """

    id: str
    tier: int | None
    axis: str
    change: Change
    variants: tuple[str, ...] = ("",)
    touches: Touches = every_task
    recoverable: bool = False
    unsolvable: bool = False
    splits: tuple[Split, ...] = SPLITS
    variants_by_split: Mapping[Split, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def variants_on(self, split: Split) -> tuple[str, ...]:
        return self.variants_by_split.get(split, self.variants)

    def __call__(self, scenario: Scenario, variant: str | None = None, seed: int = 0) -> Scenario:
        """Without `variant`, the first one that touches the task."""
        if scenario.split not in self.splits:
            raise InputError(f"{self.id} applies only to these splits: {', '.join(self.splits)}.")
        variants = self.variants_on(scenario.split)
        if variant is None:
            variant = next((v for v in variants if self.touches(scenario, v)), variants[0])
        if variant not in variants:
            raise unknown(f"variant of {self.id}", variant, variants)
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


def tool_shift(id: str, tier: int, axis: str, change: Change, **traits: Any) -> Shift:
    """A shift that alters one target tool at a time."""
    varied = dict.fromkeys(VARIED, VARIED_TARGETS)
    return Shift(id, tier, axis, change, TARGETS, uses_the_tool, variants_by_split=varied, **traits)


def placed(scenario: Scenario, added: LiveTool, usual_place: int, rng: Random) -> Scenario:
    """With one more tool in the list. On a varied split it may stand anywhere."""
    tools = scenario.tools
    at = rng.randint(0, len(tools)) if scenario.split in VARIED else usual_place
    return replace(scenario, tools=(*tools[:at], added, *tools[at:]))


def place_after(scenario: Scenario, name: str) -> int:
    return scenario.tools.index(scenario.tool(name)) + 1
