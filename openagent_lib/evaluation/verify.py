"""Replay recorded replies in a fresh sandbox and score them again. No model is needed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import StringIO
from pathlib import Path

import pandas as pd

from openagent_lib.analysis import episode_table, summarise
from openagent_lib.conversation import Conversation, Reply
from openagent_lib.episode import Episode, Record
from openagent_lib.errors import InputError
from openagent_lib.evaluation import store
from openagent_lib.evaluation.judge import with_verdict
from openagent_lib.evaluation.play import summary_csv
from openagent_lib.evaluation.selection import Evaluation, Samples, fingerprint
from openagent_lib.loop import rollout
from openagent_lib.sandbox import Sandbox
from openagent_lib.scenario import Scenario
from openagent_lib.scoring import is_correct
from openagent_lib.settings import validated
from openagent_lib.shifts import Shift

_SCORES = {"outcome", "answer", "correct", "malformed_call"}


@dataclass
class Findings:
    """How many episodes a result holds, where it is wrong, and what could not be checked."""

    episodes: int = 0
    differences: list[str] = field(default_factory=list)
    limits: Counter[str] = field(default_factory=Counter)


def verify(folder: Path, own_shifts: Iterable[Shift] = ()) -> Findings:
    """A damaged result is a finding too, so that the next one is still checked."""
    found = Findings()
    try:
        manifest = store.read_manifest(folder)
        if "own" in manifest["settings"]:
            found.episodes = sum(1 for _ in store.episodes_of(folder))
            found.limits["of your own tasks are not replayed"] = found.episodes
        else:
            _replay_all(folder, manifest, {shift.id: shift for shift in own_shifts}, found)
        if manifest["kind"] == "evaluation" and not found.differences:
            found.differences += _summary_differences(folder, manifest)
    except InputError as fault:
        found.differences.append(str(fault))
    except (LookupError, TypeError, ValueError, AttributeError) as fault:
        found.differences.append(f"it is damaged ({type(fault).__name__}: {fault}). Restore it.")
    return found


def _replay_all(folder: Path, manifest: Record, given: dict[str, Shift], found: Findings) -> None:
    settings, source = manifest["settings"], folder / store.MANIFEST
    sandbox = validated(settings.get("sandbox"), Sandbox, source)
    evaluation = validated(settings.get("evaluation"), Evaluation, source)
    if manifest["fingerprint"] != fingerprint(sandbox, evaluation):
        commit = manifest.get("commit")
        found.differences.append(f"made with another sandbox; verify it at its commit, {commit}")
        return
    arm = {k: v for k, v in settings.get("arm", {}).items() if k in Samples.model_fields}
    samples, ids = validated(arm, Samples, source), manifest.get("own_shifts", {})
    own = {name: given[id] for name, id in ids.items() if id in given}
    parts = {"": samples.final_scenarios(evaluation, sandbox, own)}
    if samples.evaluate_at:
        earlier = samples.earlier_scenarios(evaluation, sandbox, own)
        parts |= dict.fromkeys(map(store.step_folder, samples.evaluate_at), earlier)
    for part, scenarios in parts.items():
        planned, counts = {s.key: s for s in scenarios}, Counter[tuple[str, str, str]]()
        for record in store.episodes_of(folder / part):
            found.episodes += 1
            key = store.key_of(record)
            if record["shift"] in ids.values() and record["shift"] not in given:
                found.limits["under your own shifts are only rescored: --shifts replays them"] += 1
                changed = _rescored(record)
            else:
                counts[key] += 1
                changed = _changed(record, planned[key], evaluation) if key in planned else set()
            if changed and changed <= _SCORES and _is_prose_by_older_rules(record, manifest):
                found.limits["end in prose that today's rules would score differently"] += 1
            elif changed:
                found.differences.append(f"{_named(part, *key)}: differs in {_listed(changed)}")
        found.differences += (
            f"{_named(part, *key)}: recorded {counts[key]} times, not {int(key in planned)}"
            for key in {**planned, **counts}
            if counts[key] != (key in planned)
        )


def replay(record: Record, scenario: Scenario, max_turns: int) -> Episode:
    replies = [
        Reply(
            str(m.get("meant", m.get("raw", m["content"]))),
            note=m.get("note"),
            thoughts=m.get("thoughts", ""),
        )
        for m in record["messages"]
        if m["role"] == "assistant"
    ]
    if replies and record["outcome"] in ("cut_off", "not_run"):
        replies[-1] = replace(replies[-1], interrupted=record["outcome"])
    remaining = iter(replies)

    def recorded_agent(conversations: Sequence[Conversation]) -> list[Reply]:
        return [next(remaining, Reply("", "not_run"))]

    return rollout(recorded_agent, [scenario], max_turns=max_turns)[0]


def _changed(record: Record, scenario: Scenario, evaluation: Evaluation) -> set[str]:
    replayed = replay(record, scenario, evaluation.max_turns).record()
    replayed = with_verdict(replayed, record.get("judge"))
    return {key for key in replayed if replayed[key] != record.get(key)}


def _rescored(record: Record) -> set[str]:
    answer, expected = record["answer"], record["expected"]
    is_borne_out = "judge" in record or (answer and expected and is_correct(answer, expected))
    return {"correct"} if record["correct"] and not is_borne_out else set()


def _is_prose_by_older_rules(record: Record, manifest: Record) -> bool:
    """The patterns that read a sentence may improve. Those that read a value do not change."""
    last = record["messages"][-1]["content"].rpartition("\n")[2]
    is_older = manifest["kind"] == "evaluation" and manifest.get("prose") != store.METHODS["prose"]
    return is_older and len(last.split()) > 3


def _summary_differences(folder: Path, manifest: Record) -> Iterator[str]:
    if not (folder / store.SUMMARY).is_file():
        yield f"{store.SUMMARY} is missing"
        return
    stored = pd.read_csv(folder / store.SUMMARY)
    fresh = pd.read_csv(StringIO(summary_csv(summarise(episode_table(store.episodes_of(folder))))))
    if manifest.get("intervals") != store.METHODS["intervals"]:
        stored = stored.filter(regex="(?<!_low)(?<!_high)$")
        fresh = fresh.reindex(columns=stored.columns)
    if not stored.equals(fresh):
        yield f"{store.SUMMARY} does not follow from the episodes"


def _named(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _listed(keys: set[str]) -> str:
    return ", ".join(sorted(keys))
