import errno
import json
import shutil
from collections import Counter

import pandas as pd
import pytest
from filelock import FileLock
from safetensors.numpy import load_file, save_file

from openagent_lib import InputError
from openagent_lib.evaluation import selection, store
from openagent_lib.evaluation.selection import fingerprint
from openagent_lib.evaluation.verify import Findings, verify
from openagent_lib.files import DATA
from openagent_lib.models.cards import resolve_weights
from openagent_lib.sandbox import poi
from openagent_lib.study.profiles import with_todays_defaults
from openagent_lib.study.progress import Progress
from openagent_lib.study.results import Results
from openagent_lib.study.run import Run

ADAPTER = "weights/adapter_model.safetensors"
DISK_FULL = OSError(errno.ENOSPC, "No space left on device")


def contents(run):
    files = [store.PACKED_EPISODES, store.CURVE, ADAPTER]
    return [(run.folder / name).read_bytes() for name in files]


def watch(monkeypatch, stop_at=None):
    """Lists a run's progress reports, and fills the disk at one of them."""
    seen = []

    def note(self, stage, done, total):
        seen.append((stage, done))
        if (stage, done) == stop_at:
            raise DISK_FULL

    monkeypatch.setattr(Progress, "note", note)
    return seen


def test_a_run_stopped_at_every_stage_ends_like_one_never_stopped(
    tiny_profile, tmp_path, monkeypatch
):
    profile = tiny_profile()
    calm = Run(profile, "sft", 0, tmp_path / "calm")
    calm.evaluate()

    def again():
        return Run(profile, "sft", 0, tmp_path / "stopped")

    def stopped():
        with pytest.raises(OSError, match="No space"):
            again().evaluate()
        assert not again().is_finished()
        assert store.result_folders(tmp_path / "stopped") == []

    watch(monkeypatch, ("SFT", 3))
    stopped()
    torn = again().work / "checkpoints/checkpoint-4"
    torn.mkdir()
    (torn / "optimizer.pt").write_bytes(b"half")

    seen = watch(monkeypatch, ("evaluating", 3))
    stopped()
    assert seen[0] == ("SFT", 3)
    with (again().work / "journal.jsonl").open("a") as journal:
        journal.write('{"format": 1, "shi')

    def no_room(records):
        raise DISK_FULL

    with monkeypatch.context() as patch:
        seen = watch(patch)
        patch.setattr(store, "packed", no_room)
        stopped()
    assert seen[0] == ("evaluating", 3)

    again().evaluate()
    assert contents(again()) == contents(calm)
    assert not again().work.exists()
    assert verify(calm.folder) == Findings(8)


def test_a_finished_run_is_skipped_and_says_how_it_was_made(tiny_profile, tmp_path, monkeypatch):
    first = Run(tiny_profile(), "base", 0, tmp_path).evaluate()
    seen = watch(monkeypatch)
    run = Run(tiny_profile(seeds=[0, 5], batch_size=2), "base", 0, tmp_path)
    assert (run.evaluate(), seen) == (first, [])
    manifest = json.loads((run.folder / "run.json").read_text())
    assert manifest.keys() >= {
        "format", "settings", "commit", "fingerprint", "precision", "packages", "hardware",
        "wall_seconds",
    }  # fmt: skip


def test_other_settings_are_neither_reused_nor_overwritten(tiny_profile, tmp_path):
    Run(tiny_profile(), "base", 0, tmp_path).evaluate()
    with pytest.raises(InputError, match="max_new_tokens was 3, is now 4"):
        Run(tiny_profile(max_new_tokens=4), "base", 0, tmp_path).evaluate()
    Run(tiny_profile(sft={"tasks": 1}), "sft", 0, tmp_path).train()
    with pytest.raises(InputError, match="tasks was 1, is now 2"):
        Run(tiny_profile(sft={"tasks": 2}), "sft", 0, tmp_path).evaluate()


