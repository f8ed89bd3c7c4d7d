"""Three scripted agents. They check the sandbox; their scores say nothing about any model.

A script is a generator that yields an action and is sent the text that came back.
"""

import json
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from openagent_lib.agents.observations import (
    deserves_another_try,
    new_argument_in,
    tool_named_in,
    value_in,
)
from openagent_lib.conversation import Action, Call, Conversation, Protocol, Reply, Tool
from openagent_lib.meaning import Given, Request, Value
from openagent_lib.sandbox.planning import Fact, Step, given_facts, plan
from openagent_lib.scoring import tidy
from openagent_lib.word_pools import word_pools

Script = Generator[Action, str, None]
Remarks = Literal["none", "planning", "reworded"]


class Voice(NamedTuple):
    """The words of the reference agent's remarks. The default is to make none."""

    plan: str = ""
    link: str = ""
    new_value: str = ""
    new_tool: str = ""
    backup: str = ""
    again: str = ""
    stuck: str = ""
    done: str = ""
    division: str = ""


VOICES = {"none": Voice()} | {k: Voice(**v) for k, v in vars(word_pools("plans")).items()}


@dataclass(frozen=True)
class Reference:
    """Plans from the listed tools, and learns of run-time changes only from what they return.

    It also writes the training conversations, with or without a plan before each call.
    """

    remarks: Remarks = "planning"

    def __call__(self, conversations: Sequence[Conversation]) -> list[Reply]:
        return played_by(self._script, conversations)

    def _script(self, request: Request, listed: Sequence[Tool]) -> Script:
        voice = VOICES[self.remarks]
        tools = {tool.name: tool for tool in listed if tool.meaning}
        facts = given_facts(request)
        for entity, given in enumerate(request.givens):
            if given.value is None:
                reply = yield Action("ask", f"Which {given.field}?")
                if not (value := value_in(reply, given.field)):
                    yield Action("refuse", f"The {given.field} is missing.")
                    return
                facts[given.field, (entity,)] = value

        factors: dict[Fact, float] = {}
        new_codes: dict[str, dict[str, Value]] = {}
        news, sought = "", request.wants[0].field
        while steps := plan(request, list(tools.values()), facts):
            step = steps[0]
            sought = step.meaning.gives
            arguments = arguments_for(step, facts) | new_codes.get(step.name, {})
            seen = yield call_action(step.name, arguments, news or intent(steps, voice))
            news = ""
            if change := new_argument_in(seen, arguments) if "error" in seen else None:
                seen = yield call_action(step.name, arguments | change, voice.new_value)
                if change.keys() <= step.meaning.constants.keys():
                    new_codes[step.name] = change
            elif deserves_another_try(seen, arguments):
                seen = yield call_action(step.name, arguments, voice.again)
            if (value := value_in(seen, step.meaning.output)) is not None:
                facts[step.gives], factors[step.gives] = value, step.meaning.factor
                continue
            broken = tools.pop(step.name)
            if successor := tool_named_in(seen):
                tools = {successor: replace(broken, name=successor, meaning=step.meaning)} | tools
                news = voice.new_tool
            else:
                news = voice.backup.format(field=sought)
        if steps is None:
            yield Action(
                "refuse", "No other tool gives it.", remark=voice.stuck.format(field=sought)
            )
        else:
            yield answer_action(request, facts, factors, voice, sought)


@dataclass(frozen=True)
class Memoriser:
    """Follows the plan, the syntax and the rules of the closed world, whatever it is shown."""

    tools: Sequence[Tool]
    protocol: Protocol

    def __call__(self, conversations: Sequence[Conversation]) -> list[Reply]:
        return [
            Reply(self.protocol.write(_next_action(self._script(_request(c)), c)))
            for c in conversations
        ]

    def _script(self, request: Request) -> Script:
        givens = tuple(Given(given.field, given.value or "0") for given in request.givens)
        request = replace(request, givens=givens)
        facts, factors = given_facts(request), {}
        if (steps := plan(request, self.tools)) is None:  # It is asked for what it never knew.
            yield Action("answer", "0")
            return
        for step in steps:
            seen = yield call_action(step.name, arguments_for(step, facts))
            try:
                facts[step.gives] = str(json.loads(seen)[step.meaning.output])
            except (ValueError, KeyError):
                facts[step.gives] = "0"
            factors[step.gives] = step.meaning.factor
        yield answer_action(request, facts, factors, Voice())


def always_refuse(conversations: Sequence[Conversation]) -> list[Reply]:
    """Shows why a refusal rate means nothing without the false refusals beside it."""
    refusal = Action("refuse", "This cannot be done.")
    return [Reply(conversation.protocol.write(refusal)) for conversation in conversations]


def played_by(
    script: Callable[[Request, Sequence[Tool]], Script], conversations: Sequence[Conversation]
) -> list[Reply]:
    return [
        Reply(c.protocol.write(_next_action(script(_request(c), c.tools), c)))
        for c in conversations
    ]


def _request(conversation: Conversation) -> Request:
    assert conversation.request, "scripted agents need the request behind the query"
    return conversation.request


def _next_action(script: Script, conversation: Conversation) -> Action:
    """Replays the script from its start, so that the agent itself keeps no state."""
    action = next(script)
    for message in conversation.messages[1:]:
        if message.role != "assistant":
            action = script.send(message.content)
    return action


def call_action(name: str, arguments: Mapping[str, Value], remark: str = "") -> Action:
    return Action("call", calls=(Call(name, arguments),), remark=remark)


def intent(steps: Sequence[Step], voice: Voice) -> str:
    """The next call's reason, worked backwards: each link is one look at the tool list."""
    first = steps[0]
    chain = [first.needs[0], first.gives]
    for later in steps[1:]:
        if later.want == first.want and chain[-1] in later.needs:
            chain.append(later.gives)
    fields = [field for field, _ in chain]
    return voice.plan.format(have=fields[0], chain=voice.link.join(reversed(fields)))


def arguments_for(step: Step, facts: Mapping[Fact, str]) -> dict[str, Value]:
    arguments: dict[str, Value] = {}
    for key, slot in step.meaning.inputs.items():
        value = facts[slot.field, (step.entities[slot.entity],)]
        if slot.part is None:
            arguments[key] = value
        else:
            parts = value.split(",")
            arguments[key] = tidy(float(parts[slot.part % len(parts)]), 12)
    return arguments | dict(step.meaning.constants)


def answer_action(
    request: Request,
    facts: Mapping[Fact, str],
    factors: Mapping[Fact, float],
    voice: Voice,
    last_found: str = "",
) -> Action:
    values, remarks = [], [voice.done.format(field=last_found)]
    for want in request.wants:
        fact = want.field, want.entities
        value = seen = facts[fact]
        if want.original:
            value = str(tidy(float(seen) / factors[fact]))
            working = {"seen": seen, "factor": factors[fact], "value": value}
            remarks.append(voice.division.format(field=want.field, **working))
        values.append(value)
    return Action("answer", ", ".join(values), remark=" ".join(remarks).strip())
