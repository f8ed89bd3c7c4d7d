"""One run: train an arm with one seed, evaluate it, and record it.

Work goes on in a hidden folder beside the result. The result appears in one rename, whole.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from openagent_lib.episode import Episode, Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.files import read_json, write_json, written_whole
from openagent_lib.loop import rollout
from openagent_lib.models.cards import Card, Support, read_card
from openagent_lib.provenance import provenance
from openagent_lib.scenario import Scenario
from openagent_lib.settings import Precision, validated
from openagent_lib.study import store
from openagent_lib.study.arms import Arm, train_arm
from openagent_lib.study.evaluation import fingerprint
from openagent_lib.study.exposure import kinds_seen
from openagent_lib.study.profiles import Setup, load_profile, profile_path
from openagent_lib.training import lessons

PROGRESS = "progress.json"
_TRAINED = "trained"
_JOURNAL = "journal.jsonl"


class RunSettings(Setup):
    arm: Arm
    seed: int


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
        source = self.settings.warm_start
        self._warm_start = Support.named(source) if source else None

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
        if not settings.arm.stages or self.is_finished() or (self.work / _TRAINED).exists():
            return
        from openagent_lib.models.loading import load_model, save_weights

        below = [self._warm_start.folder()] if self._warm_start else []
        model, tokenizer = load_model(settings.model, below)
        with self._working() as progress:
            model, curves = train_arm(
                settings.arm,
                model,
                tokenizer,
                self._training_tasks,
                seed=self.seed,
                precision=progress.precision,
                max_new_tokens=settings.max_new_tokens,
                checkpoints=self.work / "checkpoints",
                note=progress.note,
            )
            card = Card(
                model=settings.model,
                warm_start=self._warm_start,
                **settings.sandbox.model_dump(),
                training={"profile": self.profile_name, "arm": self.arm, "seed": self.seed},
            )
            with written_whole(self.work / _TRAINED) as draft:
                save_weights(model, tokenizer, card, draft / store.WEIGHTS)
                for name, curve in curves.items():
                    pd.DataFrame(curve).to_csv(draft / name, index=False, float_format="%.5g")

    def evaluate(self) -> list[Record]:
        """Plays what is still unplayed with the weights as saved, and records the run."""
        if self.is_finished():
            return store.read_episodes(self.folder)
        self.train()
        from openagent_lib.agents.local import LocalAgent

        settings = self.settings
        scenarios = settings.evaluation.scenarios(settings.sandbox)
        keys = [scenario.key for scenario in scenarios]
        weights = self.work / _TRAINED / store.WEIGHTS
        adapter = self._warm_start.folder() if self._warm_start else None
        source = (weights, None) if read_card(weights) else (settings.model, adapter)
        with self._working() as progress:
            agent = LocalAgent.load(
                *source, precision=progress.precision, max_new_tokens=settings.max_new_tokens
            )
            played = self._read_journal()
            progress.note("evaluating", len(played), len(keys))

            def keep(episode: Episode) -> None:
                record = episode.record()
                with (self.work / _JOURNAL).open("ab") as journal:
                    journal.write(store.as_lines([record]))
                played[store.key_of(record)] = record
                progress.note("evaluating", len(played), len(keys))

            rollout(
                agent,
                [scenario for scenario in scenarios if scenario.key not in played],
                max_turns=settings.evaluation.max_turns,
                batch_size=self.profile.batch_size,
                on_episode=keep,
            )
            records = [played[key] for key in keys]
            self._record(records, progress.seconds)
        return records

    @property
    def _training_tasks(self) -> list[Scenario]:
        return self.settings.sandbox.scenarios("train", self.seed)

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
            "fingerprint": fingerprint(self.settings.sandbox, self.settings.evaluation),
            "lessons": lessons.sample_digest(
                self._training_tasks, self.settings.arm.stages, self.seed
            ),
            "warm_start": self._warm_start and self._warm_start.digest,
        }

    def _has_work_to_lose(self) -> bool:
        """A start that failed at once, say on a misspelt model, must not block the next one."""
        patterns = "checkpoints/**/checkpoint-*", _TRAINED, _JOURNAL
        return any(any(self.work.glob(pattern)) for pattern in patterns)

    def _check_made_alike(self, folder: Path) -> None:
        if not (folder / store.MANIFEST).exists():
            raise InputError(
                f"{folder} is not a finished run. Move it away, or choose another --out."
            )
        theirs = store.read_manifest(folder)
        # Through the model, so that a setting added since then takes its default.
        stored = validated(theirs["settings"], RunSettings, folder / store.MANIFEST)
        theirs["settings"] = stored.model_dump(mode="json")
        if changes := list(store.differences(theirs, self._identity)):
            raise InputError(
                f"{folder} was made with other settings or another sandbox: {'; '.join(changes)}. "
                "It is left as it is. Choose another --out, or move it away."
            )

    @contextmanager
    def _working(self) -> Iterator["_Progress"]:
        from openagent_lib.models.loading import settled

        self.work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder.with_name(f".{self.folder.name}.lock")).acquire(timeout=5)
        except Timeout:
            raise InputError(f"Another process is working on {self.folder}.") from None
        with lock:
            if not self._has_work_to_lose():
                started = {
                    "seen": kinds_seen(
                        self.settings.evaluation.shifts, self.settings.arm, self._warm_start
                    ),
                    "precision": settled(self.settings.precision),
                    **provenance(),
                }
                write_json(self.work / store.MANIFEST, self._identity | started)
            # A run keeps the precision it began in, even if it moves to another machine.
            yield _Progress(self.work / PROGRESS, store.read_manifest(self.work)["precision"])

    def _read_journal(self) -> dict[tuple[str, str, str], Record]:
        path = self.work / _JOURNAL
        with path.open("a+b") as journal:
            journal.truncate(path.read_bytes().rfind(b"\n") + 1)  # A stop may tear the last line.
        return {store.key_of(record): record for record in store.read_episode_file(path)}

    def _record(self, records: list[Record], seconds: float) -> None:
        manifest = store.read_manifest(self.work) | {"wall_seconds": round(seconds)}
        with written_whole(self.folder) as draft:
            draft.mkdir()
            if (self.work / _TRAINED).exists():
                shutil.copytree(self.work / _TRAINED, draft, dirs_exist_ok=True)
            (draft / store.PACKED_EPISODES).write_bytes(store.packed(records))
            write_json(draft / store.MANIFEST, manifest)
        shutil.rmtree(self.work)


class _Progress:
    """Tells the runner how far a run is, and adds up working time across restarts."""

    def __init__(self, path: Path, precision: Precision) -> None:
        self.path, self.precision = path, precision
        earlier = read_json(path, 1)["seconds"] if path.exists() else 0
        self._origin: float = time.monotonic() - earlier

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._origin

    def note(self, stage: str, done: int, total: int) -> None:
        state = {"stage": stage, "done": done, "total": total, "seconds": self.seconds}
        write_json(self.path, {"format": 1, **state})
