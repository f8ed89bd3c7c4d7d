"""Evaluate an agent on a reader's logs, or on a reader's live tools."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from heapq import nsmallest
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pandas as pd

from openagent_lib.agents import always_refuse
from openagent_lib.byo.domain import Domain
from openagent_lib.byo.formats import Accepted, Recording, has_media, read_recordings
from openagent_lib.byo.logs import LoggedStep, log_memoriser, log_reference, logged_step
from openagent_lib.byo.matching import Wanted, only
from openagent_lib.byo.own_tasks import own_protocol
from openagent_lib.byo.shifts import GENERAL, under_shifts
from openagent_lib.conversation import Action, Call, Protocol, Tool
from openagent_lib.episode import Record, openai_tools
from openagent_lib.errors import InputError, unknown
from openagent_lib.evaluation import play
from openagent_lib.evaluation.play import Order, Suite
from openagent_lib.files import digest
from openagent_lib.plugins import load_plugin
from openagent_lib.scenario import Scenario
from openagent_lib.settings import listed

_DATASET_TASKS = 200


def evaluate(
    *,
    dataset: str | Path | None = None,
    tools: str | Path | None = None,
    answers: str | Path | None = None,
    ignore: Sequence[str] = (),
    domain: Domain | str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The Python form of `openagent evaluate`, whose other options are keywords too.

    Writes the episodes, the summary and the report to `out`, and returns the summary. The tasks
    are the sandbox's, unless they come from a `dataset` or a `domain`.
    """
    if dataset is not None and domain is not None:
        raise InputError("Give a dataset or a domain, not both.")
    if dataset is None and (tools or answers or ignore):
        raise InputError("--tools, --answers and --ignore go with --dataset.")
    if (dataset is not None or domain is not None) and options.get("split", "test") != "test":
        raise InputError("--split chooses among the sandbox's tasks, not among your own.")
    if dataset is not None:
        recordings = read_recordings(
            Path(dataset), *(Path(p) if p else None for p in (tools, answers))
        )
        suite = partial(
            _dataset_suite, Path(dataset), recordings, sorted(filter(None, listed(ignore)))
        )
        return play.evaluate(make_suite=suite, offered=GENERAL, **options)
    if domain is not None:
        found = load_plugin(domain) if isinstance(domain, str) else domain
        if not isinstance(found, Domain):
            raise InputError(f"--domain must name a Domain, not a {type(found).__name__}.")
        return play.evaluate(make_suite=partial(_domain_suite, found), offered=GENERAL, **options)
    return play.evaluate(**options)


def _domain_suite(domain: Domain, order: Order) -> Suite:
    questions = domain.scenarios(order.sandbox.protocol, not order.player.has_own_loop)
    every = [replace(question, timeout=order.timeout) for question in questions]
    chosen = Random(order.seed).sample(
        range(len(every)), min(order.tasks or len(every), len(every))
    )
    scenarios = under_shifts([every[at] for at in sorted(chosen)], order.shifts, order.seed)
    identity = _identity("domain", order, scenarios, made_from=domain.system or None)
    return Suite(scenarios, identity, {"always-refuse": always_refuse})


class _Place(NamedTuple):
    """The turn at `at` in the file's record `number`. It may be one past the end."""

    number: int
    step: int
    at: int
    recording: Recording


def _dataset_suite(
    path: Path, recordings: Iterable[Recording], ignore: list[str], order: Order
) -> Suite:
    if order.player.has_own_loop:
        raise InputError(
            "An agent with its own loop cannot go on from the middle of a log. Give it a --domain."
        )
    protocol = own_protocol(order.sandbox.protocol, instructed=False)
    counts, rng = Counter[str](), Random(order.seed)
    places = _testable_turns(recordings, counts)
    chosen = nsmallest(order.tasks or _DATASET_TASKS, places, key=lambda _: rng.random())
    usable = counts.pop("usable", 0)
    left_out = [f"Left out: {reason} ({count:,})." for reason, count in counts.items()]
    if not chosen:
        raise InputError(" ".join([f"{path} has no recorded step to test.", *left_out]))
    chosen.sort(key=lambda place: place[:2])
    by_record = [list(group) for _, group in groupby(chosen, lambda place: place.number)]
    closed = [step for group in by_record for step in _steps(group, protocol, ignore)]
    keys = {key for step in closed for tool in step.log.tools for key in _keys(tool)}
    if strays := [entry for entry in ignore if entry not in keys]:
        raise unknown("argument to ignore", strays[0], get_close_matches(strays[0], keys, 8, 0))
    scenarios = under_shifts(closed, order.shifts, order.seed)
    made_from = [*(group[0].recording for group in by_record), *ignore]
    identity = _identity("dataset", order, scenarios, made_from)
    identity["settings"] |= {"ignore": ignore} if ignore else {}
    return Suite(
        scenarios,
        identity,
        {"reference": log_reference, "memoriser": log_memoriser, "always-refuse": always_refuse},
        [f"Testing {len(closed):,} of the {usable:,} recorded steps in {path.name}.", *left_out],
        max_turns=2,
    )


