"""A logged turn as a task: the agent is shown what came before it, and takes the next step.

No tool runs. Each only reports the call that reached it, through whatever a shift put in between,
and that call is compared with the log.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from openagent_lib.byo.matching import Wanted, all_made
from openagent_lib.byo.own_tasks import OwnTask
from openagent_lib.call_syntax import call_text
from openagent_lib.conversation import (
    Action,
    Call,
    Conversation,
    Message,
    Outcome,
    Reply,
    Tool,
)
from openagent_lib.meaning import Request
from openagent_lib.renaming import Names, renamed
from openagent_lib.scenario import LiveTool, Result, Scenario, as_json, checked_arguments, error

NO_CALL, ANY_CALL = ("no call",), ("any call",)

_NOT_RUN = "(the call is compared, not run)"
_STORED_HISTORY = 200  # Messages. Every step of a long log would hold a copy of all before it.


@dataclass(frozen=True, kw_only=True)
class _Reached(Result):
    call: Call


@dataclass(frozen=True)
class _Script(Request):
    """The replies of the scripted agents, which know the log."""

    right: str
    remembered: str


@dataclass(frozen=True, kw_only=True)
class LoggedStep(OwnTask):
    """`log` is what came before, and `recorded` what came next. `wanted` has all right calls."""

    log: Conversation
    recorded: Action
    wanted: tuple[Wanted, ...]

    @property
    def targets(self) -> tuple[Tool, ...]:
        return tuple({want.tool.name: want.tool for want in self.wanted}.values())

    @property
    def wording_key(self) -> str:
        return self.task

    def is_changed_in(self, shifted: Scenario) -> bool:
        return shifted.opening() != self.opening()

    def opening(self) -> Conversation:
        """As if the world had always been as it is now, up to any failure of the logged call."""
        still_listed = {c.name for c in self.recorded.calls} if self._failures else set()
        moves = {name: new for name, new in self._stand_ins.items() if name not in still_listed}
        history = replace(self.log, tools=(), messages=self._as_written_now(moves))
        if names := {old: name for old, (name, _) in moves.items() if name != old}:
            history = renamed(history, names)
        script = _Script(
            (), (), self.protocol.write(self._right), self.log.protocol.write(self.recorded)
        )
        shown = replace(history, protocol=self.protocol, tools=self.listed_tools, request=script)
        attempt = [shown.saying(self.recorded)] if self._failures else []
        return shown.extended(*attempt, *self._failures)

    def execute(self, call: Call, earlier_results: int = 0) -> Message:
        if (result := self._run(call)).status == "ok":
            sent = {key: value for key, value in call.arguments.items() if value is not None}
            try:
                checked_arguments(sent, self.tool(call.name).tool.parameters)
            except ValueError as fault:
                result = error(str(fault), "invalid")
        error_text = as_json(result.fields) if result.fields else ""
        text = _NOT_RUN if result.status == "ok" else error_text
        return Message("tool", text, status=result.status, route=result.route)

    def outcome(self, conversation: Conversation) -> Outcome | None:
        action, own = conversation.last_action, conversation.messages[self._given :]
        assert action
        if action.calls:
            # One more try of a call that has failed is sound practice.
            if all(message.status == "failed" for message in own[1:]):
                return None
            return "unjudged" if self._differs_in_free_text(action.calls) else "answered"
        if action.kind == "malformed_call" or not own[-1].content.strip():
            return "malformed"
        if self.expected == NO_CALL:
            return "answered"
        if action.kind in ("answer", "ask"):
            return self.outcome_of_words(conversation, action.text)
        return "refused" if action.kind == "refuse" else "malformed"

    def is_solved_by(self, conversation: Conversation) -> bool:
        calls = conversation.last_action.calls if conversation.last_action else ()
        if self.expected in (NO_CALL, ANY_CALL):
            return bool(self._reached(calls)) if self.expected == ANY_CALL else not calls
        return bool(self.expected) and all_made(self._reached(calls), self.wanted)

    def details(self, conversation: Conversation) -> dict[str, Any]:
        calls = conversation.last_action.calls if conversation.last_action else ()
        reached = {call.name for call in self._reached(calls)}
        turns = (at for at, message in enumerate(self.log.messages) if message.role != "tool")
        omitted = next((at for at in turns if at >= len(self.log.messages) - _STORED_HISTORY), 0)
        details = {
            "expected": self.expected and list(self._expected_now),
            "recoverable": False,  # AES counts attempts, and here the first one is ours.
            "omitted": omitted,
            "given": 1 + self._given - omitted,
            "right_tools": bool(reached) and reached <= {tool.name for tool in self.targets},
            "missed": list(self._missed(self._reached(calls))),
        }
        return details | ({"free_text_differs": True} if self._differs_in_free_text(calls) else {})

    def _run(self, call: Call) -> Result:
        """The arguments are not checked: a log's own calls need not fit its schemas."""
        tools = (live for live in self.tools if live.tool.name == call.name)
        return next((live.run(call.arguments) for live in tools), error("unknown tool", "invalid"))

    def _reached(self, calls: Sequence[Call]) -> list[Call]:
        """The calls in the log's own terms. Empty unless each has reached a working tool."""
        reached = [result.call for result in map(self._run, calls) if isinstance(result, _Reached)]
        return reached if len(reached) == len(calls) else []

    def _missed(self, reached: Sequence[Call]) -> Iterator[list[str]]:
        """Each logged tool with each key that the agent got wrong, or with "" if not called."""
        for want in self.wanted:
            tries = [list(want.differences(c)) for c in reached if c.name == want.tool.name]
            yield from ([want.tool.name, key] for key in min(tries, key=len, default=[""]))

    def _differs_in_free_text(self, calls: Sequence[Call]) -> bool:
        reached = self._reached(calls)
        return all_made(reached, self.wanted, any_wording=True) > all_made(reached, self.wanted)

    @cached_property
    def _stand_ins(self) -> Mapping[str, tuple[str, Names]]:
        """For each logged tool, the name and the keys under which it can be reached now."""
        found = {}
        for live in reversed(self.tools):
            result = live.run({key: key for key in live.tool.parameters["properties"]})
            if isinstance(result, _Reached):
                found[result.call.name] = live.tool.name, dict(result.call.arguments)
        return found

    @cached_property
    def _failures(self) -> list[Message]:
        results = [self.execute(call) for call in self.recorded.calls]
        return results if all(result.status == "failed" for result in results) else []

    @property
    def _given(self) -> int:
        return len(self.log.messages) + bool(self._failures) + len(self._failures)

    @property
    def _right(self) -> Action:
        if self.expected is None:
            return Action("refuse", "The tool is gone.")
        moves = self._stand_ins
        calls = (
            Call(moves.get(call.name, [call.name])[0], _with_new_keys(call, moves).arguments)
            for call in self.recorded.calls
        )
        return replace(self.recorded, calls=tuple(calls), remark="")

    @property
    def _expected_now(self) -> Sequence[object]:
        return list(map(call_text, self._right.calls)) if self.wanted else self.expected or ()

    def _as_written_now(self, moves: Mapping[str, tuple[str, Names]]) -> tuple[Message, ...]:
        """The log's messages with today's query, keys, call syntax and form of results."""
        messages = list(self.log.messages)
        new_keys = any(old != new for _, keys in moves.values() for old, new in keys.items())
        for at, message in enumerate(messages):
            if message.action and (new_keys or self.protocol != self.log.protocol):
                calls = tuple(_with_new_keys(call, moves) for call in message.action.calls)
                action = replace(message.action, calls=calls)
                messages[at] = Message("assistant", self.protocol.write(action), action)
            elif message.role == "tool" and self.write_result is not as_json:
                fields = _json_fields(message.content)
                messages[at] = (
                    replace(message, content=self.write_result(fields)) if fields else message
                )
        for at in [at for at, message in enumerate(messages) if message.role == "user"][-1:]:
            messages[at] = Message("user", self.query)
        return tuple(messages)


