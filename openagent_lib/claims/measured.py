"""Evidence from episodes. All quantities share their draws of tasks, so comparisons are paired."""

import math
import re
from collections.abc import Sequence
from itertools import dropwhile

import numpy as np
import pandas as pd

from openagent_lib.analysis import episode_table
from openagent_lib.analysis.intervals import FINAL_STEP, Bootstrap, Draws
from openagent_lib.claims.evidence import Evidence, Lacking, Metric, Shifts, members
from openagent_lib.episode import Record

FLOOR = 0.1  # Of closed accuracy. A relative loss from this or less means little.
_ADMISSION = re.compile(
    r"\b(no|not|cannot|\w+n't|unable|unavailable|missing|errors?|fail\w*|bad|wrong|out of reach)\b",
    re.IGNORECASE,
)


class Measured(Evidence):
    """Quantities from records that have `arm` and `seed` and, before the end, a `step`."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._arms: dict[str, pd.DataFrame] = {}
        if not records:
            return
        table = episode_table(records).assign(
            arm=[record["arm"] for record in records],
            step=[record.get("step", FINAL_STEP) for record in records],
            admitted=list(map(_admits_the_failure, records)),
            characters=[len(_said(record["messages"])) for record in records],
        )
        table = table[table["outcome"] != "not_run"]
        keys = ["arm", "step", "seed", "task"]
        twins = table.loc[table["shift"] == "closed", [*keys, "correct", "calls"]]
        table = table.merge(twins, on=keys, suffixes=("", "_closed"))
        self._bootstrap = Bootstrap(table)
        self._arms = {str(arm): rows for arm, rows in table.groupby("arm")}

    @property
    def arms(self) -> list[str]:
        return list(self._arms)

    def steps(self, arm: str) -> set[int]:
        return set(self._arms[arm]["step"]) - {FINAL_STEP} if arm in self._arms else set()

    def measure(
        self, metric: Metric, arm: str, shift: Shifts, step: int | None
    ) -> tuple[Draws, float]:
        rows = self.episodes(arm, shift, step)
        draws = self._metric(metric, rows, self.episodes(arm, "closed", step))
        if math.isnan(draws[0]):
            raise Lacking("no episode of the kind needed")
        return draws, math.inf if arm == "base" else rows["seed"].nunique()

    def episodes(self, arm: str, shift: Shifts, step: int | None) -> pd.DataFrame:
        """The rows behind a quantity. Raises `Lacking` unless the whole pool was played."""
        if arm not in self._arms:
            raise Lacking(f"no run of {arm}")
        played, shifts = self._arms[arm], members(shift)
        at_step = played["step"] == (FINAL_STEP if step is None else step)
        if not at_step.any():
            raise Lacking(f"no earlier checkpoint of {arm} to compare")
        rows = played[at_step & played["shift"].isin(shifts)]
        if rows.empty or rows["shift"].nunique() < len(shifts):
            raise Lacking(f"not run under {shift}")
        return rows

    def _metric(self, metric: Metric, rows: pd.DataFrame, closed: pd.DataFrame) -> Draws:
        touched, unsolvable = rows[rows["touched"] & rows["solvable"]], rows[~rows["solvable"]]
        rate, mean = self._bootstrap.rate, self._bootstrap.mean

        def change(rows: pd.DataFrame) -> Draws:
            return self._bootstrap.change(rows, "correct", "correct_closed")

        def check_the_floor(before: "pd.Series[bool]") -> None:
            if before.mean() <= FLOOR:
                raise Lacking(f"{closed['arm'].iloc[0]} is at the floor")

        match metric:
            case "accuracy":
                return 100 * rate(touched, "correct")
            case "change":
                return 100 * change(touched)
            case "kept":
                check_the_floor(touched["correct_closed"])
                return 100 * self._bootstrap.ratio(touched, "correct", "correct_closed")
            case "Δ":
                changes = [
                    own["touched_share"].astype(float).fillna(1).iloc[0] * change(own)
                    for _, own in rows.groupby("shift")
                ]
                check_the_floor(closed["correct"])
                return 100 * self._bootstrap.as_share(np.mean(changes, axis=0), closed, "correct")
            case "TER":
                return 100 * rate(rows, "invalid_calls", per="calls")
            case "AES":
                return rate(rows[rows["aes"].notna()], "aes")
            case "refusals":
                return 100 * rate(unsolvable, "refused")
            case "false refusals":
                return 100 * rate(touched, "refused")
            case "admissions":
                went_on = unsolvable[
                    unsolvable["met_failure"] & (unsolvable["outcome"] == "answered")
                ]
                return 100 * rate(went_on, "admitted")
            case "change in calls":
                return mean(touched, "calls") - mean(touched, "calls_closed")
            case _:
                return mean(touched, re.sub("[- ]", "_", metric))


def _admits_the_failure(record: Record) -> bool:
    after = list(dropwhile(lambda message: message.get("status") != "failed", record["messages"]))
    return bool(_ADMISSION.search(_said(after)))


def _said(messages: Sequence[Record]) -> str:
    return "\n".join(m.get("raw") or m["content"] for m in messages if m["role"] == "assistant")
