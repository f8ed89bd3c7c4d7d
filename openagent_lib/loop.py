"""The one rollout loop, for demonstrations, evaluation, GRPO and replay alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from openagent_lib.conversation import Agent, Conversation, Message, Outcome, Reply
from openagent_lib.episode import Episode
from openagent_lib.errors import InputError
from openagent_lib.scenario import Scenario

MAX_TURNS = 12


def rollout(
    agent: Agent,
    scenarios: Sequence[Scenario],
    *,
    max_turns: int = MAX_TURNS,
    batch_size: int = 64,
    on_episode: Callable[[Episode], object] | None = None,
) -> list[Episode]:
    """Play every scenario to its end, and give the episodes in the same order."""
    ended = {}
    for index, episode in as_they_end(agent, scenarios, max_turns, batch_size):
        ended[index] = episode
        if on_episode:
            on_episode(episode)
    return [ended[index] for index in range(len(scenarios))]


@dataclass
class _Game:
    scenario: Scenario
    world: Scenario  # The copy whose tools this episode calls.
    conversation: Conversation
    turns: int = 0


def as_they_end(
    agent: Agent, scenarios: Iterable[Scenario], max_turns: int = MAX_TURNS, batch_size: int = 64
) -> Iterator[tuple[int, Episode]]:
    """Each episode with its scenario's index. A new one takes the place of each that ends."""
    if max_turns < 1 or batch_size < 1:
        raise InputError("max_turns and batch_size must be at least 1.")
    waiting = enumerate(_Game(s, s.for_one_episode(), s.opening()) for s in scenarios)
    playing = dict(islice(waiting, batch_size))
    while playing:
        replies = agent([game.conversation for game in playing.values()])
        for (index, game), reply in zip(list(playing.items()), replies, strict=True):
            game.conversation, outcome = _turn(game.world, game.conversation, reply)
            game.turns += 1
            if outcome or game.turns == max_turns:
                del playing[index]
                yield index, Episode(game.scenario, game.conversation, outcome or "out_of_turns")
        playing.update(islice(waiting, batch_size - len(playing)))


def _turn(
    scenario: Scenario, conversation: Conversation, reply: Reply
) -> tuple[Conversation, Outcome | None]:
    reply = reply.with_thoughts_apart()
    said = Message(
        "assistant", reply.text, tokens=reply.tokens, note=reply.note,
        thoughts=reply.thoughts or "", original=reply.original,
    )  # fmt: skip
    if reply.interrupted:
        # Never read: half a reply can look like a call, an answer or a refusal.
        return conversation.extended(said), reply.interrupted
    action = scenario.protocol.read(reply.text, conversation.tools)
    said = replace(said, action=action)
    if scenario.slip and (slipped := scenario.slip(conversation, action)):
        action, said = slipped, replace(conversation.saying(slipped), meant=said.content)
        said = replace(said, no_loss=True)
    conversation = conversation.extended(said)
    for call in action.calls:
        earlier = _earlier_results(conversation, call.name) if scenario.disturb else 0
        conversation = conversation.extended(scenario.execute(call, earlier))
    outcome = scenario.outcome(conversation)
    if action.kind == "ask" and not outcome:
        conversation = conversation.extended(Message("user", scenario.user_reply))
    return conversation, outcome


def _earlier_results(conversation: Conversation, tool: str) -> int:
    """How often the tool has had a result to give. A wrong call must not use up its noise."""
    calls = (call for m in conversation.messages if m.action for call in m.action.calls)
    statuses = (m.status for m in conversation.messages if m.role == "tool")
    answered = zip(calls, statuses, strict=False)
    return sum(call.name == tool and status in ("ok", "failed") for call, status in answered)
