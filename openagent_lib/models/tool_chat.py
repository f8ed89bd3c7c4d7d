"""The `native` protocol of a local model: its own chat template, with tools, calls and results.

A template is free to rewrite earlier turns, as Qwen3's drops their thoughts. So every prompt is
rendered whole, and training goes on in one sequence only while each prompt extends the last.
"""

import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from itertools import count, takewhile
from typing import Any, NamedTuple

from jinja2 import TemplateError
from transformers import AutoTokenizer

from openagent_lib.call_syntax import tagged
from openagent_lib.conversation import Action, Call, Conversation, Message, Reply, Tool
from openagent_lib.episode import Record, openai_tools
from openagent_lib.errors import InputError
from openagent_lib.models.cards import Weights
from openagent_lib.models.loading import loading_errors
from openagent_lib.protocols import Native

SUPPLIED = "The model's chat template has no tool calls that we can read, so we supplied ours."

_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for m in messages %}{{ m.role | title }}:\n{{ m.content }}"
    "{{ eos_token if m.role == 'assistant' }}\n{% endfor %}"
    "{{ 'Assistant:\\n' if add_generation_prompt }}"
)
_BREAK = "\ufdd0"  # A noncharacter. Inside a control token that a text spells, it keeps it text.

_NATIVE = Native(instructed=False)
_CALL = Action("call", calls=(Call("brew", {"tea": "Assam", "cups": 2}),))
_KEYS = {"tea": {"type": "string"}, "cups": {"type": "integer"}}
_SAMPLE = Conversation(
    _NATIVE,
    (Tool("brew", "@tool@", {"type": "object", "properties": _KEYS}),),
    (
        Message("user", "@query@"),
        Message("assistant", "", _CALL),
        Message("tool", "@result@"),
        Message("assistant", "@answer@"),
    ),
    instructions="@system@",
)


class Example(NamedTuple):
    """Ids to train on. The `prompt` is alike for all conversations with the same tools."""

    prompt: tuple[int, ...]
    ids: list[int]
    taught: list[bool]


