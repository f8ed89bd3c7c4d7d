"""Cut some demonstrations short, so that more of the tokens go to the decisions that are hard."""

from dataclasses import replace
from random import Random

from openagent_lib.conversation import Conversation

_CUT = 0.5


def cut_to_drills(conversations: list[Conversation], seed: int) -> list[Conversation]:
    rng = Random(f"waft/drills/{seed}")
    return [_drill(c) if rng.random() < _CUT else c for c in conversations]


def _drill(conversation: Conversation) -> Conversation:
    """Ends with the reply to the last query, clarification or failure. Arithmetic is kept."""
    request, messages = conversation.request, conversation.messages
    if request and any(want.original for want in request.wants):
        return conversation
    last = max(
        n for n, m in enumerate(messages) if m.role == "user" or m.status not in (None, "ok")
    )
    return replace(conversation, messages=messages[: last + 2])
