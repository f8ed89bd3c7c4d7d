"""Decoding that reads each tool prompt once and keeps each episode's cache between turns.

A cache is one tensor: [layers, key or value, heads, tokens, width].
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from openagent_lib.models.attention import Layout, causal_attention, shared_prompt_attention


class Turn(NamedTuple):
    """Continue after `prompt`, the episode's `past` (as an earlier turn left it) and `new` ids."""

    prompt: tuple[int, ...]
    past: Any
    new: list[int]


class Continuation(NamedTuple):
    """The ids written, without the one that ended them. `past` is None if none did."""

    ids: list[int]
    past: Any


class SharedPromptDecoder:
    """Greedy at a temperature of 0."""

    def __init__(
        self, model: Any, stop_ids: Sequence[int], context: int, temperature: float = 0
    ) -> None:
        self.temperature = temperature
        self.model, self.stop_ids, self.context = model, set(stop_ids), context
        config = model.config
        width = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
        shape = config.num_hidden_layers, 2, config.num_key_value_heads, 0, width
        self._empty = torch.empty(shape, dtype=model.dtype, device=model.device)
        self._prompts: dict[tuple[int, ...], Tensor] = {}

    @torch.inference_mode()
    def __call__(self, turns: Sequence[Turn], max_new_tokens: int) -> list[Continuation]:
        with shared_prompt_attention(self.model):
            self._prompts = {
                ids: self._prompts[ids] if ids in self._prompts else self._read([([], ids)])[1][0]
                for ids in dict.fromkeys(turn.prompt for turn in turns)
            }
            prompts = [self._prompts[turn.prompt] for turn in turns]
            pasts = [self._empty if turn.past is None else turn.past for turn in turns]
            tokens, caches = self._read(
                [([p, past], turn.new) for p, past, turn in zip(prompts, pasts, turns, strict=True)]
            )
            batch = _Batch(prompts, list(zip(pasts, caches, strict=True)), max_new_tokens)
            return self._write(batch, tokens, max_new_tokens)

    def _read(
        self, pieces: Sequence[tuple[list[Tensor], Sequence[int]]]
    ) -> tuple[list[int], Sequence[Tensor]]:
        """For each (earlier caches, new ids): the next token, and the new ids' cache."""
        ids: list[int] = []
        positions: list[int] = []
        for earlier, new in pieces:
            start = sum(cache.shape[3] for cache in earlier)
            ids += new
            positions += range(start, start + len(new))
        lengths = [len(new) for _, new in pieces]
        layers, _, heads, _, width = self._empty.shape
        fresh = self._empty.new_empty(layers, 2, heads, len(ids), width)
        layout = _Reading([earlier for earlier, _ in pieces], lengths, fresh)
        last = [end - 1 for end in accumulate(lengths)]
        return self._next_tokens(ids, positions, layout, last), fresh.split_with_sizes(lengths, 3)

    def _write(self, batch: "_Batch", tokens: list[int], limit: int) -> list[Continuation]:
        written: list[list[int]] = [[] for _ in tokens]
        pasts: list[Tensor | None] = [None] * len(tokens)
        while True:
            # Backwards, because a row that ends is overwritten by the last one.
            for row in reversed(range(len(tokens))):
                turn = batch.rows[row].turn
                if tokens[row] in self.stop_ids:
                    pasts[turn] = batch.cache_of(row)
                else:
                    written[turn].append(tokens[row])
                    if len(written[turn]) < limit and batch.rows[row].position < self.context:
                        continue
                batch.remove(row)
            if not batch.rows:
                return [Continuation(*pair) for pair in zip(written, pasts, strict=True)]
            ids = [written[row.turn][-1] for row in batch.rows]
            positions = [row.position for row in batch.rows]
            batch.make_room_for_one_token()
            tokens = self._next_tokens(ids, positions, batch, range(len(ids)))

    def _next_tokens(
        self, ids: list[int], positions: list[int], layout: Layout, after: Sequence[int]
    ) -> list[int]:
        device = self.model.device
        logits = self.model(
            input_ids=torch.tensor([ids], device=device),
            position_ids=torch.tensor([positions], device=device),
            logits_to_keep=torch.tensor(after, device=device),
            layout=layout,
            use_cache=False,
        ).logits
        if not self.temperature:
            return list(logits[0].argmax(-1).tolist())
        chances = (logits[0].float() / self.temperature).softmax(-1)
        return list(torch.multinomial(chances, 1)[:, 0].tolist())


