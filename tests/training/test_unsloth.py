"""Real Unsloth, on its CPU backend. Its GPU code is different, and these tests do not reach it."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from safetensors.torch import load_file

from openagent_lib.evaluation.verify import Findings, verify
from openagent_lib.files import PROJECT
from openagent_lib.models.cards import read_card
from openagent_lib.study.profiles import PROFILES
from openagent_lib.study.run import Run

APART = Path(sys.prefix) / "unsloth"
pytestmark = pytest.mark.skipif(
    not APART.is_dir() and not find_spec("unsloth"), reason="`make test` installs Unsloth"
)
_PATH = os.pathsep.join(map(str, [PROJECT, APART]))
ENVIRONMENT = os.environ | {"PYTHONPATH": _PATH, "UNSLOTH_FORCE_CPU": "1"}

# Like Qwen2.5's: a default system message, and tool results as user turns.
TEMPLATE = (
    "{% if messages[0].role != 'system' %}<|im_start|>system\nYou help.<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ 'user' if m.role == 'tool' else m.role }}\n"
    "{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
PROGRAM = """
import sys
from openagent_lib.study.run import Run
for arm in sys.argv[3:]:
    Run(sys.argv[1], arm, 0, sys.argv[2]).evaluate()
assert "unsloth" not in sys.modules
"""


def with_unsloth(profile, out, *arms):
    command = [sys.executable, "-c", PROGRAM, str(profile), str(out), *arms]
    ran = subprocess.run(command, env=ENVIRONMENT, cwd=out, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-3000:]
    assert ran.stdout.count("Unsloth (CPU): Qwen2ForCausalLM") == len(arms)
    return [out / profile.stem / arm / "seed-0" for arm in arms]


@pytest.fixture(scope="module")
def tiny_qwen(tiny_model, tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("qwen")
    tiny_model("qwen2", context=8192).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    return folder


def two_steps_of(name, model, folder, **changes):
    """A shipped profile with the model and the amounts made tiny, and nothing else changed."""
    profile = yaml.safe_load((PROFILES / f"{name}.yaml").read_text())
    sft, grpo = (profile["arms"][arm][arm] for arm in ("sft", "grpo"))
    sft["tasks"] = 2 * sft["episodes_per_row"]
    grpo |= {"steps": 2, "tasks_per_step": 1, "group_size": 2}
    grpo["episodes_per_row"] = min(2, grpo["episodes_per_row"])
    profile |= {
        "model": str(model),
        "backend": "unsloth",
        "gpu_memory_gb": None,
        "max_new_tokens": 2,
        "evaluation": {"tasks": 1, "shifts": []},
        "arms": {"sft": {"sft": sft, "evaluate_at": [1]}, "grpo": {"grpo": grpo}},
    }
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(profile | changes))
    return path


def check_recorded(sft, grpo):
    assert [verify(sft), verify(grpo)] == [Findings(2), Findings(1)]
    assert list(pd.read_csv(grpo / "grpo.csv")["step"]) == [1, 2]
    for run in (sft, grpo):
        assert json.loads((run / "run.json").read_text())["backend"] == "unsloth"


def test_the_colab_settings_train_an_adapter_as_plain_peft_does(tiny_qwen, tmp_path):
    sft, grpo = with_unsloth(
        two_steps_of("colab", tiny_qwen, tmp_path, precision="fp32"), tmp_path, "sft", "grpo"
    )
    check_recorded(sft, grpo)
    profile = two_steps_of("colab", tiny_qwen, tmp_path, precision="fp32", backend="transformers")
    plain = Run(str(profile), "sft", 0, tmp_path / "plain")
    plain.evaluate()
    curves = (pd.read_csv(run / "training.csv") for run in (sft, plain.folder))
    pd.testing.assert_frame_equal(*curves, rtol=1e-3)


def test_the_paper_settings_keep_updates_that_bf16_would_round_away(tiny_qwen, tmp_path):
    sft, grpo = with_unsloth(two_steps_of("paper", tiny_qwen, tmp_path), tmp_path, "sft", "grpo")
    check_recorded(sft, grpo)
    name = "model.layers.0.mlp.up_proj.weight"
    before, after = (load_file(f / "model.safetensors")[name] for f in (tiny_qwen, sft / "weights"))
    assert after.dtype == torch.bfloat16
    # A step of 3e-5 is under a sixtieth of the gap between such weights.
    large = before.abs() > 0.25
    assert 0 < (after != before.bfloat16())[large].float().mean() < 0.1


def test_a_profile_can_be_checked_under_unsloth(tiny_qwen, tmp_path):
    profile = two_steps_of("colab", tiny_qwen, tmp_path, precision="fp32", batch_size=2)
    command = [sys.executable, "-m", "openagent_lib", "check", "--profile", profile]
    command.append("--random-weights")
    ran = subprocess.run(command, env=ENVIRONMENT, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-3000:]
    assert "unsloth, fp32" in ran.stdout
    assert ran.stdout.count("GB at the peak") == 3


def test_the_fine_tuning_chapter_trains_and_saves_an_agent_that_loads_alone(tmp_path):
    few = {"demonstrations": 2, "grpo_steps": 1, "repairs": 1, "test_tasks": 1}
    command = [
        sys.executable,
        "-m",
        "papermill",
        PROJECT / "notebooks/fine_tune.ipynb",
        "out.ipynb",
    ]
    ran = subprocess.run(
        [*command, "-y", json.dumps(few)],
        env=ENVIRONMENT, cwd=tmp_path, capture_output=True, text=True,
    )  # fmt: skip
    assert ran.returncode == 0, ran.stderr[-3000:]
    saved = tmp_path / "results/my-agent"
    assert read_card(saved).warm_start.source == "warm-start"
    weights = load_file(saved / "adapter_model.safetensors")
    assert all(weight.any() for name, weight in weights.items() if "lora_B" in name)