def test_another_sandbox_is_noticed(tiny_profile, tmp_path, monkeypatch):
    from openagent_lib.sandbox import world

    profile = tiny_profile()
    Run(profile, "base", 0, tmp_path).evaluate()
    monkeypatch.setitem(poi._GLOSSED, "tel", "telephone")
    monkeypatch.setattr(world, "_tasks", world._tasks.__wrapped__)
    monkeypatch.setattr(selection, "fingerprint", fingerprint.__wrapped__)
    with pytest.raises(InputError, match="fingerprint was"):
        Run(profile, "base", 0, tmp_path).is_finished()


def test_two_processes_do_not_share_a_run(tiny_profile, tmp_path):
    run = Run(tiny_profile(), "base", 0, tmp_path)
    with FileLock(run.folder.with_name(".seed-0.lock")), pytest.raises(InputError, match="Another"):
        run.evaluate()


def test_weights_know_what_they_stand_on(tiny_profile, tiny_folder, tmp_path):
    first = Run(tiny_profile(sft={"tasks": 2}), "sft", 0, tmp_path / "first")
    first.evaluate()
    below = first.folder / "weights"
    second = Run(tiny_profile(sft={"tasks": 2}, warm_start=str(below)), "sft", 0, tmp_path / "next")
    second.evaluate()
    above = second.folder / "weights"
    assert resolve_weights(None, above)[:2] == (str(tiny_folder), [below, above])
    shutil.copy(above / "adapter_model.safetensors", below)
    with pytest.raises(InputError, match="another version"):
        resolve_weights(None, above)


def test_a_full_fine_tune_trains_the_weights_below_a_warm_start(tiny_profile, tmp_path):
    first = Run(tiny_profile(sft={"tasks": 2}), "sft", 0, tmp_path / "first")
    first.train()
    warm_start = str(first.work / "trained/weights")
    profile = tiny_profile(sft={"tasks": 2, "lora_rank": None}, warm_start=warm_start)
    run = Run(profile, "sft", 0, tmp_path / "next")
    run.train()
    assert (pd.read_csv(run.work / "trained/training.csv")["grad_norm"] > 0).all()


def test_an_earlier_step_is_evaluated_with_its_own_weights(tiny_profile, tmp_path):
    stage = {"tasks": 4, "episodes_per_row": 1, "learning_rate": 0.1}
    run = Run(tiny_profile(arms={"sft": {"sft": stage, "evaluate_at": [2]}}), "sft", 0, tmp_path)
    final = run.evaluate()
    assert store.read_episodes(run.folder / "step-2") != final
    assert verify(run.folder) == Findings(16)
    (run.folder / "step-2" / store.PACKED_EPISODES).write_bytes(store.packed(final[1:]))
    assert "step-2 closed" in verify(run.folder).differences[0]


def test_an_arm_may_play_more_shifts_at_the_end_and_fewer_on_the_way(tiny_profile, tmp_path):
    arm = {
        "sft": {"tasks": 4, "episodes_per_row": 1, "learning_rate": 0.1},
        "evaluate_at": [2],
        "earlier_sample": {"tasks": 3, "shifts": ["format_shift"], "touched_per_shift": 1},
        "more_shifts": {"shifts": ["typos", "identity_erasure"], "touched_per_shift": 3},
    }
    run = Run(tiny_profile(arms={"sft": arm}, probes=True), "sft", 0, tmp_path)
    final, earlier = run.evaluate(), store.read_episodes(run.folder / "step-2")
    assert Counter(r["shift"] for r in final) == {"closed": 6, "identity_erasure": 2, "typos": 3}
    assert Counter(r["shift"] for r in earlier) == {"closed": 3, "format_shift": 1}
    assert verify(run.folder) == Findings(15)
    assert store.read_manifest(run.folder)["seen"]["typos"] == "never"
    readings = [pd.read_csv(run.folder / at / store.PROBES) for at in (".", "step-2")]
    assert [(each["kl"] > 0).sum() for each in readings] == [6, 3]


