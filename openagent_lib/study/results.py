"""The finished runs of one profile: their episodes, their logs and what can be measured in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from openagent_lib.analysis import episode_table, summarise
from openagent_lib.analysis.intervals import Estimate
from openagent_lib.claims.evidence import Metric, Shifts, members
from openagent_lib.claims.measured import Measured
from openagent_lib.claims.stand_ins import IN_THE_RACE
from openagent_lib.claims.verdicts import Scoreboard, scoreboard
from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.evaluation import store
from openagent_lib.files import DATA
from openagent_lib.study.arms import Arm
from openagent_lib.study.profiles import with_todays_defaults

# The runs that come with the book, by profile.
RECORDED = {"cpu": DATA / "runs/cpu", "race": DATA / "runs/race", "quick": DATA / "preview"}
# Of the recorded GRPO runs, the healthy ones idled in about one update of 20, or fewer.
_TOO_IDLE = 0.25


@dataclass(frozen=True)
class Results:
    """The manifest of each run, by its folder, and whether these are the `recorded` runs."""

    runs: dict[Path, Record]
    as_recorded: bool = False
    # Shared with every part that `only` makes, so that no file is read or tabulated twice.
    _parts: dict[tuple[Path, ...], "Results"] = field(
        default_factory=dict, repr=False, compare=False
    )
    _read: dict[Path, list[Record]] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def load(
        cls,
        results: str | Path | None = None,
        profile: str | None = None,
        *,
        recorded: str = "quick",
    ) -> "Results":
        """Without `results`, the book's own runs: those of `profile`, or else of `recorded`."""
        if recorded not in RECORDED:
            raise unknown("recorded profile", recorded, RECORDED)
        root = Path(results or RECORDED.get(profile or recorded, RECORDED[recorded]))
        manifests = {folder: store.read_manifest(folder) for folder in store.result_folders(root)}
        runs = {
            folder: with_todays_defaults(manifest, folder / store.MANIFEST)
            for folder, manifest in manifests.items()
            if manifest["kind"] == "run" and profile in (None, manifest["profile"])
        }
        profiles = sorted({manifest["profile"] for manifest in runs.values()})
        if not profiles:
            raise InputError(
                f"There are no finished runs in {root}. Make them with "
                f"`openagent reproduce --profile {profile or 'quick'}`."
            )
        if len(profiles) > 1:
            raise InputError(
                f"{root} holds the profiles {', '.join(profiles)}. Name the folder of one of them."
            )
        _check_comparable(runs)
        own = RECORDED[recorded].resolve()
        return cls(runs, all(folder.resolve().is_relative_to(own) for folder in runs))

    @property
    def manifest(self) -> Record:
        """The first run's. The model, the sandbox and the evaluation are the same in all."""
        return next(iter(self.runs.values()))

    @property
    def arms(self) -> list[str]:
        return list(dict.fromkeys(manifest["arm"] for manifest in self.runs.values()))

    @property
    def shifts(self) -> list[str]:
        """The shifts that every arm played, other than `closed`."""
        names, ids = (
            self.manifest["settings"]["evaluation"]["shifts"],
            self.manifest.get("own_shifts", {}),
        )
        return [ids.get(name, name) for name in names if name != "closed"]

    def pool(self, name: str) -> list[str]:
        """Those of a pool's shifts that every arm played."""
        return [shift for shift in members(name) if shift in self.shifts]

    def steps(self, arm: str) -> list[int]:
        """The training steps at which an arm was evaluated. The last is the finished model's."""
        own = Arm.model_validate(self.only(arm).manifest["settings"]["arm"])
        return [*sorted(own.evaluate_at), own.stages[-1].steps if own.stages else 0]

    def weights(self, arm: str) -> Path | None:
        """The final weights of an arm's first run that has them. Of the book's, few ship theirs."""
        folders = (folder / store.WEIGHTS for folder in self.only(arm).runs)
        return next(filter(Path.exists, folders), None)

    def differences(self, arm: str, other: str, stage: str) -> set[str]:
        """The settings of a stage, `sft` or `grpo`, in which two arms differ."""
        own, theirs = (self.only(each).manifest["settings"]["arm"][stage] for each in (arm, other))
        return {key for key in own if own[key] != theirs[key]}

    def only(self, *arms: str, seed: int | None = None) -> "Results":
        """The runs of those of these arms that there are, in this order. It reads no others."""
        found = ((f, m) for arm in arms for f, m in self.runs.items() if m["arm"] == arm)
        runs = {folder: run for folder, run in found if seed in (None, run["seed"])}
        return self._parts.setdefault(tuple(runs), replace(self, runs=runs))

    def measure(
        self,
        metric: Metric,
        arm: str,
        shifts: Shifts = "closed",
        *,
        step: int | None = None,
        over: str | None = None,
    ) -> Estimate:
        """A metric of an arm or, with `over`, its lead over another. NaN for what was not run.

        All arms played the same closed tasks, so they share their draws of tasks.
        """
        found = self.only(arm).evidence(metric, arm, shifts, step)
        if over:
            found -= self.only(over).evidence(metric, over, shifts, step)
        return found.estimate

    def gain(self, arm: str, over: str, shift: str = "closed") -> Estimate:
        """By how many points of accuracy one arm beats another, on the touched tasks."""
        return self.measure("accuracy", arm, shift, over=over)

    def by_seed(self, metric: Metric, arm: str, shifts: Shifts = "closed") -> "pd.Series[float]":
        """A metric's value in each run of an arm."""
        seeds = sorted(run["seed"] for run in self.only(arm).runs.values())
        values = [self.only(arm, seed=seed).measure(metric, arm, shifts).value for seed in seeds]
        return pd.Series(values, seeds, float)

    @cached_property
    def records(self) -> list[Record]:
        """Every episode of the final weights, with its `arm` and `seed` added."""
        return [r for folder, run in self.runs.items() for r in self._records_in(folder, run)]

    @cached_property
    def earlier_records(self) -> list[Record]:
        """The episodes of the checkpoints before the last, which also have a `step`."""
        return [
            record
            for folder, run in self.runs.items()
            for step in run["settings"]["arm"]["evaluate_at"]
            for record in self._records_in(folder / store.step_folder(step), run, step=step)
        ]

    @cached_property
    def evidence(self) -> Measured:
        return Measured(self.records + self.earlier_records)

    @cached_property
    def scoreboard(self) -> Scoreboard:
        """The verdicts on the papers' claims. These read the earlier checkpoints too."""
        seen = (pair for run in self.runs.values() for pair in run["seen"].items())
        practised = {shift for shift, where in seen if where == "warm start"}
        runs = self.runs | self.race.runs
        collapsed = {run["arm"] for folder, run in runs.items() if lost_signal(folder)}
        race = self.race.evidence if self.race._is_a_race else None
        return scoreboard(self.evidence, practised, collapsed, race)

    @cached_property
    def race(self) -> "Results":
        """The runs in which repairs of GRPO are judged: these, or for the book's study its race."""
        borrows = self.as_recorded and "grpo_noisy" in self.arms
        return Results.load(recorded="race") if borrows else self

    def stand_ins(self, *arms: str) -> list[str]:
        """The arms that play these parts here. In a race, `grpo_after_sft` plays `grpo`."""
        return [IN_THE_RACE.get(arm, arm) if self._is_a_race else arm for arm in arms]

    @property
    def _is_a_race(self) -> bool:
        return IN_THE_RACE["grpo"] in self.arms

    @cached_property
    def episodes(self) -> pd.DataFrame:
        return episode_table(self.records).assign(arm=[record["arm"] for record in self.records])

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each arm and shift, over all seeds, with the kinds it had `seen`."""
        return self.summary_under({record["shift"] for record in self.records})

    def summary_under(self, shifts: Iterable[str]) -> pd.DataFrame:
        """The summary's rows for these shifts and `closed`."""
        wanted, summaries = ["closed", *shifts], []
        for arm in self.arms:
            own = self.only(arm)
            rows = summarise(own.episodes[own.episodes["shift"].isin(wanted)])
            summaries.append(rows.assign(arm=arm, seen=rows["shift"].map(own.manifest["seen"].get)))
        return _joined(summaries)

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self._tables(store.CURVE)

    @cached_property
    def grpo_curves(self) -> pd.DataFrame:
        return self._tables(store.GRPO_CURVE)

    def probes(self, step: int | None = None) -> pd.DataFrame:
        """The probes of the final weights, or of an earlier step."""
        return self._tables(Path("" if step is None else store.step_folder(step), store.PROBES))

    def _tables(self, name: str | Path) -> pd.DataFrame:
        return _joined(
            [
                pd.read_csv(folder / name).assign(arm=run["arm"], seed=run["seed"])
                for folder, run in self.runs.items()
                if (folder / name).exists()
            ]
        )

    def _records_in(self, folder: Path, run: Record, **labels: int) -> list[Record]:
        if folder not in self._read:
            added = {"arm": run["arm"], "seed": run["seed"], **labels}
            self._read[folder] = [record | added for record in store.read_episodes(folder)]
        return self._read[folder]


