"""Evaluate one agent on the sandbox, and write its episodes, its summary and its report."""

import hashlib
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from openagent_lib.agents import Memoriser, Reference, always_refuse
from openagent_lib.analysis import episode_table, summarise
from openagent_lib.analysis.report import report_html
from openagent_lib.conversation import Agent
from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.files import digest, write_json, written_whole
from openagent_lib.loop import rollout
from openagent_lib.models.cards import resolve_weights
from openagent_lib.provenance import provenance
from openagent_lib.sandbox import Sandbox
from openagent_lib.settings import validated
from openagent_lib.study import store
from openagent_lib.study.evaluation import Evaluation, fingerprint

SUMMARY = "summary.csv"
REPORT = "report.html"


def evaluate(
    out: Path,
    evaluation: Evaluation,
    *,
    agent: str | None = None,
    model: str | None = None,
    adapter: str | None = None,
    protocol: str | None = None,
) -> pd.DataFrame:
    """`agent` names a scripted agent; `model` and `adapter` a local one."""
    if (agent is None) == (model is None and adapter is None):
        raise InputError("Give either --agent, or --model and/or --adapter.")
    weights = resolve_weights(model, adapter) if agent is None else None
    chosen: Record = {"protocol": protocol} if protocol is not None else {}
    if weights and weights.card:
        chosen = weights.card.model_dump(include=set(Sandbox.model_fields)) | chosen
    sandbox = validated(chosen, Sandbox, "The command")
    player = _scripted(agent, sandbox) if agent is not None else None

    name = agent or " + ".join(filter(None, (model, adapter)))
    identity = {
        "format": store.RUN_FORMAT,
        "kind": "evaluation",
        "agent": name,
        "weights": weights and _weights_digest([Path(weights.model), *weights.adapters]),
        "settings": {
            "sandbox": sandbox.model_dump(mode="json"),
            "evaluation": evaluation.model_dump(mode="json"),
        },
        "fingerprint": fingerprint(sandbox, evaluation),
    }
    _check_nothing_is_lost(out, identity)

    started, precision = time.monotonic(), None
    if player is None:
        from openagent_lib.agents.local import LocalAgent
        from openagent_lib.models.loading import settled

        player, precision = LocalAgent.load(model, adapter), settled("auto")
    scenarios = evaluation.scenarios(sandbox)
    with tqdm(total=len(scenarios), unit="episode", leave=False, smoothing=0) as bar:
        episodes = rollout(
            player, scenarios, max_turns=evaluation.max_turns, on_episode=lambda _: bar.update()
        )
    records = [episode.record() for episode in episodes]
    summary = summarise(episode_table(records))
    contents = {
        store.EPISODES: store.as_lines(records),
        SUMMARY: summary_csv(summary).encode(),
        REPORT: report_html(name, summary, records).encode(),
    }
    made = {
        "precision": precision,
        **provenance(),
        "wall_seconds": round(time.monotonic() - started),
    }
    with ExitStack() as drafts:  # Nothing takes its place until all is written; the manifest last.
        write_json(drafts.enter_context(written_whole(out / store.MANIFEST)), identity | made)
        for file, content in contents.items():
            drafts.enter_context(written_whole(out / file)).write_bytes(content)
    return summary


def summary_csv(summary: pd.DataFrame) -> str:
    return summary.round(4).to_csv(index=False, lineterminator="\n")


def _scripted(name: str, sandbox: Sandbox) -> Agent:
    closed = sandbox.scenarios()[0]
    agents: dict[str, Agent] = {
        "reference": Reference(),
        "memoriser": Memoriser(closed.listed_tools, closed.protocol),
        "always-refuse": always_refuse,
    }
    if name not in agents:
        raise unknown("agent", name, agents)
    return agents[name]


def _weights_digest(folders: list[Path]) -> str:
    """Of the weight files in local folders. A model on the hub is known by its name."""
    hashes = []
    for path in (path for folder in folders for path in sorted(folder.glob("*.safetensors"))):
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)


def _check_nothing_is_lost(out: Path, identity: Record) -> None:
    """The same evaluation may be made again. Anything else in the way stays."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as fault:
        raise InputError(f"Cannot make the folder {out}: {fault.strerror}.") from None
    if (out / store.MANIFEST).exists():
        if change := next(store.differences(store.read_manifest(out), identity), None):
            raise InputError(f"{out} holds another result ({change}). Choose another --out.")
    elif taken := [name for name in (store.EPISODES, SUMMARY, REPORT) if (out / name).exists()]:
        raise InputError(f"{out / taken[0]} would be overwritten. Choose another --out.")
