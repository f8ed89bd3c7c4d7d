"""Simulated studies, in which the truth is known. book/metrics.md quotes their coverage."""

import numpy as np
import pandas as pd
import pytest

from openagent_lib.analysis.intervals import Bootstrap, Estimate

TASKS, SEEDS, STUDIES = 60, 3, 300


def arm(name, rate, tasks, seed_spread, rng):
    """A chance of success is the arm's rate, plus the task's ease, plus the seed's luck."""
    luck = rng.normal(0, seed_spread, (SEEDS, 1))
    right = rng.random((SEEDS, TASKS)) < rate + tasks + luck
    seed, task = np.indices(right.shape).reshape(2, -1)
    return pd.DataFrame({"arm": name, "seed": seed, "task": task, "right": right.ravel()})


def coverage(seed_spread):
    rng, hits = np.random.default_rng(0), []
    for _ in range(STUDIES):
        tasks = rng.uniform(-0.15, 0.15, TASKS)
        a, b = arm("a", 0.55, tasks, seed_spread, rng), arm("b", 0.45, tasks, seed_spread, rng)
        rate = Bootstrap(pd.concat([a, b])).rate
        own, other = rate(a, "right"), rate(b, "right")
        found = (Estimate.of(own), 0.55), (Estimate.of(own - other), 0.1)
        hits.append([each.low <= truth <= each.high for each, truth in found])
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("seed_spread", [0, 0.05, 0.15])
def test_a_rate_and_a_lead_of_three_seeds_are_covered(seed_spread):
    assert coverage(seed_spread).min() > 0.93  # 95%, less the luck of 300 studies.
