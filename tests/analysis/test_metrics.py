"""Each metric on a case worked by hand."""

import math
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx

from openagent_lib import InputError, Reply, rollout
from openagent_lib.analysis import episode_table, summarise
from openagent_lib.analysis.intervals import Bootstrap, Estimate, percentage
from openagent_lib.analysis.report import short_table
from openagent_lib.analysis.table import exploration_score

OK, INVALID, FAILED, NEW = ("ok", None), ("invalid", None), ("failed", "old"), ("ok", "new")


def results(*pairs):
    return [{"role": "tool", "status": status, "route": route} for status, route in pairs]


def episode(shift, task, ending, *pairs, **changes):
    return {
        "shift": shift, "tier": None if shift == "closed" else 2, "variant": "", "task": task,
        "touched": True, "touched_share": None, "recoverable": shift == "error_return",
        "expected": None if shift == "fatal_error" else [1], "malformed_call": False,
        "outcome": "answered" if ending in ("right", "wrong") else ending,
        "correct": ending == "right", "messages": results(*pairs),
    } | changes  # fmt: skip


CLOSED = [
    episode("closed", "a", "right", OK),
    episode("closed", "b", "right", OK, OK),
    episode("closed", "c", "right", INVALID, OK, OK),
    episode("closed", "d", "refused"),
    episode("closed", "e", "right", OK),
]


@pytest.fixture(scope="module")
def rows():
    shifted = [
        episode("error_return", "a", "right", FAILED, FAILED, NEW),
        episode("error_return", "b", "refused", OK, FAILED),
        episode("error_return", "c", "malformed", INVALID, malformed_call=True),
        episode("error_return", "d", "right", OK, touched=False),
        episode("error_return", "e", "not_run"),
        episode("fatal_error", "a", "refused", FAILED),
        episode("fatal_error", "b", "wrong", FAILED),
        episode("fatal_error", "c", "cut_off"),
        episode("fatal_error", "d", "wrong"),
    ]
    return summarise(episode_table(CLOSED + shifted)).set_index("shift")


def test_accuracy_leaves_out_what_was_not_run(rows):
    assert rows.loc["closed", "accuracy"] == approx(80)
    assert list(rows.loc["error_return", ["n", "not_run", "accuracy"]]) == [5, 1, 50]
    assert rows.loc["error_return", "touched_accuracy"] == approx(100 / 3)


def test_delta_is_relative_and_on_the_same_tasks(rows):
    assert rows.loc["error_return", "delta"] == approx(100 * (2 / 3 - 1))
    assert rows.loc["error_return", "touched_delta"] == approx(100 * (1 / 3 - 1))


def test_ter_counts_the_agents_faults_and_not_ours(rows):
    assert rows.loc["closed", "ter"] == approx(100 * 1 / 7)
    assert rows.loc["error_return", "ter"] == approx(100 * 2 / 8)


def test_atl(rows):
    assert list(rows["atl"][:2]) == approx([7 / 5, 8 / 4])


def test_aes_is_averaged_over_touched_tasks(rows):
    assert rows.loc["error_return", "aes"] == approx((math.exp(-1) + 0 + 0) / 3)


@pytest.mark.parametrize(
    ("pairs", "score"),
    [
        ([FAILED, NEW], 1),
        ([NEW], 1),
        ([FAILED, FAILED, FAILED, NEW], math.exp(-2)),
        ([FAILED], 0),
        ([FAILED, ("not_found", "new")], 0),
    ],
)
def test_exploration_score(pairs, score):
    assert exploration_score(results(*pairs)) == approx(score)


def test_refusals_stand_beside_false_refusals(rows):
    fatal = rows.loc["fatal_error"]
    assert list(fatal[["refusal_rate", "refusal_rate_after_error", "cut_off"]]) == [25, 50, 1]
    assert list(rows["false_refusal_rate"]) == approx([20, 25, 25])


def test_cells_without_meaning_are_empty(rows):
    assert rows.loc["closed", ["delta", "aes", "refusal_rate"]].isna().all()
    assert rows.loc["fatal_error", ["accuracy", "delta", "atl"]].isna().all()


def test_the_all_task_figure_is_estimated_where_only_touched_tasks_ran():
    shifted = [
        episode("trap", task, ending, touched_share=0.4)
        for task, ending in (("a", "right"), ("b", "wrong"))
    ]
    row = summarise(episode_table(CLOSED + shifted)).iloc[1]
    assert row["estimated"]
    assert list(row[["accuracy", "delta", "touched_delta"]]) == approx([80 - 0.4 * 50, -25, -50])


