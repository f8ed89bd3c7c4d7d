"""Replay recorded replies in a fresh sandbox and score them again. No model is needed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from openagent_lib.analysis import episode_table, summarise
from openagent_lib.conversation import Conversation, Reply
from openagent_lib.episode import Record
from openagent_lib.loop import rollout
from openagent_lib.sandbox import Sandbox
from openagent_lib.scenario import Scenario
from openagent_lib.settings import validated
from openagent_lib.study import store
from openagent_lib.study.evaluate import SUMMARY, summary_csv
from openagent_lib.study.evaluation import Evaluation, fingerprint


def verify(folder: Path) -> tuple[int, list[str]]:
    """How many episodes a result holds, and every way in which it differs from its replay."""
    manifest = store.read_manifest(folder)
    settings, source = manifest["settings"], folder / store.MANIFEST
    sandbox = validated(settings.get("sandbox"), Sandbox, source)
    evaluation = validated(settings.get("evaluation"), Evaluation, source)
    records = store.read_episodes(folder)
    if manifest["fingerprint"] != fingerprint(sandbox, evaluation):
        commit = manifest.get("commit")
        return len(records), [f"made with another sandbox; verify it at its commit, {commit}"]
    scenarios, count = evaluation.scenarios(sandbox), len(records)
    found = list(_differences(records, scenarios, evaluation.max_turns))
    for name in map(store.step_folder, settings.get("arm", {}).get("evaluate_at", ())):
        earlier = store.read_episodes(folder / name)
        found += (f"{name} {d}" for d in _differences(earlier, scenarios, evaluation.max_turns))
        count += len(earlier)
    if not found and (folder / SUMMARY).exists():
        written = (folder / SUMMARY).read_text(encoding="utf-8-sig", errors="replace")
        if written != summary_csv(summarise(episode_table(records))):
            found.append(f"{SUMMARY} does not follow from the episodes")
    return count, found


def _differences(records: list[Record], scenarios: list[Scenario], max_turns: int) -> Iterator[str]:
    planned = {scenario.key: scenario for scenario in scenarios}
    counts = Counter(map(store.key_of, records))
    for key in {**planned, **counts}:
        if counts[key] != (key in planned):
            yield f"{_named(key)}: recorded {counts[key]} times, not {int(key in planned)}"
    for record in records:
        if scenario := planned.get(store.key_of(record)):
            replayed = _replay(record, scenario, max_turns)
            if changed := [key for key in replayed if replayed[key] != record.get(key)]:
                yield f"{_named(scenario.key)}: differs in {', '.join(changed)}"


def _replay(record: Record, scenario: Scenario, max_turns: int) -> Record:
    said = [m for m in record["messages"] if m.get("role") == "assistant"]
    replies = [Reply(str(message.get("raw", message.get("content")))) for message in said]
    if replies and record.get("outcome") in ("cut_off", "not_run"):
        replies[-1] = Reply(replies[-1].text, record["outcome"])
    remaining = iter(replies)

    def recorded_agent(conversations: Sequence[Conversation]) -> list[Reply]:
        return [next(remaining, Reply("", "not_run"))]

    return rollout(recorded_agent, [scenario], max_turns=max_turns)[0].record()


def _named(key: tuple[str, str, str]) -> str:
    return " ".join(str(part) for part in key if part)
