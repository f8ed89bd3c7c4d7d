"""The one rollout loop, for demonstrations, evaluation, GRPO and replay alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from openagent_lib.conversation import Agent, Conversation, Message, Reply
from openagent_lib.episode import Episode, Outcome
from openagent_lib.errors import InputError
from openagent_lib.scenario import Scenario

MAX_TURNS = 12

ENDINGS: dict[str, Outcome] = {"answer": "answered", "refuse": "refused"}


def rollout(
    agent: Agent,
    scenarios: Sequence[Scenario],
    *,
    max_turns: int = MAX_TURNS,
    batch_size: int = 64,
    on_episode: Callable[[Episode], object] | None = None,
) -> list[Episode]:
    """Play every scenario to its end. A new episode takes the place of each one that ends."""
    if max_turns < 1 or batch_size < 1:
        raise InputError("max_turns and batch_size must be at least 1.")
    waiting = ((index, scenario.opening()) for index, scenario in enumerate(scenarios))
    playing: dict[int, Conversation] = {}
    ended: dict[int, Episode] = {}
    while len(ended) < len(scenarios):
        playing.update(islice(waiting, batch_size - len(playing)))
        replies = agent(list(playing.values()))
        for index, reply in zip(list(playing), replies, strict=True):
            playing[index], outcome = _step(scenarios[index], playing[index], reply, max_turns)
            if outcome:
                ended[index] = Episode(scenarios[index], playing.pop(index), outcome)
                if on_episode:
                    on_episode(ended[index])
    return [ended[index] for index in range(len(scenarios))]


def _step(
    scenario: Scenario, conversation: Conversation, reply: Reply, max_turns: int
) -> tuple[Conversation, Outcome | None]:
    said = Message("assistant", reply.text, tokens=reply.tokens, note=reply.note)
    if reply.interrupted:
        # Never read: half a reply can look like a call, an answer or a refusal.
        return conversation.extended(said), reply.interrupted
    action = scenario.protocol.read(reply.text)
    conversation = conversation.extended(replace(said, action=action))
    if action.kind == "call":
        for call in action.calls:
            result = scenario.execute(call, _earlier_results(conversation, call.name))
            conversation = conversation.extended(result)
    elif action.kind == "ask":
        conversation = conversation.extended(Message("user", scenario.user_reply))
    else:
        return conversation, ENDINGS.get(action.kind, "malformed")
    turns = sum(message.role == "assistant" for message in conversation.messages)
    return conversation, "out_of_turns" if turns >= max_turns else None


def _earlier_results(conversation: Conversation, tool: str) -> int:
    """How often the tool has had a result to give. A wrong call must not use up its noise."""
    calls = (call for m in conversation.messages if m.action for call in m.action.calls)
    statuses = (m.status for m in conversation.messages if m.role == "tool")
    answered = zip(calls, statuses, strict=False)
    return sum(call.name == tool and status in ("ok", "failed") for call, status in answered)
