"""What the chapters show, against counts made from the episodes."""

from shutil import copytree
from statistics import fmean

import pandas as pd
import pytest

from openagent_lib import InputError, book
from openagent_lib.analysis.table import went_well
from openagent_lib.study.results import Results
from openagent_lib.study.run import Run


@pytest.fixture(scope="module")
def quick():
    return Results.load()


@pytest.fixture(scope="module")
def recorded():
    return Results.load(recorded="cpu")


@pytest.fixture
def captions(monkeypatch):
    shown = []
    monkeypatch.setattr(
        "openagent_lib.book.figures.display", lambda *parts: shown.append(parts[-1].data)
    )
    return shown


def played(study, arm, shift):
    return [r for r in study.only(arm).records if r["shift"] == shift and r["touched"]]


def rate(study, arm, shift):
    return 100 * fmean(map(went_well, played(study, arm, shift)))


def test_a_program_that_names_no_runs_gets_the_quick_ones(quick):
    assert quick.manifest["profile"] == "quick"
    with pytest.raises(InputError, match="reproduce --profile colab"):
        Results.load(profile="colab")
    with pytest.raises(InputError, match="Choose from: cpu, race, quick"):
        Results.load(recorded="colab")


def test_only_the_recorded_study_borrows_the_race(quick, recorded, tmp_path):
    assert recorded.race.stand_ins("base", "grpo", "sft") == ["sft_brief", "grpo_after_sft", "sft"]
    copytree(next(iter(recorded.only("grpo_noisy").runs)), tmp_path / "seed-0")
    for own in (quick, Results.load(tmp_path, recorded="cpu")):
        assert own.race is own
        assert own.stand_ins("base", "grpo") == ["base", "grpo"]


def test_a_missing_arm_or_shift_is_named_with_its_cure(quick):
    scope = book.scope(quick, ["sft", "sft_cipr"], ["fatal_error", "rule_change"]).data
    assert "--profile cpu --arm sft_cipr" in scope
    assert "Not played: `rule_change`." in scope
    assert "cannot compare" in book.closed_gain(quick, "sft_cipr").data
    for table in (
        book.lead_table(quick, {"": ("accuracy", "closed")}, ("sft_cipr", "sft")),
        book.recovery_table(quick, "rule_change"),
    ):
        assert "these results lack" in book.as_table(table).data


def test_the_scope_gives_each_arm_its_own_number_of_seeds(quick):
    runs = {
        folder.with_name(f"seed-{seed}"): run | {"seed": seed}
        for folder, run in quick.runs.items()
        for seed in range({"sft": 3, "grpo": 2}.get(run["arm"], 1))
    }
    arms = ["base", "sft", "grpo", "paft"]
    assert "Each arm was trained only once" in book.scope(quick, arms).data
    assert (
        "We pool 3 training seeds of `sft`. We pool 2 training seeds of `grpo`. "
        "Each other arm was trained only once, so its results are provisional."
    ) in book.scope(Results(runs), arms).data


def test_only_the_runs_that_a_chapter_describes_go_without_a_warning():
    def warned(**which):
        return "describes the book's" in book.scope(Results.load(**which), ["sft"]).data

    assert not warned(recorded="cpu")
    assert warned(profile="quick", recorded="cpu")
    assert warned(profile="cpu", recorded="quick")


def test_a_pool_weighs_its_shifts_alike_whatever_their_sizes(quick):
    study, both = quick.only("sft", "absent"), ["closed", "semantic_trap"]
    tests = {"pooled": ("accuracy", both), "unplayed": ("accuracy", "typos")}
    (row,) = book.score_table(study, tests).to_dict("records")
    wanted = fmean(rate(quick, "sft", shift) for shift in both)
    assert (row["n"], row["value"]) == (64 + 24, pytest.approx(wanted))
    assert book.failure_table(study, both)["sft"].sum() == pytest.approx(100 - wanted)


def test_part_of_a_pool_is_not_passed_off_as_the_whole(quick):
    assert quick.pool("tier 2") == ["error_return", "tool_redirection"]
    assert book.failure_table(quick, "the solvable shifts").empty
    assert book.score_table(quick, {"": ("accuracy", "the solvable shifts")}).empty


def test_what_is_kept_is_a_share_of_the_same_tasks(quick):
    own = quick.only("sft").episodes
    shifted = own[own["shift"] == "semantic_trap"]
    closed = own[own["shift"] == "closed"].set_index("task")["correct"][shifted["task"]]
    kept = quick.measure("kept", "sft", "semantic_trap")
    assert kept.value == pytest.approx(100 * shifted["correct"].sum() / closed.sum())


