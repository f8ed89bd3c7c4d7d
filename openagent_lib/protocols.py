"""The paper's text protocol, a compact one for small models, and an endpoint's own."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from openagent_lib.call_syntax import call_text, json_call, parse_call, tagged, untagged
from openagent_lib.conversation import Action, Call, Protocol, Tool
from openagent_lib.errors import InputError, unknown
from openagent_lib.refusals import declines, is_clear_stop

# The sandbox's answers are scored to one decimal. A reader's are not.
ONE_DECIMAL = ", numbers to one decimal"


@dataclass(frozen=True)
class Paper(Protocol):
    """Full JSON schemas, and actions in tags.

    A call may also have the keys that Qwen was trained on, unless its syntax is what is tested.
    """

    name: ClassVar[str] = "paper"
    arguments_key: str = "args"
    rounding: str = ONE_DECIMAL

    def system_prompt(self, tools: Sequence[Tool]) -> str:
        schemas = "\n".join(json.dumps(tool.schema(), ensure_ascii=False) for tool in tools)
        return (
            f"Answer the user's question with these tools:\n<tools>\n{schemas}\n</tools>\n"
            "You may reason briefly. Then end each reply with one of:\n"
            f'<tool_call>{{"tool": "name", "{self.arguments_key}": {{"key": "value"}}}}'
            "</tool_call> to call one tool\n"
            "<answer>values</answer> with only the values asked for, in order, "
            f"separated by commas{self.rounding}\n"
            "<ask>question</ask> to ask the user\n"
            "<refuse>reason</refuse> if the question cannot be answered"
        )

    def write(self, action: Action) -> str:
        calls = ({"tool": call.name, self.arguments_key: call.arguments} for call in action.calls)
        lines = list(map(tagged, calls))
        return _after(action.remark, lines or [f"<{action.kind}>{action.text}</{action.kind}>"])

    def read(self, text: str, tools: Sequence[Tool] = ()) -> Action:
        if "tool_call>" in text:
            if self.arguments_key != Paper.arguments_key:
                return _tagged_calls(text, ["tool"], [self.arguments_key])
            return _tagged_calls(text, ["tool", "name"], [self.arguments_key, "arguments"])
        for kind in dict.fromkeys(re.findall("<(answer|ask|refuse)>", text)):
            remark, _, rest = text.partition(f"<{kind}>")
            inside, closed, _ = rest.partition(f"</{kind}>")
            if closed:
                return _spoken(kind, inside, remark)
        return Action("malformed") if re.search(r"</?(answer|ask|refuse)", text) else _plain(text)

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
            f"{' '.join(tool.description.split()).rstrip('.')}: {tool.name}"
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

    def read(self, text: str, tools: Sequence[Tool] = ()) -> Action:
        call_line = rf"\b{self.call_word}:(.*)"
        if sources := re.findall(call_line, text):
            return _calls(sources, partial(parse_call, tools=tools), re.sub(call_line, "", text))
        if spoken := _with_key_word(text):
            return spoken
        # A call without the right key word is still an attempt at one.
        return Action("malformed_call") if re.search(r"\w\(\w+ ?=", text) else _plain(text)

    def observation(self, result: str) -> str:
        return result

    def with_changed_syntax(self) -> Protocol:
        return replace(self, call_word="Invoke")


@dataclass(frozen=True)
class Native(Protocol):
    """Tools and calls travel in an endpoint's own fields. As text, a call stands in tags."""

    name: ClassVar[str] = "native"
    instructed: bool = True  # A reader's own conversations get no words of ours.
    rounding: str = ONE_DECIMAL

    def system_prompt(self, tools: Sequence[Tool]) -> str:
        return self.instructed * (
            "Answer the user's question with the tools. When you make no call, end with one line:\n"
            f"Answer: only the values asked for, in order, separated by commas{self.rounding}\n"
            "Ask: a question for the user\nRefuse: why the question cannot be answered"
        )

    def write(self, action: Action) -> str:
        lines = [tagged({"name": call.name, "arguments": call.arguments}) for call in action.calls]
        return _after(action.remark, lines or [f"{action.kind.title()}: {action.text}"])

    def read(self, text: str, tools: Sequence[Tool] = ()) -> Action:
        if "tool_call>" in text:
            return _tagged_calls(text, ["name"], ["arguments"])
        if any(name in (tool.name for tool in tools) for name in _NAMED_IN_A_CALL.findall(text)):
            return Action("malformed_call")
        return _with_key_word(text) or _spoken("refuse" if is_clear_stop(text) else "answer", text)

    def observation(self, result: str) -> str:
        return result

    def with_changed_syntax(self) -> Protocol:
        raise InputError("schema_change is not applicable: the endpoint owns the call syntax.")


# A call that a server left in the text, as JSON or in the syntax of Qwen, Mistral or Llama.
_NAMED_IN_A_CALL = re.compile(
    r"""(?:\{\s*(?:"type": ?"function",\s*)?["']name["']: ?["']|<function=|\[TOOL_CALLS]"""
    r"""|^\[(?=[\w.-]+\())([\w.-]+)"""
)

PROTOCOLS: dict[str, Protocol] = {"compact": Compact(), "paper": Paper(), "native": Native()}


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)
    return PROTOCOLS[name]


def check_is_text(name: str) -> None:
    if name not in (Compact.name, Paper.name):
        raise InputError("GRPO and the study need a text protocol: compact or paper.")


def _after(remark: str, lines: list[str]) -> str:
    return "\n".join([remark, *lines] if remark else lines)


def _tagged_calls(text: str, name_keys: list[str], arguments_keys: list[str]) -> Action:
    def parse(source: str) -> Call:
        body = json.loads(source)
        name, arguments = (
            next((key for key in keys if key in body), keys[0])
            for keys in (name_keys, arguments_keys)
        )
        return json_call(source, name, arguments)

    sources, remark = untagged(text)
    return Action("malformed_call") if "tool_call>" in remark else _calls(sources, parse, remark)


def _with_key_word(text: str) -> Action | None:
    line = re.search(r"\b(Answer|Ask|Refuse):\s*(.*)", text)
    return _spoken(line[1].lower(), line[2], text[: line.start()]) if line else None


def _calls(sources: list[str], parse: Callable[[str], Call], remark: str) -> Action:
    try:
        calls = tuple(map(parse, sources))
        for call in calls:
            json.dumps(call.arguments, allow_nan=False)  # The record must be able to hold it.
    except (ValueError, SyntaxError, KeyError, TypeError, RecursionError, MemoryError):
        return Action("malformed_call")
    return Action("call", calls=calls, remark=remark.strip())


def _spoken(kind: str, text: str, remark: str = "") -> Action:
    text, remark = text.strip(), remark.strip()
    if kind == "refuse" or (kind == "answer" and declines(text)):
        return Action("refuse", text, remark=remark)
    if not text:
        return Action("malformed")
    return Action("ask" if kind == "ask" else "answer", text, remark=remark)


def _plain(text: str) -> Action:
    return Action("refuse", text.strip()) if is_clear_stop(text) else Action("malformed")
