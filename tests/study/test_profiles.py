import pytest

from openagent_lib import InputError
from openagent_lib.sandbox import Sandbox
from openagent_lib.study.evaluation import Evaluation
from openagent_lib.study.profiles import PROFILES, load_profile

QUICK = (PROFILES / "quick.yaml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "my profile.yml"
    path.write_bytes(QUICK.replace("\n", "\r\n").replace("1.0e-3", "1e-3").encode(encoding))
    assert load_profile(str(path)) == load_profile("quick")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("model: [", "line 1"),
        (QUICK.replace("lora_rank", "lora_rnak"), "arms.sft.sft.lora_rnak"),
        (QUICK.replace("tel_digits: 4", "tel_digits: 2"), "sandbox.sizes.tel_digits"),
        (QUICK.replace("  base:", "  ../base:"), "arms"),
        (QUICK.replace("evaluation:", "evaluation:\n  split: dev"), "test split only"),
        (QUICK.replace("format: 1", "format: 2"), "format"),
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