def test_a_lead_is_the_mean_difference_and_the_claims_own(quick):
    shifts = ["closed", "logic_inversion"]
    lead = quick.measure("accuracy", "paft", shifts, over="sft")
    wanted = fmean(rate(quick, "paft", s) - rate(quick, "sft", s) for s in shifts)
    assert lead.low < lead.value == pytest.approx(wanted)
    paft, sft = (quick.evidence("accuracy", arm, shifts) for arm in ("paft", "sft"))
    assert lead == (paft - sft).estimate
    tests = {"both": ("accuracy", shifts), "unplayed": ("accuracy", "typos")}
    table = book.lead_table(quick, tests, ("paft", "sft"), ("absent", "sft"))
    assert table.to_dict() == {"paft − sft": {"both": f"{lead:+.0f}"}}


def test_each_seed_gets_its_own_row(quick):
    runs = {
        folder: run | {"arm": "sft", "seed": 7} if run["arm"] == "paft" else run
        for folder, run in quick.runs.items()
    }
    tests = {"closed": ("accuracy", "closed"), "unplayed": ("accuracy", "typos")}
    first, second = (f"{rate(quick, arm, 'closed'):.0f}" for arm in ("sft", "paft"))
    assert first != second
    table = book.seed_table(Results(runs), tests)
    assert table.to_dict() == {"closed": {("sft", 0): first, ("sft", 7): second}}
    assert book.seed_table(quick, tests).empty


def test_a_recovery_is_told_from_a_task_solved_without_the_failure(recorded):
    after, without = [], []
    for record in played(recorded, "paft", "tool_redirection"):
        failed = "failed" in [message.get("status") for message in record["messages"]]
        (after if failed else without).append(record["correct"])
    counts = [f"{sum(each)} of {len(each)}" for each in (after, without)]
    table = book.recovery_table(recorded.only("absent", "paft"), "tool_redirection")
    assert table.to_numpy().tolist() == [["paft", *counts]]


def test_the_overview_gives_the_share_that_went_well(quick, tmp_path):
    assert "<a " not in book.overview(quick, None).data
    assert 'episodes-sft.html#fatal_error"' in book.overview(quick, str(tmp_path)).data
    rates = pd.read_csv(tmp_path / "overview.csv", index_col="shift")
    assert rates.size == len(quick.summary)
    for (shift, arm), found in rates.stack().items():
        assert found == pytest.approx(rate(quick, arm, shift))


def test_a_figure_that_cannot_be_drawn_says_why(quick, tmp_path, captions):
    study = quick.only("sft", "sft_cipr")
    rows = book.score_table(study, {"": ("accuracy", "closed")}, along=True)
    book.show_ranking(rows, "CIPR.", "cipr", tmp_path, needs=["sft_cipr"])
    book.show_shifts(study, ["semantic_trap"], "fall", tmp_path, needs=["sft_cipr"])
    book.show_paths(rows, "Along.", "along", tmp_path, y_label="")
    assert ["lack `sft_cipr`." in caption for caption in captions] == [True, True, False]
    assert "earlier checkpoints" in captions[2]
    assert not list(tmp_path.iterdir())
    book.show_ranking(rows, "SFT.", "sft", tmp_path, needs=["sft"])
    assert {path.name for path in tmp_path.iterdir()} == {"sft.png", "sft.svg", "sft.csv"}


def test_a_caption_counts_the_clear_losses(recorded, captions):
    for shifts in (["semantic_trap", "null_return", "backup_control"], ["null_return"], ["closed"]):
        book.show_shifts(recorded.only("base", "sft"), shifts, "accuracy", None)
    assert [caption.split("**")[1] for caption in captions] == [
        "Of 2 shifts, none hurt `base` and 2 hurt `sft`.",
        "The shift hurts `sft`.",
        "Accuracy, closed and shifted.",
    ]


def test_each_checkpoint_gets_its_own_reading(tiny_profile, tmp_path):
    arm = {"sft": {"tasks": 4, "episodes_per_row": 1, "learning_rate": 0.1}, "evaluate_at": [1]}
    run = Run(tiny_profile(arms={"sft": arm}, probes=True), "sft", 0, tmp_path)
    run.evaluate()
    study = Results.load(tmp_path)
    found = book.probe_table(study, "kl", {"": "closed"})
    sums = [pd.read_csv(run.folder / at / "probes.csv") for at in ("step-1", ".")]
    assert list(found["value"]) == pytest.approx([s["kl"].sum() / s["tokens"].sum() for s in sums])
    assert list(found["progress"]) == [25, 100]
    assert book.probe_table(study, "old", {"": "identity_erasure"}).empty
    assert list(book.score_table(study, {"": ("accuracy", "closed")}, along=True)["step"]) == [1, 4]