class ToolChat:
    """`is_own` is False where we supply the tools' part of the `template`."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        added = tokenizer.added_tokens_decoder.values()
        self._added = _any_of(token.content for token in added if len(token.content.strip()) > 1)
        self._special = _any_of(token.content for token in added if token.special)
        own = tokenizer.get_chat_template(tools=[]) if tokenizer.chat_template else _PLAIN_TEMPLATE
        ours = files(__package__).joinpath("tools.jinja").read_text()
        supplied = (f"{{%- set has_system_role = {has} -%}}{ours}{own}" for has in (True, False))
        for template in (own, *supplied):
            self.template, self.is_own = template, template == own
            with suppress(InputError):
                if self._can_be_used():
                    return
        raise InputError(
            "We cannot call tools through this model's chat template. Evaluate it with `--protocol "
            "paper`, or behind an --endpoint."
        )

    @classmethod
    def of(cls, weights: Weights) -> "ToolChat":
        """Without loading the weights themselves."""
        with loading_errors(weights.model):
            tokenizer = AutoTokenizer.from_pretrained(weights.model)
        tokenizer.chat_template = weights.chat_template or tokenizer.chat_template
        return cls(tokenizer)

    def context(self, conversation: Conversation) -> tuple[tuple[int, ...], list[int]]:
        """All that the model reads before its next reply: the shared prompt, and the rest."""
        ids = self._encode(self._render(conversation, for_a_reply=True))
        shared = self._shared(conversation, ids)
        return tuple(ids[:shared]), ids[shared:]

    def examples(self, conversation: Conversation) -> Iterator[Example]:
        """Each reply to learn, behind the very prompt that the model would get for it."""
        sequences: list[tuple[list[int], list[bool]]] = []
        text = ""
        for prompt, reply in self._turns(conversation):
            if not (text and prompt.startswith(text)):
                sequences.append(([], []))
                text = ""
            ids, by_agent = sequences[-1]
            for piece, is_reply in ((prompt[len(text) :], False), (reply, True)):
                ids += self._encode(piece)
                by_agent += [is_reply] * (len(ids) - len(by_agent))
            text = prompt + reply
        for ids, by_agent in sequences:
            shared = self._shared(conversation, ids[: by_agent.index(True)])
            yield Example(tuple(ids[:shared]), ids[shared:], by_agent[shared:])

    def read(self, reply: Reply, conversation: Conversation) -> Reply:
        """With its calls in the tags that `Native` reads. One that does not parse stays as text."""
        reply = reply.with_thoughts_apart()
        # A lenient grammar would make a call of half of one.
        opened, closed = (reply.text.count(tag) for tag in ("<tool_call>", "</tool_call>"))
        if self._grammar and not reply.interrupted and opened == closed:
            with suppress(ValueError, LookupError, TypeError):
                tools = openai_tools(conversation.tools)
                said = self.tokenizer.parse_response(
                    reply.text + self._end_of_call, self._grammar, prefix="", tools=tools
                )
                calls = (call["function"] for call in said.get("tool_calls") or ())
                lines = [tagged({"arguments": {}} | call) for call in calls]
                text = "\n".join([said.get("content") or "", *lines])
                return replace(reply, text=self._special.sub("", text).strip())
        return reply

    def _can_be_used(self) -> bool:
        """Whether the template shows everything, and a call that it writes can be read back."""
        from trl import chat_template_utils as known

        (_, call), (prompt, answer) = self._turns(_SAMPLE)
        if not all(f"@{part}@" in prompt for part in ("system", "tool", "query", "result")):
            return False
        ends = [self._special.findall(reply)[-1] for reply in (call, answer)]
        self.stop_ids: list[int] = self.tokenizer.convert_tokens_to_ids(ends)
        self._end_of_call = ends[0]
        # TRL finds its grammars by a template's exact text, which any fine-tune may have touched.
        grammars = (g for g in vars(known).values() if isinstance(g, dict) and "start_anchor" in g)
        for grammar in (None, getattr(self.tokenizer, "response_template", None), *grammars):
            self._grammar = grammar
            read = self.read(Reply(call.removesuffix(ends[0])), _SAMPLE)
            if _NATIVE.read(read.text) == _CALL:
                return True
        return False

    def _turns(self, conversation: Conversation) -> Iterator[tuple[str, str]]:
        """The prompt and the text of each reply to learn, with the token that ends it."""
        messages, was_asked = conversation.messages, False
        for at, message in enumerate(messages):
            was_asked |= message.role == "user"
            if message.role == "assistant" and was_asked and not message.no_loss:
                prompt = self._render(replace(conversation, messages=messages[:at]), True)
                whole = self._render(replace(conversation, messages=messages[: at + 1]), False)
                start = len(prompt) if whole.startswith(prompt) else _alike(prompt, whole)
                reply = whole[start:].rstrip()
                is_ended = any(end.end() == len(reply) for end in self._special.finditer(reply))
                yield whole[:start], reply if is_ended else reply + self.tokenizer.eos_token

    def _shared(self, conversation: Conversation, ids: list[int]) -> int:
        """How many of the `ids` come before the first user's words."""
        asked = replace(conversation, messages=_SAMPLE.messages[:1])
        start = self._encode(self._render(asked, True).partition("@query@")[0])
        return _alike(start, ids[:-1])

    def _render(self, conversation: Conversation, for_a_reply: bool) -> str:
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    self._as_text(_messages(conversation)),
                    tools=self._as_text(openai_tools(conversation.tools)) or None,
                    chat_template=self.template,
                    add_generation_prompt=for_a_reply,
                    tokenize=False,
                )
            )
        except (TemplateError, TypeError, ValueError) as fault:
            raise InputError(f"what the model's chat template refuses: {fault}") from None

    def _as_text(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._as_text(key): self._as_text(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self._as_text, value))
        if isinstance(value, str):
            return self._added.sub(lambda token: token[0][0] + _BREAK + token[0][1:], value)
        return value

    def _encode(self, text: str) -> list[int]:
        pieces = self.tokenizer(text.split(_BREAK), add_special_tokens=False, verbose=False)
        return [token for piece in pieces["input_ids"] for token in piece]


def _messages(conversation: Conversation) -> list[Record]:
    """Templates want arguments as objects, and Mistral's wants ids of nine characters."""
    system = conversation.system_prompt()
    messages: list[Record] = [{"role": "system", "content": system}] if system else []
    ids, waiting = (f"call{number:05}" for number in count()), list[Record]()
    for message in conversation.messages:
        entry: Record = {"role": message.role, "content": message.content}
        if message.action and message.action.calls:
            calls: list[Record] = [
                {"id": next(ids), "type": "function", "function": dict(vars(call))}
                for call in message.action.calls
            ]
            entry |= {"content": message.action.remark, "tool_calls": calls}
            waiting = [{"tool_call_id": c["id"], "name": c["function"]["name"]} for c in calls]
        elif message.role == "tool" and waiting:
            entry |= waiting.pop(0)
        messages.append(
            entry | ({"reasoning_content": message.thoughts} if message.thoughts else {})
        )
    return messages


def _alike(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of their common start."""
    return sum(takewhile(bool, map(operator.eq, one, other)))


def _any_of(texts: Iterator[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")