@dataclass
class _Reading:
    """Runs of new tokens, each behind its own earlier caches. Their cache goes into `fresh`."""

    earlier: list[list[Tensor]]
    lengths: list[int]
    fresh: Tensor

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        self.fresh[layer, 0], self.fresh[layer, 1] = key, value
        runs = (x.split_with_sizes(self.lengths, -2) for x in (query, self.fresh[layer]))
        mixed = []
        for earlier, queries, own in zip(self.earlier, *runs, strict=True):
            keys, values = torch.cat([*(cache[layer] for cache in earlier), own], 2)
            mixed.append(causal_attention(queries, keys, values))
        return torch.cat(mixed, 1)


@dataclass
class _Row:
    turn: int
    prompt: Tensor
    length: int  # Of the episode's own cache.

    @property
    def position(self) -> int:
        return int(self.prompt.shape[3]) + self.length


class _Batch:
    """One new token for each episode. All that share a prompt meet it in one matrix product."""

    def __init__(self, prompts: list[Tensor], parts: list[tuple[Tensor, Tensor]], room: int):
        self.rows = [
            _Row(turn, prompts[turn], past.shape[3] + new.shape[3])
            for turn, (past, new) in enumerate(parts)
        ]
        layers, _, heads, _, width = prompts[0].shape
        longest = max(row.length for row in self.rows)
        self.own = prompts[0].new_zeros(layers, 2, len(parts), heads, longest + room, width)
        for row, pieces in zip(self.rows, parts, strict=True):
            self.own[:, :, row.turn, :, : row.length] = torch.cat(pieces, 3)

    def cache_of(self, row: int) -> Tensor:
        return self.own[:, :, row, :, : self.rows[row].length].clone()

    def remove(self, row: int) -> None:
        last = self.rows.pop()
        if row < len(self.rows):
            self.rows[row] = last
            used = self.own[..., : last.length, :]
            used[:, :, row] = used[:, :, len(self.rows)]

    def make_room_for_one_token(self) -> None:
        device = self.own.device
        self._slots = torch.tensor([row.length for row in self.rows], device=device)
        sharing = defaultdict(list)
        for index, row in enumerate(self.rows):
            row.length += 1
            sharing[id(row.prompt)].append(index)
        self._groups = [
            (self.rows[rows[0]].prompt, torch.tensor(rows, device=device))
            for rows in sharing.values()
        ]
        longest = max(row.length for row in self.rows)
        self._unused = torch.arange(longest, device=device) > self._slots[:, None, None, None]

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        heads, count, width = key.shape
        keys, values = self.own[layer, :, :count, :, : self._unused.shape[-1]]
        every = torch.arange(count, device=key.device)
        keys[every, :, self._slots] = key.transpose(0, 1).to(keys.dtype)
        values[every, :, self._slots] = value.transpose(0, 1).to(keys.dtype)

        queries = query.transpose(0, 1).reshape(
            count, heads, -1, width
        )  # [row, head, group, width]
        longest = max(prompt.shape[3] for prompt, _ in self._groups)
        to_prompt = queries.new_full((*queries.shape[:3], longest), -torch.inf)
        for prompt, rows in self._groups:
            scores = torch.einsum("rhgw,htw->rhgt", queries[rows], prompt[layer, 0])
            to_prompt[rows, :, :, : prompt.shape[3]] = scores.to(to_prompt.dtype)
        to_own = (queries @ keys.mT).masked_fill(self._unused, -torch.inf)

        weights = torch.cat([to_prompt, to_own], -1).softmax(-1)
        mixed: Tensor = weights[..., longest:] @ values
        for prompt, rows in self._groups:
            share = weights[rows, :, :, : prompt.shape[3]]
            mixed[rows] += torch.einsum("rhgt,htw->rhgw", share, prompt[layer, 1])
        return mixed.flatten(1, 2).transpose(0, 1)
