"""Try a profile on this machine before paying for it: is it right, does it fit, how long is it?

Imports of model libraries wait for the model, because Unsloth must come first.
"""

import math
import multiprocessing
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from openagent_lib.bench.meter import metered
from openagent_lib.bench.random_weights import save_random_model
from openagent_lib.conversation import Conversation
from openagent_lib.episode import Episode
from openagent_lib.errors import Failure
from openagent_lib.loop import rollout
from openagent_lib.study.profiles import Profile, load_profile
from openagent_lib.study.reproduce import planned_runs
from openagent_lib.study.run import Run
from openagent_lib.training.backends import import_backend, load_for_training
from openagent_lib.training.compute import Compute, check_device, chosen_backend
from openagent_lib.training.data import demonstrations
from openagent_lib.training.rewards import Reward
from openagent_lib.training.stages import GrpoStage, SftStage

_SAMPLE = 64  # Demonstrations, of each arm.
_WITH_PLANS = SftStage(tasks=_SAMPLE, remarks="planning", learning_rate=1)


def check(name: str, random_weights: bool = False) -> pd.DataFrame:
    """Prints what it finds, and gives the projected hours of each arm, over all its seeds."""
    profile = load_profile(name)
    check_device(profile.gpu_memory_gb, profile.precision)
    compute = Compute(
        profile.precision, chosen_backend(profile.backend), profile.optimizer, profile.recompute
    )
    compute.check_installed()
    import_backend(compute.backend)
    from openagent_lib.models.loading import settled

    compute = replace(compute, precision=settled(profile.precision), checkpoints=False)
    stages = [stage for arm in profile.arms.values() for stage in arm.stages]
    # Training all weights is the most demanding, and then the widest adapter.
    rank = max((s.lora_rank for s in stages), key=lambda rank: rank or math.inf, default=1)
    with TemporaryDirectory(prefix="openagent-check-") as scratch:
        source = _random_model(profile, Path(scratch)) if random_weights else profile.model
        model, tokenizer = load_for_training(source, profile.adapters(), rank, 0, compute)
        print(
            f"{profile.model}{', with random weights' * random_weights}: {compute.backend}, "
            f"{compute.precision}, {f'LoRA of rank {rank}' if rank else 'all weights'}."
        )
        rig = _Rig(profile, model, tokenizer, compute, Path(scratch), random_weights)
        sft = [stage for stage in stages if isinstance(stage, SftStage)]
        grpo = [stage for stage in stages if isinstance(stage, GrpoStage)]
        rig.check_fast_paths()
        a_test = rig.seconds_to_play()
        a_token = rig.seconds_to_learn(sft) if sft else 0
        a_rollout = rig.seconds_to_reinforce(max(grpo, key=_rollouts)) if grpo else 0

    runs = planned_runs(name, Path(), None, None)
    rows, seeds = {}, Counter(run.arm for run in runs)
    for run, episodes in _with_episodes({run.arm: run for run in runs}.values()):
        arm, count = run.settings.arm, seeds[run.arm]
        seconds = {
            "SFT": a_token * rig.tokens(arm.sft) if arm.sft else 0,
            "GRPO": a_rollout * arm.grpo.steps * _rollouts(arm.grpo) if arm.grpo else 0,
            "evaluation": a_test * episodes,
        }
        seconds["hours"] = sum(seconds.values())
        hours = {part: count * each / 3600 for part, each in seconds.items()}
        rows[run.arm] = {"runs": count, "episodes": count * episodes, **hours}
    table = pd.DataFrame.from_dict(rows, orient="index")
    return pd.concat([table, table.sum().to_frame("total").T]).astype(table.dtypes)


class _Lottery(Reward):
    """A group of equal rewards would skip the very update that we want to time."""

    def __call__(self, episode: Episode) -> float:
        return random()


