"""What the README and the front page say of the recorded runs is true of them."""

import re

import pandas as pd
import pytest

from openagent_lib.book import score_table, show_shifts
from openagent_lib.files import PROJECT
from openagent_lib.study.results import Results

ARMS = "base", "sft", "sft_reasoned", "grpo", "paft"
SOLVABLE = "the solvable shifts"


@pytest.fixture(scope="module")
def study():
    return Results.load(recorded="cpu")


def text_of(page):
    return " ".join((PROJECT / page).read_text().split())


def test_the_readmes_table(study):
    rows = re.findall(r"\|((?: \d+ \|){6})", text_of("README.md"))
    measures = [
        ("accuracy", "closed"),
        ("accuracy", SOLVABLE),
        ("refusals", "fatal_error"),
        ("false refusals", "error_return"),
    ]
    for row, (metric, shift) in zip(rows, measures, strict=True):
        rates = [round(round(study.measure(metric, arm, shift).value, 6)) for arm in ARMS]
        count = score_table(study.only("base"), {"": (metric, shift)})["n"].item()
        assert list(map(int, re.findall(r"\d+", row))) == [count, *rates]


def test_paft_wins_back_a_third_of_what_sft_loses(study):
    lost = study.measure("accuracy", "sft").value - study.measure("accuracy", "sft", SOLVABLE).value
    assert "PAFT wins back a third of what SFT loses" in text_of("README.md")
    assert 0.28 < study.measure("accuracy", "paft", SOLVABLE, over="sft").value / lost < 0.39


def test_the_readmes_tally(study):
    counts = study.scoreboard.claims["verdict"].value_counts()
    said = "{} hold at this scale, {} fail, {} are inconclusive and {} cannot be tested here"
    verdicts = ["holds", "fails", "inconclusive", "not testable"]
    assert said.format(*counts[verdicts]) in text_of("README.md")


def test_the_readme_on_full_tuning(study):
    rates = (study.measure("accuracy", "sft_full", shift).value for shift in ("closed", SOLVABLE))
    assert "it solves {:.0f}%, and {:.0f}% after a shift".format(*rates) in text_of("README.md")


def test_the_readme_on_plans_in_other_words(study):
    shifted = study.measure("accuracy", "sft_reworded", SOLVABLE).value
    assert f"in other words, SFT solves {shifted:.0f}% after a shift" in text_of("README.md")


def test_the_readme_on_the_luck_of_training(study):
    shown = "parameter_drift", "tool_failure", "error_return"  # In the section that it links to.
    runs = (study.by_seed("accuracy", arm, shift) for arm in ARMS for shift in shown)
    widest = max(each.max() - each.min() for each in runs)
    assert f"can be [{widest:.0f} points apart]" in text_of("README.md")


def test_the_front_pages_findings(study):
    page = re.sub(r"[\[\]]", "", text_of("book/index.md"))
    for arm, said in {
        "sft": "solves {:.0f}% of the tasks in its own world, and {:.0f}% after a shift",
        "base": "the model solved {:.0f}% and {:.0f}%",
        "grpo": "It solves {:.0f}%, and {:.0f}% after a shift",
        "sft_reasoned": "sft_against_grpo.ipynb) solves {:.0f}%, and {:.0f}% after a shift",
        "paft": "paft.ipynb) solves {:.0f}%, and {:.0f}% after a shift",
    }.items():
        closed, shifted = (
            study.measure("accuracy", arm, shift).value for shift in ("closed", SOLVABLE)
        )
        assert said.format(closed, shifted) in page


def test_the_front_page_on_random_names(study):
    kept = study.measure("kept", "sft_dr", "new names").value
    assert f"keeps {kept:.0f}% of its accuracy under new names" in text_of("book/index.md")
    assert study.measure("kept", "sft_cipr", "new names", over="sft_dr").low < 0


def test_the_front_page_on_noise(study):
    noisy, plain = (study.by_seed("accuracy", arm, "the noises") for arm in ("grpo_noisy", "grpo"))
    said = (
        "solves {:.0f}% of noisy tasks. One run of plain GRPO solves {:.0f}%, and another {:.0f}%"
    )
    assert said.format(*noisy, min(plain), max(plain)) in text_of("book/index.md")


def test_the_front_pages_picture_was_drawn_from_them(study, tmp_path):
    three = study.only("sft", "sft_reasoned", "grpo")
    show_shifts(three, study.pool(SOLVABLE), "headline", str(tmp_path))
    drawn, shipped = (pd.read_csv(f / "headline.csv") for f in (tmp_path, PROJECT / "book/_static"))
    pd.testing.assert_frame_equal(drawn, shipped)
    seeds = drawn["arm"].map(lambda arm: len(study.only(arm).runs))
    tasks, page = drawn["touched_n"] // seeds, text_of("book/index.md")
    assert f"{tasks.min()} to {tasks.max()} tasks a row" in page
    assert f"under most of {drawn['shift'].nunique()} shifts" in page
    assert (drawn.query("arm == 'sft'")["touched_delta"] < -50).mean() > 0.5


def test_no_trained_agent_knows_when_to_stop(study):
    assert "each either seldom refuses or mostly gives up too soon" in text_of("README.md")
    for arm in set(study.arms) - {"base"}:
        seldom = study.measure("refusals", arm, "fatal_error").value < 20
        assert seldom or study.measure("false refusals", arm, "error_return").value > 50, arm
