"""What the book says of NoisyAgent's recorded runs is true of them."""

from statistics import fmean

from openagent_lib.analysis.table import met_failure
from openagent_lib.claims.evidence import POOLS
from openagent_lib.claims.measured import Measured

NOISY, FLAT, ALL = "grpo_noisy", "grpo_noisy_flat", "grpo_noisy_all"
NOISES = "the noises"
LEARNED = {"tool_failure", "tool_redundant"}
UNSOLVED = {"user_ambiguous", "tool_incomplete", "tool_misleading"}


def test_only_the_noise_and_the_precision_differ(study, compared, differing):
    assert study.only("grpo").manifest["precision"] == "bf16"
    for arm in (NOISY, FLAT, ALL):
        assert differing("grpo", "grpo", arm) == {"noise"}
        assert study.only(arm).manifest["precision"] == "fp32"
    assert {compared.evidence.count(NOISY, noise, None) for noise in POOLS[NOISES]} == {24}


def test_two_noises_bring_the_whole_gain(found):
    pooled = found("accuracy", NOISY, NOISES, over="grpo")
    assert pooled.low < 0 < pooled.value
    assert {s for s in POOLS[NOISES] if found("accuracy", NOISY, s, over="grpo").low > 0} == LEARNED
    others = ",".join(s for s in POOLS[NOISES] if s not in LEARNED)
    assert found("accuracy", NOISY, others, over="grpo").value <= 0
    assert all(found("accuracy", "base", noise).value > 0 for noise in LEARNED)


def test_it_calls_again_with_the_line_for_a_redirected_value(study):
    def say_it(arm, shift):
        solved = [r for r in study.only(arm).records if r["shift"] == shift and r["correct"]]
        return fmean(any("Told a new value" in m["content"] for m in r["messages"]) for r in solved)

    assert say_it(NOISY, "tool_failure") > 0.9
    assert say_it("base", "value_redirection") > 0.5


def test_one_run_of_plain_grpo_does_about_as_well(study, found, each_seed):
    first, second, *_ = each_seed("accuracy", "grpo", NOISES)
    assert abs(found("accuracy", NOISY, NOISES).value - second) < 3
    assert found("accuracy", NOISY, NOISES, over="grpo").value < second - first
    noisy = [found("accuracy", arm, NOISES).value for arm in (NOISY, FLAT, ALL)]
    assert max(noisy) - min(noisy) < second - first
    own = [r for r in study.only("grpo").records if (r["seed"], r["shift"]) == (1, "tool_failure")]
    recovered = [record for record in own if record["correct"] and met_failure(record)]
    assert len(recovered) > len(own) / 3
    assert fmean("Told a new value" in str(record["messages"]) for record in recovered) > 0.5
    third = study.only("grpo").episodes.query("seed == 2 and shift == 'tool_failure'")
    assert (third["correct"] & third["met_failure"]).mean() > 0.25
    alone = Measured([r for r in study.only("grpo", NOISY).records if r["seed"] == 0])
    assert (alone("accuracy", NOISY, NOISES) - alone("accuracy", "grpo", NOISES)).estimate.low > 0


def test_the_noises_that_it_never_solves_stay_at_level_one(study, found):
    assert {s for s in POOLS[NOISES] if found("accuracy", NOISY, s).value == 0} == UNSOLVED
    assert found("accuracy", "grpo", "user_ambiguous").value == 0
    assert {s for s in UNSOLVED if found("accuracy", "base", s).value > 0} == {"user_ambiguous"}
    last = study.only(NOISY).grpo_curves.iloc[-1]
    for noise in POOLS[NOISES]:
        assert last[f"{noise}_level"] == (1 if noise in UNSOLVED else 3)


def test_it_gains_nothing_clear_on_clean_tasks_and_saves_no_calls(found):
    lead = found("accuracy", NOISY, over="grpo")
    assert lead.low < 0 < lead.high
    assert found("calls", NOISY, NOISES, over="grpo").value > -0.1


def test_clean_rollouts_protect_the_clean_task(found):
    assert found("accuracy", NOISY, over=ALL).low > 0
    with_them, without = (found("accuracy", arm, over="base").value for arm in (NOISY, ALL))
    assert without < with_them / 2
    assert found("accuracy", NOISY, NOISES, over=ALL).low < 0
    assert found("accuracy", ALL, "user_ambiguous", over=NOISY).low > 0
    assert found("accuracy", ALL, "tool_redundant", over="base").value <= 0


def test_without_the_schedule_it_never_recovers_from_a_spoiled_result(study, found):
    pooled = found("accuracy", NOISY, NOISES, over=FLAT)
    assert pooled.low < 0 < pooled.value
    retrying = found("accuracy", NOISY, "tool_failure", over=FLAT)
    assert retrying.low > 0 and retrying.value / len(POOLS[NOISES]) > pooled.value / 2
    spoiled = study.only("base", NOISY, FLAT).episodes.query(
        "correct and shift in ('tool_failure', 'tool_incomplete', 'tool_misleading')"
    )
    recovered = spoiled.groupby("arm")["met_failure"].any().to_dict()
    assert recovered == {"base": True, NOISY: True, FLAT: False}


def test_the_lesson_does_not_travel(found):
    for pool in ("the solvable shifts", "the perturbations"):
        assert found("accuracy", NOISY, pool, over="grpo").low < 0
        assert found("accuracy", "paft", pool, over=NOISY).low > 0
    level = found("accuracy", NOISY, NOISES, over="paft")
    assert level.low < 0 < level.high
    assert found("false refusals", NOISY, "error_return").low > 80
