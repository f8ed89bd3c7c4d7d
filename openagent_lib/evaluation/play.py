"""Evaluate one agent on one suite of tasks, and write its episodes, its summary and its report."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from openagent_lib.agents import Memoriser, Reference, always_refuse
from openagent_lib.agents.own_loop import OwnLoop
from openagent_lib.analysis import episode_table, summarise
from openagent_lib.analysis.report import report_html, scores
from openagent_lib.conversation import Agent
from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.evaluation import store
from openagent_lib.evaluation.folder import working_folder
from openagent_lib.evaluation.journal import Journal
from openagent_lib.evaluation.judge import Judge
from openagent_lib.evaluation.players import Player, choose_judge, choose_player
from openagent_lib.evaluation.selection import Evaluation, sandbox_identity
from openagent_lib.files import write_json
from openagent_lib.loop import MAX_TURNS
from openagent_lib.provenance import provenance
from openagent_lib.sandbox import Sandbox
from openagent_lib.scenario import Scenario
from openagent_lib.settings import listed, validated
from openagent_lib.shifts import ALL_SHIFTS, Shift
from openagent_lib.shifts.registry import PAPER_SHIFTS, in_play_order, own_shifts

_SPLITS = "test", "dev", "sealed"
_MODEL_TASKS = 40
_LONGEST_TIMEOUT = 86_400


@dataclass(frozen=True)
class Order:
    """What the reader asked to be played. `shifts` are by name, in the order of play."""

    sandbox: Sandbox
    shifts: Mapping[str, Shift]
    tasks: int | None
    seed: int
    timeout: float
    split: str
    player: Player


@dataclass(frozen=True)
class Suite:
    """Scenarios, the scripted agents that suit them, and what a manifest records of them."""

    scenarios: Sequence[Scenario]
    identity: Record
    scripted: Mapping[str, Agent]
    notes: Sequence[str] = ()
    max_turns: int = MAX_TURNS


def sandbox_suite(order: Order) -> Suite:
    plays_all = order.player.is_scripted and not order.tasks
    amount = {} if plays_all else {"tasks": order.tasks or _MODEL_TASKS}
    settings = {"split": order.split, "seed": order.seed, "shifts": list(order.shifts), **amount}
    sandbox, evaluation = order.sandbox, validated(settings, Evaluation, "The command")
    own = {name: shift for name, shift in order.shifts.items() if name not in ALL_SHIFTS}
    identity = sandbox_identity(sandbox, evaluation, own)
    parts = {"sandbox": sandbox, "evaluation": evaluation}
    scenarios = evaluation.scenarios(sandbox, own)
    return Suite(
        scenarios,
        {"settings": {name: part.model_dump(mode="json") for name, part in parts.items()}}
        | identity,
        {
            "reference": Reference(),
            "memoriser": Memoriser(scenarios[0].listed_tools, scenarios[0].protocol),
            "always-refuse": always_refuse,
        },
    )


def evaluate(
    *,
    out: str | Path,
    agent: str | Agent | OwnLoop | None = None,
    model: str | None = None,
    adapter: str | Path | None = None,
    endpoint: str | None = None,
    protocol: str | None = None,
    shifts: Sequence[str | Shift] | None = None,
    tasks: int | None = None,
    seed: int = 0,
    split: str = "test",
    max_tokens: int | None = None,
    concurrency: int | None = None,
    timeout: float = 120,
    extra_body: Record | None = None,
    judge: str | None = None,
    judge_endpoint: str | None = None,
    make_suite: Callable[[Order], Suite] = sandbox_suite,
    offered: Iterable[str] = ALL_SHIFTS,
) -> pd.DataFrame:
    """Writes the result to `out`, and returns its summary. A misspelt shift is `offered` others.

    In the summary's `attrs`, `notes` is for the reader and `unscored` lists each shift that was
    wanted and has no score.
    """
    if tasks is not None and tasks < 1:
        raise InputError(f"--tasks must be at least 1, not {tasks}.")
    if split not in _SPLITS:
        raise unknown("split to evaluate on", split, _SPLITS)
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise InputError(f"--timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds.")
    player = choose_player(
        agent, model, adapter, endpoint, max_tokens, concurrency, timeout, extra_body
    )
    start_judge = choose_judge(judge, judge_endpoint, endpoint, concurrency, timeout)
    if player.has_own_loop and protocol not in (None, "native"):
        raise InputError("An agent with its own loop has its own protocol. Leave out --protocol.")
    if protocol is None:
        protocol = player.protocol(on_own_tasks=make_suite is not sandbox_suite)
    sandbox = validated(player.sandbox | {"protocol": protocol}, Sandbox, "The command")

    by_default = [n for n in PAPER_SHIFTS if split in ALL_SHIFTS[n].splits]
    entries = by_default if shifts is None else listed(shifts)
    own = own_shifts(entries)
    names = (e if isinstance(e, str) else e.id for e in entries if e not in own.values())
    asked = {n: own.get(n) or ALL_SHIFTS[n] for n in in_play_order([*names, *own], offered)}
    usable = {
        n: s for n, s in asked.items() if (n, sandbox.protocol) != ("schema_change", "native")
    }
    suite = make_suite(Order(sandbox, usable, tasks, seed, timeout, split, player))
    summary = _play_and_write(player, start_judge, suite, list(asked.values()), Path(out))
    wanted = [shift.id for shift in (usable if shifts is None else asked).values()]
    if shifts is None and "own" in suite.identity["settings"]:  # The default is those that apply.
        wanted = list(summary["shift"])
    scored = scores(summary).dropna()
    summary.attrs["unscored"] = [shift for shift in wanted if shift not in scored]
    return summary


def summary_csv(summary: pd.DataFrame) -> str:
    return summary.round(4).to_csv(index=False, lineterminator="\n")


def _play_and_write(
    player: Player,
    start_judge: Callable[[Path], Judge | None],
    suite: Suite,
    asked: list[Shift],
    out: Path,
) -> pd.DataFrame:
    identity = {"format": store.RUN_FORMAT, "kind": "evaluation", "agent": player.name}
    identity |= player.identity | suite.identity
    started = time.monotonic()
    with working_folder(out, identity) as work:
        # Only a local model is known to be the same after a stop. Other agents start afresh.
        (scratch := work / "scratch.jsonl").unlink(missing_ok=True)
        journal = Journal(work / store.JOURNAL if player.is_local else scratch, suite.scenarios)
        agent: Callable[[], Any] = cache(lambda: player.start(suite.scripted, work))
        if judge := start_judge(work):
            judge.check()
        bar = tqdm(
            total=len(suite.scenarios),
            initial=len(journal),
            unit="episode",
            leave=False,
            smoothing=0,
        )
        with bar, closing(agent()) if player.has_own_loop else nullcontext():
            journal.play(agent, suite.max_turns, player.batch_size, bar.update)
        with (work / store.EPISODES).open("wb") as file:
            judged = judge and (store.as_lines([record]) for record in judge(journal.records()))
            file.writelines(judged or journal.lines())

        events = Counter[str]()
        episodes = episode_table(_counting_notes(store.episodes_of(work), events))
        _check_calls_were_seen(episodes, asked)
        crashed = (episodes["outcome"] == "malformed") & (episodes["calls"] == 0)
        if player.has_own_loop and events and crashed.all():  # A missing key is not fragility.
            raise InputError(f"No episode got as far as a call. {next(iter(events))}")
        summary, tokens = summarise(episodes), getattr(agent(), "tokens", None)
        notes = [*suite.notes, *(f"{note} Episodes: {n:,}." for note, n in events.most_common(5))]
        if absent := [shift.id for shift in asked if shift.id not in set(summary["shift"])]:
            notes.append(f"Not applicable to these tasks or this protocol: {', '.join(absent)}.")
        notes += getattr(agent(), "service_notes", ())
        notes += [str(judge)] if judge else []

        (work / store.SUMMARY).write_bytes(summary_csv(summary).encode())
        report = report_html(player.name, summary, store.episodes_of(work), notes)
        (work / store.REPORT).write_bytes(report.encode(errors="backslashreplace"))
        made = {
            "notes": notes,
            "judge": judge and judge.model,
            "tokens": getattr(tokens, "__dict__", None),
            "precision": getattr(agent(), "precision", None),
            **store.METHODS,
            **provenance(),
            "wall_seconds": round(time.monotonic() - started),
        }
        write_json(work / store.MANIFEST, identity | made)
    summary.attrs["notes"] = notes
    return summary


def _counting_notes(records: Iterable[Record], events: Counter[str]) -> Iterator[Record]:
    for record in records:
        events.update({m["note"]: 1 for m in record["messages"] if "note" in m})
        yield record


def _check_calls_were_seen(episodes: pd.DataFrame, shifts: Sequence[Shift]) -> None:
    """An agent that runs tools of its own never meets ours, and would pass every shift of them."""
    of_tools = episodes["shift"].isin([shift.id for shift in shifts if shift.axis in ("A", "O")])
    closed = episodes[episodes["shift"] == "closed"]
    solved = closed[closed["task"].isin(episodes["task"][of_tools & episodes["touched"]])][
        "correct"
    ]
    if not episodes["calls"].any() and solved.any() and solved.mean() >= 0.5:
        raise InputError(
            f"The agent solved {solved.sum():,} of {len(solved):,} tasks without one call that we "
            "could see, so a change to the tools would not reach it, and it is not scored. Let it "
            "use the tools that we hand it, or ask what only a tool can know."
        )