def _keys(tool: Tool) -> Iterator[str]:
    """Its arguments at any depth, each as KEY and as TOOL.KEY."""
    schemas = [dict(tool.parameters)]
    while schemas:
        schema = schemas.pop()
        yield from (
            f"{of}{k}" for k in schema.get("properties") or () for of in ("", f"{tool.name}.")
        )
        inner = (v if isinstance(v, list) else [v] for v in schema.values())
        schemas += (each for values in inner for each in values if isinstance(each, dict))


def _identity(kind: str, order: Order, scenarios: list[Scenario], made_from: object) -> Record:
    shifts = list(dict.fromkeys(scenario.condition.shift for scenario in scenarios))
    shown = [digest([s.key, s.query, openai_tools(s.listed_tools), s.expected]) for s in scenarios]
    settings = {"protocol": order.sandbox.protocol, "shifts": shifts, "seed": order.seed}
    return {"settings": {"own": kind} | settings, "fingerprint": digest([shown, made_from])}


def _testable_turns(recordings: Iterable[Recording], counts: Counter[str]) -> Iterator[_Place]:
    """Each turn with a call or, in a record that makes none, each reply. Counts the rest."""
    for number, recording in enumerate(recordings, 1):
        messages = recording.record["messages"]
        offered = {tool["function"]["name"] for tool in recording.record.get("tools") or ()}
        if recording.any_call or recording.accepted == []:
            messages = [*messages, {"role": "assistant"}]
        has_calls = any(message.get("tool_calls") for message in messages)
        step, unanswered, follows_media = 0, 0, False
        for at, message in enumerate(messages):
            called = [call["function"]["name"] for call in message.get("tool_calls") or ()]
            is_reply = message["role"] == "assistant" and at and messages[at - 1]["role"] == "user"
            if called or (is_reply and offered and not has_calls):
                step += 1
                if not offered.issuperset(called):
                    counts["steps that call a tool missing from their list and from --tools"] += 1
                elif follows_media:
                    counts["steps that follow an image or other media"] += 1
                elif unanswered > 0:
                    counts["steps that follow a call without a result"] += 1
                else:
                    counts["usable"] += 1
                    yield _Place(number, step, at, recording)
            unanswered += len(called) - (message["role"] == "tool")
            follows_media |= has_media(message)
        if not step:
            counts["records without a call"] += 1


def _steps(places: list[_Place], protocol: Protocol, ignore: list[str]) -> Iterator[LoggedStep]:
    """Of one record, whose messages they share."""
    recording = places[0].recording
    whole = replace(recording.conversation(), protocol=protocol)
    messages = tuple(whole.saying(m.action) if m.action else m for m in whole.messages)
    whole, tools = replace(whole, messages=messages), {tool.name: tool for tool in whole.tools}
    for number, step, at, _ in places:
        log = recording.before(at, whole)
        action = (messages[at].action if at < len(messages) else None) or Action("answer", "None.")
        accepted = recording.accepted if at == len(messages) - 1 else None
        right = accepted or [Accepted(c.name, only(dict(c.arguments))) for c in action.calls]
        wanted = [
            Wanted(tools[name], values, {entry.removeprefix(f"{name}.") for entry in ignore})
            for name, values in right
        ]
        if any_call := recording.any_call and at == len(messages):
            action = Action("call", calls=(Call(whole.tools[0].name, {}),))
        yield logged_step(f"record-{number}-step-{step}", log, action, wanted, any_call)
