"""The feedback family (formats, failures, redirections, backups), and the agent's own slips."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random
from typing import get_args

from openagent_lib.methods.waft.interface import new_name
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.methods.waft.words import FEEDBACK, not_held_out
from openagent_lib.sandbox.faults import (
    Slip,
    backup_of,
    failing,
    failing_once,
    in_format,
    wanting_new_value,
    with_slip,
)
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.toolmaking import job_of, meaning_of
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import LiveTool, Scenario

_FORMATTED, _SLIPS = 0.25, 0.25
# Where the route has a tool with a backup, that tool fails this often. Else one of these happens.
_BACKED_TOOL_FAILS = 0.7
_TROUBLES = {"none": 52, "lasting": 19, "passing": 10, "new value": 15, "moved": 4}


def draw_feedback(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    """Backups go to tools that these tasks use, so that many episodes turn to one."""
    tools = list(tasks[0].tools)
    used = [name for task in tasks for name in route_of(task)]
    backups = rng.choice((0, 1, 1, 2, 2, 3, 3)) if used else 0  # A task may lack its place.
    for name in dict.fromkeys(rng.choices(used, k=backups)):
        live, wording = tasks[0].tool(name), rng.choice(FEEDBACK.backup_descriptions)
        backup = backup_of(live, new_name(live, theme, _names(tools), 0.2, rng), wording)
        tools.insert(rng.randint(0, len(tools)), backup)
    return [_troubled(replace(task, tools=tuple(tools)), theme, rng) for task in tasks]


def draw_slips(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    """Only where nothing else goes wrong, since a second failure means that the agent must stop."""

    def slipping(task: Scenario) -> Scenario:
        if task.condition.recoverable or not task.expected or rng.random() >= _SLIPS:
            return task
        (kind,) = rng.choices(get_args(Slip), (1, 1, 3))
        return with_slip(task, kind, rng.randrange(len(route_of(task)) or 1), rng.random())

    return list(map(slipping, tasks))


def _troubled(task: Scenario, theme: Theme, rng: Random) -> Scenario:
    if rng.random() < _FORMATTED:
        task = in_format(task, _result_format(rng))
    if not (route := [task.tool(name) for name in route_of(task)]):
        return task
    troubled = replace(task, condition=replace(task.condition, recoverable=True))
    message = None if rng.random() < 0.2 else _outage(rng)

    backed = [(live, twin) for live in route for twin in _twins(live, task)]
    if backed and rng.random() < _BACKED_TOOL_FAILS:
        live, twin = rng.choice(backed)
        if rng.random() < 0.05 and _is_needed(live, task):
            return replace(
                _broken(_broken(troubled, live, message), twin, _outage(rng)), expected=None
            )
        if message and rng.random() < 0.25:
            message += " " + rng.choice(FEEDBACK.redirections).format(tool=twin.tool.name)
        return _broken(troubled, live, message)

    (trouble,) = rng.choices(list(_TROUBLES), list(_TROUBLES.values()))
    live = rng.choice(route)
    if trouble == "new value":
        changed = wanting_new_value(live, rng.choice(FEEDBACK.new_values), rng, rng.randint(1, 7))
        return troubled.replacing(live.tool.name, changed)
    if trouble == "none" or _twins(live, task):
        return task
    if trouble == "moved":  # To a tool that is not listed, so only the error can tell its name.
        while "_" not in (name := new_name(live, theme, _names(task.tools), 0.2, rng)):
            pass
        hint = rng.choice(FEEDBACK.redirections).format(tool=name)
        moved = replace(
            troubled, tools=(*task.tools, replace(live.described(name=name), listed=False))
        )
        return _broken(moved, live, f"{_outage(rng)} {hint}")
    if trouble == "lasting" and _is_needed(live, task):
        return replace(_broken(troubled, live, message), expected=None)
    return failing_once(troubled, live.tool.name, message)


def _result_format(rng: Random) -> str:
    return not_held_out(lambda: "{key}".join(map(rng.choice, FEEDBACK.formats.values())))


def _outage(rng: Random) -> str:
    if rng.random() < 0.6:
        return str(rng.choice(FEEDBACK.outages))
    parts = FEEDBACK.outage_parts.values()
    return not_held_out(lambda: "".join(map(rng.choice, parts)).format(rng.randint(400, 9999)))


def _broken(task: Scenario, live: LiveTool, message: str | None) -> Scenario:
    return task.replacing(live.tool.name, failing(live, message))


def _twins(live: LiveTool, task: Scenario) -> list[LiveTool]:
    others = (other for other in task.tools if other.tool.meaning and other is not live)
    return [other for other in others if job_of(meaning_of(other)) == job_of(meaning_of(live))]


def _is_needed(live: LiveTool, task: Scenario) -> bool:
    """Without any tool for this job, the task has no route."""
    gone = _names([live, *_twins(live, task)])
    return not plan(task.request, [tool for tool in task.listed_tools if tool.name not in gone])


def _names(tools: Iterable[LiveTool]) -> set[str]:
    return {live.tool.name for live in tools}
