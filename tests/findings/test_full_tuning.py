"""What the book says of SFT on all weights is true of its recorded run."""

import pytest

from openagent_lib.claims.evidence import POOLS

FULL = "sft_full"
SOLVABLE = "the solvable shifts"


def test_what_differs_from_sft(study, differing):
    lora, full = (study.only(arm).manifest for arm in ("sft", FULL))
    assert lora["lessons"] == full["lessons"]
    assert (lora["precision"], full["precision"]) == ("bf16", "fp32")
    lora, full = (run["settings"]["arm"]["sft"] for run in (lora, full))
    assert differing("sft", "sft", FULL) == {"lora_rank", "learning_rate", "checkpoint_every"}
    assert full["learning_rate"] == pytest.approx(lora["learning_rate"] / 10)


def test_the_adapter_protects_little(study, compared, found):
    assert found("accuracy", FULL).low > 90
    assert all(found("kept", arm, SOLVABLE).value < 50 for arm in ("sft", FULL))
    lead = found("accuracy", "sft", SOLVABLE, over=FULL)
    assert lead.low < 0 and 2 < lead.value < 8
    distance = compared.readings("kl", {"": ["closed"]}).groupby("arm")["value"].last()
    assert distance[FULL] == pytest.approx(distance["sft"], rel=0.05)
    assert not any(record["outcome"] == "refused" for record in study.only(FULL).records)


def test_they_break_in_different_places(found):
    leads = {shift: found("accuracy", "sft", shift, over=FULL) for shift in POOLS[SOLVABLE]}
    lora_wins = {shift for shift, lead in leads.items() if lead.low > 0}
    full_wins = {shift for shift, lead in leads.items() if lead.high < 0}
    assert found("accuracy", "sft", "new names", over=FULL).low > 0
    others = {"value_redirection", "logic_inversion", "domain_shift"}
    assert lora_wins - set(POOLS["new names"]) == others
    assert full_wins == {"instruction_blurring", "information_redundancy"}


def test_the_verdicts_that_it_changes(study):
    claims = study.scoreboard.claims
    changed = claims.dropna(subset="verdict_sft_full").query("verdict != verdict_sft_full")
    assert changed.set_index("claim")["verdict_sft_full"].to_dict() == {
        "C1": "inconclusive",
        "C4": "holds",
    }
