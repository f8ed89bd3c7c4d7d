"""The manual's papermill commands, as they stand on the page."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from openagent_lib import InputError
from openagent_lib.files import PROJECT
from openagent_lib.study.papermill_runs import execute
from openagent_lib.study.results import RECORDED


def test_a_run_a_sweep_a_chapter_and_a_readers_own_arm(tiny_profile, tmp_path):
    mine = {"sft": {"tasks": 3, "episodes_per_row": 1, "learning_rate": 0.01}}
    profile = tiny_profile(arms={"base": {}, "mine": mine})
    choice, *commands = re.findall(
        r"```sh\n(.*?)```", (PROJECT / "book/batch.md").read_text(), re.S
    )
    script = "\n".join([choice, f"profile='{profile}' arms=mine seeds=1", *commands])
    (tmp_path / "notebooks").symlink_to(PROJECT / "notebooks")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ran = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True,
    )  # fmt: skip
    assert ran.returncode == 0, ran.stderr[-3000:]

    out = tmp_path / "results/batch"
    drawn = pd.read_csv(out / "figures/your_arm.csv")
    assert drawn[["arm", "shift"]].to_numpy().tolist() == [
        ["base", "identity_erasure"],
        ["mine", "identity_erasure"],
    ]
    assert "mine − base" in json.dumps(
        json.loads((out / "your_arm.ipynb").read_bytes()), ensure_ascii=False
    )
    assert (out / "figures/accuracy.png").exists()
    run = (out / "mine-1.ipynb").read_text()
    assert run.count('"image/png": "') == 2  # The loss curve, and the run's figure.
    assert "mine seed 1, " in run  # A bar.


def test_an_unknown_arm_is_named_with_the_choices():
    parameters = {"results": str(RECORDED["quick"]), "arms": "base,stf"}
    with pytest.raises(InputError, match=r"Unknown arm 'stf'.*Choose from"):
        execute(PROJECT / "notebooks/your_arm.ipynb", None, parameters)
