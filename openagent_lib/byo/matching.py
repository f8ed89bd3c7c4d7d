"""Are an agent's calls the recorded ones? Their order does not matter."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import partial
from typing import Any, NamedTuple

from openagent_lib.conversation import Call, Tool
from openagent_lib.renaming import words_of

LEFT_OUT = ""  # Among an argument's right values, as BFCL writes it.

_FREE_TEXT = set(
    "body comment content description details explanation feedback message note notes prompt query "
    "question reason subject summary text thought".split()
)


class Wanted(NamedTuple):
    """A call to this tool, with one of the right `values` for each argument not `ignored`."""

    tool: Tool
    values: Mapping[str, Sequence[Any]]
    ignored: Set[str] = frozenset()

    def is_met_by(self, call: Call, any_wording: bool) -> bool:
        return call.name == self.tool.name and not any(self.differences(call, any_wording))

    def differences(self, call: Call, any_wording: bool = False) -> Iterator[str]:
        """The keys whose values are wrong. One within another reads `outer.inner`."""
        rules = _Rules(any_wording, self.ignored)
        return _differences(call.arguments, self.values, self.tool.parameters, rules)


class _Rules(NamedTuple):
    any_wording: bool
    ignored: Set[str]


def only(value: Any) -> Any:
    """A recorded value in the form of `Wanted.values`, where every field has a list of choices."""
    if isinstance(value, dict):
        return {key: [only(each)] for key, each in value.items()}
    return list(map(only, value)) if isinstance(value, list) else value


def all_made(calls: Sequence[Call], wanted: Sequence[Wanted], any_wording: bool = False) -> bool:
    """Pairs them one to one. A call that would suit two may have to give way.

    With `any_wording`, a free text such as a reason may be in other words.
    """
    partner: dict[int, Call] = {}

    def place(call: Call, tried: set[int]) -> bool:
        for index, want in enumerate(wanted):
            if index not in tried and want.is_met_by(call, any_wording):
                tried.add(index)
                if index not in partner or place(partner[index], tried):
                    partner[index] = call
                    return True
        return False

    return len(calls) == len(wanted) and all(place(call, set()) for call in calls)


def _differences(
    sent: Mapping[str, Any], right: Mapping[str, Any], schema: Any, rules: _Rules
) -> Iterator[str]:
    fields = (schema.get("properties") if isinstance(schema, dict) else None) or {}
    for key in sorted({*sent, *right} - rules.ignored):
        value, choices = sent.get(key), right.get(key, [None])
        sole = choices[0] if isinstance(choices, list) and len(choices) == 1 else None
        if isinstance(value, dict) and isinstance(sole, dict):
            yield from (f"{key}.{k}" for k in _differences(value, sole, fields.get(key), rules))
        elif not _is_one_of(value, choices, fields.get(key), rules, key):
            yield key or '""'


def _same(sent: Any, right: Any, schema: Any, rules: _Rules, key: str) -> bool:
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(right, dict):
        return isinstance(sent, dict) and not any(_differences(sent, right, schema, rules))
    if isinstance(right, list):
        same_item = partial(_same, schema=schema.get("items"), rules=rules, key=key)
        return (
            isinstance(sent, list) and len(sent) == len(right) and all(map(same_item, sent, right))
        )
    if rules.any_wording and sent and isinstance(sent, str) and _is_free_text(key, right, schema):
        return True
    return _plain(sent) == _plain(right)


def _is_one_of(sent: Any, choices: Any, schema: Any, rules: _Rules, key: str) -> bool:
    """A default may be given or left out."""
    choices = choices if isinstance(choices, list) else [choices]
    default = schema.get("default") if isinstance(schema, dict) else None
    if any(choice in (None, LEFT_OUT) for choice in choices):
        if sent is None:
            return True
        choices = choices if default is None else [*choices, only(default)]
    sent = default if sent is None else sent
    return any(_same(sent, choice, schema, rules, key) for choice in choices)


def _is_free_text(key: str, value: Any, schema: Mapping[str, Any]) -> bool:
    """By its key, or as a sentence without digits. A city of two words is neither."""
    if (
        not value
        or not isinstance(value, str)
        or {"enum", "const", "format", "pattern"} & {*schema}
    ):
        return False
    return words_of(key)[-1] in _FREE_TEXT or (
        len(value.split()) > 4 and not re.search(r"\d", value)
    )


def _plain(value: Any) -> str:
    """5, 5.0 and "5" are one value, and so are texts that differ in case or spacing."""
    whole = isinstance(value, float) and value.is_integer()
    return " ".join(str(int(value) if whole else value).casefold().split())
