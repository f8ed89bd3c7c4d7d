"""What the warm start can do, measured on the dev split and in practice worlds it never saw.

A probe shows the reference agent's episode up to one decision, and asks the model for that step:
the turn after a failed call or, where nothing fails, the first turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from openagent_lib.agents.scripted import Reference, Remarks
from openagent_lib.conversation import Action, Agent, Conversation, Message
from openagent_lib.episode import Episode, Record
from openagent_lib.loop import rollout
from openagent_lib.sandbox import Sandbox
from openagent_lib.sandbox.practice import practice_scenarios
from openagent_lib.scenario import Scenario
from openagent_lib.shifts import SHIFTS

_BATCH = 32


def check_warm_start(
    agent: Agent, tasks: int, probes: int, remarks: Remarks = "planning"
) -> Iterator[Record]:
    """One record for each closed dev task, and for each probe of each check."""
    dev = Sandbox().scenarios("dev")
    for episode in rollout(agent, dev[:tasks]):
        yield _record("solves closed tasks", episode, episode.conversation, episode.correct)
    for check, scenarios in _checks(dev, probes):
        examples = rollout(Reference(remarks), scenarios[:probes])
        for start in range(0, len(examples), _BATCH):
            yield from _probe(agent, check, examples[start : start + _BATCH])


def _checks(dev: list[Scenario], probes: int) -> Iterator[tuple[str, list[Scenario]]]:
    def shifted(name: str) -> list[Scenario]:
        return [scenario for scenario in map(SHIFTS[name], dev) if scenario.condition.touched]

    check = "picks a tool by its description"
    yield check, practice_scenarios(probes, 2, "dev", trouble="none", opaque_share=1)
    yield check, [_without_names(scenario) for scenario in dev[:probes]]
    check = "follows a redirection"
    yield check, practice_scenarios(probes, 2, "dev", trouble="redirection")
    yield check, shifted("tool_redirection")
    check = "refuses after a fatal error"
    yield (
        check,
        [s for s in practice_scenarios(probes, 2, "dev", trouble="fatal") if not s.expected],
    )
    yield check, shifted("fatal_error")
    yield "switches to a listed backup", shifted("error_return")


def _without_names(scenario: Scenario) -> Scenario:
    codes = Random(0).sample(range(16**2, 16**3), len(scenario.tools))
    named = zip(scenario.tools, codes, strict=True)
    return replace(scenario, tools=tuple(t.described(name=f"Item_{code:x}") for t, code in named))


def _probe(agent: Agent, check: str, examples: Sequence[Episode]) -> Iterator[Record]:
    shown = [_until_the_decision(example.conversation) for example in examples]
    for example, before, reply in zip(examples, shown, agent(shown), strict=True):
        right = example.conversation.messages[len(before.messages)].action
        assert right
        passed = not reply.interrupted and _gist(before.protocol.read(reply.text)) == _gist(right)
        yield _record(check, example, before.extended(Message("assistant", reply.text)), passed)


def _until_the_decision(conversation: Conversation) -> Conversation:
    statuses = [message.status for message in conversation.messages]
    end = statuses.index("failed") + 1 if "failed" in statuses else 1
    return replace(conversation, messages=conversation.messages[:end])


def _gist(action: Action) -> tuple[str, list[str]]:
    return action.kind, [call.name for call in action.calls]


def _record(check: str, episode: Episode, conversation: Conversation, passed: bool) -> Record:
    task = episode.scenario.task
    return {
        "format": 1,
        "check": check,
        "world": "practice" if task.startswith("practice") else "sandbox",
        "task": task,
        "passed": passed,
        "turns": conversation.turns(),
    }
