"""Run the contenders in turn, each trial in a new process, and sum up."""

import multiprocessing
import pkgutil
import sys
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from importlib.util import find_spec
from io import StringIO
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import torch

from openagent_lib.bench.meter import Trial
from openagent_lib.bench.workload import Workload
from openagent_lib.episode import Record
from openagent_lib.errors import Failure
from openagent_lib.provenance import provenance
from openagent_lib.study.profiles import load_profile

FORMAT = 1


class Contender(NamedTuple):
    """`function` takes a workload and a batch size. The fastest of `sizes` counts.

    It does one in `every` of the episodes.
    """

    work: str
    name: str
    function: str
    sizes: Sequence[int]
    every: int = 1


def bench(quick: bool) -> Record:
    from openagent_lib.models.loading import settled

    profile = load_profile("cpu")
    profile = profile.model_copy(update={"precision": settled(profile.precision)})
    work = Workload(profile, episodes=112, rows=3)
    if quick:
        first = [c._replace(sizes=c.sizes[:1]) for c in contenders(work)]
        return contest(work, [c for c in first if c.name in ("ours", "stock")], repeats=1)
    return contest(work, contenders(work), repeats=2)


def contenders(work: Workload) -> list[Contender]:
    """Those that are installed."""
    at_once = [work.grpo.episodes_at_once]
    every = [
        Contender("rollout", "ours", "rollouts:ours", [work.profile.batch_size]),
        Contender("rollout", "stock", "rollouts:stock", [32], every=7),
        Contender("rollout", "continuous_batching", "rollouts:continuous", [128], every=4),
        Contender("sft", "ours", "trainers:sft_ours", [work.sft.episodes_per_row]),
        Contender("sft", "stock", "trainers:sft_stock", [1, 2], every=2),
        Contender("sft", "unsloth", "trainers:sft_unsloth", [1], every=2),
        Contender("grpo", "ours", "trainers:grpo_ours", at_once),
        Contender("grpo", "stock", "trainers:grpo_stock", at_once, every=4),
    ]
    return [c for c in every if c.name != "unsloth" or find_spec("unsloth")]


def contest(work: Workload, entrants: Sequence[Contender], repeats: int) -> Record:
    """Each round goes through all, so that a slow spell of the machine is shared among them."""
    tried = [{size: [_trial(c, work, size)] for size in c.sizes} for c in entrants]
    best = [max(by_size.items(), key=lambda pair: pair[1][0].speed) for by_size in tried]
    for _ in range(repeats - 1):
        for contender, (size, trials) in zip(entrants, best, strict=True):
            trials.append(_trial(contender, work, size))

    speeds: Record = {}
    details: Record = {}
    for contender, by_size, (size, trials) in zip(entrants, tried, best, strict=True):
        speeds.setdefault(contender.work, {})[contender.name] = median(t.speed for t in trials)
        details.setdefault(contender.work, {})[contender.name] = {
            "episodes": trials[0].episodes,
            "batch": size,
            "speeds": [trial.speed for trial in trials],
            "peak_gb": max(trial.peak_gb for trial in trials),
            "tokens": trials[0].tokens,
            "tried": {str(size): first.speed for size, (first, *_) in by_size.items()},
        }
    machine = {"precision": work.profile.precision, "threads": torch.get_num_threads()}
    return {"format": FORMAT, **speeds, "details": details, **machine, **provenance()}


def _trial(contender: Contender, work: Workload, size: int) -> Trial:
    label = f"{contender.work}, {contender.name}, batch {size}"
    work = replace(work, every=contender.every)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            trial = process.submit(_here, contender.function, work, size).result()
        except BrokenProcessPool:
            raise Failure(f"{label}: the process was killed, perhaps for memory.") from None
    print(f"{label}: {trial.episodes} episodes in {trial.seconds:.1f} s", file=sys.stderr)
    return trial


def _here(function: str, work: Workload, size: int) -> Trial:
    """Banners would spoil the JSON, and trainers leave folders behind."""
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()),
    ):
        trial: Trial = pkgutil.resolve_name(f"{__package__}.{function}")(work, size)
    return trial
