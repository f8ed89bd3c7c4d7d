"""Tier 2, interaction: a tool answers differently, and the agent must react.

The control and the three broken-tool shifts list the same backup. They differ only in what the
usual tool returns: its result, nothing, an error, or an error that names the backup.
"""

from openagent_lib.sandbox.faults import backup_of, failing, in_format, wanting_new_value
from openagent_lib.scenario import VARIED, Scenario
from openagent_lib.shifts.shift import Draw, Shift, place_after, placed, tool_shift
from openagent_lib.word_pools import NAMES, WORDINGS, one_of


def change_format(scenario: Scenario, draw: Draw) -> Scenario:
    return in_format(scenario, draw.rng.choice(WORDINGS.result_formats[scenario.split]))


def list_backup(scenario: Scenario, draw: Draw) -> Scenario:
    name = one_of(NAMES.synonyms[draw.variant][scenario.split], draw.rng)
    wordings = WORDINGS.backup_descriptions[scenario.split]
    wording = draw.rng.choice(wordings) if scenario.split in VARIED else wordings[0]
    backup = backup_of(scenario.tool(draw.variant), name, wording)
    return placed(scenario, backup, place_after(scenario, draw.variant), draw.rng)


def break_tool(scenario: Scenario, name: str, message: str | None) -> Scenario:
    return scenario.replacing(name, failing(scenario.tool(name), message))


def return_nothing(scenario: Scenario, draw: Draw) -> Scenario:
    return break_tool(list_backup(scenario, draw), draw.variant, None)


def return_error(scenario: Scenario, draw: Draw) -> Scenario:
    outage = draw.rng.choice(WORDINGS.outages[scenario.split])
    return break_tool(list_backup(scenario, draw), draw.variant, outage)


def redirect_tool(scenario: Scenario, draw: Draw) -> Scenario:
    outage, hint = (
        draw.rng.choice(pools[scenario.split])
        for pools in (WORDINGS.outages, WORDINGS.redirections)
    )
    backed = list_backup(scenario, draw)
    (backup,) = (live.tool.name for live in backed.tools if live not in scenario.tools)
    return break_tool(backed, draw.variant, f"{outage} {hint.format(tool=backup)}")


def redirect_value(scenario: Scenario, draw: Draw) -> Scenario:
    wording = draw.rng.choice(WORDINGS.new_values[scenario.split])
    step = draw.rng.randint(1, 7) if scenario.split in VARIED else 1
    changed = wanting_new_value(scenario.tool(draw.variant), wording, draw.rng, step)
    return scenario.replacing(draw.variant, changed)


BACKUP_CONTROL = tool_shift("backup_control", 2, "A", list_backup)
INTERACTION = (
    Shift("format_shift", 2, "O", change_format),
    tool_shift("null_return", 2, "O", return_nothing, recoverable=True),
    tool_shift("error_return", 2, "O", return_error, recoverable=True),
    tool_shift("tool_redirection", 2, "O", redirect_tool, recoverable=True),
    tool_shift("value_redirection", 2, "O", redirect_value, recoverable=True),
)
