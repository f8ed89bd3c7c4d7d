"""What the book says of SFT with plans is true of its recorded run."""

import re
from statistics import fmean

import pytest

from openagent_lib.claims.evidence import POOLS
from openagent_lib.claims.measured import Measured

PLANS = "sft_reasoned"
SOLVABLE = "the solvable shifts"
UNEXPLAINED = "null_return", "error_return"


def test_only_the_remarks_differ_from_sft(study, differing):
    assert differing("sft", "sft", PLANS) == {"remarks"}
    assert study.only("sft").manifest["precision"] == study.only(PLANS).manifest["precision"]


def test_it_solves_the_most_and_base_keeps_the_most(study, found):
    assert found("accuracy", PLANS, over="sft").value >= 0
    for arm in set(study.arms) - {PLANS}:
        assert found("accuracy", PLANS, SOLVABLE, over=arm).low > 0
    for arm in set(study.arms) - {"base", "grpo_dr"}:
        assert found("kept", "base", SOLVABLE, over=arm).low > 0
    assert found("accuracy", "grpo_dr").value == 0  # So it has nothing to keep.


def test_plans_close_most_of_the_gap(found):
    gap = found("kept", "grpo", SOLVABLE, over="sft")
    left = found("kept", "grpo", SOLVABLE, over=PLANS)
    assert left.low < 0 < left.high and left.value < gap.value / 3
    assert found("accuracy", PLANS, "rule_change").value < 10


def test_plans_win_back_what_the_warm_start_taught(study, found):
    names = "synonym_rewriting", "identity_erasure", "semantic_trap"
    for shift in (*names, "schema_change", "tool_redirection", "value_redirection"):
        assert found("kept", PLANS, shift).value > 75
        assert found("accuracy", PLANS, shift, over="sft").low > 15
    seen = study.only(PLANS).manifest["seen"]
    leads = {s: found("accuracy", PLANS, s, over="sft").value for s in POOLS[SOLVABLE]}
    met, new = ([leads[s] for s in leads if seen[s] == at] for at in ("warm start", "never"))
    assert 0 < fmean(new) < fmean(met) / 3
    assert seen["semantic_trap"] == "never" and leads["semantic_trap"] > sum(new) / 2


def test_the_same_holds_on_the_tasks_that_all_three_solve(study):
    records = study.only("sft", PLANS, "grpo").records
    missed = {r["task"] for r in records if r["shift"] == "closed" and not r["correct"]}
    common = Measured([record for record in records if record["task"] not in missed])
    for arm in (PLANS, "grpo"):
        lead = common("accuracy", arm, SOLVABLE) - common("accuracy", "sft", SOLVABLE)
        assert lead.estimate.low > 15


def test_it_writes_the_new_division_and_gets_the_quotient_wrong(study):
    def only_the_quotient_is_wrong(record):
        written = re.findall(r"([\d.]+) / ([\d.]+) = (\d+)", record["messages"][-1]["content"])
        quotients = [(round(float(a) / float(b)), int(said)) for a, b, said in written]
        set_up_rightly = all(true in record["expected"] for true, _ in quotients)
        return set_up_rightly and any(true != said for true, said in quotients)

    own = [record for record in study.only(PLANS).records if record["shift"] == "rule_change"]
    assert fmean(map(only_the_quotient_is_wrong, own)) > 0.8


def test_it_stops_at_a_fatal_error_and_seldom_finds_the_backup(compared, found, each_seed):
    for step in (*compared.evidence.steps(PLANS), None):
        assert found("refusals", PLANS, "fatal_error", step).value > 95
    assert found("refusals", PLANS, "fatal_error").value > 99.5
    assert max(each_seed("false refusals", PLANS, "error_return")) == 100
    for shift in UNEXPLAINED:
        least, middle, most = sorted(each_seed("accuracy", PLANS, shift))
        assert 0 == least < middle < 50 < most
        own = compared.study.only(PLANS).episodes.query("shift == @shift and touched and correct")
        assert own["met_failure"].all()
    lost = compared.causes(SOLVABLE)
    assert lost[PLANS].idxmax() == "refused wrongly" and lost[PLANS]["invented an answer"] == 0
    assert lost["grpo"]["refused wrongly"] > lost[PLANS]["refused wrongly"]


def test_the_race(compared, found):
    distance = compared.readings("kl", {"": ["closed"]}).groupby("arm")["value"]
    assert distance.max()[PLANS] < 1.25 * distance.max()["grpo"]
    assert distance.min()["sft"] > 10 * distance.max()[[PLANS, "grpo"]].max()
    assert distance.last()["paft"] == pytest.approx(distance.last()["sft"], rel=0.1)
    tracked = "the tracked shifts"
    lead = found("kept", PLANS, tracked, over="grpo")
    assert lead.low < 0 < lead.high
    assert found("accuracy", PLANS, over="grpo").low > 20
    assert 1.7 < found("kept", "paft", tracked).value / found("kept", "sft", tracked).value < 2


def test_against_paft(found):
    wins = {s for s in POOLS[SOLVABLE] if found("accuracy", "paft", s, over=PLANS).low > 0}
    assert wins == {"trace_simplification"}
    for pool in ("the perturbations", "the noises"):
        lead = found("accuracy", PLANS, pool, over="paft")
        assert lead.low < 0 < lead.high
