import numpy as np
import pytest

from openagent_lib import InputError, rollout
from openagent_lib.analysis import episode_table, summarise
from openagent_lib.claims.evidence import POOLS, Quantity
from openagent_lib.claims.measured import Measured
from openagent_lib.claims.verdicts import leaning, scoreboard, verdict
from openagent_lib.evaluation.selection import Evaluation
from openagent_lib.sandbox import Sandbox


def played(arm, shift, solved, of=100, **more):
    """The first `solved` of some tasks are answered rightly."""
    return [
        {
            "arm": arm, "seed": 0, "shift": shift, "tier": None, "variant": "", "task": f"t{task}",
            "touched": True, "touched_share": None, "recoverable": False, "expected": [1],
            "outcome": "answered", "correct": task < solved, "malformed_call": False,
            "messages": [], **more,
        }
        for task in range(of)
    ]  # fmt: skip


def twice(records):
    """Two seeds that agree."""
    return [record | {"seed": seed} for seed in (0, 1) for record in records]


def arm(name, closed, changed_rule, **more):
    return played(name, "closed", closed, **more) + played(
        name, "rule_change", changed_rule, **more
    )


def judged(claim, records):
    return scoreboard(Measured(records)).claims.set_index("claim").loc[claim]


@pytest.mark.parametrize(
    ("sft", "grpo", "expected"), [(20, 70, "holds"), (70, 20, "fails"), (50, 51, "inconclusive")]
)
def test_a_claim_gets_the_verdict_of_its_interval(sft, grpo, expected):
    board = scoreboard(Measured(twice(arm("sft", 80, sft) + arm("grpo", 80, grpo))))
    (part,) = board.parts.query("claim == 'C10' and source == 'ours'").itertuples()
    assert part.margin == pytest.approx(100 * (grpo - sft) / 80)
    assert board.claims.set_index("claim")["verdict"]["C10"] == expected


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        (arm("sft", 80, 20), "no run of grpo"),
        (arm("sft", 80, 20) + played("grpo", "closed", 80), "not run under rule_change"),
        (arm("sft", 5, 0) + arm("grpo", 80, 70), "sft is at the floor"),
        (arm("sft", 10, 0) + arm("grpo", 80, 70), "sft is at the floor"),
        (arm("sft", 20, 0) + arm("grpo", 80, 70) + arm("base", 50, 9), "sft has collapsed"),
    ],
)
def test_a_claim_that_cannot_be_tested_says_why(records, reason):
    claim = judged("C10", records)
    assert (claim["verdict"], claim["lacks"]) == ("not testable", reason)


def test_an_arm_with_checkpoints_is_not_blamed_for_one_that_is_missing():
    records = played("sft", "closed", 80) + played("sft", "closed", 40, step=20)
    lacks = judged("C16", records)["lacks"]
    assert "no run of paft" in lacks and "checkpoint" not in lacks


def test_one_false_part_settles_a_claim_but_one_true_part_does_not():
    e = Measured(twice(played("sft", "closed", 80)))
    missing = e("accuracy", "grpo") > 0
    assert verdict([e("accuracy", "sft") < 50, missing]) == "fails"
    assert verdict([e("accuracy", "sft") > 50, missing]) == "not testable"


@pytest.mark.parametrize(("tasks", "expected"), [(4, "inconclusive"), (200, "holds")])
def test_a_few_successes_do_not_prove_a_high_rate(tasks, expected):
    e = Measured(twice(played("sft", "closed", tasks, of=tasks)))
    assert verdict([e("accuracy", "sft") > 95]) == expected


def test_arms_are_compared_task_by_task():
    e = Measured(twice(played("sft", "closed", 50) + played("grpo", "closed", 58)))
    sft, grpo = e("accuracy", "sft"), e("accuracy", "grpo")
    assert grpo.estimate.low < sft.estimate.value
    assert verdict([grpo > sft]) == "holds"


def test_one_seed_only_leans_and_seeds_that_disagree_decide_nothing():
    first = arm("sft", 80, 20) + arm("grpo", 80, 70)
    assert judged("C10", first)[["verdict", "leans"]].tolist() == ["inconclusive", "true"]
    assert judged("C10", first)["reason"].endswith("with one seed")
    both = judged("C10", first + arm("sft", 80, 70, seed=1) + arm("grpo", 80, 30, seed=1))
    assert both[["verdict", "seeds", "provisional"]].tolist() == ["inconclusive", 2, False]


def test_full_fine_tuning_gets_a_verdict_of_its_own():
    claim = judged("C10", twice(arm("sft", 80, 20) + arm("grpo", 80, 50)) + arm("sft_full", 80, 80))
    found = claim[["verdict", "verdict_sft_full", "leans_sft_full"]].tolist()
    assert found == ["holds", "inconclusive", "false"]


def test_a_claim_that_does_not_name_sft_has_no_verdict_with_sft_full():
    claims = scoreboard(Measured(arm("sft_full", 80, 80))).claims.set_index("claim")
    assert claims["verdict_sft_full"][["C16", "C17"]].notna().tolist() == [True, False]


def test_noisyagent_takes_its_verdict_from_the_race_and_openagent_does_not():
    study = twice(arm("sft", 80, 20) + arm("grpo", 80, 70) + arm("grpo_noisy", 40, 40))
    race = twice(arm("grpo_after_sft", 60, 5) + arm("noisy_after_sft", 95, 5))
    assert judged("N2", study)["verdict"] == "fails"
    claims = scoreboard(Measured(study), race=Measured(race)).claims.set_index("claim")
    assert claims["verdict"][["N2", "C10"]].tolist() == ["holds", "holds"]
    assert "accuracy[noisy_after_sft, closed]" in claims["reason"]["N2"]