def test_a_run_from_before_a_setting_existed_is_still_used(tiny_profile, tmp_path):
    old, new = (Run(tiny_profile(), "base", seed, tmp_path) for seed in (0, 1))
    old.evaluate()
    new.evaluate()
    manifest = store.read_manifest(old.folder)
    del manifest["settings"]["recompute"]
    (old.folder / "run.json").write_text(json.dumps(manifest))
    assert old.is_finished()
    assert len(Results.load(tmp_path).runs) == 2


def test_a_released_grpo_run_is_known_to_have_paid_for_false_refusals():
    folder = DATA / "runs/cpu/grpo/seed-0"
    stored = store.read_manifest(folder)
    stored["settings"]["arm"]["grpo"].pop("reward", None)
    stage = with_todays_defaults(stored, folder)["settings"]["arm"]["grpo"]
    assert stage["reward"] == {"success": 0.8, "format": 0.2, "false_refusal": 0.2}


def test_a_full_fine_tune_is_saved_as_a_whole_model(tiny_profile, tiny_folder, tmp_path):
    run = Run(tiny_profile(sft={"tasks": 2, "lora_rank": None}), "sft", 0, tmp_path)
    assert len(run.evaluate()) == 8
    trained, original = (f / "model.safetensors" for f in (run.folder / "weights", tiny_folder))
    assert trained.read_bytes() != original.read_bytes()


def test_runs_that_do_not_belong_together_are_not_pooled(tiny_profile, tmp_path):
    Run(tiny_profile(), "base", 0, tmp_path).evaluate()
    assert list(Results.load(tmp_path).summary["shift"]) == ["closed", "identity_erasure"]
    Run(tiny_profile(max_new_tokens=4), "base", 1, tmp_path).evaluate()
    with pytest.raises(InputError, match="cannot be compared: max_new_tokens"):
        Results.load(tmp_path)


@pytest.mark.parametrize("seed", ["[3, 4]", "3", -1, True])
def test_a_notebook_parameter_of_the_wrong_type_is_refused(tiny_profile, tmp_path, seed):
    with pytest.raises(InputError, match="one whole number"):
        Run(tiny_profile(), "base", seed, tmp_path)


def test_a_misspelt_model_does_not_block_the_corrected_run(tiny_profile, tmp_path):
    with pytest.raises(InputError, match="Cannot load the model"):
        Run(tiny_profile(model="./no/such/folder"), "base", 0, tmp_path).evaluate()
    assert len(Run(tiny_profile(), "base", 0, tmp_path).evaluate()) == 8


def test_an_arm_starts_from_anothers_adapter(tiny_profile, tmp_path):
    stage = {"tasks": 2, "episodes_per_row": 1, "learning_rate": 0.01, "lora_rank": 4}
    arms = {
        "first": {"sft": stage | {"waft": {}}},
        "played": {"start_from": "tiny/first"},
        "longer": {"start_from": "tiny/first", "sft": stage | {"learning_rate": 1e-9}},
        "wider": {"start_from": "tiny/first", "sft": stage | {"lora_rank": 8}},
    }
    runs = {arm: Run(tiny_profile(arms=arms), arm, 0, tmp_path / "out") for arm in arms}
    with pytest.raises(InputError, match="starts from the weights of tiny/first, seed 0"):
        runs["played"].evaluate()

    assert runs["first"].evaluate() == runs["played"].evaluate()
    runs["longer"].evaluate()
    before, after = (load_file(runs[arm].folder / ADAPTER) for arm in ("first", "longer"))
    assert all(abs(before[name] - after[name]).max() < 1e-4 for name in before)
    assert store.read_manifest(runs["longer"].folder)["seen"] == {"identity_erasure": "training"}
    with pytest.raises(InputError, match="set `lora_rank` to that adapter's"):
        runs["wider"].train()

    assert runs["played"].is_finished()
    save_file({name: 2 * weight for name, weight in before.items()}, runs["first"].folder / ADAPTER)
    with pytest.raises(InputError, match="starting_weights was"):
        runs["played"].is_finished()
