"""Run the contenders in turn, each trial in a new process, and sum up."""

import multiprocessing
import pkgutil
import shutil
import sys
from collections import Counter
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

from openagent_lib.bench.meter import Trial, multiply_rate
from openagent_lib.bench.workload import Workload
from openagent_lib.episode import Record
from openagent_lib.errors import Failure
from openagent_lib.provenance import provenance
from openagent_lib.study.profiles import load_profile

FORMAT = 1


class Contender(NamedTuple):
    """`function` takes a workload and a batch size. The fastest of `sizes` counts."""

    work: str
    name: str
    function: str
    sizes: Sequence[int]


def bench(quick: bool) -> Record:
    from openagent_lib.models.loading import settled

    profile = load_profile("cpu")
    profile = profile.model_copy(update={"precision": settled(profile.precision)})
    if quick:
        work = Workload(profile, episodes=6, rows=1, groups=1, group_size=4)
        first = [c._replace(sizes=c.sizes[:1]) for c in contenders(work)]
        return contest(work, [c for c in first if c.name in ("ours", "stock")], repeats=1)
    work = Workload(profile, episodes=32, rows=3, groups=6, group_size=4)
    result = contest(work, contenders(work), repeats=2)
    ours = contenders(work)[0]
    tenfold = _trial(ours, replace(work, episodes=10 * work.episodes), ours.sizes[0])
    return result | {"tenfold": _details(ours.sizes[0], [tenfold])}


def contenders(work: Workload) -> list[Contender]:
    """Those that are installed."""
    every = [
        Contender("rollout", "ours", "rollouts:ours", [work.profile.batch_size]),
        Contender("rollout", "stock", "rollouts:stock", [16, 32]),
        Contender("rollout", "continuous_batching", "rollouts:continuous", [128, 512]),
        Contender("rollout", "llama.cpp", "rollouts:llama_cpp", [8, 32]),
        Contender("sft", "ours", "trainers:sft_ours", [work.sft.episodes_per_row]),
        Contender("sft", "stock", "trainers:sft_stock", [1, 2]),
        Contender("sft", "unsloth", "trainers:sft_unsloth", [1]),
        Contender("grpo", "ours", "trainers:grpo_ours", [work.grpo.episodes_at_once]),
        Contender("grpo", "stock", "trainers:grpo_stock", [work.grpo.episodes_at_once]),
    ]
    installed = {
        "llama.cpp": shutil.which("llama-server"),
        "unsloth": find_spec("unsloth"),
    }
    return [contender for contender in every if installed.get(contender.name, True)]


def contest(work: Workload, entrants: Sequence[Contender], repeats: int) -> Record:
    """Each round goes through all, so that a slow spell of the machine is shared among them."""
    from openagent_lib.models.loading import DTYPES, device

    precision = work.profile.precision
    rate = multiply_rate(DTYPES[precision], device())
    tried = [{size: [_trial(c, work, size)] for size in c.sizes} for c in entrants]
    best = [max(by_size.items(), key=lambda pair: pair[1][0].speed) for by_size in tried]
    for _ in range(repeats - 1):
        for contender, (size, trials) in zip(entrants, best, strict=True):
            trials.append(_trial(contender, work, size))
        rate = max(rate, multiply_rate(DTYPES[precision], device()))

    speeds: Record = {}
    details: Record = {}
    played = {
        c.work: t[0].played for c, (_, t) in zip(entrants, best, strict=True) if c.name == "ours"
    }
    for contender, by_size, (size, trials) in zip(entrants, tried, best, strict=True):
        found = _details(size, trials)
        found["tried"] = {str(size): first.speed for size, (first, *_) in by_size.items()}
        if contender.name == "ours":
            found["share_of_rate"] = median(t.operations / t.seconds for t in trials) / rate
            found["phases"] = dict(sum((trial.phases for trial in trials), Counter()))
        elif ours := played.get(contender.work):
            found["same_episodes"] = sum(
                a == b for a, b in zip(ours, trials[0].played, strict=True)
            )
        speeds.setdefault(contender.work, {})[contender.name] = median(found["speeds"])
        details.setdefault(contender.work, {})[contender.name] = found
    machine = {"precision": precision, "threads": torch.get_num_threads(), "gflops": rate / 1e9}
    return {"format": FORMAT, **speeds, "details": details, **machine, **provenance()}


def _details(size: int, trials: list[Trial]) -> Record:
    return {
        "episodes": trials[0].episodes,
        "batch": size,
        "speeds": [trial.speed for trial in trials],
        "peak_gb": max(trial.peak_gb for trial in trials),
        "passes": trials[0].passes or None,
        "tokens": trials[0].tokens or None,
    }


def _trial(contender: Contender, work: Workload, size: int) -> Trial:
    label = f"{contender.work}, {contender.name}, batch {size}"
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
