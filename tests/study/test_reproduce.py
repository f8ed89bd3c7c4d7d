"""The order in which the runner makes runs, and what it tells its user."""

import shutil
import time

import pytest

from openagent_lib.errors import Failure
from openagent_lib.evaluation import store
from openagent_lib.study import reproduce
from openagent_lib.study.results import RECORDED


@pytest.mark.parametrize(("arm", "warns"), [("grpo_dr", True), ("grpo", False), ("sft", False)])
def test_a_collapsed_grpo_run_is_pointed_out(arm, warns, tmp_path, monkeypatch, capsys):
    runs = reproduce.planned_runs("cpu", tmp_path, arm, 0)

    def as_recorded(*_):
        recorded = RECORDED["cpu"] / arm / "seed-0"
        shutil.copytree(recorded, runs[0].folder, ignore=shutil.ignore_patterns(store.WEIGHTS))

    monkeypatch.setattr(reproduce, "execute", as_recorded)
    reproduce.make_runs(runs, "cpu", tmp_path)
    said = capsys.readouterr().out
    assert "saved in" in said
    assert ("nothing to learn from" in said) == warns
    assert ("in 42 of 56 GRPO updates" in said) == warns


def test_side_by_side_a_run_waits_for_the_weights_that_it_starts_from(tmp_path, monkeypatch):
    ended, met_their_start = [], []

    def call(command, env):
        arm, seed = (command[command.index(flag) + 1] for flag in ("--arm", "--seed"))
        if arm == "sft_brief":
            time.sleep(0.1)
        else:
            met_their_start.append(("sft_brief", seed) in ended)
        ended.append((arm, seed))
        return int((arm, seed) == ("sft_brief", "1"))

    monkeypatch.setattr(reproduce.subprocess, "call", call)
    runs = reproduce.planned_runs("race", tmp_path, None, None)
    failed = (
        "sft_brief seed 1, sft_continued seed 1, grpo_after_sft seed 1, noisy_after_sft seed 1, "
        "dr_after_sft seed 1, cipr_after_sft seed 1."
    )
    with pytest.raises(Failure, match=f"did not finish: {failed}"):
        reproduce.make_runs_side_by_side(runs, "race", tmp_path, jobs=9)
    assert met_their_start == [True] * 12
