"""Are an agent's calls the recorded ones? Their order does not matter."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from openagent_lib.conversation import Call, Tool

LEFT_OUT = ""  # Among an argument's right values, as BFCL writes it.


class Wanted(NamedTuple):
    """A call to any of `tools`, with one of the right `values` for each argument."""

    tools: Sequence[Tool]
    values: Mapping[str, Sequence[Any]]

    def is_met_by(self, call: Call) -> bool:
        return any(
            call.name == tool.name and _same_fields(call.arguments, self.values, _defaults(tool))
            for tool in self.tools
        )


def only(value: Any) -> Any:
    """A recorded value in the form of `Wanted.values`, where every field has a list of choices."""
    if isinstance(value, dict):
        return {key: [only(each)] for key, each in value.items()}
    return list(map(only, value)) if isinstance(value, list) else value


def all_made(calls: Sequence[Call], wanted: Sequence[Wanted]) -> bool:
    """Pairs them one to one. A call that would suit two may have to give way."""
    partner: dict[int, Call] = {}

    def place(call: Call, tried: set[int]) -> bool:
        for index, want in enumerate(wanted):
            if index not in tried and want.is_met_by(call):
                tried.add(index)
                if index not in partner or place(partner[index], tried):
                    partner[index] = call
                    return True
        return False

    return len(calls) == len(wanted) and all(place(call, set()) for call in calls)


def _defaults(tool: Tool) -> dict[str, Any]:
    properties = tool.parameters["properties"].items()
    return {key: schema["default"] for key, schema in properties if "default" in schema}


def _same_fields(
    sent: Mapping[str, Any], values: Mapping[str, Any], defaults: Mapping[str, Any]
) -> bool:
    def is_right(key: str) -> bool:
        choices = values.get(key, [None])
        choices = choices if isinstance(choices, list) else [choices]
        may_be_absent = any(choice in (None, LEFT_OUT) for choice in choices)
        if may_be_absent and key in defaults:
            choices = [*choices, only(defaults[key])]
        if sent.get(key) is None:
            return may_be_absent or any(_same(defaults.get(key), choice) for choice in choices)
        return any(_same(sent[key], choice) for choice in choices)

    return all(map(is_right, {*sent, *values}))


def _same(sent: Any, right: Any) -> bool:
    if isinstance(right, dict):
        return isinstance(sent, dict) and _same_fields(sent, right, {})
    if isinstance(right, list):
        return isinstance(sent, list) and len(sent) == len(right) and all(map(_same, sent, right))
    return _plain(sent) == _plain(right)


def _plain(value: Any) -> str:
    """5, 5.0 and "5" are one value, and so are texts that differ in case or spacing."""
    whole = isinstance(value, float) and value.is_integer()
    return " ".join(str(int(value) if whole else value).casefold().split())
