import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from openagent_lib import InputError, rollout
from openagent_lib.agents import Reference
from openagent_lib.bench import check as checking
from openagent_lib.bench.random_weights import ARCHITECTURES, save_random_model
from openagent_lib.errors import Failure
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.loading import load_model
from openagent_lib.sandbox import Sandbox
from openagent_lib.study.profiles import load_profile
from openagent_lib.training import guards


def test_hours_grow_with_an_arms_work_and_nothing_is_left_behind(
    tiny_profile, tmp_path, monkeypatch, capsys
):
    sft = {"tasks": 4, "episodes_per_row": 2, "learning_rate": 0.01}
    grpo = {
        "steps": 9,
        "learning_rate": 0.01,
        "tasks_per_step": 1,
        "group_size": 2,
        "episodes_per_row": 2,
    }
    arms = {
        "base": {},
        "grpo": {"grpo": grpo},
        "once": {"sft": sft, "evaluate_at": [1]},
        "thrice": {"sft": sft | {"epochs": 3}},
    }
    profile = tiny_profile(arms=arms, seeds=[0, 1], repeated=["once"], batch_size=2)
    monkeypatch.chdir(tmp_path)
    hours = checking.check(profile, random_weights=True)
    assert list(hours["episodes"]) == [8, 8, 32, 8, 56]
    assert hours["SFT"]["thrice"] == pytest.approx(1.5 * hours["SFT"]["once"])
    assert list(hours["GRPO"] > 0) == [False, True, False, False, True]
    assert hours["hours"]["total"] == pytest.approx(hours.iloc[:-1, 2:5].sum().sum())
    said = capsys.readouterr().out
    assert "agree with the plain" in said
    assert said.count("GB at the peak") == 3
    assert [path.name for path in tmp_path.iterdir()] == ["tiny.yaml"]


def test_a_wrong_decoder_fails_the_check(tiny_profile, monkeypatch):
    monkeypatch.setattr(guards, "decoding_fault", lambda model: "it is wrong")
    with pytest.raises(Failure, match="it is wrong"):
        checking.check(tiny_profile())


@pytest.mark.skipif(torch.cuda.is_available(), reason="It has a GPU.")
def test_a_gpu_profile_stops_at_once_without_one():
    with pytest.raises(InputError, match="needs a GPU"):
        checking.check("paper", random_weights=True)


@pytest.mark.parametrize(("profile", "billions"), [("colab", 1.54), ("paper", 7.62)])
def test_the_shipped_shapes_have_the_published_sizes(profile, billions):
    config = AutoConfig.for_model(**ARCHITECTURES[load_profile(profile).model])
    with torch.device("meta"):
        assert round(AutoModelForCausalLM.from_config(config).num_parameters() / 1e9, 2) == billions


def test_the_stand_in_tokenizer_counts_about_as_a_real_one(tokenizer, tmp_path, monkeypatch):
    shape = {"hidden_size": 24, "intermediate_size": 8, "num_hidden_layers": 1}
    monkeypatch.setitem(ARCHITECTURES, "small", ARCHITECTURES["Qwen/Qwen2.5-1.5B-Instruct"] | shape)
    episodes = rollout(Reference("planning"), Sandbox(protocol="paper").scenarios("train")[:64])
    texts = [text for episode in episodes for text in episode.conversation.turns()]
    save_random_model("small", texts, tmp_path)
    ours, real = (ChatFormat(each) for each in (load_model(str(tmp_path))[1], tokenizer))
    assert ours.tokenizer.decode(ours.end_of_turn) == "<|im_end|>"
    whole = "".join(texts[:40])
    assert len(ours.encode(whole)) == pytest.approx(len(real.encode(whole)), rel=0.15)
