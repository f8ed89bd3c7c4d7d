"""What the book says of CIPR's recorded runs is true of them."""

import pytest

DR, CIPR = "grpo_dr", "grpo_cipr"
PERTURBED = "the perturbations"


@pytest.fixture(scope="module")
def logs(study):
    """By arm, with the share of episodes that ended in an answer or a refusal."""
    curves = study.only("grpo", DR, CIPR).grpo_curves.eval("ended = (reward - 0.8 * success) / 0.2")
    return {arm: log.groupby("step").mean(numeric_only=True) for arm, log in curves.groupby("arm")}


def test_only_the_interfaces_and_the_precision_differ(study, differing):
    assert {study.only(arm).manifest["precision"] for arm in ("sft", "grpo")} == {"bf16"}
    for arm in (DR, CIPR):
        assert differing("grpo", "grpo", arm) == {"interfaces"}
        assert study.only(arm).manifest["precision"] == "fp32"
    assert differing("sft", "sft", "sft_cipr") == {"interfaces"}
    assert study.only("sft_cipr").manifest["precision"] == "fp32"


def test_sft_cipr_is_at_home_under_labels(found):
    hidden = "the perturbations, names hidden"
    assert found("accuracy", "sft_cipr", "uninformative_names").value > 90
    assert found("accuracy", "sft_cipr", hidden).low > 50
    assert all(found("accuracy", "sft", s).value < 10 for s in ("uninformative_names", hidden))
    assert found("accuracy", "sft_cipr", over="sft").high < 0
    level = found("accuracy", "sft_cipr", PERTURBED, over="sft")
    assert level.low < 0 < level.high


def test_sft_cipr_is_cured_of_names_alone(found):
    assert found("kept", "sft_cipr", "new names").value > 90
    assert found("kept", "sft_cipr", "new names", over="sft").low > 0
    level = found("accuracy", "sft_cipr", "the solvable shifts", over="sft")
    assert level.low < 0 < level.high
    for arm in ("sft", "sft_cipr"):
        assert found("accuracy", arm, "broken tools").value < 15
        assert found("refusals", arm, "fatal_error").value == 0


def test_the_control_solves_nothing_and_cipr_no_more_than_base(study, found):
    episodes = study.only(DR).episodes
    assert not episodes["correct"].any() and (episodes["calls"] == 0).mean() > 0.99
    level = found("accuracy", CIPR, over="base")
    assert level.low < 0 < level.high and abs(level.value) < 3
    assert found("accuracy", CIPR, PERTURBED, over="base").high < 0
    assert found("accuracy", CIPR, PERTURBED, over=DR).low > 0


def test_under_labels_base_seldom_succeeds_and_often_ends_badly(logs):
    plain, labelled = logs["grpo"].loc[1], logs[DR].loc[1]
    assert labelled["success"] < 0.15 < 0.3 < plain["success"]
    assert 0.4 < labelled["ended"] < 0.6


def test_both_give_up_within_eight_updates_and_the_penalty_vanishes(logs):
    for arm in (DR, CIPR):
        first, eighth = logs[arm].loc[1], logs[arm].loc[8]
        assert eighth["success"] == 0 and eighth["groups_without_signal"] == 1
        assert eighth["ended"] == pytest.approx(1)
        assert eighth["agent_tokens"] < first["agent_tokens"] / 5
    penalty = logs[CIPR]["penalty"]
    assert penalty.loc[8:20].max() < penalty.loc[:6].mean() / 100


def test_only_cipr_creeps_back(logs):
    assert logs[DR]["success"].loc[8:].sum() == 0
    success = logs[CIPR]["success"]
    assert 0 < success.loc[8:32].mean() < 0.02 < 0.05 < success.loc[41:].mean() < 0.15


def test_grpo_cipr_leads_grpo_on_none_of_the_three_papers_tests(found):
    for pool in ("the solvable shifts", PERTURBED, "the noises"):
        assert found("accuracy", CIPR, pool, over="grpo").value < 0


def test_the_failed_claims_rest_on_the_collapsed_run(study):
    failing = study.scoreboard.parts.query("claim.str.startswith('K') and verdict == 'fails'")
    assert set(failing.query("comparison.str.contains('grpo_cipr')")["claim"]) == {"K3", "K4", "K5"}