def lost_signal(run: Path) -> str:
    """In words, if the run's GRPO has collapsed. Such a run still ends without an error."""
    if not (run / store.GRPO_CURVE).exists():
        return ""
    idle = pd.read_csv(run / store.GRPO_CURVE)["groups_without_signal"] == 1
    if idle.mean() <= _TOO_IDLE:
        return ""
    return (
        f"in {idle.sum()} of {len(idle)} GRPO updates no group's rewards differed, so there was "
        f"nothing to learn from. `success` in {store.GRPO_CURVE} shows whether the tasks were too "
        "hard or too easy."
    )


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _check_comparable(runs: dict[Path, Record]) -> None:
    """Folders merge by copying, so nothing else has checked that they belong together."""

    def common(manifest: Record) -> Record:
        shared = {k: v for k, v in manifest["settings"].items() if k not in ("arm", "seed")}
        return shared | {key: manifest[key] for key in ("fingerprint", "warm_start")}

    first = next(iter(runs))
    first_of_arm: dict[str, Path] = {}
    seen: dict[tuple[str, int], Path] = {}
    for folder, manifest in runs.items():
        sibling = first_of_arm.setdefault(manifest["arm"], folder)
        arm, its_arm = (m["settings"]["arm"] for m in (manifest, runs[sibling]))
        for other, found in (
            (first, store.differences(common(manifest), common(runs[first]))),
            (sibling, store.differences(arm, its_arm)),
        ):
            if change := next(found, None):
                raise InputError(f"{folder} and {other} cannot be compared: {change}.")
        if (twin := seen.setdefault((manifest["arm"], manifest["seed"]), folder)) != folder:
            raise InputError(f"{folder} and {twin} are the same run. Keep one of them.")
