"""Build working tools over a table of records, for the sandbox and the practice worlds alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from openagent_lib.conversation import Tool
from openagent_lib.meaning import Meaning, Slot, Value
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
        value = index[key][meaning.gives]
        if meaning.factor != 1:
            value = tidy(float(value) * meaning.factor, 2)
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
