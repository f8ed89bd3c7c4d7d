"""Ways to break a working tool, and the stand-ins that let an agent recover."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

from openagent_lib.conversation import Route
from openagent_lib.meaning import Value
from openagent_lib.sandbox.toolmaking import meaning_of
from openagent_lib.scenario import LiveTool, Result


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
