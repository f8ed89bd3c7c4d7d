"""The feedback family: formats, failures, redirections and backups."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random

from openagent_lib.methods.waft.interface import draw_style, new_name
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.methods.waft.words import FEEDBACK, not_held_out
from openagent_lib.sandbox.faults import (
    backup_of,
    failing,
    failing_once,
    in_format,
    wanting_new_value,
)
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.toolmaking import job_of, meaning_of
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import LiveTool, Scenario

_FORMATTED, _UNMARKED = 0.25, 0.2
# Where the route has a tool with a backup, that tool fails this often. Else one of these happens.
_BACKED_TOOL_FAILS = 0.7
_TROUBLES = {"none": 52, "lasting": 19, "passing": 10, "new value": 22, "moved": 4}


def draw_feedback(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    """Backups go to tools that these tasks use, so that many episodes turn to one."""
    tools = list(tasks[0].tools)
    used = [name for task in tasks for name in route_of(task)]
    backups = rng.choice((0, 1, 1, 2, 2, 3, 3)) if used else 0  # A task may lack its place.
    for name in dict.fromkeys(rng.choices(used, k=backups)):
        live, wording = tasks[0].tool(name), rng.choice(FEEDBACK.backup_descriptions)
        backup = backup_of(live, new_name(live, theme, _names(tools), 0.2, rng), wording)
        if rng.random() < _UNMARKED:  # Only its job shows that it is a backup.
            backup = backup.described(description=theme.describe(meaning_of(live), draw_style(rng)))
        tools.insert(rng.randint(0, len(tools)), backup)
    return [_troubled(replace(task, tools=tuple(tools)), theme, rng) for task in tasks]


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
        changed = wanting_new_value(live, _new_value(rng), rng, rng.randint(1, 7))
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


def _new_value(rng: Random) -> str:
    """The old value may come before the new one or after it, or not at all."""
    if rng.random() < 0.4:
        return str(rng.choice(FEEDBACK.new_values))

    def draw() -> str:
        parts = map(rng.choice, rng.sample(list(FEEDBACK.new_value_parts.values()), 2))
        return "; ".join(filter(None, parts)).capitalize() + "."

    return not_held_out(draw)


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
