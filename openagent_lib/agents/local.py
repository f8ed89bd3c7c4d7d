"""An agent around a Hugging Face causal model on this machine."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from openagent_lib.conversation import Conversation, Reply
from openagent_lib.models.attention import can_share_prompt
from openagent_lib.models.cards import resolve_weights
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.decoding import SharedPromptDecoder, Turn
from openagent_lib.models.loading import DTYPES, context_length, device, load_model, settled
from openagent_lib.models.plain_decoding import PlainDecoder
from openagent_lib.settings import Precision

# Room for a short remark and the longest call.
REPLY_TOKENS = {"compact": 96, "paper": 512}


class _Memory(NamedTuple):
    past: Any
    tokens: int


class LocalAgent:
    """Greedy and batched. A reply stays in its episode as the very ids that were written."""

    def __init__(self, model: Any, tokenizer: Any, max_new_tokens: int | None = None) -> None:
        self._chat, self._max_new_tokens = ChatFormat(tokenizer), max_new_tokens
        self._context = context_length(model, tokenizer)
        stop_ids = [self._chat.end_of_turn, tokenizer.eos_token_id]
        decoder = SharedPromptDecoder if can_share_prompt(model) else PlainDecoder
        if decoder is PlainDecoder:
            kind = model.config.model_type
            print(f"{kind} models cannot share a prompt: using plain generation.", file=sys.stderr)
        self._decode = decoder(model.eval(), stop_ids, self._context)
        self._memories: dict[tuple[str, ...], _Memory] = {}

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        adapter: str | Path | None = None,
        *,
        precision: Precision = "auto",
        max_new_tokens: int | None = None,
    ) -> "LocalAgent":
        """An adapter that we saved knows its model and its warm start, so it is enough alone."""
        weights = resolve_weights(model, adapter)
        loaded, tokenizer = load_model(weights.model, weights.adapters)
        for parameter in loaded.parameters():  # Not the buffers: rotary angles need fp32.
            parameter.data = parameter.data.to(DTYPES[settled(precision)])
        return cls(loaded.to(device()), tokenizer, max_new_tokens)

    def __call__(self, conversations: Sequence[Conversation]) -> list[Reply]:
        texts = [conversation.turns() for conversation in conversations]
        turns, used = {}, {}
        for text in dict.fromkeys(texts):
            turn, own_tokens = self._turn(text)
            if len(turn.prompt) + own_tokens <= self._context:
                turns[text], used[text] = turn, own_tokens
        # Episodes that are not in this batch have ended, and their caches can go.
        self._memories = {}
        replies = dict.fromkeys(texts, Reply("", "cut_off"))
        if turns:
            limit = self._max_new_tokens or REPLY_TOKENS[conversations[0].protocol.name]
            continuations = self._decode(list(turns.values()), limit)
            for text, (ids, past) in zip(turns, continuations, strict=True):
                reply = self._chat.tokenizer.decode(ids, clean_up_tokenization_spaces=False)
                replies[text] = Reply(reply, "cut_off" if past is None else None)
                if past is not None:
                    self._memories[*text, reply] = _Memory(past, used[text] + len(ids))
        return [replies[text] for text in texts]

    def _turn(self, text: tuple[str, ...]) -> tuple[Turn, int]:
        prompt = tuple(self._chat.prompt(text[0]))
        if memory := self._memories.get(text[:-1]):
            new = [self._chat.end_of_turn, *self._chat.user_turn(text[-1], first=False)]
            return Turn(prompt, memory.past, new), memory.tokens + len(new)
        new, _ = self._chat.episode(text[1:])
        return Turn(prompt, None, new), len(new)
