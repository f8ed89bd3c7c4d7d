"""A Llama or Qwen forward pass, spelled out from the model's own layers.

On a GPU, Unsloth replaces transformers' pass with one that takes no layout and keeps no cache for
us. Its layers still work one by one, fused LoRA kernels included, so we call them ourselves.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.utils import checkpoint

# From a layer's number and its queries, keys and values, each [heads, tokens, width].
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]


def layer_by_layer(
    model: Any, ids: Tensor, positions: Tensor, attend: Attend, places: Tensor
) -> Tensor:
    """The logits after the tokens at `places`, of one row of `ids`."""
    body = model.get_decoder()
    hidden, rotary = body.embed_tokens(ids[None]), body.rotary_emb
    angles = (positions[:, None] * rotary.inv_freq.to(ids.device).float()).repeat(1, 2)
    cos, sin = (rotary.attention_scaling * each for each in (angles.cos(), angles.sin()))
    recomputes = model.training and model.is_gradient_checkpointing and torch.is_grad_enabled()
    for number, layer in enumerate(body.layers):
        step = partial(_layer, layer, cos, sin, partial(attend, number))
        hidden = (
            checkpoint.checkpoint(step, hidden, use_reentrant=False) if recomputes else step(hidden)
        )
    logits: Tensor = model.get_output_embeddings()(body.norm(hidden[:, places]))
    return logits[0]


def _layer(
    layer: Any, cos: Tensor, sin: Tensor, attend: Callable[..., Tensor], hidden: Tensor
) -> Any:
    block, normed = layer.self_attn, layer.input_layernorm(hidden)
    query, key, value = (
        projection(normed)[0].unflatten(-1, (-1, cos.shape[-1])).transpose(0, 1)
        for projection in (block.q_proj, block.k_proj, block.v_proj)
    )
    if hasattr(block, "q_norm"):  # Qwen3's.
        query, key = block.q_norm(query), block.k_norm(key)
    query, key = (_rotated(each, cos, sin).to(value.dtype) for each in (query, key))
    hidden = hidden + block.o_proj(attend(query, key, value).transpose(0, 1).flatten(1)[None])
    return hidden + layer.mlp(layer.post_attention_layernorm(hidden))


def _rotated(vectors: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = vectors.chunk(2, -1)
    return vectors * cos + torch.cat([-second, first], -1) * sin
