import pytest
import torch

from openagent_lib import InputError, rollout
from openagent_lib.agents import Reference
from openagent_lib.models import attention, caches
from openagent_lib.models.cards import read_card
from openagent_lib.study.run import Run
from openagent_lib.training import sft
from openagent_lib.training.compute import Compute
from openagent_lib.training.guards import decoding_fault, packing_fault
from openagent_lib.training.stages import SftSettings


@pytest.fixture
def layout_ignored(monkeypatch):
    """As in a backend whose own attention drops the mask."""
    monkeypatch.setattr(
        attention.PackedRow, "attend", lambda _, layer, *qkv: attention.causal_attention(*qkv)
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_sound_model_may_pack(tiny_model, dtype):
    assert packing_fault(tiny_model("qwen2").to(dtype)) is None


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_decoder_that_loses_its_cache_is_found_out(tiny_model, dtype, monkeypatch):
    model = tiny_model("qwen2").to(dtype)
    assert decoding_fault(model) is None
    monkeypatch.setattr(caches, "_all_by", lambda *both, real=caches._all_by: 0 * real(*both))
    assert "cached decoding" in decoding_fault(model)


def test_a_model_that_drops_the_positions_may_not(tiny_model, monkeypatch):
    monkeypatch.setattr(attention.PackedRow, "positions", lambda row: [*range(sum(row.lengths))])
    assert "plain result" in packing_fault(tiny_model())


def test_a_run_whose_rows_leak_trains_on_plain_ones(tiny_profile, tmp_path, request, capsys):
    def first_loss(name):
        run = Run(tiny_profile(sft={"tasks": 3, "episodes_per_row": 3}), "sft", 0, tmp_path / name)
        run.train()
        loss = (run.work / "trained/training.csv").read_text().splitlines()[1].split(",")[1]
        return float(loss), read_card(run.work / "trained/weights").training["plain_rows"]

    packed = first_loss("sound")
    request.getfixturevalue("layout_ignored")
    plain = first_loss("leaky")
    assert plain[0] == pytest.approx(packed[0], abs=2e-3)
    assert (packed[1], plain[1]) == (None, "the episodes of a packed row see each other")
    assert "Training on plain rows" in capsys.readouterr().out


@pytest.mark.parametrize("fault", ["bypassed", "detached"])
def test_a_lost_loss_term_stops_training(
    tiny_model, tokenizer, closed, tmp_path, monkeypatch, fault
):
    def own_loss(trainer, model, inputs, **_):
        return sft.summed_loss(model, inputs["input_ids"], inputs["labels"], inputs["row"])

    if fault == "bypassed":
        monkeypatch.setattr(sft.PackedTrainer, "compute_loss", own_loss)
    term = torch.ones((), requires_grad=fault != "detached")
    conversations = [episode.conversation for episode in rollout(Reference(), closed[:1])]
    with pytest.raises(InputError, match="does not reach the gradient"):
        sft.train_sft(
            tiny_model(), tokenizer, conversations, SftSettings(learning_rate=0.01),
            seed=0, compute=Compute(), checkpoints=tmp_path, added_loss=lambda model, first: term,
        )  # fmt: skip
