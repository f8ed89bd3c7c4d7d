"""What the README and the front page say of the recorded runs is true of them."""

import re

import pandas as pd
import pytest

from openagent_lib.book import check_numbers, score_table, show_headline
from openagent_lib.files import DATA, PROJECT
from openagent_lib.study.results import Results

ARMS = "base", "sft", "sft_reasoned", "grpo", "paft", "waft"
SOLVABLE = "the solvable shifts"


@pytest.fixture(scope="module")
def study():
    return Results.load(recorded="cpu")


@pytest.fixture(scope="module")
def unseen(study):
    seen = [study.only(arm).manifest["seen"] for arm in ARMS]
    return [shift for shift in seen[0] if all(each[shift] == "never" for each in seen)]


def text_of(page):
    return " ".join((PROJECT / page).read_text().split())


def test_the_readmes_table(study, unseen):
    rows = re.findall(r"\|((?: \d+ \|){7})", text_of("README.md"))
    measures = [
        ("accuracy", "closed"),
        ("accuracy", SOLVABLE),
        ("accuracy", unseen),
        ("refusals", "fatal_error"),
        ("refusals", "missing_condition"),
        ("false refusals", "error_return"),
        ("false refusals", SOLVABLE),
    ]
    assert f"under {len(unseen)} kinds of shift" in text_of("README.md")
    for row, (metric, shift) in zip(rows, measures, strict=True):
        rates = [round(round(study.measure(metric, arm, shift).value, 6)) for arm in ARMS]
        count = score_table(study.only("base"), {"": (metric, shift)})["n"].item()
        assert list(map(int, re.findall(r"\d+", row))) == [count, *rates]


def test_paft_wins_back_a_third_of_what_sft_loses(study):
    lost = study.measure("accuracy", "sft").value - study.measure("accuracy", "sft", SOLVABLE).value
    assert "wins back a third of what SFT loses" in text_of("README.md")
    assert 0.28 < study.measure("accuracy", "paft", SOLVABLE, over="sft").value / lost < 0.39


def test_the_readmes_tally(study):
    counts = study.scoreboard.claims["verdict"].value_counts()
    said = "{} hold at this scale, {} fail, {} are inconclusive and {} cannot be tested here"
    verdicts = ["holds", "fails", "inconclusive", "not testable"]
    assert said.format(*counts[verdicts]) in text_of("README.md")
    held = study.scoreboard.claims.query("verdict == 'holds' and verdict_race.notna()")
    assert list(held["verdict_race"]) == ["inconclusive"] * 2
    assert "The two that hold for SFT against GRPO are not confirmed" in text_of("README.md")


def test_the_readme_on_the_luck_of_training(study):
    shown = "parameter_drift", "tool_failure", "error_return"  # In the section that it links to.
    runs = (study.by_seed("accuracy", arm, shift) for arm in ARMS for shift in shown)
    widest = max(each.max() - each.min() for each in runs)
    assert f"can be [{widest:.0f} points apart]" in text_of("README.md")


def test_their_sentences(study, unseen):
    sealed = Results.load(DATA / "runs/sealed")
    sft, plans, paft, waft = (
        study.measure("accuracy", arm, SOLVABLE) for arm in ("sft", "sft_reasoned", "paft", "waft")
    )
    ours, theirs = (sealed.measure("accuracy", arm, SOLVABLE) for arm in ("waft", "paft"))
    control = sealed.measure("accuracy", "sft_reasoned_long", SOLVABLE)
    each = [round(sealed.measure("accuracy", "waft", s).value, 6) for s in sealed.pool(SOLVABLE)]
    opening = (
        "it solves 96% of its tasks. Change its world, say by renaming or breaking a tool, "
        "and on average it solves 39%"
    )
    for page, quote, *values in (
        ("README.md", opening, study.measure("accuracy", "sft"), sft),
        ("README.md", "WAFT solves 91% under the 17 shifts, and PAFT 49%", ours, len(each), theirs),
        ("README.md", "on as many tokens as WAFT, solves 61%", control),
        ("README.md", "it reaches that under 11", sum(rate >= 90 for rate in each)),
        ("book/index.md", opening, study.measure("accuracy", "sft"), sft),
        ("README.md", "it solves only 78%", sealed.measure("accuracy", "waft", "domain_shift")),
        ("book/index.md", "it solves 91% on a test that we set aside before tuning", ours),
        ("book/index.md", "and 96% on the easier one", waft),
        ("book/index.md", "the same training solves 69% after a shift", plans),
        ("book/index.md", "paft.ipynb), solves 58% after a shift", paft),
        ("book/index.md", "our repair solves 46%", study.measure("accuracy", "waft", unseen)),
    ):
        assert quote in text_of(page)
        check_numbers(quote, *values)
    assert study.measure("accuracy", "waft", unseen, over="sft_reasoned").includes_zero


def test_the_readme_on_the_race():
    race, arms = Results.load(recorded="race"), ("sft_continued", "grpo_after_sft")
    impossible = ["fatal_error", "missing_condition"]
    closed = [race.measure("accuracy", arm) for arm in arms]
    refused = [race.measure("refusals", arm, impossible) for arm in reversed(arms)]
    noisy = [race.measure("accuracy", arm, "the noises") for arm in (arms[1], "noisy_after_sft")]
    for quote, values in (
        *(("GRPO solves 37% of", [each]) for each in noisy),
        ("SFT with plans solves 90% of the closed tasks and GRPO 89%", closed),
        ("it refuses only 31% of the impossible tasks, where SFT refuses 91%", refused),
    ):
        assert quote in text_of("README.md")
        check_numbers(quote, *values)
    assert race.measure("accuracy", arms[1], SOLVABLE, over=arms[0]).includes_zero


def test_their_model_that_never_planned(study):
    bare = Results.load(DATA / "runs/bare").measure("accuracy", "bare_sft", SOLVABLE)
    plans = study.measure("accuracy", "sft_reasoned", SOLVABLE)
    for quote, value in (
        ("Keep the plans, and it solves 69% after a shift", plans),
        ("does about as well without them, at 70%", bare),
    ):
        assert quote in text_of("README.md")
        check_numbers(quote, value)
    assert "never planned does about as well without them" in text_of("book/index.md")
    assert abs(bare.value - plans.value) < 3


def test_their_transcript_is_from_two_recorded_episodes(study):
    broken, repaired = (
        record
        for record in study.only("sft", "waft", seed=0).records
        if (record["shift"], record["task"]) == ("error_return", "test-0-18")
    )
    assert (broken["correct"], repaired["correct"]) == (False, True)
    blocks = re.findall(r"```text\n(.*?)```", (PROJECT / "book/index.md").read_text(), re.DOTALL)
    for block, episodes in zip(blocks, ([broken, repaired], [broken], [repaired]), strict=True):
        for episode in episodes:
            said = "\n".join(m.get("raw", m["content"]) for m in episode["messages"]).splitlines()
            assert set(block.splitlines()) <= set(said)
        assert block.splitlines()[-1] in text_of("README.md")


def test_their_picture_was_drawn_from_the_recorded_runs(study, tmp_path):
    show_headline(study, "", str(tmp_path))
    drawn, shipped = (pd.read_csv(f / "headline.csv") for f in (tmp_path, PROJECT / "book/_static"))
    pd.testing.assert_frame_equal(drawn, shipped)
    described = f"our repair stays at {drawn[drawn['arm'] == 'waft']['value'].min():.0f}% or more"
    assert described in text_of("README.md")
    assert described in text_of("book/index.md")
