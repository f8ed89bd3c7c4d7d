"""What the tuning chapter says is true of its runs."""

from openagent_lib.files import DATA
from openagent_lib.sandbox import Sandbox
from openagent_lib.study.results import Results


def test_only_grpos_longest_setting_reaches_the_aim_and_it_learns_no_distance():
    tuning = Results.load(DATA / "tuning" / "fp32", "grpo-dev")
    gains = {arm: tuning.gain(arm, over="base") for arm in tuning.summary["arm"]}
    assert [arm for arm, gain in gains.items() if gain.value >= 15] == ["grpo_longer"]
    assert gains["grpo_longer"].low < 15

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
