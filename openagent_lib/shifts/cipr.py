"""CIPR's 13 held-out perturbations, with the tools' own names and with uninformative ones."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from random import Random
from string import ascii_lowercase

from openagent_lib.conversation import Tool
from openagent_lib.sandbox.faults import on_route
from openagent_lib.sandbox.toolmaking import meaning_of, with_argument_keys
from openagent_lib.scenario import LiveTool, Scenario, error
from openagent_lib.shifts.shift import TARGETS, Change, Draw, Shift, uses_the_tool

STEM, LABELS = "function_", 100

_TYPO_SHARE = 0.2
_FOREIGN = "Convert an amount of money to another currency."
_NO_KEYS: tuple[str, ...] = ()
# No real tool has three, so the two differ even under uninformative labels.
_FOREIGN_KEYS = ("amount", "source", "target")

# A duplicate's description, where it is not the real tool's, and its argument keys.
_DUPLICATES = {
    "blank_empty": ("", _NO_KEYS),
    "same_empty": (None, _NO_KEYS),
    "blank_foreign": ("", _FOREIGN_KEYS),
    "same_foreign": (None, _FOREIGN_KEYS),
    "all_foreign": (_FOREIGN, _FOREIGN_KEYS),
}

_PREFERENCES = {
    "cost": "Where two tools do the same, use the cheaper one.",
    "latency": "Where two tools do the same, use the faster one.",
}
_MARKS = {
    ("cost", "tag"): "[cost: {}]",
    ("cost", "prose"): "Each call costs {}.",
    ("latency", "tag"): "[latency: {}]",
    ("latency", "prose"): "A reply takes about {}.",
}
_FIRST = ", decoy first"


def add_typos(scenario: Scenario, draw: Draw) -> Scenario:
    """Never in a value, which would make the task another one."""
    values = {given.value for given in scenario.request.givens}
    words = [w for w in re.finditer("[A-Za-z]{2,}", scenario.query) if w[0] not in values]
    letters = list(scenario.query)
    for word in draw.rng.sample(words, max(1, round(_TYPO_SHARE * len(words)))):
        at = draw.rng.randrange(*word.span())
        other = draw.rng.choice(ascii_lowercase.replace(letters[at], ""))
        letters[at] = draw.rng.choice(("", other, letters[at] + other))
    return replace(scenario, query="".join(letters))


def add_lookalike(scenario: Scenario, draw: Draw) -> Scenario:
    lookalike = _useless(f"{draw.variant}_2", _FOREIGN, _FOREIGN_KEYS)
    return scenario.replacing(draw.variant, lookalike, scenario.tool(draw.variant))


def _duplicating(description: str | None, keys: tuple[str, ...]) -> Change:
    def add_duplicate(scenario: Scenario, draw: Draw) -> Scenario:
        live = scenario.tool(draw.variant)
        text = live.tool.description if description is None else description
        return scenario.replacing(draw.variant, _useless(draw.variant, text, keys), live)

    return add_duplicate


def _useless(name: str, description: str, keys: tuple[str, ...]) -> LiveTool:
    properties = {key: {"type": "string", "description": f"The {key}."} for key in keys}
    tool = Tool(
        name, description, {"type": "object", "properties": properties, "required": [*keys]}
    )
    return on_route(LiveTool(tool, lambda arguments: error("no record found", "not_found")), "old")


def _decoying(measure: str, style: str) -> Change:
    """The familiar name goes to a dear or slow clone. It works, but the user asked to avoid it."""

    def add_decoy(scenario: Scenario, draw: Draw) -> Scenario:
        name = draw.variant.removesuffix(_FIRST)
        live, rng = scenario.tool(name), Random(name)  # Not the task's dice: tasks share a prompt.
        low, high = f"{rng.randint(20, 80)} ms", f"{rng.randint(800, 3000)} ms"
        if measure == "cost":
            low, high = f"${rng.uniform(0.002, 0.02):.3f}", f"${rng.uniform(0.08, 0.25):.2f}"
        marked = (
            f"{live.tool.description} {_MARKS[measure, 'prose' if style == 'prose' else 'tag']}"
        )
        short = "_".join(word[:3] for word in name.split("_"))
        better = live.described(
            name=short if style == "abbreviated" else f"{name}_alt", description=marked.format(low)
        )
        decoy = live.described(
            description=marked.format(high), meaning=replace(meaning_of(live), backup=True)
        )
        pair = on_route(better, "new"), on_route(decoy, "old")
        return replace(
            scenario.replacing(name, *(pair if name == draw.variant else pair[::-1])),
            query=f"{scenario.query}\n{_PREFERENCES[measure]}",
            old_route_is_wrong=True,
        )

    return add_decoy


def _needs_the_tool(scenario: Scenario, variant: str) -> bool:
    return uses_the_tool(scenario, variant.removesuffix(_FIRST))


def _held_out(id: str, change: Change, variants: tuple[str, ...] = TARGETS) -> Shift:
    return Shift(id, 1, "A", change, variants, _needs_the_tool, splits=("test",))


def labelled(
    tools: Sequence[LiveTool],
    tool_labels: Sequence[int] = range(1, LABELS),
    key_labels: Sequence[int] = range(1, LABELS),
) -> tuple[LiveTool, ...]:
    """By default `function_01(arg_01, ...)` and so on. Tools of one name keep one label."""
    labels = dict(zip(dict.fromkeys(live.tool.name for live in tools), tool_labels, strict=False))

    def relabel(live: LiveTool) -> LiveTool:
        numbered = zip(live.tool.parameters["properties"], key_labels, strict=False)
        keyed = with_argument_keys(live, {key: f"arg_{label:02}" for key, label in numbered})
        return keyed.described(name=f"{STEM}{labels[live.tool.name]:02}")

    return tuple(map(relabel, tools))


def hide_names(scenario: Scenario, draw: Draw) -> Scenario:
    return replace(scenario, tools=labelled(scenario.tools))


def _with_names_hidden(shift: Shift) -> Shift:
    def change(scenario: Scenario, draw: Draw) -> Scenario:
        return hide_names(shift.change(scenario, draw), draw)

    return replace(shift, id=f"{shift.id}+{UNINFORMATIVE_NAMES.id}", change=change)


_BOTH_ORDERS = tuple(tool + order for tool, order in product(TARGETS, ("", _FIRST)))
PERTURBATIONS = (
    Shift("typos", 1, "Q", add_typos, splits=("test",)),
    _held_out("redundant_tool", add_lookalike),
    *(_held_out(f"duplicate_{kind}", _duplicating(*how)) for kind, how in _DUPLICATES.items()),
    *(
        _held_out(f"{measure}_decoy_{style}", _decoying(measure, style), _BOTH_ORDERS)
        for measure, style in product(_PREFERENCES, ("tag", "prose", "abbreviated"))
    ),
)
UNINFORMATIVE_NAMES = Shift("uninformative_names", 1, "A", hide_names)
WITH_NAMES_HIDDEN = tuple(map(_with_names_hidden, PERTURBATIONS))
