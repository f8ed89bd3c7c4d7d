"""Build working tools over a table of records, for the sandbox and the practice worlds alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from openagent_lib.conversation import Protocol, Tool
from openagent_lib.meaning import Meaning, Slot, Value, Want
from openagent_lib.protocols import Compact, Paper
from openagent_lib.renaming import Names, with_keys
from openagent_lib.scenario import LiveTool, Result, error
from openagent_lib.scoring import tidy

Row = Mapping[str, Value]


def lookup_tool(
    name: str, description: str, meaning: Meaning, rows: Sequence[Row], echo: str | None = None
) -> LiveTool:
    """Finds a record by its one input. With `echo`, the result repeats the input under that key."""
    ((argument, slot),) = meaning.inputs.items()
    index = {row[slot.field]: row for row in rows}

    def look_up(arguments: Mapping[str, Any]) -> Result:
        key = arguments[argument].replace(" ", "")
        if key not in index:
            return error("no record found", "not_found")
        value = _discounted(index[key][meaning.gives], meaning.factor)
        return Result(({echo: key} if echo else {}) | {meaning.output: value})

    return _live(name, description, meaning, look_up)


def measuring_tool(
    name: str,
    description: str,
    meaning: Meaning,
    measure: Callable[[Sequence[Any], Sequence[Any]], Value],
) -> LiveTool:
    """Compares two entities. `measure` gets each one's inputs in the order of their parts."""
    ordered = sorted(meaning.inputs.items(), key=lambda item: item[1].part or 0)

    def compare(arguments: Mapping[str, Any]) -> Result:
        first, second = ([arguments[k] for k, slot in ordered if slot.entity == n] for n in (0, 1))
        try:
            return Result({meaning.output: measure(first, second)})
        except ValueError as fault:
            return error(str(fault), "not_found")

    return _live(name, description, meaning, compare)


def meaning_of(live: LiveTool) -> Meaning:
    assert live.tool.meaning, f"{live.tool.name} has no meaning for scripted agents"
    return live.tool.meaning


def job_of(meaning: Meaning) -> tuple[str, str]:
    """The field that a tool takes, and the one that it gives."""
    return next(iter(meaning.inputs.values())).field, meaning.gives


def with_argument_keys(live: LiveTool, keys: Names) -> LiveTool:
    """The same code behind other keys. `keys` has a new one for each old one."""

    def run(arguments: Mapping[str, Any]) -> Result:
        return live.run({old: arguments[new] for old, new in keys.items()})

    return replace(live, tool=with_keys(live.tool, keys), run=run)


def with_key_word(protocol: Protocol, call_word: str, arguments_key: str) -> Protocol:
    """The protocol with whichever of these words it has."""
    if isinstance(protocol, Compact):
        return replace(protocol, call_word=call_word)
    if isinstance(protocol, Paper):
        return replace(protocol, arguments_key=arguments_key)
    return protocol


def with_factor(live: LiveTool, factor: float, description: str) -> LiveTool:
    """A price tool that reports another share of the original price."""
    old = meaning_of(live)

    def run(arguments: Mapping[str, Any]) -> Result:
        result = live.run(arguments)
        if old.output not in result.fields:
            return result
        price = rescaled(result.fields[old.output], old.factor, factor)
        return replace(result, fields={**result.fields, old.output: price})

    changed = live.described(description=description, meaning=replace(old, factor=factor))
    return replace(changed, run=run)


def rescaled(price: Value, old_factor: float, new_factor: float) -> Value:
    return tidy(float(price) / old_factor * new_factor, 2)


def true_answer(
    wants: Sequence[Want], rows: Sequence[Row], tools: Sequence[LiveTool]
) -> tuple[Value, ...]:
    """From the records that a task was drawn from, without following any chain of calls."""

    def true_value(want: Want) -> Value:
        live = next(live for live in tools if meaning_of(live).gives == want.field)
        meaning = meaning_of(live)
        if len(want.entities) == 1:
            value = rows[want.entities[0]][want.field]
            return value if want.original else _discounted(value, meaning.factor)
        arguments = dict(meaning.constants)
        for key, slot in meaning.inputs.items():
            text = str(rows[want.entities[slot.entity]][slot.field])
            arguments[key] = text if slot.part is None else float(text.split(",")[slot.part])
        return live.run(arguments).fields[meaning.output]

    return tuple(map(true_value, wants))


def _discounted(value: Value, factor: float) -> Value:
    return value if factor == 1 else tidy(float(value) * factor, 2)


def schema_for(meaning: Meaning) -> dict[str, Any]:
    properties = {key: _property(slot) for key, slot in meaning.inputs.items()}
    for key, code in meaning.constants.items():
        properties[key] = {"type": "integer", "description": f"Check code: {code}."}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _property(slot: Slot) -> dict[str, str]:
    if slot.part is None:
        return {"type": "string", "description": f"The {slot.field}."}
    order = ("first", "second")
    description = f"The {order[slot.part]} number of the {order[slot.entity]} {slot.field}."
    return {"type": "number", "description": description}


def _live(
    name: str, description: str, meaning: Meaning, compute: Callable[[Mapping[str, Any]], Result]
) -> LiveTool:
    def run(arguments: Mapping[str, Any]) -> Result:
        for key, code in meaning.constants.items():
            if arguments[key] != code:
                return error(f"wrong {key}", "invalid")
        return compute(arguments)

    return LiveTool(Tool(name, description, schema_for(meaning), meaning), run)
