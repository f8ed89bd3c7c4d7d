"""One run: train an arm with one seed, evaluate it, and record it.

Work goes on in a hidden folder beside the result. The result appears in one rename, whole.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.evaluation import store
from openagent_lib.evaluation.journal import Journal
from openagent_lib.evaluation.selection import sandbox_identity
from openagent_lib.evaluation.verify import replay
from openagent_lib.files import DATA, locked, write_json, written_whole
from openagent_lib.models.cards import ADAPTER_WEIGHTS, Card, Support, read_card, resolve_weights
from openagent_lib.provenance import provenance
from openagent_lib.scenario import Scenario
from openagent_lib.settings import validated
from openagent_lib.study.arms import Arm
from openagent_lib.study.exposure import kinds_seen
from openagent_lib.study.profiles import (
    RunSettings,
    Setup,
    load_profile,
    profile_path,
    with_todays_defaults,
)
from openagent_lib.study.progress import PROGRESS, Progress
from openagent_lib.training.compute import Compute, check_device, chosen_backend
from openagent_lib.training.data import demonstrations, sample_digest
from openagent_lib.training.job import TrainingJob

# In a run's working folder.
TRAINED, CHECKPOINTS, EARLIER = "trained", "checkpoints", "earlier"


class Run:
    """Each step may be stopped and called again; it goes on from where it was."""

    def __init__(self, profile: str, arm: str, seed: int, out: str | Path) -> None:
        self.profile, self.profile_name = load_profile(profile), profile_path(profile).stem
        if not isinstance(arm, str) or arm not in self.profile.arms:
            raise unknown("arm", str(arm), self.profile.arms)
        if isinstance(seed, bool) or not isinstance(seed, int) or not 0 <= seed < 2**32:
            raise InputError(f"The seed must be one whole number, 0 or more, not {seed!r}.")
        self.arm, self.seed = arm, seed
        setup = {name: getattr(self.profile, name) for name in Setup.model_fields}
        self.settings = RunSettings(**setup, arm=self.profile.arms[arm], seed=seed)
        self.folder = Path(out) / self.profile_name / arm / f"seed-{seed}"
        self.work = self.folder.with_name(f".seed-{seed}.partial")
        self._out, self._warm_start = Path(out), self.settings.support()

    def is_finished(self) -> bool:
        """Raises where the folder holds a result, or half of one, that was made differently."""
        if self.folder.exists():
            self._check_made_alike(self.folder)
            return True
        if self._has_work_to_lose():
            self._check_made_alike(self.work)
        return False

    def train(self) -> None:
        settings = self.settings
        if not settings.arm.stages or self.is_finished() or (self.work / TRAINED).exists():
            return
        with self._working() as progress:
            # A run keeps what it began with, even if it moves to another machine.
            begun = store.read_manifest(self.work)
            compute = Compute(
                begun["precision"], begun["backend"], settings.optimizer, settings.recompute
            )
            compute.check_installed()
            print(f"Training with {compute.backend}, in {compute.precision}.")
            arm, tasks = settings.arm, settings.sandbox.scenarios("train", self.seed)
            TrainingJob(
                self._card,
                self.seed,
                compute,
                sft=arm.sft,
                demonstrations=demonstrations(tasks, arm.sft, self.seed) if arm.sft else None,
                grpo=arm.grpo,
                tasks=tasks,
                max_new_tokens=settings.max_new_tokens,
                keep={n: self.work / EARLIER / store.step_folder(n) for n in arm.evaluate_at},
                start_from=self._starting_weights(),
            ).run(self.work / TRAINED, self.work / CHECKPOINTS, progress.note, store.WEIGHTS)

    def evaluate(self) -> list[Record]:
        """Plays what is still unplayed with the weights as saved, and records the run."""
        if self.is_finished():
            return store.read_episodes(self.folder)
        self.train()
        with self._working() as progress:
            settings, played = self.settings, {}
            arm, scope = (
                settings.arm,
                (settings.evaluation, settings.sandbox, settings.own_shifts()),
            )
            earlier = arm.earlier_scenarios(*scope) if arm.evaluate_at else []
            for name in map(store.step_folder, arm.evaluate_at):
                folder, stage = self.work / EARLIER / name, f"evaluating {name}"
                played[name] = self._play(folder, earlier, f"{name}.jsonl", progress, stage)
            final = arm.final_scenarios(*scope)
            records = self._play(self.work / TRAINED, final, store.JOURNAL, progress, "evaluating")
            self._record(played | {".": records}, progress.seconds)
        return records

    def _play(
        self,
        folder: Path,
        scenarios: list[Scenario],
        journal_file: str,
        progress: Progress,
        stage: str,
    ) -> list[Record]:
        """With the weights in `folder`, where the probes' readings also go."""
        from openagent_lib.agents.local import LocalAgent
        from openagent_lib.study.probes import probe

        settings, turns = self.settings, self.settings.evaluation.max_turns
        weights = folder / store.WEIGHTS if settings.arm.stages else self._starting_weights()

        loaded = cache(lambda: self._load(weights))
        journal = Journal(self.work / journal_file, scenarios)
        progress.note(stage, len(journal), len(scenarios))
        journal.play(
            lambda: LocalAgent(*loaded(), settings.max_new_tokens),
            turns,
            self.profile.batch_size,
            lambda: progress.note(stage, len(journal), len(scenarios)),
        )
        records = list(journal.records())
        if settings.probes and not (folder / store.PROBES).exists():
            episodes = [replay(*pair, turns) for pair in zip(records, scenarios, strict=True)]
            model, tokenizer = loaded()
            readings = probe(model, self._load(None)[0], tokenizer, episodes)
            with written_whole(folder / store.PROBES) as draft:
                store.write_table(draft, readings)
        return records

    def _starting_weights(self) -> Path | None:
        if not (source := self.settings.arm.start_from):
            return None
        folder = self._run_named(source)
        if not folder or not (card := read_card(folder / store.WEIGHTS)):
            raise InputError(
                f"{self.arm} starts from the weights of {source}, seed {self.seed}. "
                f"Make that run in {self._out} first."
            )
        if (card.model, card.warm_start) != (self._card.model, self._warm_start):
            raise InputError(f"{folder} stands on another model or warm start than {self.arm}.")
        return folder / store.WEIGHTS

    def _earlier_arms(self) -> Iterator[Arm]:
        """Those whose weights this one starts from, as far back as their runs are at hand."""
        source = self.settings.arm.start_from
        while source and (folder := self._run_named(source)):
            arm = validated(store.read_manifest(folder)["settings"]["arm"], Arm, folder)
            source = arm.start_from
            yield arm

    def _run_named(self, source: str) -> Path | None:
        """Of this seed: among the runs in `out`, or else among the book's own."""
        folders = (root / source / f"seed-{self.seed}" for root in (self._out, DATA / "runs"))
        return next((folder for folder in folders if (folder / store.MANIFEST).exists()), None)

    @cached_property
    def _card(self) -> Card:
        return Card(
            model=self.settings.model,
            warm_start=self._warm_start,
            **self.settings.sandbox.model_dump(),
            training={"profile": self.profile_name, "arm": self.arm, "seed": self.seed},
        )

    def _load(self, weights: Path | None) -> tuple[Any, Any]:
        """Without `weights`, the profile's model as it is."""
        from openagent_lib.models.loading import device, load_model

        untrained = self.settings.model, self._warm_start.folder() if self._warm_start else None
        found = resolve_weights(*((weights, None) if weights else untrained))
        precision = store.read_manifest(self.work)["precision"]
        model, tokenizer = load_model(found.model, found.adapters, precision)
        return model.to(device()), tokenizer

    @cached_property
    def _identity(self) -> Record:
        """All that decides a run's result, other than the machine."""
        return {
            "format": store.RUN_FORMAT,
            "kind": "run",
            "profile": self.profile_name,
            "arm": self.arm,
            "seed": self.seed,
            "settings": self.settings.model_dump(mode="json"),
            **sandbox_identity(
                self.settings.sandbox, self.settings.evaluation, self.settings.own_shifts()
            ),
            "lessons": sample_digest(
                self.settings.sandbox.scenarios("train", self.seed),
                self.settings.arm.stages,
                self.seed,
            ),
            "warm_start": self._warm_start and self._warm_start.digest,
        }

    def _started_from(self) -> Record:
        """The digest of the adapter in `start_from`, since a new run may take that name."""
        source = self.settings.arm.start_from
        folder = self._run_named(source) if source else None
        if not folder or not (folder / store.WEIGHTS / ADAPTER_WEIGHTS).exists():
            return {}
        return {"starting_weights": Support.named(str(folder / store.WEIGHTS)).digest}

    def _has_work_to_lose(self) -> bool:
        """A start that failed at once, say on a misspelt model, must not block the next one."""
        patterns = f"{CHECKPOINTS}/**/checkpoint-*", TRAINED, store.JOURNAL
        return any(
            path.is_dir() or path.stat().st_size for p in patterns for path in self.work.glob(p)
        )

    def _check_made_alike(self, folder: Path) -> None:
        if not (folder / store.MANIFEST).exists():
            raise InputError(
                f"{folder} is not a finished run. Move it away, or choose another --out."
            )
        theirs = with_todays_defaults(store.read_manifest(folder), folder / store.MANIFEST)
        if changes := list(store.differences(theirs, self._identity | self._started_from())):
            raise InputError(
                f"{folder} was made with other settings or another sandbox: {'; '.join(changes)}. "
                "It is left as it is. Choose another --out, or move it away."
            )

    @contextmanager
    def _working(self) -> Iterator[Progress]:
        from openagent_lib.models.loading import settled

        settings = self.settings
        check_device(self.profile.gpu_memory_gb, settings.precision)
        with locked(self.folder, wait=5):
            if not self._has_work_to_lose():
                more = settings.arm.more_shifts.shifts if settings.arm.more_shifts else ()
                ids = self._identity.get("own_shifts", {})
                shifts = (ids.get(name, name) for name in (*settings.evaluation.shifts, *more))
                arms = [settings.arm, *self._earlier_arms()]
                started = {
                    "seen": kinds_seen(shifts, arms, self._warm_start),
                    "precision": settled(settings.precision),
                    "backend": chosen_backend(settings.backend) if settings.arm.stages else None,
                    **self._started_from(),
                    **provenance(),
                }
                write_json(self.work / store.MANIFEST, self._identity | started)
            yield Progress(self.work / PROGRESS)

    def _record(self, played: dict[str, list[Record]], seconds: float) -> None:
        """`played` holds episodes by their folder within the run."""
        manifest = store.read_manifest(self.work) | {"wall_seconds": round(seconds)}
        with written_whole(self.folder) as draft:
            draft.mkdir()
            for part in (self.work / TRAINED, self.work / EARLIER):
                if part.exists():
                    shutil.copytree(part, draft, dirs_exist_ok=True)
            for name, records in played.items():
                (draft / name / store.PACKED_EPISODES).write_bytes(store.packed(records))
            write_json(draft / store.MANIFEST, manifest)
        shutil.rmtree(self.work)
