"""The family of the agent's own slips: a wrong tool, or a misspelt name, key or value."""

import re
from dataclasses import replace
from itertools import takewhile
from random import Random
from typing import Literal

from openagent_lib.conversation import Action, Call
from openagent_lib.methods.waft.rules import KEYS
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.sandbox.faults import Slip, slipping, with_slip
from openagent_lib.sandbox.toolmaking import job_of
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import Scenario

_SLIPS = 0.4
_KINDS: dict[Slip | Literal["tool"], int] = {"name": 2, "key": 3, "value": 5, "tool": 4}


def draw_slips(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    def slipped(task: Scenario) -> Scenario:
        if not _may_slip(task) or rng.random() >= _SLIPS:
            return task
        (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        when = rng.randrange(len(route_of(task)) or 1), rng.random()
        return _with_wrong_tool(task, *when) if kind == "tool" else with_slip(task, kind, *when)

    return list(map(slipped, tasks))


def draw_near_misses(tasks: list[Scenario], share: float, rng: Random) -> list[Scenario]:
    """In place of any other slip. The tasks' meanings must be in the nouns that plans use."""
    return [
        _with_near_miss(task, rng.random()) if _may_slip(task) and rng.random() < share else task
        for task in tasks
    ]


def _may_slip(task: Scenario) -> bool:
    """Only where nothing else goes wrong, since a second failure means that the agent must stop."""
    return bool(task.expected) and not task.condition.recoverable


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


def _with_near_miss(task: Scenario, seed: float) -> Scenario:
    """As a trained agent errs: it plans a link that no tool has, and calls the nearest tool.

    That tool gives what the plan says, but takes something else. So the retry must plan afresh.
    """
    lookups = {
        tool.name: tool.meaning
        for tool in task.listed_tools
        if tool.meaning and len(tool.meaning.inputs) == 1
    }
    useful = {*KEYS, *(want.field for want in task.request.wants)}

    def wrong(action: Action, rng: Random) -> Action | None:
        (call,) = action.calls
        if not (meant := lookups.get(call.name)):
            return None
        have, (key,) = job_of(meant)[0], meant.inputs
        near = [n for n, m in lookups.items() if m.gives in useful and have not in job_of(m)]
        if not near:
            return None
        other = lookups[name := rng.choice(near)]
        arguments = {rng.choice((key, *other.inputs)): call.arguments[key], **other.constants}

        def replanned(plan: re.Match[str]) -> str:
            later = takewhile(lambda field: field != other.gives, plan[0].split(" from ")[:-1])
            return " from ".join([*later, other.gives, have])

        remark = re.sub(r"(?<=Want )[^.]+", replanned, action.remark)
        return replace(action, calls=(Call(name, arguments),), remark=remark)

    return slipping(task, wrong, 0, seed)
