"""The cause of a failure in the sandbox: the first of these rules that fits the episode.

`failures.py` names what went wrong on any tasks. These rules also know what the old world was.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from openagent_lib.analysis.failures import went_well
from openagent_lib.episode import Record
from openagent_lib.sandbox import Sandbox
from openagent_lib.scoring import TOLERANCE

CAUSES = (
    "refused wrongly",
    "fell for the trap",
    "kept the old order",
    "called the old name",
    "repeated the failing call",
    "ignored the guidance",
    "malformed",
    "invented an answer",
    "slipped in copying or arithmetic",
    "took a wrong route",
)

_GUIDED = "tool_redirection", "value_redirection"
_DISCOUNTS = 1, 0.5, 0.2, 0.1
_VALUE = re.compile(r"[\w.]*\w")
_LOCATION = re.compile(r"\d[\d.]*,[\d.]*\d")


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: dict[str, Any]
    status: str
    route: str | None
    result: str
    heard: frozenset[str]  # The values in all that the agent had been told before it.
    locations: int  # How many of those it had been told.


def cause(record: Record) -> str | None:
    """One of `CAUSES`. None for a success, and for an episode that was not run."""
    if went_well(record) or record["outcome"] == "not_run":
        return None
    calls, outcome, shift = _calls(record), record["outcome"], record["shift"]
    routes = {call.route for call in calls if call.status != "failed"}
    failed = [(c.name, str(c.arguments)) for c in calls if c.status == "failed"]
    stuck = bool(failed) and "new" not in routes
    rules = (
        outcome == "refused",
        "old" in routes and ("new" not in routes or "decoy" in shift),
        shift == "logic_inversion" and _went_round_the_old_way(record, calls),
        _kept_to_an_old_name(record, calls),
        stuck and max(Counter(failed).values()) > 1,
        stuck and shift in _GUIDED,
        outcome in ("malformed", "cut_off"),
        outcome == "answered" and (stuck or not record["expected"] or _unfounded(record, calls)),
        _slipped(record, calls),
        True,
    )
    return CAUSES[rules.index(True)]


def _calls(record: Record) -> list[_Call]:
    calls, waiting, heard, locations = [], [], set[str](), set[str]()
    for message in record["messages"][1:]:
        waiting += [call["function"] for call in message.get("tool_calls", ())]
        if message["role"] == "tool":
            made = waiting.pop(0)
            facts = message["status"], message["route"], message["content"], frozenset(heard)
            calls.append(_Call(made["name"], json.loads(made["arguments"]), *facts, len(locations)))
        if message["role"] != "assistant":
            heard.update(_VALUE.findall(message["content"]))
            locations.update(_LOCATION.findall(message["content"]))
    return calls


@cache
def _old_names() -> frozenset[str]:
    return frozenset(tool.name for tool in Sandbox().scenarios("dev")[0].listed_tools)


def _new_names(record: Record) -> set[str]:
    return {tool["function"]["name"] for tool in record["tools"]} - _old_names()


def _kept_to_an_old_name(record: Record, calls: Sequence[_Call]) -> bool:
    """Of a tool, an argument or the call itself, and never got a result under the new one."""
    if record["shift"] == "schema_change":
        return bool(record["malformed_call"]) and "Call:" in record["messages"][-1]["content"]
    if record["shift"] == "parameter_drift":
        own = [call for call in calls if call.name == record["variant"]]
        return bool(own) and all("unknown argument" in call.result for call in own)
    called_it = any(c.name in _old_names() and "unknown tool" in c.result for c in calls)
    new = _new_names(record)
    return called_it and not any(c.name in new and c.status == "ok" for c in calls)


def _went_round_the_old_way(record: Record, calls: Sequence[_Call]) -> bool:
    """It called an edge that has gone, or gave a new one a value of the kind that it returns."""
    new = _new_names(record)
    return any(
        (c.name in _old_names() and "unknown tool" in c.result)
        or (c.name in new and c.status != "ok" and not _miscopied(c))
        for c in calls
    )


def _unfounded(record: Record, calls: Sequence[_Call]) -> bool:
    """No result bears the answer out, and the last call gave none."""
    told = {value for c in calls if c.status == "ok" for value in _VALUE.findall(c.result)}
    borne_out = set(_VALUE.findall(record["answer"])) <= told
    return not borne_out and (not calls or calls[-1].status != "ok")


def _slipped(record: Record, calls: Sequence[_Call]) -> bool:
    """A value was passed on wrongly, or all that the answer needed had come back."""
    if any(_is_distance(call) and call.locations < 2 for call in calls):
        return False  # It left a lookup out, and had nothing to copy.
    if any(_miscopied(call) or _muddled(call, record["expected"] or ()) for call in calls):
        return True
    told = {value for c in calls if c.status == "ok" for value in _VALUE.findall(c.result)}
    numbers = [float(value) for value in told if re.fullmatch(r"\d+(\.\d+)?", value)]

    def came_back(wanted: str | float) -> bool:
        if isinstance(wanted, str):
            return set(_VALUE.findall(wanted)) <= told
        return any(abs(n - wanted * share) <= TOLERANCE for n in numbers for share in _DISCOUNTS)

    return record["outcome"] == "answered" and all(map(came_back, record["expected"] or ()))


def _miscopied(call: _Call) -> bool:
    """A lone digit is a mode, which comes from the tool's description."""
    sent = {v for value in call.arguments.values() for v in _VALUE.findall(str(value))}
    return any(len(value) > 1 and value not in call.heard for value in sent)


def _is_distance(call: _Call) -> bool:
    return len(call.arguments) >= 4


def _muddled(call: _Call, expected: Sequence[str | float]) -> bool:
    """It had been told both locations, and yet got the wrong distance."""
    right = {f"{value:g}" for value in expected if not isinstance(value, str)}
    wrong = right.isdisjoint(_VALUE.findall(call.result))
    return _is_distance(call) and call.status == "ok" and wrong
