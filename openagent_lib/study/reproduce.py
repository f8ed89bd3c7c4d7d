"""Make the missing runs of a profile, each in a fresh process, showing progress and time left."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from tqdm import tqdm

from openagent_lib.errors import Failure, InputError
from openagent_lib.evaluation import store
from openagent_lib.files import PROJECT
from openagent_lib.models.cards import read_card
from openagent_lib.study.papermill_runs import execute
from openagent_lib.study.profiles import load_profile, profile_path
from openagent_lib.study.progress import following
from openagent_lib.study.results import lost_signal
from openagent_lib.study.run import Run


def planned_runs(profile: str, out: Path, arm: str | None, seed: int | None) -> list[Run]:
    """An untrained arm is the same under every seed, so it runs under the first alone."""
    settings = load_profile(profile)
    seeds = dict.fromkeys(settings.seeds if seed is None else [seed])
    arms = settings.arms if arm is None else [arm]
    runs = [Run(profile, name, number, out) for number in seeds for name in arms]
    if arm is not None and seed is not None:
        return runs
    repeated = settings.arms if settings.repeated is None else settings.repeated
    first = settings.seeds[0]
    return [
        r for r in runs if r.seed == first or (r.settings.arm.has_weights and r.arm in repeated)
    ]


def command_for(run: Run, profile: str, out: Path | None) -> str:
    return shlex.join(["openagent", *_arguments(run, profile, out)])


def _arguments(run: Run, profile: str, out: Path | None) -> list[str]:
    words = ["reproduce", "--profile", profile, "--arm", run.arm, "--seed", str(run.seed)]
    return words + (["--out", str(out)] if out else [])


def make_runs(runs: Sequence[Run], profile: str, out: Path) -> None:
    started = time.monotonic()
    for done, run in enumerate(runs):
        label = f"[{done + 1}/{len(runs)}] " * (len(runs) > 1) + f"{run.arm} seed {run.seed}"
        if done:
            left = (time.monotonic() - started) / done * (len(runs) - done)
            print(f"About {tqdm.format_interval(left)} left, at the pace of the runs so far.")
        parameters = {
            "profile": str(profile_path(profile)),
            "arm": run.arm,
            "seed": run.seed,
            "out": str(out.resolve()),
        }
        with following(run.work, label):
            execute(PROJECT / "notebooks" / "run.ipynb", None, parameters)
        print(f"{label}: {_how_it_was_trained(run)}saved in {run.folder}")
        if warning := lost_signal(run.folder):
            print(f"{label}: {warning}")


def make_runs_side_by_side(runs: Sequence[Run], profile: str, out: Path, jobs: int) -> None:
    """Each is a command of its own, on its share of the cores.

    A run waits for the one whose weights it starts from. A failure stops only those that wait.
    """
    import torch

    jobs, lines = min(jobs, len(runs)), SimpleQueue[int]()
    threads = {"OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // jobs))}
    for line in range(jobs):
        lines.put(line)

    def make(run: Run, source: Future[int] | None) -> int:
        if source and (status := source.result()):
            return status
        command = [sys.executable, "-m", "openagent_lib", *_arguments(run, profile, out)]
        line = lines.get()
        try:
            return subprocess.call(command, env=os.environ | threads | {"TQDM_POSITION": str(line)})
        finally:
            lines.put(line)

    # Those that may have to wait go last, so that no core idles while there is other work.
    runs = sorted(runs, key=lambda run: bool(run.settings.arm.start_from))
    started: dict[tuple[str | None, int], Future[int]] = {}
    with ThreadPoolExecutor(jobs) as pool:
        for run in runs:
            source = started.get((run.settings.arm.start_from, run.seed))
            started[f"{run.profile_name}/{run.arm}", run.seed] = pool.submit(make, run, source)
    statuses = [each.result() for each in started.values()]
    if failed := [f"{r.arm} seed {r.seed}" for r, bad in zip(runs, statuses, strict=True) if bad]:
        kind = InputError if set(statuses) <= {0, 2} else Failure
        raise kind(f"These runs did not finish: {', '.join(failed)}.")


def _how_it_was_trained(run: Run) -> str:
    """What a notebook prints does not reach the terminal."""
    if not (card := read_card(run.folder / store.WEIGHTS)):
        return ""
    manifest, reason = store.read_manifest(run.folder), card.training["plain_rows"]
    rows = f" on plain rows ({reason})" if reason else ""
    return f"trained with {manifest['backend']} in {manifest['precision']}{rows}, "