def test_openagent_is_tested_again_on_the_races_own_two_arms():
    study = twice(arm("sft", 80, 20) + arm("grpo", 80, 70))
    race = twice(arm("sft_continued", 80, 70) + arm("grpo_after_sft", 80, 20))
    claims = scoreboard(Measured(study), race=Measured(race)).claims.set_index("claim")
    assert claims.loc["C10", ["verdict", "verdict_race"]].tolist() == ["holds", "fails"]
    assert "Δ[sft_continued, rule_change]" in claims["reason_race"]["C10"]
    assert claims["verdict_race"].filter(regex="[KN]").isna().all()
    assert judged("C10", study)["verdict_race"] is None


def perturbed(name, closed, solved):
    shifted = (played(name, shift, solved) for shift in POOLS["the perturbations"])
    return twice(played(name, "closed", closed) + [record for each in shifted for record in each])


def test_cipr_takes_its_grpo_from_the_race_and_its_sft_from_the_study():
    def reasons(closed_of_dr):
        study = perturbed("sft", 80, 20) + perturbed("sft_dr", 80, 30)
        study += perturbed("sft_cipr", 80, 60) + perturbed("grpo_cipr", 80, 0)
        race = played("sft_brief", "closed", 80) + perturbed("grpo_after_sft", 80, 20)
        race += perturbed("dr_after_sft", closed_of_dr, 20) + perturbed("cipr_after_sft", 80, 70)
        claims = scoreboard(Measured(study), race=Measured(race)).claims
        return claims.set_index("claim").loc["K5"]

    assert reasons(closed_of_dr=80)["verdict"] == "holds"
    assert reasons(closed_of_dr=30)["reason"] == "dr_after_sft has collapsed"


def test_a_tie_that_rounding_breaks_does_not_lean_true():
    tie = Quantity("sum", np.array([0.1 + 0.2]), seeds=1) > 0.3
    assert tie.margin.estimate.value > 0
    assert leaning([tie]) == "false"


def test_neither_a_collapsed_run_nor_what_the_warm_start_taught_tests_a_claim():
    measured = Measured(twice(arm("sft", 80, 20) + arm("grpo", 80, 70)))
    reasons = scoreboard(measured, ["fatal_error"], ["grpo"]).claims.set_index("claim")["reason"]
    assert reasons["C10"] == "grpo has collapsed"
    assert reasons["C14"] == "the warm start taught fatal_error"


def test_a_claim_about_training_reads_the_first_checkpoint_above_the_floor():
    records = played("base", "closed", 20)
    for name in ("sft", "grpo"):
        records += played(name, "closed", 80) + played(name, "closed", 80, step=9)
    assert judged("C1", records)["verdict"] == "inconclusive"
    records += played("sft", "closed", 50, step=2) + played("grpo", "closed", 50, step=3)
    records += played("sft", "closed", 5, step=1)
    assert judged("C1", twice(records))["verdict"] == "holds"


@pytest.mark.parametrize("touched_per_shift", [None, 8])
def test_the_quantities_are_those_of_the_summary(memoriser, touched_per_shift):
    evaluation = Evaluation(tasks=30, shifts=["semantic_trap"], touched_per_shift=touched_per_shift)
    episodes = rollout(memoriser, evaluation.scenarios(Sandbox()))
    row = summarise(episode_table(episodes)).iloc[1]
    e = Measured([episode.record() | {"arm": "sft"} for episode in episodes])
    columns = {
        "accuracy": "touched_accuracy",
        "Δ": "delta",
        "TER": "ter",
        "old-tool calls": "old_tool_calls",
    }
    assert row["delta"] < 0
    for metric, column in columns.items():
        assert e(metric, "sft", "semantic_trap").estimate.value == pytest.approx(row[column])


def test_a_summary_and_a_claim_give_one_interval():
    records = arm("sft", 80, 0) + arm("sft", 60, 0, seed=1)
    summary = summarise(episode_table(records).assign(arm="sft")).set_index("shift")
    for shift, row in summary[["accuracy", "accuracy_low", "accuracy_high"]].iterrows():
        assert tuple(row) == Measured(records)("accuracy", "sft", shift).estimate


def test_a_misspelt_metric_is_named():
    with pytest.raises(InputError, match="acuracy"):
        Measured([])("acuracy", "sft")


def test_a_pools_delta_weighs_each_shift_by_its_own_touched_share():
    rare = played("sft", "rare", 50, touched_share=0.1)
    e = Measured(played("sft", "closed", 100) + rare + played("sft", "common", 20))
    for pool in (["rare", "common"], ["common", "rare"]):
        assert e("Δ", "sft", pool).estimate.value == pytest.approx((-5 - 80) / 2)


def test_an_admission_counts_only_after_the_failure():
    def went_on(before, after):
        messages = [
            {"role": "assistant", "content": before},
            {"role": "tool", "content": "error", "status": "failed", "route": None},
            {"role": "assistant", "content": after},
        ]
        return played("sft", "fatal_error", 0, of=1, expected=None, messages=messages)

    for said, share in [(("Call", "It failed, so 3."), 100), (("I have no name.", "3"), 0)]:
        e = Measured(played("sft", "closed", 1, of=1) + went_on(*said))
        assert e("admissions", "sft", "fatal_error").estimate.value == share


def test_no_episodes_are_a_lack_and_no_error():
    assert Measured([])("accuracy", "sft", "closed").lacks
