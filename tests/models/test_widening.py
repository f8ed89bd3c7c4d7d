from contextlib import nullcontext

import pytest
import torch
from torch.nn.functional import linear, scaled_dot_product_attention

from openagent_lib.models import widening
from openagent_lib.models.widening import WidenedProducts, widened_where_needed
from openagent_lib.study.run import Run


def drawn(*shapes):
    torch.manual_seed(0)
    return [torch.randn(shape).bfloat16() for shape in shapes]


@pytest.mark.parametrize("mode", [nullcontext, torch.inference_mode])
@pytest.mark.parametrize(
    ("product", "shapes"),
    [
        (linear, [(5, 64), (7, 64), (7,)]),
        (torch.matmul, [(2, 5, 64), (2, 64, 7)]),
        (lambda total, *factors: total.clone().addmm_(*factors), [(5, 7), (5, 64), (64, 7)]),
        (scaled_dot_product_attention, [(1, 2, 40, 16)] * 3),
    ],
)
def test_a_product_is_the_fp32_one_rounded_once(product, shapes, mode):
    factors = drawn(*shapes)
    with mode(), WidenedProducts():
        found = product(*factors)
    wanted = product(*(factor.float() for factor in factors)).bfloat16()
    torch.testing.assert_close(found, wanted, atol=0, rtol=0)


def test_gradients_are_those_of_plain_bf16(tiny_model):
    def gradient(mode):
        model, ids = tiny_model().bfloat16(), torch.arange(20)[None]
        with mode:
            model(ids, labels=ids).loss.backward()
        return model.model.layers[0].self_attn.q_proj.weight.grad.float()

    plain, widened = gradient(nullcontext()), gradient(WidenedProducts())
    assert (widened - plain).norm() < 0.1 * plain.norm()


@pytest.mark.parametrize(
    ("wanted", "native", "widens"),
    [("bf16", "fp32", True), ("bf16", "bf16", False), ("fp32", "fp32", False)],
)
def test_only_a_processor_without_bf16_widens(monkeypatch, wanted, native, widens):
    monkeypatch.setattr(widening, "device", lambda: "cpu")
    monkeypatch.setattr(widening, "settled", lambda _: native)
    assert isinstance(widened_where_needed(wanted), WidenedProducts) == widens


def test_a_bf16_run_trains_and_plays_on_such_a_processor(tiny_profile, tmp_path, monkeypatch):
    widened = []
    monkeypatch.setattr(widening, "device", lambda: "cpu")
    monkeypatch.setattr(widening, "settled", lambda _: "fp32")
    monkeypatch.setattr(widening, "_wide", lambda v, w=widening._wide: widened.append(1) or w(v))
    run = Run(tiny_profile(precision="bf16"), "sft", 0, tmp_path)
    run.train()
    in_training = len(widened)
    assert run.evaluate()
    assert 0 < in_training < len(widened)