@dataclass
class _Rig:
    profile: Profile
    model: Any
    tokenizer: Any
    compute: Compute
    scratch: Path
    is_random: bool

    def check_fast_paths(self) -> None:
        from openagent_lib.training.guards import decoding_fault, settle_packing

        if settle_packing(self.model, unsloth_grpo=False):
            return
        if fault := decoding_fault(self.model):
            raise Failure(f"Do not run this profile here: {fault}.")
        print("Packed rows and cached decoding agree with the plain forward pass.")

    def seconds_to_play(self) -> float:
        from openagent_lib.agents.local import LocalAgent
        from openagent_lib.training.lora import lora_merged

        size, turns = self.profile.batch_size, self.profile.evaluation.max_turns
        tasks = self.profile.sandbox.scenarios("dev")[:size]
        # Greedy, a random model repeats itself, and our drafts would flatter its pace.
        agent = LocalAgent(self.model, self.tokenizer, self._reply_tokens(), float(self.is_random))
        with self._measured(f"Playing {len(tasks)} episodes"), lora_merged(self.model):
            started = time.perf_counter()
            rollout(agent, tasks, max_turns=turns, batch_size=size)
            return (time.perf_counter() - started) / len(tasks)

    def seconds_to_learn(self, stages: list[SftStage]) -> float:
        """For one token. Rows repeat the longest demonstration, to find the peak of memory."""
        from openagent_lib.training.sft import train_sft

        pairs = ((stage, each) for stage in stages for each in _sample(self.profile, stage))
        stage, longest = max(pairs, key=lambda pair: len("".join(pair[1].turns())))
        step = [longest] * stage.episodes_per_row * stage.rows_per_step
        train = partial(
            train_sft, self.model, self.tokenizer, 2 * step, stage.model_copy(update={"epochs": 1})
        )
        rows = self._rows(step, stage.episodes_per_row if self._shares_prompt() else 1)
        return self._second_step("SFT", train) / sum(len(row["input_ids"]) for row in rows)

    def seconds_to_reinforce(self, stage: GrpoStage) -> float:
        """For one episode, sampled and learnt from."""
        from openagent_lib.training.grpo import train_grpo

        train = partial(
            train_grpo, self.model, self.tokenizer, self.profile.sandbox.scenarios("train"),
            stage.model_copy(update={"steps": 2, "reward": _Lottery()}),
            max_new_tokens=self._reply_tokens(),
        )  # fmt: skip
        return self._second_step("GRPO", train) / _rollouts(stage)

    def tokens(self, stage: SftStage) -> float:
        from openagent_lib.models.chat import ChatFormat
        from openagent_lib.training.packing import estimated_tokens

        tasks = self.profile.sandbox.scenarios("train")
        return estimated_tokens(tasks, stage, ChatFormat(self.tokenizer), self._shares_prompt())

    def _shares_prompt(self) -> bool:
        from openagent_lib.models.attention import can_share_prompt

        return can_share_prompt(self.model)

    def _rows(self, conversations: list[Conversation], per_row: int) -> Any:
        from openagent_lib.models.chat import ChatFormat
        from openagent_lib.training.packing import pack

        limit = self.model.config.max_position_embeddings
        return pack(conversations, ChatFormat(self.tokenizer), per_row, limit)

    def _reply_tokens(self) -> int | None:
        """A random model never ends its turn. It writes as much as a whole episode's replies."""
        from openagent_lib.training.packing import NO_LOSS

        limit = self.profile.max_new_tokens
        if not self.is_random:
            return limit
        rows = self._rows(_sample(self.profile, _WITH_PLANS), 1)
        usual = round(fmean(len(row["labels"]) - row["labels"].count(NO_LOSS) for row in rows))
        return min(usual, (limit or usual) * self.profile.evaluation.max_turns)

    def _second_step(self, title: str, train: Callable[..., Any]) -> float:
        """Its seconds. The first step also compiles kernels and makes the optimiser's state."""
        ends: list[float] = []
        with self._measured(f"Two steps of {title}"):
            self.model, curve = train(
                seed=0, compute=self.compute, checkpoints=self.scratch / title,
                on_step=lambda *_: ends.append(time.perf_counter()),
            )  # fmt: skip
        if not all(math.isfinite(step["loss"]) for step in curve):
            raise Failure(f"{title}'s loss is not finite in {self.compute.precision}.")
        return ends[1] - ends[0]

    @contextmanager
    def _measured(self, title: str) -> Iterator[None]:
        import torch

        if on_gpu := self.model.device.type == "cuda":
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        try:
            with metered(1, self.model) as trial:
                yield
        except torch.OutOfMemoryError:
            raise Failure(
                f"{title} ran out of GPU memory. Lower batch_size, episodes_at_once or "
                "episodes_per_row, or set `recompute: true`."
            ) from None
        peak = torch.cuda.max_memory_reserved() / 1e9 if on_gpu else trial.peak_gb
        print(f"{title}: {trial.seconds:.0f} s, and {peak:.1f} GB at the peak.")


def _sample(profile: Profile, stage: SftStage) -> list[Conversation]:
    few = stage.model_copy(update={"tasks": min(stage.tasks, _SAMPLE)})
    return demonstrations(profile.sandbox.scenarios("train"), few, 0).conversations


def _random_model(profile: Profile, folder: Path) -> str:
    """In a process of its own, which Unsloth has not patched, and whose memory then goes."""
    texts = [text for each in _sample(profile, _WITH_PLANS) for text in each.turns()]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(save_random_model, profile.model, texts, folder / "model").result()
    return str(folder / "model")


def _rollouts(stage: GrpoStage) -> int:
    return stage.tasks_per_step * stage.group_size


def _with_episodes(runs: Iterable[Run]) -> Iterator[tuple[Run, int]]:
    """Each with the number that it is tested on. Arms that play the same are counted once."""
    counts = {}
    for run in runs:
        settings, arm = run.settings, run.settings.arm
        scope = settings.evaluation, settings.sandbox, settings.own_shifts()
        if (key := (arm.more_shifts, arm.earlier_sample)) not in counts:
            counts[key] = len(arm.final_scenarios(*scope)), len(arm.earlier_scenarios(*scope))
        yield run, counts[key][0] + len(arm.evaluate_at) * counts[key][1]
