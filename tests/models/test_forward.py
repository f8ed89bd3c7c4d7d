"""The pass that we use under Unsloth, against transformers' own."""

import sys
from types import ModuleType

import pytest
import torch

from openagent_lib.models.attention import PackedRow, logits_at
from openagent_lib.models.decoding import Turn
from openagent_lib.models.plain_decoding import PlainDecoder
from openagent_lib.training.lora import trainable


@pytest.fixture
def import_unsloth(monkeypatch):
    return lambda: monkeypatch.setitem(sys.modules, "unsloth", ModuleType("unsloth"))


@pytest.mark.parametrize(("family", "rank"), [("llama", None), ("qwen2", 4), ("qwen3", 4)])
@pytest.mark.usefixtures("either_layout")
def test_same_logits_and_gradients_without_the_models_own_pass(
    tiny_model, family, rank, import_unsloth
):
    model = trainable(tiny_model(family), rank, 0).train()

    def logits_and_gradients():
        model.zero_grad()
        logits = logits_at(model, range(10, 30), PackedRow([8, 5, 7]), [7, 12, 19])
        logits.logsumexp(-1).sum().backward()
        return logits, [weight.grad for weight in model.parameters() if weight.requires_grad]

    wanted, passes = logits_and_gradients(), []
    import_unsloth()
    body = model.get_decoder()
    body.forward = lambda *_, **__: pytest.fail("It used the replaced pass.")
    body.layers[0].mlp.register_forward_pre_hook(lambda *_: passes.append(1))
    model.gradient_checkpointing_enable()
    torch.testing.assert_close(logits_and_gradients(), wanted, atol=1e-4, rtol=1e-3)
    assert len(passes) == 2  # The second is the recomputation.


def test_unsloth_never_generates_for_a_batch_of_one(tiny_model, import_unsloth):
    model, batches = tiny_model("gpt2"), set()
    decode, turns = PlainDecoder(model, [2], 2048), [Turn((5, 6), None, [9])]
    wanted = decode(turns, 4)
    import_unsloth()
    model.lm_head.register_forward_pre_hook(lambda _, inputs: batches.add(len(inputs[0])))
    assert (decode(turns, 4), batches) == (wanted, {2})
