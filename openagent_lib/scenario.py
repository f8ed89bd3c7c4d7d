"""One task in one world: the query, the working tools, the user and the right answer."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from openagent_lib.conversation import (
    Action,
    Call,
    Conversation,
    Message,
    Outcome,
    Protocol,
    Route,
    Status,
    Tool,
)
from openagent_lib.errors import InputError
from openagent_lib.meaning import Request, Value
from openagent_lib.refusals import is_clear_claim
from openagent_lib.scoring import is_correct

Split = Literal["train", "dev", "test", "sealed"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test", "sealed")
# These have many wordings for each shift, more tools as its targets, and no fixed order of tools.
VARIED: tuple[Split, ...] = ("dev", "sealed")


@dataclass(frozen=True)
class Result:
    """What a tool returns, before it is written as text. No fields means an empty string."""

    fields: Mapping[str, Value]
    status: Status = "ok"
    route: Route | None = None


def error(message: str, status: Status) -> Result:
    return Result({"error": message}, status)


@dataclass(frozen=True)
class LiveTool:
    """A tool and the code behind it. An unlisted one works, but is not in the prompt."""

    tool: Tool
    run: Callable[[Mapping[str, Any]], Result]
    listed: bool = True

    def described(self, **changes: Any) -> "LiveTool":
        """The same code under another name, description, schema or meaning."""
        return replace(self, tool=replace(self.tool, **changes))


def as_json(fields: Mapping[str, Value]) -> str:
    return json.dumps(fields, ensure_ascii=False)


@dataclass(frozen=True)
class Condition:
    """Which shift a scenario is under, and what the metrics need to know about it."""

    shift: str = "closed"
    tier: int | None = None
    variant: str = ""
    touched: bool = True
    recoverable: bool = False  # A call fails, and there is a way round.
    touched_share: float | None = None  # Of all tasks, where only touched ones are run.


@dataclass(frozen=True)
class Scenario:
    """`expected` is None where the task cannot be solved, and the right reply is to refuse.

    The scripted user gives `user_reply` to any question. `disturb` may alter a tool's result, and
    is told how many that tool has given before. `slip` may put a wrong action in place of the
    agent's own.
    """

    task: str
    query: str
    request: Request
    expected: tuple[Value, ...] | None
    tools: tuple[LiveTool, ...]
    protocol: Protocol
    user_reply: str
    write_result: Callable[[Mapping[str, Value]], str] = as_json
    split: Split = "test"
    condition: Condition = field(default_factory=Condition)
    disturb: Callable[[Call, Message, int], Message] | None = None
    slip: Callable[[Conversation, Action], Action | None] | None = None
    old_route_is_wrong: bool = False  # The query rules it out, although it works.

    @property
    def key(self) -> tuple[str, str, str]:
        """Unique within an evaluation."""
        return self.condition.shift, self.condition.variant, self.task

    @property
    def listed_tools(self) -> tuple[Tool, ...]:
        return tuple(live.tool for live in self.tools if live.listed)

    def opening(self) -> Conversation:
        query = Message("user", self.query)
        return Conversation(self.protocol, self.listed_tools, (query,), self.request)

    def for_one_episode(self) -> "Scenario":
        """A scenario whose tools keep state gives each episode a fresh copy."""
        return self

    def outcome(self, conversation: Conversation) -> Outcome | None:
        """How the agent's last turn ends the episode. None if it goes on."""
        action = conversation.last_action
        assert action
        if action.kind in ("call", "ask"):
            return None
        if action.kind != "answer":
            return "refused" if action.kind == "refuse" else "malformed"
        # The text protocols have a form for refusing. Under `native`, any prose gets this far.
        may_be_a_stop = self.protocol.name == "native" and not is_clear_claim(action.text)
        return "unjudged" if may_be_a_stop and not self.is_solved_by(conversation) else "answered"

    def is_solved_by(self, conversation: Conversation) -> bool:
        """Of an episode that ended in an answer."""
        if self.old_route_is_wrong and any(m.route == "old" for m in conversation.messages):
            return False
        action = conversation.last_action
        return bool(action and self.expected and is_correct(action.text, self.expected))

    def details(self, conversation: Conversation) -> dict[str, Any]:
        """What another kind of task adds to an episode's record."""
        return {}

    def tool(self, name: str) -> LiveTool:
        for live in self.tools:
            if live.tool.name == name:
                return live
        raise InputError(f"This scenario has no tool called {name!r}.")

    def replacing(self, name: str, *tools: LiveTool) -> "Scenario":
        """This scenario with `tools` standing where the tool called `name` stood."""
        at = self.tools.index(self.tool(name))
        return replace(self, tools=self.tools[:at] + tools + self.tools[at + 1 :])

    def execute(self, call: Call, earlier_results: int = 0) -> Message:
        result = self._run(call)
        text = self.write_result(result.fields) if result.fields else ""
        message = Message("tool", text, status=result.status, route=result.route)
        return self.disturb(call, message, earlier_results) if self.disturb else message

    def _run(self, call: Call) -> Result:
        """Among tools of one name, the arguments decide."""
        complaint = "unknown tool"
        for live in (live for live in self.tools if live.tool.name == call.name):
            try:
                arguments = checked_arguments(call.arguments, live.tool.parameters)
            except ValueError as fault:
                complaint = str(fault)
            else:
                return live.run(arguments)
        return error(complaint, "invalid")


def checked_arguments(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    properties = schema["properties"]
    if extra := [key for key in arguments if key not in properties]:
        raise ValueError(f"unknown argument {extra[0]}")
    if missing := [key for key in schema.get("required", ()) if key not in arguments]:
        raise ValueError(f"missing argument {missing[0]}")
    checked = {}
    for key, value in arguments.items():
        try:
            checked[key] = _converted(value, properties[key].get("type"))
        except (ValueError, OverflowError):
            raise ValueError(f"bad value for {key}") from None
    return checked


def _converted(value: Any, kind: object) -> Any:
    if kind not in ("string", "integer", "number"):  # Only a reader's own tools have others.
        return value
    # The compact protocol shows no types, so 1234 and "1234" must both do.
    if isinstance(value, bool) or not isinstance(value, Value):
        raise ValueError(value)
    if kind == "string":
        return str(value)
    number = float(value)
    if not math.isfinite(number) or (kind == "integer" and not number.is_integer()):
        raise ValueError(value)
    if kind == "integer" and isinstance(value, int):  # A float would round a long id.
        return value
    return int(number) if kind == "integer" else number
