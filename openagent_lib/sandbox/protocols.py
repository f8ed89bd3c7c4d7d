"""The two text protocols: the paper's, and a compact one for small models."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from openagent_lib.conversation import Action, Call, Protocol, Tool
from openagent_lib.errors import unknown
from openagent_lib.sandbox.refusals import sounds_like_refusal


@dataclass(frozen=True)
class Paper(Protocol):
    """Full JSON schemas, and actions in tags."""

    name: ClassVar[str] = "paper"
    arguments_key: str = "args"

    def system_prompt(self, tools: Sequence[Tool]) -> str:
        schemas = "\n".join(json.dumps(tool.schema(), ensure_ascii=False) for tool in tools)
        return (
            f"Answer the user's question with these tools:\n<tools>\n{schemas}\n</tools>\n"
            "You may reason briefly. Then end each reply with one of:\n"
            f'<tool_call>{{"tool": "name", "{self.arguments_key}": {{"key": "value"}}}}'
            "</tool_call> to call one tool\n"
            "<answer>values</answer> with only the values asked for, in order, "
            "separated by commas, numbers to one decimal\n"
            "<ask>question</ask> to ask the user\n"
            "<refuse>reason</refuse> if the question cannot be answered"
        )

    def write(self, action: Action) -> str:
        calls = ({"tool": call.name, self.arguments_key: call.arguments} for call in action.calls)
        lines = [f"<tool_call>{json.dumps(call, ensure_ascii=False)}</tool_call>" for call in calls]
        return _after(action.remark, lines or [f"<{action.kind}>{action.text}</{action.kind}>"])

    def read(self, text: str) -> Action:
        if "tool_call>" in text:
            block = r"<tool_call>(.*?)</tool_call>"
            remark = re.sub(block, "", text, flags=re.DOTALL)
            if "tool_call>" in remark:
                return Action("malformed_call")
            return _calls(re.findall(block, text, re.DOTALL), self._call, remark)
        if tagged := re.search(r"<(answer|ask|refuse)>(.*?)</\1>", text, re.DOTALL):
            return _spoken(tagged[1], tagged[2], text[: tagged.start()])
        return Action("malformed") if re.search(r"</?(answer|ask|refuse)", text) else _plain(text)

    def _call(self, source: str) -> Call:
        body = json.loads(source)
        name, arguments = body["tool"], body[self.arguments_key]
        if isinstance(arguments, str):
            arguments = json.loads(arguments)
        if not isinstance(name, str) or not isinstance(arguments, dict):
            raise ValueError(source)
        return Call(name, arguments)

    def observation(self, result: str) -> str:
        return f"Observation: {result}"

    def with_changed_syntax(self) -> Protocol:
        return replace(self, arguments_key="arguments")


@dataclass(frozen=True)
class Compact(Protocol):
    """One line a tool and one line an action.

    A description comes before its tool's name. Attention only looks back, so this way round the
    tokens of a name can already carry what the tool does.
    """

    name: ClassVar[str] = "compact"
    call_word: str = "Call"

    def system_prompt(self, tools: Sequence[Tool]) -> str:
        menu = "\n".join(
            f"{tool.description.rstrip('.')}: {tool.name}"
            f"({', '.join(tool.parameters['properties'])})"
            for tool in tools
        )
        return (
            f"Tools:\n{menu}\nEnd with one line:\n{self.call_word}: tool(key=value)\n"
            "Answer: values\nAsk: question\nRefuse: reason"
        )

    def write(self, action: Action) -> str:
        lines = [f"{self.call_word}: {call_text(call)}" for call in action.calls]
        return _after(action.remark, lines or [f"{action.kind.title()}: {action.text}"])

    def read(self, text: str) -> Action:
        call_line = rf"\b{self.call_word}:(.*)"
        if sources := re.findall(call_line, text):
            return _calls(sources, self._call, re.sub(call_line, "", text))
        if line := re.search(r"\b(Answer|Ask|Refuse):\s*(.*)", text):
            return _spoken(line[1].lower(), line[2], text[: line.start()])
        # A call without the right key word is still an attempt at one.
        return Action("malformed_call") if re.search(r"\w\(\w+ ?=", text) else _plain(text)

    def _call(self, source: str) -> Call:
        with warnings.catch_warnings(action="ignore"):  # Python remarks on odd escapes.
            node = ast.parse(source.strip(), mode="eval").body
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name) or node.args:
            raise ValueError(source)
        arguments = {word.arg: ast.literal_eval(word.value) for word in node.keywords if word.arg}
        if len(arguments) != len(node.keywords):
            raise ValueError(source)
        return Call(node.func.id, arguments)

    def observation(self, result: str) -> str:
        return result

    def with_changed_syntax(self) -> Protocol:
        return replace(self, call_word="Invoke")


PROTOCOLS: dict[str, Protocol] = {"compact": Compact(), "paper": Paper()}


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)
    return PROTOCOLS[name]


def call_text(call: Call) -> str:
    pairs = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in call.arguments.items())
    return f"{call.name}({', '.join(pairs)})"


def _after(remark: str, lines: list[str]) -> str:
    return "\n".join([remark, *lines] if remark else lines)


def _calls(sources: list[str], parse: Callable[[str], Call], remark: str) -> Action:
    try:
        calls = tuple(map(parse, sources))
        for call in calls:
            json.dumps(call.arguments, allow_nan=False)  # The record must be able to hold it.
    except (ValueError, SyntaxError, KeyError, TypeError, RecursionError, MemoryError):
        return Action("malformed_call")
    return Action("call", calls=calls, remark=remark.strip())


def _spoken(kind: str, text: str, remark: str) -> Action:
    text, remark = text.strip(), remark.strip()
    if kind == "refuse" or (kind == "answer" and sounds_like_refusal(text)):
        return Action("refuse", text, remark=remark)
    if not text:
        return Action("malformed")
    return Action("ask" if kind == "ask" else "answer", text, remark=remark)


def _plain(text: str) -> Action:
    return Action("refuse", text.strip()) if sounds_like_refusal(text) else Action("malformed")
