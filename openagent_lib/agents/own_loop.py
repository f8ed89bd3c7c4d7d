"""An agent that runs its own loop: a function of a question and a list of plain callables.

Each episode runs it in a thread. A call to one of the callables becomes that episode's next reply,
and waits for the result. So our one loop still runs the tools, and sees every call.
"""

import asyncio
import inspect
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import reduce
from queue import Empty, SimpleQueue
from threading import Thread
from types import GenericAlias
from typing import Annotated, Any, Literal

from pydantic import Field, create_model
from pydantic_core import to_jsonable_python

from openagent_lib.conversation import Action, Call, Conversation, Reply, Tool
from openagent_lib.protocols import Native
from openagent_lib.redaction import without_secrets

OwnLoop = Callable[[str, list[Callable[..., str]]], Any]

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "null": None}
_DEEPEST = 8  # A schema may refer to itself.


def has_own_loop(agent: Callable[..., Any]) -> bool:
    """It needs two arguments, where a batched agent needs one."""
    try:
        inspect.signature(agent).bind([])
    except TypeError:
        return True
    return False


class EpisodeEnded(BaseException):
    """Raised in a call that comes too late. It is no `Exception`, so that no loop retries it."""


class OwnLoopAgent:
    def __init__(self, function: OwnLoop, timeout: float) -> None:
        self._function, self._timeout = function, timeout
        self._runs: set[_Run] = set()

    def __call__(self, conversations: Sequence[Conversation]) -> list[Reply]:
        known = [
            next((m.original["run"] for m in c.messages if m.original), None) for c in conversations
        ]
        self.close(but=known)
        runs = [run or _Run(self._function, c) for run, c in zip(known, conversations, strict=True)]
        self._runs.update(runs)
        for run, conversation in zip(runs, conversations, strict=True):
            run.tell(conversation.messages[-1].content)
        return [run.next_reply(self._timeout) for run in runs]

    def close(self, but: Sequence[object] = ()) -> None:
        """Stops the functions whose episodes have ended, at their next call."""
        for run in self._runs.difference(but):
            run.ended.set_result(None)
        self._runs.intersection_update(but)


class _Run:
    def __init__(self, function: OwnLoop, opening: Conversation) -> None:
        self.ended = Future[None]()
        self._replies = SimpleQueue[tuple[Reply, Future[str] | None]]()
        self._waiting: Future[str] | None = None
        # In the sandbox, the form of the answer is part of the question.
        question = f"{opening.messages[-1].content}\n\n{opening.protocol.system_prompt(())}".strip()
        tools = [_as_function(tool, self._call) for tool in opening.tools]
        Thread(target=self._work, args=(function, question, tools), daemon=True).start()

    def tell(self, result: str) -> None:
        if self._waiting:
            self._waiting.set_result(result)

    def next_reply(self, timeout: float) -> Reply:
        try:
            reply, self._waiting = self._replies.get(timeout=timeout)
        except Empty:
            return Reply("", "not_run", note="The agent did nothing within --timeout.")
        return reply

    def _call(self, call: Call) -> str:
        result = Future[str]()
        text = Native().write(Action("call", calls=(call,)))
        self._replies.put((Reply(text, thoughts="", original={"run": self}), result))
        either: list[Future[Any]] = [result, self.ended]
        wait(either, return_when=FIRST_COMPLETED)
        if not result.done():
            raise EpisodeEnded
        return result.result()

    def _work(self, function: OwnLoop, question: str, tools: list[Callable[..., str]]) -> None:
        try:
            answer = function(question, tools)
            answer = asyncio.run(answer) if inspect.iscoroutine(answer) else answer
            reply = Reply("" if answer is None else str(answer), original={"run": self})
        except BaseException as fault:
            note = without_secrets(f"The agent raised {type(fault).__name__}: {fault}")[:300]
            reply = Reply("", "not_run" if any(_outages(fault)) else None, note=note)
        # Twice: if the first reads as a call or a question, the agent has no more to say.
        for last in (reply, Reply("")):
            self._replies.put((last, None))


def _outages(fault: BaseException | None) -> Iterator[bool]:
    """For each link of an exception's chain, whether the agent's own service is to blame."""
    for _ in range(_DEEPEST):
        if fault is None:
            return
        status = getattr(fault, "status_code", None)
        yield isinstance(status, int) and status > 400 and status != 422
        yield any(word in type(fault).__name__ for word in ("Connect", "Timeout", "URLError"))
        fault = fault.__cause__ or fault.__context__


def _as_function(tool: Tool, make: Callable[[Call], str]) -> Callable[..., str]:
    """With the name, docstring and typed signature from which frameworks make their schemas."""
    fields = _fields(tool.parameters, tool.parameters, 0)

    def function(*values: Any, **named: Any) -> str:
        sent = dict(zip([*fields, "surplus"], values, strict=False)) | named
        # A framework may fill in what the model left out.
        kept = {k: v for k, v in sent.items() if v is not None or k not in optional}
        return make(Call(tool.name, to_jsonable_python(kept, exclude_none=True, fallback=str)))

    optional = {key for key, (_, default) in fields.items() if default is not ...}
    fields = dict(sorted(fields.items(), key=lambda field: field[0] in optional))
    parameters = [
        inspect.Parameter(
            key,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            annotation=kind,
            default=default if key in optional else inspect.Parameter.empty,
        )
        for key, (kind, default) in fields.items()
    ]
    function.__name__ = function.__qualname__ = tool.name
    function.__doc__ = tool.description
    function.__annotations__ = {p.name: p.annotation for p in parameters} | {"return": str}
    vars(function)["__signature__"] = inspect.Signature(parameters, return_annotation=str)
    return function


def _fields(schema: Mapping[str, Any], root: Mapping[str, Any], depth: int) -> dict[str, Any]:
    """Each key's type and default, in pydantic's form."""
    fields = {}
    for key, each in schema["properties"].items():
        kind, is_required = _type(each, root, depth), key in schema.get("required", ())
        if "description" in each:
            kind = Annotated[kind, Field(description=each["description"])]
        fields[key] = kind, ... if is_required else each.get("default")
    return fields


def _type(schema: Any, root: Mapping[str, Any], depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return Any
    if "$ref" in schema:
        return _type(root["$defs"][schema["$ref"].rpartition("/")[2]], root, depth + 1)
    if "enum" in schema or "const" in schema:
        return operator.getitem(Literal, tuple(schema.get("enum") or [schema["const"]]))
    if "anyOf" in schema:
        return reduce(operator.or_, (_type(each, root, depth + 1) for each in schema["anyOf"]))
    if schema.get("type") == "array":
        return GenericAlias(list, _type(schema.get("items"), root, depth + 1))
    if "properties" in schema:
        return create_model(schema.get("title", "Object"), **_fields(schema, root, depth + 1))
    return dict if schema.get("type") == "object" else _TYPES.get(str(schema.get("type")), Any)
