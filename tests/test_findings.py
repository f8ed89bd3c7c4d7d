"""What the prose says of the recorded runs is true of them."""

import re

import pandas as pd
import pytest

from openagent_lib.analysis import episode_table
from openagent_lib.analysis.diagnosis import cause
from openagent_lib.analysis.intervals import difference
from openagent_lib.files import DATA, PROJECT
from openagent_lib.sandbox import Sandbox
from openagent_lib.study import store
from openagent_lib.study.comparisons import Comparisons
from openagent_lib.study.exhibits import Exhibits
from openagent_lib.study.results import RECORDED, Results


@pytest.fixture(scope="module")
def study():
    return Results.load()


@pytest.fixture(scope="module")
def summary(study):
    return study.summary.set_index(["arm", "shift"]).sort_index()


def test_the_readmes_table(summary):
    rows = re.findall(r"\|((?: \d+ \|){4})", (PROJECT / "README.md").read_text())
    measures = [
        ("closed", "touched_accuracy"),
        ("semantic_trap", "touched_accuracy"),
        ("fatal_error", "refusal_rate"),
        ("error_return", "false_refusal_rate"),
    ]
    for row, (shift, metric) in zip(rows, measures, strict=True):
        rates = [round(summary[metric][arm, shift]) for arm in ("base", "sft", "paft")]
        assert list(map(int, re.findall(r"\d+", row))) == [summary["n"]["sft", shift], *rates]


def test_sfts_gain_needs_the_further_tasks(study):
    assert study.gain("sft", over="base").low <= 0
    further = {
        arm: episode_table(store.read_episodes(RECORDED / "more-closed" / arm)).set_index("task")
        for arm in ("base", "sft")
    }
    paired = further["sft"].join(further["base"]["correct"].rename("base")).reset_index()
    assert len(paired) == 160
    said = "`base` solves {:.0%} and `sft` {:.0%}, a gain of {:.0f} points (paired 95% interval "
    said += "{:.0f} to {:.0f})"
    figures = (*paired[["base", "correct"]].mean(), *difference(paired, "correct", "base"))
    assert said.format(*figures) in (PROJECT / "book/reproduce.md").read_text()


def test_the_manuals_account_of_the_long_grpo_run():
    summary = Results.load(DATA / "runs" / "cpu").only("grpo").summary.set_index("shift")
    page = (PROJECT / "book/reproduce.md").read_text()
    rows = re.findall(r"\| `(\w+)` \| (\d+) \| (\d+) \| (\d+) \|", page)
    assert rows
    for shift, *said in rows:
        found = summary.loc[shift, ["touched_n", "closed_accuracy_on_touched", "touched_accuracy"]]
        assert said == [f"{value:.0f}" for value in found]
    assert f"refuses {summary['refusal_rate']['fatal_error']:.0f}% of" in page
    assert f"also {summary['false_refusal_rate']['error_return']:.0f}% of" in page


def test_the_front_pages_picture_was_drawn_from_them(study, tmp_path):
    shifts = [shift for shift in study.summary["shift"].unique() if shift != "closed"]
    Exhibits(study, ["sft"], shifts).fall("sft", "headline", str(tmp_path))
    drawn, shipped = (pd.read_csv(f / "headline.csv") for f in (tmp_path, PROJECT / "book/_static"))
    pd.testing.assert_frame_equal(drawn, shipped)
    assert list(drawn["touched_n"]) == [24] * 5
    assert (drawn["touched_delta"] < -50).all()
    assert round(drawn["touched_accuracy"].max()) == 21
    assert round(drawn["closed_accuracy_on_touched"].mean(), -1) == 60


def test_sft_answers_past_errors_where_base_gives_up(study, summary):
    assert summary["refusal_rate"]["base", "fatal_error"] > 90
    assert summary["false_refusal_rate"]["base", "error_return"] > 33
    own = [record for record in study.records if record["arm"] == "sft"]
    assert not any(record["outcome"] == "refused" for record in own)
    modes = pd.Series(cause(record) for record in own if record["tier"] == 2)
    assert list(modes.mode()) == ["invented an answer"]


def test_sft_invents_answers_where_a_short_grpo_refuses_like_base(study):
    compared = Comparisons(study, ["base", "sft", "grpo"])
    lost = compared.causes(",".join(compared.played("the solvable shifts")))
    assert lost["sft"]["refused wrongly"] == 0
    assert lost["sft"]["invented an answer"] > 20
    assert lost["grpo"].idxmax() == "refused wrongly"
    assert (lost["grpo"] - lost["base"]).abs().max() < 5


def test_paft_refuses_too_much_and_is_nowhere_clearly_ahead(study, summary):
    assert summary["refusal_rate"]["paft", "fatal_error"] > 90
    assert summary["false_refusal_rate_low"]["paft", "error_return"] > 50
    assert study.gain("paft", over="sft").high < 0
    solvable = summary["touched_accuracy"]["paft"].dropna().index
    assert all(study.gain("paft", "sft", shift).low <= 0 for shift in solvable)


def test_only_grpos_longest_setting_reaches_the_aim_and_it_learns_no_distance():
    tuning = Results.load(DATA / "tuning" / "fp32", "grpo-dev")
    gains = {arm: tuning.gain(arm, over="base") for arm in tuning.summary["arm"]}
    assert [arm for arm, gain in gains.items() if gain.value >= 15] == ["grpo_longer"]
    assert gains["grpo_longer"].low < 15
    assert f"gains {gains['grpo_longer'].value:.0f} points" in (PROJECT / "README.md").read_text()

    def solved(field):
        asking = [
            scenario.task
            for scenario in Sandbox().scenarios("dev")
            if field in {want.field for want in scenario.request.wants}
        ]
        return (
            tuning.episodes[tuning.episodes["task"].isin(asking)].groupby("arm")["correct"].mean()
        )

    assert solved("district")["grpo_longer"] == 1
    assert solved("distance")["grpo_longer"] == 0 < solved("distance")["grpo_wider"] < 0.2


def test_more_data_at_a_higher_rate_helps_sft_and_neither_setting_reaches_the_aim():
    tuning = Results.load(DATA / "tuning" / "fp32", "sft-dev")
    assert tuning.gain("sft_1600_faster", over="sft_800").low > 0
    assert tuning.summary["accuracy"].max() < 90
