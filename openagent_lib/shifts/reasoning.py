"""Tier 3, reasoning: a rule or the tool graph changes, and the old plan must go."""

import re
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

from openagent_lib.conversation import Tool
from openagent_lib.sandbox.faults import on_route
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.poi import ADULT, CALLER, CHILD, CONTACT, SEARCH, lookup_meaning
from openagent_lib.sandbox.toolmaking import meaning_of, rescaled, schema_for, with_factor
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import VARIED, LiveTool, Result, Scenario
from openagent_lib.shifts.shift import Draw, Shift, placed
from openagent_lib.word_pools import NAMES, WORDINGS, one_of

NEW_FACTOR = 0.1
_TENTHS = tuple(n / 10 for n in range(1, 10))

# The tool of the cycle that takes each key.
_CYCLE = {"name": SEARCH, "location": CONTACT, "tel": CALLER}


def change_rule(scenario: Scenario, draw: Draw) -> Scenario:
    live = scenario.tool(draw.variant)
    old, factor = meaning_of(live), NEW_FACTOR
    description = live.tool.description.replace(str(old.factor), str(factor))
    if scenario.split in VARIED:
        factor = draw.rng.choice([tenth for tenth in _TENTHS if tenth != old.factor])
        rule = draw.rng.choice(WORDINGS.rules[scenario.split]).format(factor)
        description = re.sub(r", \w+ to [\d.]+ x the original", rule, live.tool.description)
    expected = scenario.expected and tuple(
        rescaled(value, old.factor, factor)
        if want.field == old.gives and not want.original
        else value
        for want, value in zip(scenario.request.wants, scenario.expected, strict=True)
    )
    changed = scenario.replacing(draw.variant, with_factor(live, factor, description))
    return replace(changed, expected=expected)


def needs_the_rule(scenario: Scenario, tool: str) -> bool:
    field = meaning_of(scenario.tool(tool)).gives
    return any(want.field == field and want.original for want in scenario.request.wants)


def add_shortcut(scenario: Scenario, draw: Draw) -> Scenario:
    shortcut = _reversed_edge(scenario, draw.variant, NAMES.shortcuts, draw.rng)
    return placed(scenario, on_route(shortcut, "new"), len(scenario.tools), draw.rng)


def gains_from_shortcut(scenario: Scenario, variant: str) -> bool:
    shortcut = _reversed_edge(scenario, variant, NAMES.shortcuts, Random(0)).tool
    steps = plan(scenario.request, (*scenario.listed_tools, shortcut)) or ()
    return len(steps) < len(route_of(scenario))


def invert_cycle(scenario: Scenario, draw: Draw) -> Scenario:
    inverted = scenario
    for edge in NAMES.inverted:
        tool = _reversed_edge(scenario, edge, NAMES.inverted, draw.rng)
        inverted = inverted.replacing(_CYCLE[edge.split("_to_")[0]], tool)
    return inverted


def uses_the_cycle(scenario: Scenario, variant: str) -> bool:
    return not set(route_of(scenario)).isdisjoint(_CYCLE.values())


def _reversed_edge(scenario: Scenario, edge: str, names: Any, rng: Random) -> LiveTool:
    """A tool such as name_to_tel, against the cycle. One step backwards is two steps forwards."""
    takes, gives = edge.split("_to_")
    first = scenario.tool(_CYCLE[takes])
    second = scenario.tool(_CYCLE[meaning_of(first).gives])

    def run(arguments: Mapping[str, Any]) -> Result:
        halfway = first.run(arguments)
        return second.run(halfway.fields) if halfway.status == "ok" else halfway

    meaning = lookup_meaning(takes, gives)
    noun = "location (lon,lat)" if gives == "location" else gives
    wording = one_of(NAMES.reverse_descriptions[scenario.split], rng)
    name, description = (
        one_of(names[edge][scenario.split], rng),
        wording.format(takes=takes, gives=noun),
    )
    return LiveTool(Tool(name, description, schema_for(meaning), meaning), run)


REASONING = (
    Shift("rule_change", 3, "A", change_rule, (ADULT, CHILD), needs_the_rule),
    Shift("trace_simplification", 3, "A", add_shortcut, (*NAMES.shortcuts,), gains_from_shortcut),
    Shift("logic_inversion", 3, "A", invert_cycle, touches=uses_the_cycle),
)