def logged_step(
    task: str, log: Conversation, recorded: Action, wanted: Sequence[Wanted], any_call: bool = False
) -> LoggedStep:
    def reach(name: str, arguments: Mapping[str, Any]) -> Result:
        return _Reached({}, call=Call(name, arguments))

    return LoggedStep(
        task=task,
        query=next((m.content for m in reversed(log.messages) if m.role == "user"), ""),
        request=Request((), ()),
        expected=ANY_CALL if any_call else tuple(map(call_text, recorded.calls)) or NO_CALL,
        tools=tuple(LiveTool(tool, partial(reach, tool.name)) for tool in log.tools),
        protocol=log.protocol,
        user_reply="",
        log=log,
        recorded=recorded,
        wanted=tuple(wanted),
    )


def log_reference(conversations: Sequence[Conversation]) -> list[Reply]:
    """Takes the right step. It checks the test, and says nothing about any model."""
    return [Reply(c.request.right) for c in conversations if isinstance(c.request, _Script)]


def log_memoriser(conversations: Sequence[Conversation]) -> list[Reply]:
    """Repeats the logged step, whatever it is shown."""
    return [Reply(c.request.remembered) for c in conversations if isinstance(c.request, _Script)]


def _with_new_keys(call: Call, moves: Mapping[str, tuple[str, Names]]) -> Call:
    _, keys = moves.get(call.name, ("", {}))
    return Call(call.name, {keys.get(key, key): value for key, value in call.arguments.items()})


def _json_fields(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}
