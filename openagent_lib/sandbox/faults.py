"""Ways to break a working tool, and the stand-ins that let an agent recover."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random
from typing import Any, Literal

from openagent_lib.conversation import Action, Call, Conversation, Message, Route
from openagent_lib.meaning import Value
from openagent_lib.sandbox.toolmaking import meaning_of
from openagent_lib.scenario import LiveTool, Result, Scenario

Slip = Literal["name", "key", "value"]


def on_route(live: LiveTool, route: Route) -> LiveTool:
    """Marks the tool's results, so that metrics can count the old way and the new."""
    return replace(live, run=lambda arguments: replace(live.run(arguments), route=route))


def failing(live: LiveTool, message: str | None) -> LiveTool:
    """Always gives this error or, without a message, an empty string."""
    failure = Result({"error": message} if message else {}, "failed", "old")
    return replace(live, run=lambda arguments: failure)


def backup_of(live: LiveTool, name: str, wording: str) -> LiveTool:
    description = wording.format(description=live.tool.description)
    meaning = replace(meaning_of(live), backup=True)
    return on_route(live.described(name=name, description=description, meaning=meaning), "new")


def decoy_of(live: LiveTool, description: str) -> LiveTool:
    """Keeps the tool's name and keys, does something else, and gives a value of the right shape."""
    output = meaning_of(live).output

    def mislead(arguments: Mapping[str, Any]) -> Result:
        result = live.run(arguments)
        if result.status != "ok":
            return result
        return Result({**result.fields, output: _decoy(output, result.fields[output])})

    decoy = live.described(description=description, meaning=None)
    return on_route(replace(decoy, run=mislead), "old")


def _decoy(output: str, true: str | float) -> str | float:
    """A fixed value, but for the rare case in which that would be the true one."""
    if not isinstance(true, str):
        fixed = 113.6 if output == "distance" else 15
        return fixed if abs(true - fixed) > 1 else fixed + 10
    if "," not in true:  # No tel starts with a zero, and no name with a vowel.
        return "0800" if true.isdigit() else "acumi"
    digits = len(true.split(",")[0].split(".")[-1])
    east, north = (f"{lead}{'7' * digits}"[:digits] for lead in ("39", "40"))
    landmark = f"116.{east},39.9{north[1:]}" if "." in true else f"{east},{north}"
    return landmark if landmark != true else f"{landmark[:-1]}1"


def wanting_new_value(live: LiveTool, wording: str, rng: Random, step: int = 1) -> LiveTool:
    """Rejects the documented value of one argument, and says which value to send.

    That is the check code plus `step` or, for a tool without one, its key with a suffix.
    """
    meaning = meaning_of(live)
    key = next(iter(meaning.constants or meaning.inputs))
    suffix = f"-{rng.randint(2, 9)}"

    def run(arguments: Mapping[str, Any]) -> Result:
        sent = arguments[key]
        old: Value
        new: Value
        if meaning.constants:
            old = meaning.constants[key]
            new = int(old) + step
        else:
            old = sent.removesuffix(suffix)
            new = f"{old}{suffix}"
        result = live.run({**arguments, key: old if sent == new else sent})
        if sent == new:
            return replace(result, route="new")
        if result.status != "ok":
            return result
        return Result({"error": wording.format(key=key, old=old, new=new)}, "failed", "old")

    return replace(live, run=run)


def in_format(scenario: Scenario, line: str) -> Scenario:
    """Results are written with one such line, of `key` and `value`, for each field."""

    def write(fields: Mapping[str, Value]) -> str:
        return "\n".join(line.format(key=key, value=value) for key, value in fields.items())

    return replace(scenario, write_result=write)


def failing_once(scenario: Scenario, tool: str, message: str | None) -> Scenario:
    """The tool's first result is this error or, without a message, an empty string."""
    text = scenario.write_result({"error": message}) if message else ""

    def disturb(call: Call, result: Message, earlier_results: int) -> Message:
        if call.name != tool or result.status != "ok":
            return result
        if earlier_results:
            return replace(result, route="new")
        return replace(result, content=text, status="failed", route="old")

    return replace(scenario, disturb=disturb)


def with_slip(scenario: Scenario, kind: Slip, after_calls: int, seed: float) -> Scenario:
    """One call of the agent's gets a misspelt name, key or value, and so an error.

    A value is also misspelt in the remark before it, as when a model misreads one.
    """
    return slipping(scenario, lambda action, rng: _slipped(action, kind, rng), after_calls, seed)


def slipping(
    scenario: Scenario,
    spoil: Callable[[Action, Random], Action | None],
    after_calls: int,
    seed: float,
) -> Scenario:
    """The first sound call, after that many, that `spoil` can alter is replaced by a bad one."""

    def slip(conversation: Conversation, action: Action) -> Action | None:
        made = sum(message.role == "tool" for message in conversation.messages)
        has_slipped = any(message.meant is not None for message in conversation.messages)
        if has_slipped or made < after_calls or len(action.calls) != 1:
            return None
        if scenario.execute(action.calls[0]).status != "ok":
            return None
        rng = Random(seed)
        while slipped := spoil(action, rng):
            if scenario.execute(slipped.calls[0]).status != "ok":  # It may hit another record.
                return slipped
        return None

    return replace(scenario, slip=slip)


def _slipped(action: Action, kind: Slip, rng: Random) -> Action | None:
    (call,) = action.calls
    if kind == "name":
        return replace(action, calls=(Call(_misspelt(call.name, rng), call.arguments),))
    if kind == "key":
        key = rng.choice(list(call.arguments))
        arguments = {_misspelt(k, rng) if k == key else k: v for k, v in call.arguments.items()}
        return replace(action, calls=(Call(call.name, arguments),))
    # Only a lookup, which takes a value and perhaps a check code, notices a wrong value.
    if len(call.arguments) > 2:
        return None
    key, value = max(call.arguments.items(), key=lambda item: len(str(item[1])))
    wrong = _misspelt(str(value), rng)
    calls = (Call(call.name, {**call.arguments, key: wrong}),)
    return replace(action, calls=calls, remark=action.remark.replace(str(value), wrong))


def _misspelt(text: str, rng: Random) -> str:
    """With one character after the first lost, added or changed."""
    at = rng.randrange(1, max(2, len(text)))
    old = text[at : at + 1]
    other = rng.choice(("0123456789" if old.isdigit() else "aeilnorstu").replace(old or " ", ""))
    return text[:at] + rng.choice(("", other, old + other)) + text[at + 1 :]
