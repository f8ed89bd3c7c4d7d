"""Decoding through transformers' `generate`, for any causal model. It rereads everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import torch
from transformers import GenerationConfig

from openagent_lib.models.attention import under_unsloth
from openagent_lib.models.decoding import Continuation, Turn


@dataclass
class PlainDecoder:
    model: Any
    stop_ids: Sequence[int]
    context: int
    temperature: float = 0

    def __call__(self, turns: Sequence[Turn], max_new_tokens: int) -> list[Continuation]:
        own = [[*(turn.past or ()), *turn.new] for turn in turns]
        texts = [[*turn.prompt, *ids] for turn, ids in zip(turns, own, strict=True)]
        longest = max(map(len, texts))
        room = self.context - longest + 1
        if room < max_new_tokens and len(turns) > 1:
            # Alone, so that an episode near the end of the context does not cut the others short.
            return [self([turn], max_new_tokens)[0] for turn in turns]

        if len(texts) == 1 and under_unsloth():
            # For a batch of one, its GPU decoder keeps attention scores in fp16. Qwen2.5's are so
            # large that it would sample from another policy than the one we train.
            texts *= 2

        def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
            whole = [[filler] * (longest - len(row)) + row for row in rows]
            return torch.tensor(whole, device=self.model.device)

        # `generate` fills in from the model's config, which may hold sampling or a penalty.
        sampling = {"do_sample": True, "temperature": float(self.temperature), "top_k": 0}
        shipped = self.model.generation_config
        self.model.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            eos_token_id=list(self.stop_ids),
            pad_token_id=self.stop_ids[0],
            **(sampling if self.temperature else {}),
        )
        try:
            output = self.model.generate(
                input_ids=padded(texts, self.stop_ids[0]),
                attention_mask=padded([[1] * len(text) for text in texts], 0),
                max_new_tokens=min(max_new_tokens, room),
            )
        finally:
            self.model.generation_config = shipped
        continuations = []
        for before, row in zip(own, output[: len(own), longest:].tolist(), strict=True):
            ids = list(takewhile(lambda token: token not in self.stop_ids, row))
            continuations.append(Continuation(ids, before + ids if len(ids) < len(row) else None))
        return continuations
