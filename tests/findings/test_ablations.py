"""What the book says of EFP alone is true of its recorded run."""

EFP = "paft_efp"


def test_efp_alone_solves_about_as_much_as_the_whole(found):
    lead = found("accuracy", EFP, "the solvable shifts", over="paft")
    assert -5 < lead.low < 0 < lead.high < 5
    assert found("accuracy", EFP, over="sft").value >= 0
    for shift in ("tool_redirection", "semantic_trap"):
        assert found("accuracy", EFP, shift, over="paft").low > 0


def test_what_it_lacks(study, compared, found):
    assert found("accuracy", EFP, "identity_erasure", over="sft").value <= 0
    assert found("accuracy", EFP, "identity_erasure", over="paft").high < -30
    assert found("accuracy", EFP, "logic_inversion", over="paft").high < 0
    assert not any(record["outcome"] == "refused" for record in study.only(EFP).records)
    assert compared.causes("fatal_error")[EFP]["repeated the failing call"] > 50
