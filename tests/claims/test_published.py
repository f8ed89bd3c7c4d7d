import pytest

from openagent_lib.claims.published import Published, paper_tables
from openagent_lib.claims.verdicts import on_the_paper, verdict


@pytest.fixture(scope="module")
def appendix():
    return Published(paper_tables().query("table != 1"))


@pytest.mark.parametrize(("arm", "solved"), [("base", 258), ("sft", 724), ("grpo", 804)])
def test_closed_accuracy_follows_from_the_ratios(appendix, arm, solved):
    assert appendix("accuracy", arm).estimate.value == pytest.approx(100 * solved / 880, abs=0.01)


def test_a_figure_is_the_mean_over_the_tools_at_the_last_step(appendix):
    found = [appendix("Δ", arm, "semantic_trap").estimate.value for arm in ("sft", "grpo")]
    assert found == pytest.approx([-39.5, -24.8], abs=0.05)


def test_every_accuracy_agrees_with_its_printed_ratio(appendix):
    tables = paper_tables().query("table > 1")
    wide = tables.pivot(index=["table", "tool", "arm", "step"], columns="metric")["value"]
    for (_, _, arm, step), row in wide.dropna(subset=["acc", "acc_ratio"]).iterrows():
        closed = appendix("accuracy", arm, step=step).estimate.value
        assert row["acc"] == pytest.approx(closed * row["acc_ratio"] / 100, abs=0.02)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [("C4", "holds"), ("C6", "fails"), ("C14", "not testable"), ("C16", "holds")],
)
def test_claims_are_tried_on_the_papers_own_numbers(claim, expected):
    assert verdict(on_the_paper()[claim]) == expected
