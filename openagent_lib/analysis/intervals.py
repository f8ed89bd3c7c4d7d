"""The statistics engine: 95% intervals that cover the luck of tasks and of training seeds.

Every interval in a summary, a report, a chapter or a verdict is made here. Tasks are bootstrapped:
a task is drawn with all its episodes, and every quantity sees the same draws, so comparisons stay
paired. Seeds are too few to bootstrap, so their luck is added as a draw from Student's t.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openagent_lib.files import digest

# Evaluations record this. Change it whenever the same episodes would get other intervals.
METHOD = "bootstrap-beta-student-10000"
RESAMPLES = 10_000
FINAL_STEP = -1  # The `step` of a finished model's episodes.
_TAIL = 0.025

# A value, and then its value in each resample. Arithmetic on these carries the uncertainty along.
Draws = NDArray[np.float64]


class Estimate(NamedTuple):
    """A value and its 95% interval. With a format such as "+.0f" it reads "+5 (2 to 8)"."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, draws: Draws) -> "Estimate":
        """The interval always holds the value, so that of a rate of zero begins at zero."""
        value = float(draws[0])
        if len(draws) == 1 or math.isnan(value):
            return cls(value, value, value)
        low, high = np.nanquantile(draws[1:], [_TAIL, 1 - _TAIL], method="closest_observation")
        return cls(value, min(float(low), value), max(float(high), value))

    @property
    def includes_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        sign, form = "+" * spec.startswith("+"), "z" + spec.lstrip("+")
        text = f"{self.value:{sign}{form}} ({self.low:{form}} to {self.high:{form}})"
        return "" if math.isnan(self.value) else text


class Bootstrap:
    """The resamples of a table with the columns `task` and `seed`, and perhaps `arm`.

    Each method takes some rows of that table, all of one arm, and gives NaN where they hold nothing
    to divide by. If they have a `shift` column, every shift weighs the same.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._tasks = pd.Index(table["task"].unique()).sort_values()
        arms = table.groupby("arm") if "arm" in table else [("", table)]
        self._seeds = {arm: np.unique(rows["seed"]) for arm, rows in arms}

    def mean(self, rows: pd.DataFrame, column: str, per: str | None = None) -> Draws:
        """A column's sum over the number of rows, or over the sum of the column `per`."""
        top, bottom, by_seeds = self._sums(rows, column, per)
        with np.errstate(divide="ignore", invalid="ignore"):  # A resample may miss these tasks.
            return top / bottom + by_seeds if bottom[0] else np.array([math.nan])

    def rate(self, rows: pd.DataFrame, column: str, per: str | None = None) -> Draws:
        """A mean from 0 to 1."""
        return np.clip(np.add(*self._rate(rows, column, per)), 0, 1)

    def change(self, rows: pd.DataFrame, after: str, before: str) -> Draws:
        """One rate less another, on the same episodes."""
        return np.asarray(np.add(*self._rate(rows, after)) - np.add(*self._rate(rows, before)))

    def ratio(self, rows: pd.DataFrame, after: str, before: str) -> Draws:
        """One rate as a share of another, on the same episodes."""
        if math.isnan(self.mean(rows, after, per=before)[0]):
            return np.array([math.nan])
        return self.as_share(np.add(*self._rate(rows, after)), rows, before).clip(min=0)

    def as_share(self, top: Draws, rows: pd.DataFrame, column: str) -> Draws:
        """Over a rate. The seeds' luck enters to first order, or it could bring that to zero."""
        by_tasks, by_seeds = self._rate(rows, column)
        return np.asarray((top - top[0] / by_tasks[0] * by_seeds) / by_tasks)

    def _rate(self, rows: pd.DataFrame, column: str, per: str | None = None) -> tuple[Draws, Draws]:
        """Its draws by the luck of tasks, and what the luck of seeds adds to them.

        Each resample also gets Jeffreys' half a success and half a failure. Without them, four
        successes in four would prove a rate of 100%.
        """
        top, bottom, by_seeds = self._sums(rows, column, per)
        if not bottom[0]:
            return np.array([math.nan]), by_seeds
        first = rows.iloc[0]
        step = int(first.get("step", FINAL_STEP))
        rng = _rng(first.get("arm", ""), step, first.get("shift", ""), column)
        # A task's episodes, of every variant and seed, are drawn as one.
        halves = rng.gamma(0.5, size=(2, RESAMPLES)) / rng.gamma(
            rows["task"].nunique(), 1, RESAMPLES
        )
        successes, failures = np.pad(bottom[0] * halves, ((0, 0), (1, 0)))
        return (top + successes) / (bottom + successes + failures), by_seeds

    def _sums(self, rows: pd.DataFrame, column: str, per: str | None) -> tuple[Draws, Draws, Draws]:
        """In each resample: both columns' sums, and how far the luck of seeds moves their ratio."""
        if rows.empty:
            return np.zeros(1), np.zeros(1), np.zeros(1)
        arm = rows["arm"].iloc[0] if "arm" in rows else ""
        seeds = self._seeds[arm]
        shifts = pd.factorize(rows["shift"])[0] if "shift" in rows else np.zeros(len(rows), int)
        sizes = np.bincount(shifts)
        of_row, tasks = pd.factorize(self._tasks.get_indexer(pd.Index(rows["task"])))
        cells = np.zeros((2, len(seeds), len(tasks)))
        for own, name in zip(cells, (column, per), strict=True):
            values = (rows[name].to_numpy(float) if name else 1) * (sizes.max() / sizes[shifts])
            np.add.at(own, (seeds.searchsorted(rows["seed"]), of_row), values)
        by_task = cells.sum(axis=1)
        drawn = by_task.astype(np.float32) @ _times_drawn(len(self._tasks))[tasks]  # For speed.
        top, bottom = np.column_stack([by_task.sum(axis=1), drawn])
        if not bottom[0]:
            return top, bottom, np.zeros(1)
        tops, bottoms = cells.sum(axis=2) / bottom[0]
        return top, bottom, (tops - bottoms * top[0] / bottom[0]) @ _student(len(seeds), arm)


