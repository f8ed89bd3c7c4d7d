"""Spend the tokens on hard decisions: deal fewer long tasks, and cut some demonstrations short."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from random import Random

from openagent_lib.conversation import Conversation
from openagent_lib.scenario import Scenario

_CUT = 0.5
# By the last thing asked. Distances are long and soon learnt, and the rest need many wordings.
_KEPT = {"distance": 0.4, "adult price": 0.5, "child price": 0.5, "district": 0.7, "category": 0.7}
_KEPT_WITH_DIVISION = 0.9


def deal(tasks: Sequence[Scenario], seed: int) -> Iterator[Scenario]:
    """Without end. A task may come round again, in another world."""
    rng = Random(f"waft/deal/{seed}")
    for task in cycle(tasks):
        want = task.request.wants[-1]
        if rng.random() < (_KEPT_WITH_DIVISION if want.original else _KEPT.get(want.field, 1)):
            yield task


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


def cut_to_openings(
    conversations: list[Conversation], seed: int, share: float
) -> list[Conversation]:
    """Most failures begin with a misread query, and an opening teaches that in few tokens."""
    rng = Random(f"waft/openings/{seed}")
    return [_opening(c) if rng.random() < share else c for c in conversations]


def _opening(conversation: Conversation) -> Conversation:
    """Ends with the first call that works, unless that is the only one and a division follows."""
    request, messages = conversation.request, conversation.messages
    worked = [n for n, m in enumerate(messages) if m.status == "ok"]
    if not worked or (len(worked) == 1 and request and request.wants[-1].original):
        return conversation
    return replace(conversation, messages=messages[: worked[0]])
