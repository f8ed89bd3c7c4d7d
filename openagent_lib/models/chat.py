"""Turn a conversation's texts into token ids, piece by piece.

Each text is encoded alone and joined with the template's own separators. A sampled reply can then
stay in the sequence as it was sampled, and a control token spelled out in a text stays text.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from openagent_lib.conversation import Conversation
from openagent_lib.errors import InputError
from openagent_lib.models.tool_chat import ToolChat

_ROLES = ("system", "user", "assistant", "user")
_MARKS = [f"@@{position}@@" for position in range(len(_ROLES))]


class ChatFormat:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        pieces = re.split("|".join(_MARKS), _sample_chat(tokenizer))
        if len(pieces) != len(_MARKS) + 1:
            raise InputError("This model's chat template drops or repeats messages.")
        self._start, self._to_first_user, self._to_assistant, to_user, _ = (
            tokenizer.encode(piece, add_special_tokens=False) for piece in pieces
        )
        self.end_of_turn: int = tokenizer.eos_token_id
        # The model writes the token that ends its turn; the rest of that separator is ours.
        ends = [i for i, token in enumerate(to_user) if token in tokenizer.added_tokens_decoder]
        if ends:
            self.end_of_turn, to_user = to_user[ends[0]], to_user[ends[0] + 1 :]
        self._to_user: list[int] = to_user

    @cached_property
    def native(self) -> ToolChat:
        """For conversations in the model's own protocol, which are not plain texts in turn."""
        return ToolChat(self.tokenizer)

    def prompt(self, system: str) -> list[int]:
        """The part that all episodes with these tools share."""
        return [*self._start, *self.encode(system), *self._to_first_user]

    def user_turn(self, text: str, first: bool) -> list[int]:
        """Everything between two of the agent's turns."""
        return [*([] if first else self._to_user), *self.encode(text), *self._to_assistant]

    def episode(self, turns: Sequence[str]) -> tuple[list[int], list[bool]]:
        """The ids of alternating user and agent texts, and which of them the agent wrote."""
        ids: list[int] = []
        by_agent: list[bool] = []
        for position, text in enumerate(turns):
            if is_agent := position % 2 == 1:
                piece = [*self.encode(text), self.end_of_turn]
            else:
                piece = self.user_turn(text, first=position == 0)
            ids += piece
            by_agent += [is_agent] * len(piece)
        return ids, by_agent

    def as_played(self, conversation: Conversation) -> tuple[list[int], list[bool]]:
        """Like `episode`, but replies are the ids as sampled, and a cut-off one stays open."""
        ids: list[int] = []
        by_agent: list[bool] = []
        said = (message for message in conversation.messages if message.role == "assistant")
        for heard, message in zip(conversation.turns()[1::2], said, strict=False):
            if message.tokens is None:  # The context was full, and nothing was sampled.
                break
            before = self.user_turn(heard, first=not ids)
            own = [*message.tokens, *([self.end_of_turn] if message.action else [])]
            ids += before + own
            by_agent += [False] * len(before) + [True] * len(own)
        if not ids:
            raise InputError(
                "The tools and the query do not fit in the model's context. "
                "Use the compact protocol or another model."
            )
        return ids, by_agent

    def encode(self, text: str) -> list[int]:
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )


def _sample_chat(tokenizer: Any) -> str:
    system, query, reply, result = _MARKS
    if not tokenizer.chat_template:
        return (
            f"{tokenizer.bos_token or ''}{system}\n\nUser:\n{query}\nAssistant:\n{reply}"
            f"{tokenizer.eos_token}\nUser:\n{result}\nAssistant:\n"
        )
    chat = [{"role": role, "content": mark} for role, mark in zip(_ROLES, _MARKS, strict=True)]
    without_system = [{"role": "user", "content": f"{system}\n\n{query}"}, *chat[2:]]
    try:
        return str(tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True))
    except TemplateError:
        return str(
            tokenizer.apply_chat_template(
                without_system, tokenize=False, add_generation_prompt=True
            )
        )
