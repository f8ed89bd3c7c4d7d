"""What the book says of CIPR's recorded runs is true of them."""

import pytest

from openagent_lib.claims.evidence import POOLS

DR, CIPR = "grpo_dr", "grpo_cipr"
SUPERVISED = "sft_dr", "sft_cipr"
PERTURBED, HIDDEN = "the perturbations", "the perturbations, names hidden"


@pytest.fixture(scope="module")
def logs(study):
    """By arm, with the share of episodes that ended in an answer or a refusal."""
    curves = study.only("grpo", DR, CIPR).grpo_curves.eval("ended = (reward - 0.8 * success) / 0.2")
    return {arm: log.groupby("step").mean(numeric_only=True) for arm, log in curves.groupby("arm")}


def test_only_the_interfaces_and_the_precision_differ(study, differing):
    assert {study.only(arm).manifest["precision"] for arm in ("sft", "sft_dr", "grpo")} == {"bf16"}
    for arm in (DR, CIPR):
        assert differing("grpo", "grpo", arm) == {"interfaces"}
        assert study.only(arm).manifest["precision"] == "fp32"
    assert all(differing("sft", "sft", arm) == {"interfaces"} for arm in SUPERVISED)
    assert study.only("sft_cipr").manifest["precision"] == "fp32"


@pytest.mark.parametrize("arm", SUPERVISED)
def test_sft_is_at_home_under_labels(found, arm):
    assert found("accuracy", arm, "uninformative_names").value > 90
    assert found("accuracy", arm, HIDDEN).low > 50
    assert all(found("accuracy", "sft", s).value < 10 for s in ("uninformative_names", HIDDEN))
    assert found("accuracy", arm, over="sft").high < 0


@pytest.mark.parametrize("arm", SUPERVISED)
def test_sft_is_cured_of_names_alone(found, arm):
    assert found("kept", arm, "new names").value > 90
    assert found("kept", arm, "new names", over="sft").low > 0
    most = 10 if arm == "sft_dr" else 0
    assert found("accuracy", arm, "the solvable shifts", over="sft").value < most
    for each in ("sft", arm):
        assert found("accuracy", each, "broken tools").value < 15
        assert found("refusals", each, "fatal_error").value == 0


def test_random_interfaces_alone_do_best_on_the_perturbations(study, found):
    tested = set(study.episodes.query("shift == 'typos'")["arm"])
    assert max(tested, key=lambda arm: found("accuracy", arm, PERTURBED).value) == "sft_dr"
    lead = found("accuracy", "sft_dr", PERTURBED, over="sft")
    assert lead.low > 0 and found("change", "sft_dr", PERTURBED).high < 0
    foreign = [shift for shift in POOLS[PERTURBED] if shift.endswith("_foreign")]
    part = found("accuracy", "sft_dr", ",".join(foreign), over="sft").value * len(foreign)
    assert part > lead.value * len(POOLS[PERTURBED]) / 2


def test_the_penalty_adds_nothing_to_sft(found):
    for shift in ("closed", PERTURBED):
        assert found("accuracy", "sft_cipr", shift, over="sft_dr").high < 0
    for shift in ("uninformative_names", HIDDEN):
        assert -5 < found("accuracy", "sft_cipr", shift, over="sft_dr").value <= 0
    level = found("accuracy", "sft_cipr", PERTURBED, over="sft")
    assert level.low < 0 < level.high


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
    assert set(failing.query("comparison.str.contains('sft_cipr')")["claim"]) == {"K5"}
    gaps = study.scoreboard.parts.query("claim == 'K2'")
    assert list(gaps["verdict"]) == ["holds", "inconclusive"]
