from copy import deepcopy

import pytest
import torch
from peft import LoraConfig, get_peft_model
from torch.autograd.graph import saved_tensors_hooks

from openagent_lib import InputError, rollout
from openagent_lib.agents import Reference
from openagent_lib.models.attention import PackedRow, shared_prompt_attention
from openagent_lib.models.chat import ChatFormat
from openagent_lib.shifts import SHIFTS
from openagent_lib.training.compute import Compute
from openagent_lib.training.data import demonstrations
from openagent_lib.training.packing import estimated_tokens, pack
from openagent_lib.training.sft import summed_loss, train_sft
from openagent_lib.training.stages import SftSettings, SftStage


@pytest.fixture(scope="module")
def conversations(closed):
    scenarios = [*closed[:3], SHIFTS["logic_inversion"](closed[3])]
    return [episode.conversation for episode in rollout(Reference(), scenarios)]


@pytest.fixture(scope="module")
def chat(tokenizer):
    return ChatFormat(tokenizer)


def plain_loss(model, conversations, chat):
    """transformers' own loss, one episode at a time, averaged over all supervised tokens."""
    rows = pack(conversations, chat, 1, 2048)
    count = sum(label >= 0 for row in rows for label in row["labels"])
    batches = [{key: torch.tensor([row[key]]) for key in ("input_ids", "labels")} for row in rows]
    return sum(model(**batch, num_items_in_batch=count).loss for batch in batches)


def test_the_estimate_of_a_stages_tokens_is_near_their_count(closed, chat):
    stage = SftStage(tasks=1000, epochs=2, episodes_per_row=8, learning_rate=1)
    rows = pack(demonstrations(closed, stage, 0).conversations, chat, 8, 2048)
    counted = 2 * sum(len(row["input_ids"]) for row in rows)
    assert estimated_tokens(closed, stage, chat) == pytest.approx(counted, rel=0.03)
    assert estimated_tokens(closed, stage, chat, shares_prompt=False) > 2 * counted


def test_only_the_agents_tokens_carry_loss(conversations, chat, tokenizer):
    shared, other = pack(conversations, chat, 4, 2048)
    assert (len(shared["lengths"]), len(other["lengths"])) == (4, 2)
    spoken = [text for c in conversations[:3] for text in c.turns()[2::2]]
    supervised = tokenizer.decode([label for label in shared["labels"] if label >= 0])
    assert supervised == "".join(f"{text}<|im_end|>" for text in spoken)


def test_rows_are_refused_rather_than_truncated_or_left_empty(conversations, chat, closed):
    with pytest.raises(InputError, match="the model holds 128"):
        pack(conversations, chat, 4, 128)
    with pytest.raises(InputError, match="never speaks"):
        pack([closed[0].opening()], chat, 4, 2048)
    with pytest.raises(InputError, match="no conversations"):
        pack([], chat, 4, 2048)


@pytest.mark.parametrize("family", ["llama", "qwen2", "qwen3"])
@pytest.mark.parametrize("lora", [False, True], ids=["full", "lora"])
def test_packing_gives_the_plain_loss_and_gradients(tiny_model, conversations, chat, family, lora):
    model = tiny_model(family)
    if lora:
        model = get_peft_model(
            model, LoraConfig(target_modules="all-linear", init_lora_weights=False)
        )
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    (row,) = pack(conversations[:3], chat, 3, 2048)
    ids, labels = torch.tensor([row["input_ids"]]), torch.tensor([row["labels"]])
    with shared_prompt_attention(model):
        packed = summed_loss(model, ids, labels, PackedRow(row["lengths"])) / (labels >= 0).sum()
    plain = plain_loss(model, conversations[:3], chat)
    torch.testing.assert_close(packed, plain)
    torch.testing.assert_close(
        torch.autograd.grad(packed, weights),
        torch.autograd.grad(plain, weights),
        atol=2e-5,
        rtol=1e-3,
    )


def test_a_long_row_keeps_less_and_gives_the_same_gradients(
    tiny_model, conversations, chat, monkeypatch
):
    model, (row,) = tiny_model().train(), pack(conversations[:3], chat, 3, 2048)
    ids, labels = torch.tensor([row["input_ids"]]), torch.tensor([row["labels"]])

    def step(kept_tokens):
        monkeypatch.setattr("openagent_lib.models.recomputing.KEPT_TOKENS", kept_tokens)
        kept = []
        with shared_prompt_attention(model):
            with saved_tensors_hooks(lambda t: kept.append(t.nbytes) or t, lambda t: t):
                loss = summed_loss(model, ids, labels, PackedRow(row["lengths"]))
            return sum(kept), torch.autograd.grad(loss, list(model.parameters()))

    (half, gradients), (whole, plain) = step(ids.numel() // 2 + 1), step(ids.numel())
    assert half < 0.9 * whole  # The rest of so small a model is mostly its logits.
    torch.testing.assert_close(gradients, plain)


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_the_trainer_takes_the_plain_step(
    tiny_model, tokenizer, conversations, chat, tmp_path, family
):
    model = tiny_model(family)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    plain = deepcopy(model)
    loss = plain_loss(plain, conversations, chat)
    loss.backward()
    norm = torch.nn.utils.get_total_norm([weight.grad for weight in plain.parameters()]).item()
    settings = SftSettings(learning_rate=0.01, lora_rank=None, rows_per_step=2, epochs=4)
    _, curve = train_sft(
        model, tokenizer, conversations, settings, seed=0, compute=Compute(), checkpoints=tmp_path
    )
    assert (curve[0]["loss"], curve[0]["grad_norm"]) == pytest.approx((loss.item(), norm), rel=1e-3)
    assert curve[-1]["loss"] < curve[0]["loss"] - 0.5


def test_recomputing_activations_changes_nothing(tiny_model, tokenizer, conversations, tmp_path):
    def curve(recompute):
        arguments = tiny_model(), tokenizer, conversations, SftSettings(learning_rate=0.01)
        compute, folder = Compute(recompute=recompute), tmp_path / str(recompute)
        model, steps = train_sft(*arguments, seed=0, compute=compute, checkpoints=folder)
        assert model.is_gradient_checkpointing == recompute
        return [step["grad_norm"] for step in steps]

    assert curve(True) == pytest.approx(curve(False))


def test_training_in_bf16_stays_close_to_fp32(tiny_model, tokenizer, conversations, tmp_path):
    def first_loss(precision):
        arguments = tiny_model(), tokenizer, conversations[:1], SftSettings(learning_rate=0.01)
        _, curve = train_sft(
            *arguments, seed=0, compute=Compute(precision), checkpoints=tmp_path / precision
        )
        return curve[0]["loss"]

    half, full = first_loss("bf16"), first_loss("fp32")
    assert half != full
    assert half == pytest.approx(full, rel=0.02)
