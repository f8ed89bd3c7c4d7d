"""The one way to load a model, train it and save it: SFT, then GRPO, as far as a job has either."""

import multiprocessing
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cloudpickle
from tqdm import tqdm

from openagent_lib.errors import Failure, InputError
from openagent_lib.evaluation.store import CURVE, GRPO_CURVE, write_table
from openagent_lib.files import digest, locked, written_whole
from openagent_lib.models.cards import Card
from openagent_lib.processes import end_with_the_parent
from openagent_lib.scenario import Scenario
from openagent_lib.training.backends import load_for_training
from openagent_lib.training.compute import Compute
from openagent_lib.training.data import Demonstrations
from openagent_lib.training.stages import GrpoStage, SftSettings

# With the stage, the steps done and the steps in all.
OnStep = Callable[[str, int, int], object]


@dataclass(frozen=True)
class TrainingJob:
    """`card` says what the weights start from. SFT learns `demonstrations`, and GRPO plays `tasks`.

    `keep` names a folder for the weights after some steps of the last stage.
    """

    card: Card
    seed: int
    compute: Compute
    sft: SftSettings | None = None
    demonstrations: Demonstrations | None = None
    grpo: GrpoStage | None = None
    tasks: Sequence[Scenario] = ()
    max_new_tokens: int | None = None
    keep: Mapping[int, Path] = field(default_factory=dict)
    start_from: Path | None = None  # An adapter to go on training.
    chat_template: str | None = None  # In place of the model's.

    def run(self, out: Path, checkpoints: Path, on_step: OnStep, weights: str = ".") -> None:
        """Writes the curves to `out`, and the `weights` within it. Goes on from `checkpoints`.

        Unsloth gets a new process: it must load first, and would patch any evaluation too.
        """
        work = partial(self._run_here, out, checkpoints, on_step, weights)
        if self.compute.backend != "unsloth":
            return work()
        fresh = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, fresh, initializer=end_with_the_parent) as process:
            try:
                return process.submit(_call, cloudpickle.dumps(work)).result()
            except BrokenProcessPool:
                raise Failure("The training process was killed, perhaps for memory.") from None

    def run_with_a_bar(self, out: Path, made_of: object) -> None:
        """Checkpoints are named after all that the job is `made_of`, so no other resumes them."""
        checkpoints = out.with_name(f".{out.name}.{digest(made_of)}.partial")
        with locked(out), tqdm(unit="step", leave=False) as bar:

            def show(stage: str, done: int, total: int) -> None:
                bar.desc, bar.total = stage, total
                bar.update(done - bar.n)

            self.run(out, checkpoints, show)
        shutil.rmtree(checkpoints)

    def _run_here(self, out: Path, checkpoints: Path, on_step: OnStep, weights: str) -> None:
        last, started = self.grpo or self.sft, time.monotonic()
        assert last
        below = [self.card.warm_start.folder()] if self.card.warm_start else []
        model, tokenizer = load_for_training(
            self.card.model, below, last.lora_rank, self.seed, self.compute
        )
        tokenizer.chat_template = self.chat_template or tokenizer.chat_template
        # Only now, because Unsloth patches what these import.
        from openagent_lib.models.loading import load_adapter_weights, save_weights
        from openagent_lib.training.grpo import train_grpo
        from openagent_lib.training.guards import settle_packing
        from openagent_lib.training.sft import train_sft

        if self.start_from:
            load_adapter_weights(model, self.start_from)
        plain_rows = settle_packing(model, bool(self.grpo) and self.compute.backend == "unsloth")

        def save(folder: Path) -> None:
            seconds = round(time.monotonic() - started)
            facts = {"plain_rows": plain_rows, "seconds_since_last_start": seconds}
            card = self.card.model_copy(update={"training": self.card.training | facts})
            save_weights(model, tokenizer, card, folder / weights)
            if self.chat_template:  # Beside an adapter too: it is what the weights have learnt.
                tokenizer.save_pretrained(folder / weights)

        def after_step(stage: str, done: int, total: int) -> None:
            on_step(stage, done, total)
            if done in self.keep and (stage == "GRPO" or not self.grpo):
                shutil.rmtree(self.keep[done], ignore_errors=True)  # From before a restart.
                with written_whole(self.keep[done]) as draft:
                    save(draft)

        curves = {}
        if self.sft and self.demonstrations:
            model, curves[CURVE] = train_sft(
                model, tokenizer, self.demonstrations.conversations, self.sft,
                seed=self.seed, compute=self.compute, checkpoints=checkpoints,
                on_step=partial(after_step, "SFT"),
                added_loss=self.demonstrations.added_loss(model, tokenizer),
            )  # fmt: skip
        if self.grpo:
            model, curves[GRPO_CURVE] = train_grpo(
                model, tokenizer, self.tasks, self.grpo,
                seed=self.seed, compute=self.compute, checkpoints=checkpoints / "grpo",
                on_step=partial(after_step, "GRPO"), max_new_tokens=self.max_new_tokens,
            )  # fmt: skip
        with written_whole(out) as draft:
            save(draft)
            for name, curve in curves.items():
                write_table(draft / name, curve)


def check_is_free(out: Path) -> None:
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} is in use. Choose another folder.")


def _call(pickled: bytes) -> None:
    cloudpickle.loads(pickled)()
