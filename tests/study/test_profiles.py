from collections import Counter

import pytest

from openagent_lib import InputError
from openagent_lib.evaluation.selection import Evaluation
from openagent_lib.sandbox import Sandbox
from openagent_lib.shifts import SHIFTS
from openagent_lib.study.profiles import PROFILES, Setup, load_profile
from openagent_lib.study.reproduce import planned_runs

QUICK = (PROFILES / "quick.yaml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "my profile.yml"
    path.write_bytes(QUICK.replace("\n", "\r\n").replace("1.5e-3", "15e-4").encode(encoding))
    assert load_profile(str(path)) == load_profile("quick")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("model: [", "line 1"),
        (QUICK.replace("lora_rank", "lora_rnak"), "arms.sft.sft.lora_rnak"),
        (QUICK.replace("tel_digits: 4", "tel_digits: 2"), "sandbox.sizes.tel_digits"),
        (QUICK.replace("  base:", "  ../base:"), "arms"),
        (QUICK.replace("- semantic_trap", "- own_slip"), "own_slip cannot run on the test split"),
        (QUICK.replace("format: 1", "format: 2"), "format"),
        (QUICK + "repeated: [sfft]", "arm to repeat"),
        (QUICK.replace("max_turns: 10", "main_shifts: [typos]"), "not among the shifts"),
        (QUICK.replace("max_turns: 10", "main_shifts: [fatal_error]"), "go together"),
        (QUICK + "    more_shifts: {shifts: [tpyos], touched_per_shift: 1}", "arm grpo.*tpyos"),
    ],
)
def test_a_bad_profile_is_named_with_the_place(tmp_path, text, cause):
    path = tmp_path / "bad.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=rf"(?s)bad\.yaml.*{cause}"):
        load_profile(str(path))


def test_a_small_evaluation_spreads_touched_tasks_over_the_target_tools():
    evaluation = Evaluation(shifts=("semantic_trap",), touched_per_shift=30)
    shifted = evaluation.scenarios(Sandbox())[880:]
    variants = [scenario.condition.variant for scenario in shifted]
    assert [variants.count(variant) for variant in set(variants)] == [10, 10, 10]
    assert all(scenario.condition.touched for scenario in shifted)
    assert 0.3 < shifted[0].condition.touched_share < 0.45


def test_the_cpu_profile_gives_every_shift_its_own_distinct_tasks():
    profile = load_profile("cpu")
    scenarios = profile.evaluation.scenarios(profile.sandbox)
    episodes = Counter(scenario.condition.shift for scenario in scenarios)
    assert episodes == Counter(shift for shift, _ in {s.key[::2] for s in scenarios})
    assert set(episodes) == set(SHIFTS)
    assert min(episodes.values()) == 60
    assert [episodes[shift] for shift in profile.evaluation.main_shifts] == [200] * 4


def test_only_the_repeated_arms_get_the_later_seeds(tiny_profile, tmp_path):
    stage = {"sft": {"tasks": 2, "learning_rate": 0.1}}
    profile = tiny_profile(arms={"a": stage, "b": stage}, seeds=[3, 4], repeated=["b"])
    planned = planned_runs(profile, tmp_path, None, None)
    assert [(run.arm, run.seed) for run in planned] == [("a", 3), ("b", 3), ("b", 4)]
    assert len(planned_runs(profile, tmp_path, "a", 4)) == 1


def test_a_warm_start_that_is_not_there_is_named_with_its_cure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"warm-start-bare .* train it first"):
        planned_runs("bare", tmp_path, None, None)


def test_the_bare_profile_differs_from_cpu_in_its_warm_start_alone():
    bare, cpu = load_profile("bare"), load_profile("cpu")
    differing = {name for name in Setup.model_fields if getattr(bare, name) != getattr(cpu, name)}
    assert differing == {"warm_start", "probes"}  # Probes only read a model.
    for name, arm in bare.arms.items():
        assert arm.stages == cpu.arms[name.removeprefix("bare_")].stages
