"""Attention for many episodes behind one copy of their tool prompt.

The model is transformers' own. It gets all tokens as one flat row, with their true positions, and
a `layout` that says who may look at whom. Every other layer treats tokens one by one anyway.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import torch
from torch import Tensor
from transformers import AttentionInterface

_NAME = "openagent_shared_prompt"
_FORGONE = "openagent_plain_rows"


class Layout(Protocol):
    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """All are [heads, tokens, width]; the query is already scaled."""


def can_share_prompt(model: Any) -> bool:
    if getattr(model, _FORGONE, False):
        return False
    config = model.config
    windowed = "sliding_attention" in (getattr(config, "layer_types", None) or ())
    return config.model_type in ("llama", "qwen2", "qwen3") and not windowed


def forgo_prompt_sharing(model: Any) -> None:
    setattr(model, _FORGONE, True)


@contextmanager
def shared_prompt_attention(model: Any) -> Iterator[None]:
    """Inside this block, the model's forward pass takes a `layout`."""
    AttentionInterface.register(_NAME, _attention)
    usual = model.config._attn_implementation
    model.config._attn_implementation = _NAME
    try:
        yield
    finally:
        model.config._attn_implementation = usual


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: None,
    *,
    scaling: float,
    layout: Layout,
    **_: Any,
) -> tuple[Tensor, None]:
    mixed = layout.attend(module.layer_idx, query[0] * scaling, key[0], value[0])
    return mixed.transpose(0, 1)[None], None


def causal_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """The queries are the last tokens of the keys' sequence."""
    heads, new, width = query.shape
    shared_heads, total, _ = key.shape
    if query.device.type != "cpu":
        visible = torch.ones(new, total, dtype=torch.bool, device=query.device).tril(total - new)
        return torch.nn.functional.scaled_dot_product_attention(
            query[None], key[None], value[None], visible, scale=1.0, enable_gqa=True
        )[0]
    # On a CPU two plain products beat the fused kernel, above all in the backward pass.
    future = query.new_full((new, total), -torch.inf).triu(total - new + 1)
    grouped = query.reshape(shared_heads, -1, width)
    scores = torch.baddbmm(future.repeat(heads // shared_heads, 1), grouped, key.mT)
    return (scores.softmax(-1).to(value.dtype) @ value).view(heads, new, width)


@dataclass
class PackedRow:
    """A prompt followed by episodes. Each episode sees the prompt and itself."""

    lengths: Sequence[int]

    def positions(self) -> list[int]:
        prompt, *episodes = self.lengths
        return [*range(prompt), *(prompt + i for length in episodes for i in range(length))]

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        queries, keys, values = (x.split_with_sizes(self.lengths, 1) for x in (query, key, value))
        mixed = [causal_attention(queries[0], keys[0], values[0])]
        for q, k, v in zip(queries[1:], keys[1:], values[1:], strict=True):
            mixed.append(
                causal_attention(q, torch.cat([keys[0], k], 1), torch.cat([values[0], v], 1))
            )
        return torch.cat(mixed, 1)


@dataclass
class TokenTree:
    """Tokens that branch. Each sees itself and its ancestors."""

    ids: list[int] = field(default_factory=list)
    parents: list[int | None] = field(default_factory=list)

    def grow(self, parent: int | None, ids: Sequence[int]) -> range:
        """Hangs a run of tokens below `parent`, and says where they are."""
        places = range(len(self.ids), len(self.ids) + len(ids))
        self.ids += ids
        self.parents += [parent, *places][: len(ids)]
        return places

    def positions(self) -> list[int]:
        return list((self._visible.sum(-1) - 1).tolist())

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        visible = self._visible.to(query.device)
        return torch.nn.functional.scaled_dot_product_attention(
            query[None], key[None], value[None], visible, scale=1.0, enable_gqa=True
        )[0]

    @cached_property
    def _visible(self) -> Tensor:
        visible = torch.eye(len(self.ids), dtype=torch.bool)
        for token, parent in enumerate(self.parents):
            if parent is not None:
                visible[token] |= visible[parent]
        return visible


def logits_at(
    model: Any, ids: Sequence[int], layout: PackedRow | TokenTree, places: Sequence[int]
) -> Tensor:
    """The logits after the tokens at these places, in fp32. No others are computed."""
    with shared_prompt_attention(model):
        logits: Tensor = model(
            input_ids=torch.tensor([ids], device=model.device),
            position_ids=torch.tensor([layout.positions()], device=model.device),
            logits_to_keep=torch.tensor(places, dtype=torch.long, device=model.device),
            layout=layout,
            use_cache=False,
        ).logits
    return logits[0].float()
