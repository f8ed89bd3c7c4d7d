"""Attention for many episodes behind one copy of their tool prompt.

The model is transformers' own. It gets all tokens as one flat row, with their true positions, and
a `layout` that says who may look at whom. Every other layer treats tokens one by one anyway.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface

from openagent_lib.models.forward import layer_by_layer
from openagent_lib.models.recomputing import recomputing

_NAME = "openagent_shared_prompt"
_FORGONE = "openagent_plain_rows"
# Not cuDNN's, which makes a plan for every new shape. Nearly all of our shapes are new.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# Below this, bf16 rounds a score by 1/16 at most. SmolLM2's stay under 25; Qwen2.5's reach 23,000.
_LARGEST_HALVED_SCORE = 32


class Layout(Protocol):
    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """All are [heads, tokens, width]. Scores are scaled by the square root of the width."""


def on_gpu(device: torch.device) -> bool:
    """A GPU is quick at arithmetic and slow to start on it, so there we pad, mask and call once."""
    return device.type != "cpu"


def can_share_prompt(model: Any) -> bool:
    if getattr(model, _FORGONE, False):
        return False
    config = model.config
    windowed = "sliding_attention" in (getattr(config, "layer_types", None) or ())
    return config.model_type in ("llama", "qwen2", "qwen3") and not windowed


def forgo_prompt_sharing(model: Any) -> None:
    setattr(model, _FORGONE, True)


def under_unsloth() -> bool:
    """Once imported, it may have replaced any model's forward pass."""
    return "unsloth" in sys.modules


@contextmanager
def shared_prompt_attention(model: Any) -> Iterator[None]:
    """Inside this block, `forward` works."""
    AttentionInterface.register(_NAME, _attention)
    usual = model.config._attn_implementation
    model.config._attn_implementation = usual if under_unsloth() else _NAME
    try:
        with sdpa_kernel(_KERNELS):
            yield
    finally:
        model.config._attn_implementation = usual


def forward(
    model: Any, ids: Sequence[int], positions: Sequence[int], layout: Layout, places: Sequence[int]
) -> Tensor:
    """The logits after the tokens at these places. No others are computed."""
    row, at, kept = (
        torch.tensor(each, dtype=torch.long, device=model.device)
        for each in (ids, positions, places)
    )
    if under_unsloth():
        return layer_by_layer(model, row, at, layout.attend, kept)
    with recomputing(model, len(ids)):
        logits: Tensor = model(
            input_ids=row[None],
            position_ids=at[None],
            logits_to_keep=kept,
            layout=layout,
            use_cache=False,
        ).logits
    return logits.squeeze(0)  # Indexing would fill a tensor of this size in the backward pass.


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: None,
    *,
    layout: Layout,
    **_: Any,
) -> tuple[Tensor, None]:
    mixed = layout.attend(module.layer_idx, query.squeeze(0), key.squeeze(0), value.squeeze(0))
    return mixed.transpose(0, 1)[None], None


def needs_fp32(scores: Tensor) -> bool:
    """Whether these were rounded too coarsely. Only those near the top of a row carry weight."""
    is_halved = scores.dtype in (torch.bfloat16, torch.float16)
    return is_halved and not scores.detach().amax(-1).abs().max() <= _LARGEST_HALVED_SCORE


