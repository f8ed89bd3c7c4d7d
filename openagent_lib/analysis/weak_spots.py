"""Where an agent fails: under which shift, at which tool and argument, and what to do about it."""

import re
from functools import cache
from importlib.resources import files

import yaml

from openagent_lib.analysis.table import own_messages, own_results
from openagent_lib.episode import Record

_COMPLAINT = re.compile(r'(?:(?:unknown|missing) argument|bad value for) ([^\s"|]+)')


def places_of(record: Record) -> list[tuple[str, str]]:
    """The tools at which a failed episode went wrong, each with an argument or with "".

    A logged step names them itself. In a whole episode, it is the first call that was rejected.
    """
    if "given" in record:
        return list(dict.fromkeys(map(tuple, record.get("missed", ()))))
    calls = (call for m in own_messages(record) for call in m.get("tool_calls", ()))
    for call, result in zip(calls, own_results(record), strict=False):
        if result["status"] in ("invalid", "not_found"):
            complaint = _COMPLAINT.search(result["content"])
            return [(call["function"]["name"], complaint[1] if complaint else "")]
    return []


def advice_for(shift: str, tier: object) -> Record:
    """A sentence of `advice`, and the title and the notebook of its `chapter`."""
    return next(
        entry
        for entry in _advice()
        if shift in entry.get("shifts", [shift]) and entry.get("tier", tier) == tier
    )


@cache
def _advice() -> list[Record]:
    return list(yaml.safe_load(files(__package__).joinpath("page/advice.yaml").read_bytes()))
