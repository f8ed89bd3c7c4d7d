"""Four tests of when to go on and when to stop, which the paper's shifts cannot see."""

from dataclasses import replace
from typing import cast, get_args

from openagent_lib.sandbox.faults import Slip, failing_once, with_slip
from openagent_lib.sandbox.poi import DISTANCE
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import VARIED, Scenario
from openagent_lib.shifts.interaction import list_backup
from openagent_lib.shifts.internalization import fail_for_good
from openagent_lib.shifts.noisyagent import leave_unsaid
from openagent_lib.shifts.shift import VARIED_TARGETS, Draw, Shift, tool_shift
from openagent_lib.word_pools import WORDINGS


def fail_beside_a_backup(scenario: Scenario, draw: Draw) -> Scenario:
    """The backup is for another tool, so an agent that reacts to the word alone goes astray."""
    other = draw.rng.choice([tool for tool in VARIED_TARGETS if tool != draw.variant])
    return fail_for_good(list_backup(scenario, Draw(other, draw.rng)), draw)


def fail_once(scenario: Scenario, draw: Draw) -> Scenario:
    """Unlike `tool_failure`, the error does not ask for another try."""
    return failing_once(scenario, draw.variant, draw.rng.choice(WORDINGS.hiccups[scenario.split]))


def supply_when_asked(scenario: Scenario, draw: Draw) -> Scenario:
    return leave_unsaid(scenario, Draw("1", draw.rng))


def force_slip(scenario: Scenario, draw: Draw) -> Scenario:
    after_calls = draw.rng.choice(_places_to_slip(scenario, draw.variant) or [0])
    return with_slip(scenario, cast(Slip, draw.variant), after_calls, draw.rng.random())


def _places_to_slip(scenario: Scenario, kind: str) -> list[int]:
    return [n for n, tool in enumerate(route_of(scenario)) if (kind, tool) != ("value", DISTANCE)]


def can_slip(scenario: Scenario, kind: str) -> bool:
    return bool(_places_to_slip(scenario, kind))


RECOVERY = tuple(
    replace(shift, splits=VARIED)
    for shift in (
        tool_shift("fatal_beside_backup", 4, "O", fail_beside_a_backup, unsolvable=True),
        tool_shift("passing_error", 2, "O", fail_once, recoverable=True),
        Shift("supplied_condition", 4, "Q", supply_when_asked),
        Shift("own_slip", 2, "O", force_slip, get_args(Slip), can_slip),
    )
)
