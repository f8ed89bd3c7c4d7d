"""The family of the agent's own slips: a wrong tool, or a misspelt name, key or value."""

from dataclasses import replace
from random import Random
from typing import Literal

from openagent_lib.conversation import Action, Call
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.sandbox.faults import Slip, slipping, with_slip
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import Scenario

_SLIPS = 0.4
_KINDS: dict[Slip | Literal["tool"], int] = {"name": 2, "key": 3, "value": 5, "tool": 4}


def draw_slips(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    """Only where nothing else goes wrong, since a second failure means that the agent must stop."""

    def slipped(task: Scenario) -> Scenario:
        if task.condition.recoverable or not task.expected or rng.random() >= _SLIPS:
            return task
        (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        when = rng.randrange(len(route_of(task)) or 1), rng.random()
        return _with_wrong_tool(task, *when) if kind == "tool" else with_slip(task, kind, *when)

    return list(map(slipped, tasks))


def _with_wrong_tool(task: Scenario, after_calls: int, seed: float) -> Scenario:
    """Its correction teaches the agent to read the list again, and not to copy its last call."""
    lookups = [tool for tool in task.listed_tools if len(tool.parameters["properties"]) == 1]

    def wrong(action: Action, rng: Random) -> Action | None:
        (call,) = action.calls
        if len(call.arguments) > 1:
            return None
        tool, (value,) = rng.choice(lookups), call.arguments.values()
        (key,) = rng.choice((call.arguments, tool.parameters["properties"]))
        return replace(action, calls=(Call(tool.name, {key: value}),))

    return slipping(task, wrong, after_calls, seed)