def masked_attention(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    # A GPU's fused kernel takes a mask or grouped heads, but not both.
    key, value = (x.repeat_interleave(len(query) // len(key), 0) for x in (key, value))
    return torch.nn.functional.scaled_dot_product_attention(
        query[None], key[None], value[None], visible
    )[0]


def causal_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """The queries are the last tokens of the keys' sequence."""
    heads, new, width = query.shape
    shared_heads, total, _ = key.shape
    if on_gpu(query.device):
        visible = torch.ones(new, total, dtype=torch.bool, device=query.device).tril(total - new)
        return masked_attention(query, key, value, visible)
    future = query.new_full((new, total), -torch.inf).triu(total - new + 1)
    grouped, mask = query.reshape(shared_heads, -1, width), future.repeat(heads // shared_heads, 1)
    if torch.is_grad_enabled():  # With a backward pass, two products take half the kernel's time.
        scores = torch.baddbmm(mask, grouped, key.mT, alpha=width**-0.5)
        if not needs_fp32(scores):  # The fused kernel keeps its scores in fp32.
            return (scores.softmax(-1).to(value.dtype) @ value).view(heads, new, width)
    fused = torch.nn.functional.scaled_dot_product_attention
    return fused(grouped[None], key[None], value[None], mask).reshape(heads, new, width)


@dataclass
class PackedRow:
    """Runs of tokens. Each sees itself and the earlier runs that `behind` names for it.

    By default the first run is a prompt, and all others are episodes behind it.
    """

    lengths: Sequence[int]
    behind: Sequence[Sequence[int]] = ()
    _visible: Tensor | None = field(default=None, init=False, compare=False)

    def __post_init__(self) -> None:
        self.behind = self.behind or [(), *[(0,)] * (len(self.lengths) - 1)]

    def positions(self) -> list[int]:
        starts = (sum(self.lengths[run] for run in earlier) for earlier in self.behind)
        return [
            s + i for s, length in zip(starts, self.lengths, strict=True) for i in range(length)
        ]

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if on_gpu(query.device):
            return masked_attention(query, key, value, self._mask(query.device))
        queries, keys, values = (x.split_with_sizes(self.lengths, 1) for x in (query, key, value))
        mixed = []
        for run, earlier in enumerate(self.behind):
            seen = (torch.cat([x[each] for each in (*earlier, run)], 1) for x in (keys, values))
            mixed.append(causal_attention(queries[run], *seen))
        return torch.cat(mixed, 1)

    def _mask(self, device: torch.device) -> Tensor:
        if self._visible is None:
            runs = range(len(self.lengths))
            sees = [[other in (run, *self.behind[run]) for other in runs] for run in runs]
            run_of = torch.repeat_interleave(torch.tensor(self.lengths)).to(device)
            self._visible = torch.tensor(sees, device=device)[run_of][:, run_of].tril()
        return self._visible


def common_start(*texts: Sequence[int]) -> list[int]:
    columns = zip(*texts, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def merge_beginnings(texts: Sequence[list[int]]) -> tuple[list[int], PackedRow, list[list[int]]]:
    """One row with what texts begin with in common only once, and each token's place in it."""
    ids: list[int] = []
    lengths: list[int] = []
    behind: list[tuple[int, ...]] = []
    places: list[list[int]] = [[] for _ in texts]

    def add(members: Sequence[int], depth: int, earlier: tuple[int, ...]) -> None:
        by_next_token = defaultdict(list)
        for member in members:
            if len(texts[member]) > depth:
                by_next_token[texts[member][depth]].append(member)
        for alike in by_next_token.values():
            run = common_start(*(texts[member][depth:] for member in alike))
            for member in alike:
                places[member] += range(len(ids), len(ids) + len(run))
            ids.extend(run)
            lengths.append(len(run))
            behind.append(earlier)
            add(alike, depth + len(run), (*earlier, len(lengths) - 1))

    add(range(len(texts)), 0, ())
    return ids, PackedRow(lengths, behind), places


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
        self._visible = self._visible.to(query.device)
        return masked_attention(query, key, value, self._visible)

    @cached_property
    def _visible(self) -> Tensor:
        visible = torch.eye(len(self.ids), dtype=torch.bool)
        for token, parent in enumerate(self.parents):
            if parent is not None:
                visible[token] |= visible[parent]
        return visible


def logits_at(
    model: Any,
    ids: Sequence[int],
    layout: PackedRow | TokenTree,
    places: Sequence[int],
    fp32: bool = True,
) -> Tensor:
    """`forward`, for a layout that knows its positions."""
    with shared_prompt_attention(model):
        logits = forward(model, ids, layout.positions(), layout, places)
    return logits.float() if fp32 else logits
