"""An agent around a Hugging Face causal model on this machine."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from openagent_lib.conversation import Conversation, Reply
from openagent_lib.models.attention import can_share_prompt
from openagent_lib.models.cards import resolve_weights
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.decoding import SharedPromptDecoder, Turn
from openagent_lib.models.loading import DTYPES, context_length, device, load_model
from openagent_lib.models.plain_decoding import PlainDecoder
from openagent_lib.models.tool_chat import SUPPLIED, ToolChat
from openagent_lib.protocols import Native
from openagent_lib.settings import Precision

# Room for a short remark and the longest call or, in a model's own protocol, for some thought.
REPLY_TOKENS = {"compact": 96, "paper": 512, "native": 1024}


# Texts, and the ids of the replies among them: one text can be sampled as different ids.
_History = tuple[tuple[str, ...], tuple[tuple[int, ...], ...]]


class _Memory(NamedTuple):
    past: Any
    tokens: int


class LocalAgent:
    """Batched, and greedy by default. A reply stays in its episode as the ids that were written."""

    def __init__(
        self, model: Any, tokenizer: Any, max_new_tokens: int | None = None, temperature: float = 0
    ) -> None:
        self._chat, self._max_new_tokens = ChatFormat(tokenizer), max_new_tokens
        self._context = context_length(model, tokenizer)
        stop_ids = [self._chat.end_of_turn, tokenizer.eos_token_id]
        decoder = SharedPromptDecoder if can_share_prompt(model) else PlainDecoder
        if decoder is PlainDecoder:
            kind = model.config.model_type
            print(
                f"This {kind} model cannot share a prompt: using plain generation.", file=sys.stderr
            )
        self._decode = decoder(model.eval(), stop_ids, self._context, temperature)
        self.precision = next((name for name, kind in DTYPES.items() if kind == model.dtype), None)
        self._memories: dict[_History, _Memory] = {}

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
        loaded, tokenizer = load_model(weights.model, weights.adapters, precision)
        tokenizer.chat_template = weights.chat_template or tokenizer.chat_template
        return cls(loaded.to(device()), tokenizer, max_new_tokens)

    def __call__(self, conversations: Sequence[Conversation]) -> list[Reply]:
        if conversations and isinstance(conversations[0].protocol, Native):
            return self._native_replies(conversations)
        histories = [
            (c.turns(), tuple(m.tokens for m in c.messages if m.tokens is not None))
            for c in conversations
        ]
        turns, used = {}, {}
        for index, history in enumerate(histories):
            turn, own_tokens = self._turn(history)
            if len(turn.prompt) + own_tokens <= self._context:
                turns[index], used[index] = turn, own_tokens
        # Episodes that are not in this batch have ended, and their caches can go.
        self._memories = {}
        replies = [Reply("", "cut_off")] * len(conversations)
        if turns:
            limit = self._max_new_tokens or REPLY_TOKENS[conversations[0].protocol.name]
            continuations = self._decode(list(turns.values()), limit)
            for index, (ids, past) in zip(turns, continuations, strict=True):
                text = self._chat.tokenizer.decode(ids, clean_up_tokenization_spaces=False)
                reply = Reply(text, "cut_off" if past is None else None, tuple(ids))
                replies[index] = reply = reply.with_thoughts_apart()
                if past is not None:
                    texts, written = histories[index]
                    after = (*texts, reply.text), (*written, tuple(ids))
                    self._memories[after] = _Memory(past, used[index] + len(ids))
        return replies

    @cached_property
    def _native(self) -> tuple[ToolChat, SharedPromptDecoder | PlainDecoder]:
        chat, model = self._chat.native, self._decode.model
        ends = model.generation_config.eos_token_id or []
        stop_ids = [*chat.stop_ids, *(ends if isinstance(ends, list) else [ends])]
        return chat, type(self._decode)(model, stop_ids, self._context, self._decode.temperature)

    def _native_replies(self, conversations: Sequence[Conversation]) -> list[Reply]:
        """Only the tool prompt is kept between turns, since a template may rewrite the rest."""
        (chat, decode), replies = self._native, [Reply("", "cut_off")] * len(conversations)
        turns = {
            index: Turn(prompt, None, rest)
            for index, (prompt, rest) in enumerate(map(chat.context, conversations))
            if len(prompt) + len(rest) <= self._context
        }
        limit = self._max_new_tokens or REPLY_TOKENS[Native.name]
        continuations = decode(list(turns.values()), limit) if turns else []
        for index, (ids, past) in zip(turns, continuations, strict=True):
            text = chat.tokenizer.decode(ids, clean_up_tokenization_spaces=False)
            reply = Reply(text, "cut_off" if past is None else None)
            replies[index] = chat.read(reply, conversations[index])
        return replies

    @property
    def service_notes(self) -> list[str]:
        return [SUPPLIED] if "_native" in vars(self) and not self._native[0].is_own else []

    def _turn(self, history: _History) -> tuple[Turn, int]:
        texts, written = history
        prompt = tuple(self._chat.prompt(texts[0]))
        if memory := self._memories.get((texts[:-1], written)):
            new = [self._chat.end_of_turn, *self._chat.user_turn(texts[-1], first=False)]
            return Turn(prompt, memory.past, new), memory.tokens + len(new)
        new, _ = self._chat.episode(texts[1:])
        return Turn(prompt, None, new), len(new)


class LearningAgent(LocalAgent):
    """For a model whose weights change between one bout of play and the next."""

    @contextmanager
    def playing(self) -> Iterator[list[float]]:
        """Gives a list that fills with each sampled token's entropy, except on the plain path."""
        self._decode.model.eval()
        if not isinstance(self._decode, SharedPromptDecoder):
            yield []
            return
        yield self._decode.entropies
        self._decode.forget()
        self._memories = {}
