import pytest

from openagent_lib import InputError
from openagent_lib.study.run import Run
from openagent_lib.training import compute
from openagent_lib.training.compute import Compute, check_device, chosen_backend


@pytest.fixture
def machine(monkeypatch):
    def have(gpu=None, packages=()):
        monkeypatch.setattr(compute, "gpu_memory", lambda: gpu)
        monkeypatch.setattr(compute, "find_spec", lambda name: name in packages)

    return have


@pytest.mark.parametrize(
    ("gpu", "packages", "backend"),
    [(16, ["unsloth"], "unsloth"), (16, [], "transformers"), (None, ["unsloth"], "transformers")],
)
def test_unsloth_is_the_default_only_with_a_gpu(machine, gpu, packages, backend):
    machine(gpu, packages)
    assert (chosen_backend("auto"), chosen_backend("unsloth")) == (backend, "unsloth")


def test_a_missing_unsloth_is_an_error_and_no_fallback(machine, tiny_profile, tmp_path):
    machine()
    with pytest.raises(InputError, match="needs Unsloth"):
        Run(tiny_profile(backend="unsloth"), "sft", 0, tmp_path).train()


@pytest.mark.parametrize(
    ("profile", "gpu", "cause"),
    [("colab", None, "none that torch can use"), ("paper", 42.3, "70 GB.*one with 42 GB")],
)
def test_a_gpu_profile_stops_at_once_on_the_wrong_machine(machine, tmp_path, profile, gpu, cause):
    machine(gpu)
    with pytest.raises(InputError, match=cause):
        Run(profile, "sft", 0, tmp_path).evaluate()
    assert not list(tmp_path.iterdir())


def test_fp16_needs_a_gpu(machine):
    machine()
    with pytest.raises(InputError, match="fp16 needs a GPU"):
        check_device(None, "fp16")


def test_weights_are_halved_only_where_no_update_is_lost(machine):
    machine(gpu=80)
    plain, rounded = Compute("bf16"), Compute("bf16", optimizer="adamw_8bit")
    assert [plain.weights(16), plain.weights(None), rounded.weights(None)] == [
        "bf16", "fp32", "bf16",
    ]  # fmt: skip