def is_clearly_positive(draws: Draws) -> bool:
    """Its interval lies above zero, by more than another seed of the resampling could undo."""
    resampling_error = math.sqrt(_TAIL * (1 - _TAIL) / RESAMPLES)
    return bool(draws[0] > 0 and np.mean(draws <= 0) < _TAIL - 3 * resampling_error)


def percentage(rows: pd.DataFrame, column: str) -> Estimate:
    """A column's rate in percent, in a table that is compared with no other."""
    return Estimate.of(100 * Bootstrap(rows).rate(rows, column))


@lru_cache(maxsize=8)
def _times_drawn(count: int) -> NDArray[np.uint8]:
    """How often each of `count` tasks is drawn in every resample."""
    rng, times = _rng("tasks"), np.empty((count, RESAMPLES), np.uint8)
    for resample in times.T:
        resample[:] = np.bincount(rng.integers(count, size=count), minlength=count)
    return times


@lru_cache(maxsize=64)
def _student(seeds: int, arm: str) -> Draws:
    """Weights that turn the seeds' deviations from their mean into t × the mean's standard error.

    All of an arm's quantities share them, so a difference between two of them is paired by seed.
    """
    if seeds == 1:
        return np.zeros((1, 1 + RESAMPLES))
    rng = _rng("seeds", arm)
    normal, squares = rng.normal(size=(seeds, RESAMPLES)), rng.chisquare(seeds - 1, RESAMPLES)
    return np.pad(normal * np.sqrt(seeds / squares), ((0, 0), (1, 0)))


def _rng(*key: object) -> np.random.Generator:
    return np.random.default_rng(int(digest(key), 16))
