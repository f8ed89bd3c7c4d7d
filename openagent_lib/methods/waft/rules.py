"""The rules family: the tool graph, shortcuts, discount factors, check codes and the nouns."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from openagent_lib.meaning import Given, Meaning, Slot, Value
from openagent_lib.methods.waft.theme import Style, Theme
from openagent_lib.sandbox.poi import ADULT, CHILD, DISTANCE, lookup_meaning
from openagent_lib.sandbox.toolmaking import (
    job_of,
    lookup_tool,
    meaning_of,
    measuring_tool,
    rescaled,
    true_answer,
)
from openagent_lib.scenario import LiveTool, Scenario

KEYS = ("name", "location", "tel")
_PRICES = ("adult price", "child price")
_FACTORS = tuple(n / 10 for n in range(1, 10))


def draw_rules(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    closed = tasks[0]
    rows = [[_record(task, given) for given in task.request.givens] for task in tasks]
    table = [row for own in rows for row in own]
    # The dearer of two prices, which is the harder to divide.
    dearer = {row["name"]: {k: max(row[k], rng.choice(table)[k]) for k in _PRICES} for row in table}
    for row in table:
        row |= dearer[row["name"]]
    names = {job_of(meaning_of(live)): live.tool.name for live in closed.tools}

    def tool(meaning: Meaning, echo: str | None = None) -> LiveTool:
        name = names.get(job_of(meaning), "_to_".join(job_of(meaning)).replace(" ", "_"))
        if keyed_by_nouns and meaning.gives not in KEYS:
            meaning = replace(meaning, output=theme.noun(meaning.gives).replace(" ", "_"))
        if meaning.constants:
            meaning = replace(meaning, constants={"mode": rng.randint(0, 9)})
        description = theme.describe(meaning, Style())
        if meaning.gives == "distance":
            return measuring_tool(name, description, meaning, measure)
        return lookup_tool(name, description, meaning, table, echo)

    def measure(*points: Sequence[Any]) -> Value:
        live = closed.tool(DISTANCE)
        meaning = meaning_of(live)
        sent = {key: points[slot.entity][slot.part or 0] for key, slot in meaning.inputs.items()}
        return live.run({**sent, **meaning.constants}).fields[meaning.output]

    keyed_by_nouns = rng.random() < 0.3
    tools = [tool(lookup_meaning(*edge)) for edge in _graph(rng)]
    tools.append(tool(meaning_of(closed.tool(DISTANCE))))
    (key,) = rng.choices(KEYS, (8, 1, 1))
    echo = rng.choice(("query_value", "query_value", "input", None))
    for name in (ADULT, CHILD):
        meaning = meaning_of(closed.tool(name))
        tools.append(
            tool(replace(meaning, inputs={key: Slot(key)}, factor=rng.choice(_FACTORS)), echo)
        )

    phrasebook = theme.plain_phrasebook()
    return [
        replace(
            task,
            tools=tuple(tools),
            query=phrasebook.word(task.request, rng),
            expected=true_answer(task.request.wants, own, tools),
        )
        for task, own in zip(tasks, rows, strict=True)
    ]


def _graph(rng: Random) -> list[tuple[str, str]]:
    """What each lookup takes and gives: a cycle either way round, perhaps with a shortcut."""
    order = KEYS if rng.random() < 0.6 else KEYS[::-1]
    cycle = list(zip(order, order[1:] + order[:1], strict=True))
    edges = cycle + [rng.choice(cycle)[::-1]] * (rng.random() < 0.4)
    for attribute in ("district", "category"):
        edges += [(key, attribute) for key in rng.sample(KEYS, rng.choice((1, 2, 3, 3, 3)))]
    return sorted(edges, key=lambda edge: KEYS.index(edge[0]))


def _record(task: Scenario, given: Given) -> dict[str, Value]:
    """All that the closed world's tools can tell of a place."""
    row: dict[str, Value] = {given.field: str(given.value)}
    for live in task.tools * len(KEYS):
        meaning = meaning_of(live)
        takes, gives = job_of(meaning)
        if takes in row and gives not in (*row, "distance"):
            value = live.run({takes: row[takes], **meaning.constants}).fields[meaning.output]
            row[gives] = value if meaning.factor == 1 else rescaled(value, meaning.factor, 1)
    return row
