import pandas as pd
import pytest

from openagent_lib import InputError
from openagent_lib.evaluation.verify import Findings, verify
from openagent_lib.sandbox import Sandbox
from openagent_lib.settings import validated
from openagent_lib.study.arms import Arm
from openagent_lib.study.exposure import kinds_seen
from openagent_lib.study.profiles import load_profile
from openagent_lib.study.run import Run
from openagent_lib.training.data import demonstrations, group, sample_digest

ARMS = load_profile("pilot").arms
SFT = {"tasks": 3, "episodes_per_row": 1, "learning_rate": 0.01}
GRPO = {"steps": 1, "learning_rate": 0.01, "group_size": 4}


@pytest.fixture(scope="module")
def tasks():
    return Sandbox().scenarios("train")[:60]


def test_only_a_penalty_and_its_control_train_on_the_same_data(tasks):
    digests = {name: sample_digest(tasks, arm.stages, 0) for name, arm in ARMS.items()}
    for arm, twin in (("sft_cipr", "sft_dr"), ("grpo_cipr", "grpo_dr"), ("sft_full", "sft")):
        assert digests.pop(arm) == digests[twin]
    digests.pop("grpo_noisy_all")  # The digest looks at the noisy half of a group alone.
    assert len(set(digests.values())) == len(digests)


def test_the_three_forms_of_demonstration_differ_in_remarks_alone(tasks):
    def actions(arm):
        conversations = demonstrations(tasks, ARMS[arm].sft, 0).conversations
        return [m.action for c in conversations for m in c.messages if m.action]

    for forms in zip(*map(actions, ("sft", "sft_reasoned", "sft_reworded")), strict=True):
        bare, reasoned, reworded = forms
        assert len({repr((action.calls, action.text)) for action in forms}) == 1
        assert (bare.remark, reasoned.remark[:5]) == ("", "Have ")
        assert reworded.remark
        assert {"Have", "Want", "from"}.isdisjoint(reworded.remark.split())


def test_paft_grpo_meets_clean_perturbed_and_unsolvable_tasks(tasks):
    met = [group(n, tasks, ARMS["paft_grpo"].grpo, 0).scenarios[0] for n in range(120)]
    kinds = {(s.condition.shift == "closed", s.expected is None) for s in met}
    assert kinds == {(True, False), (False, False), (False, True)}


def test_each_arm_knows_the_kinds_it_trained_on():
    def trained(arm):
        seen = kinds_seen(["fatal_error", "latency_decoy_tag", "tool_failure"], [ARMS[arm]], None)
        return [shift for shift in seen if seen[shift] == "training"]

    assert [trained(arm) for arm in ("paft_efp", "paft", "sft_dr", "grpo_noisy")] == [
        [], ["fatal_error"], ["latency_decoy_tag"], ["tool_failure"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ({"sft": SFT | {"paft": {"alpha": 1.2}}}, "sft.paft.alpha"),
        ({"sft": SFT | {"paft": {"parts": "[efp]"}}}, "sft.paft.parts"),
        ({"grpo": GRPO | {"mix": {"shifts": ["domain_shift"]}}}, "shift to train on"),
        ({"grpo": GRPO | {"group_size": 2, "noise": {}}}, "at least 4"),
        ({"grpo": GRPO | {"episodes_per_row": 3}}, "must divide"),
        ({"sft": SFT, "evaluate_at": [3]}, "before the last, which is 3"),
        ({"sft": SFT, "grpo": GRPO | {"lora_rank": 4}}, "one lora_rank"),
    ],
)
def test_bad_settings_name_their_cause(arm, cause):
    with pytest.raises(InputError, match=cause):
        validated(arm, Arm, "The arm")


def test_two_stages_train_one_adapter_and_go_on_after_a_stop(tiny_profile, tmp_path, monkeypatch):
    shifts = ["cost_decoy_tag+uninformative_names", "tool_misleading"]
    profile = tiny_profile(
        arms={"both": {"sft": SFT | {"paft": {}}, "grpo": GRPO}},
        evaluation={"tasks": 6, "shifts": shifts, "touched_per_shift": 2},
    )
    run = Run(profile, "both", 0, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("openagent_lib.training.grpo.rollout", lambda *a, **k: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run.train()
    run.evaluate()
    steps = [list(pd.read_csv(run.folder / name)["step"]) for name in ("training.csv", "grpo.csv")]
    assert steps == [[1, 2, 3], [1]]
    assert verify(run.folder) == Findings(10)


def test_the_penalty_is_all_that_parts_sft_cipr_from_its_control(tiny_profile, tmp_path):
    def losses(weight):
        interfaces = {"relabel_weight": weight, "twin_weight": weight}
        stage = {"tasks": 3, "learning_rate": 1e-9, "interfaces": interfaces}
        run = Run(tiny_profile(sft=stage), "sft", 0, tmp_path / str(weight))
        run.train()
        return pd.read_csv(run.work / "trained/training.csv")

    with_it, without = losses(1e5), losses(0)
    added = with_it["loss"] - without["loss"]
    assert list(added) == pytest.approx(list(with_it["penalty"]), rel=1e-3, abs=1e-3)
    assert sorted(added > 0) == [False, True, True]  # The canonical row has none.
