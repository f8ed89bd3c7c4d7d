"""Pack demonstrations into rows: several episodes behind one copy of their tool prompt."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TypedDict

from openagent_lib.conversation import Conversation
from openagent_lib.errors import InputError
from openagent_lib.models.chat import ChatFormat
from openagent_lib.models.tool_chat import Example
from openagent_lib.protocols import Native
from openagent_lib.scenario import Scenario
from openagent_lib.training.data import demonstrations
from openagent_lib.training.stages import SftStage

NO_LOSS = -100
_SAMPLE = 400  # Demonstrations, for an estimate.


class Row(TypedDict):
    input_ids: list[int]
    labels: list[int]
    lengths: list[int]  # Of the prompt, then of each episode.
    first: int  # The index of its first conversation.


def pack(
    conversations: Iterable[Conversation], chat: ChatFormat, episodes_per_row: int, limit: int
) -> list[Row]:
    """Only the agent's tokens carry a label. Nothing is ever truncated."""
    by_prompt: defaultdict[tuple[int, ...], list[tuple[int, Example]]] = defaultdict(list)
    for index, conversation in enumerate(conversations):
        is_native = isinstance(conversation.protocol, Native)
        for each in chat.native.examples(conversation) if is_native else _text(conversation, chat):
            if (length := len(each.prompt) + len(each.ids)) > limit:
                raise InputError(
                    f"The conversation {conversation.turns()[1]!r} takes {length} tokens, but "
                    f"the model holds {limit}. Use the compact protocol or another model."
                )
            by_prompt[each.prompt].append((index, each))
    if not by_prompt:
        raise InputError("There are no conversations to train on.")
    rows = []
    for prompt, episodes in by_prompt.items():
        for start in range(0, len(episodes), episodes_per_row):
            row = Row(
                input_ids=[*prompt],
                labels=[NO_LOSS] * len(prompt),
                lengths=[len(prompt)],
                first=episodes[start][0],
            )
            for _, (_, ids, taught) in episodes[start : start + episodes_per_row]:
                row["input_ids"] += ids
                row["labels"] += [i if t else NO_LOSS for i, t in zip(ids, taught, strict=True)]
                row["lengths"].append(len(ids))
            rows.append(row)
    return rows


def estimated_tokens(
    tasks: Sequence[Scenario], stage: SftStage, chat: ChatFormat, shares_prompt: bool = True
) -> float:
    """How many tokens a stage trains on, judged from its first demonstrations."""
    few = stage.model_copy(update={"tasks": min(stage.tasks, _SAMPLE)})
    per_row = stage.episodes_per_row if shares_prompt else 1
    rows = pack(demonstrations(tasks, few, 0).conversations, chat, per_row, sys.maxsize)
    return sum(len(row["input_ids"]) for row in rows) * stage.epochs * stage.tasks / few.tasks


def _text(conversation: Conversation, chat: ChatFormat) -> list[Example]:
    """In a text protocol, a conversation is always one example."""
    system, *turns = conversation.turns()
    ids, by_agent = chat.episode(turns)
    if not any(by_agent):
        raise InputError(f"The agent never speaks in the conversation {turns[0]!r}.")
    return [Example(tuple(chat.prompt(system)), ids, _taught(conversation, by_agent))]


def _taught(conversation: Conversation, by_agent: list[bool]) -> list[bool]:
    """Which tokens carry loss: the agent's, less those of its turns that are marked `no_loss`."""
    turns = groupby(conversation.messages, lambda message: message.role == "assistant")
    marked = (any(message.no_loss for message in turn) for own, turn in turns if own)
    taught: list[bool] = []
    for own, tokens in groupby(by_agent):
        taught += [own and not next(marked)] * len(list(tokens))
    return taught