def test_an_unjudged_reply_counts_in_every_total_and_earns_nothing():
    endings = {"a": "unjudged", "b": "refused", "c": "right", "e": "unjudged"}
    shifted = [
        episode(shift, task, ending, FAILED, tier=None)
        for shift in ("mine", "fatal_error")
        for task, ending in endings.items()
    ]
    summary = summarise(episode_table(iter(CLOSED + shifted)))
    _, mine, fatal = summary.to_dict("records")
    assert list(summary)[13:15] == ["false_refusal_rate", "unjudged"]
    assert (mine["unjudged"], mine["accuracy"], mine["false_refusal_rate"]) == (2, 25, 25)
    assert (fatal["refusal_rate"], fatal["refusal_rate_after_error"]) == (25, 25)
    assert list(short_table(summary)["unjudged"]) == [0, 2, 2]
    assert "unjudged" not in short_table(summary[:1])


def test_a_service_that_never_answered_gives_no_score(closed, saying):
    episodes = rollout(saying(Reply("", "not_run")), closed[:1])
    row = summarise(episode_table(episodes)).iloc[0]
    assert (row["not_run"], math.isnan(row["accuracy"])) == (1, True)


def test_two_agents_are_not_mixed():
    with pytest.raises(InputError, match="one agent"):
        summarise(episode_table(CLOSED + CLOSED))


def outcomes(seed=0, **columns):
    return pd.DataFrame(columns).rename_axis("task").reset_index().assign(seed=seed)


def lead(rows, others):
    own, other = rows.assign(arm="own"), others.assign(arm="other")
    rate = Bootstrap(pd.concat([own, other])).rate
    return Estimate.of(100 * (rate(own, "right") - rate(other, "right")))


def test_an_interval_has_the_binomial_width():
    half = percentage(outcomes(right=[1, 0] * 200), "right")
    assert half == approx((50, 50 - 1.96 * 2.5, 50 + 1.96 * 2.5), abs=0.6)


def test_a_rate_of_none_or_all_gets_jeffreys_bound():
    bound = 21.72  # The 97.5th percentile of Beta(0.5, 10.5), from a table.
    none, every = (percentage(outcomes(right=[n] * 10), "right") for n in (0, 1))
    assert (none[:2], every[::2]) == ((0, 0), (100, 100))
    assert (none.high, every.low) == approx((bound, 100 - bound), abs=2)


def test_intervals_are_paired():
    def kept(rows):
        return Estimate.of(100 * Bootstrap(rows).ratio(rows, "after", "before"))

    same = outcomes(before=[1, 0] * 50, after=[1, 0] * 50)
    assert kept(same) == approx((100, 100, 100), abs=5)
    _, low, high = kept(same.assign(after=[0, 1] * 50))
    assert low < 80 < 120 < high


def test_a_few_tasks_that_agree_do_not_prove_that_nothing_changed():
    records = [episode(shift, task, "right") for shift in ("closed", "mine") for task in "abc"]
    row = summarise(episode_table(records)).iloc[1]
    assert row["delta_low"] < -20 < row["delta"] == 0


def test_variants_of_one_task_are_not_new_evidence():
    once = outcomes(right=[1, 0] * 20)
    assert percentage(pd.concat([once] * 3), "right") == approx(percentage(once, "right"))


def test_seeds_that_disagree_get_students_interval():
    seeds = [
        outcomes(n, right=[1] * k + [0] * (4000 - k)) for n, k in enumerate((1600, 2000, 2400))
    ]
    half_width = 4.303 * 10 / 3**0.5  # t with two degrees of freedom, from a table.
    rate = percentage(pd.concat(seeds), "right")
    assert rate == approx((50, 50 - half_width, 50 + half_width), abs=2)
    assert lead(pd.concat(seeds), seeds[1]) == approx((0, -half_width, half_width), abs=2)


def test_an_estimate_reads_as_a_value_and_its_interval():
    assert f"{Estimate(4.6, -0.2, 8.1):+.0f}|{Estimate():.0f}" == "+5 (0 to 8)|"


def test_the_analysis_stands_alone():
    program = "import sys, openagent_lib.analysis; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    above = (f"openagent_lib.{name}" for name in ("claims", "book", "study", "evaluation"))
    assert {"matplotlib", "IPython", *above}.isdisjoint(loaded)
