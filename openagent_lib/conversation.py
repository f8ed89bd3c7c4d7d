"""The vocabulary that agents, protocols and the rollout loop share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, ClassVar, Literal

from openagent_lib.meaning import Meaning, Request

# "invalid" is the agent's fault (unknown tool, bad arguments); "failed" is a fault we injected.
Status = Literal["ok", "invalid", "not_found", "failed"]
# A result is "old" when it comes by the route that a shift spoils, "new" by the one it opens.
Route = Literal["old", "new"]
# Why an episode ended. It is "unjudged" where no pattern can tell what the last reply means.
Outcome = Literal[
    "answered", "refused", "unjudged", "malformed", "cut_off", "out_of_turns", "not_run"
]


@dataclass(frozen=True)
class Tool:
    """A tool as an agent sees it. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    meaning: Meaning | None = None

    def schema(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Action:
    """What a reply does. `text` is the answer, the question or the reason for refusing."""

    kind: Literal["call", "answer", "ask", "refuse", "malformed_call", "malformed"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    remark: str = ""


@dataclass(frozen=True)
class Message:
    """One turn. An assistant's `content` is what it wrote, less its thoughts.

    `action` is our reading of that. Where a slip was forced on the agent, `meant` is its own text.
    """

    role: Literal["user", "assistant", "tool"]
    content: str
    action: Action | None = None
    status: Status | None = None
    route: Route | None = None
    tokens: tuple[int, ...] | None = None  # As a local model wrote them.
    note: str | None = None
    thoughts: str = ""
    original: Mapping[str, Any] | None = None  # As a server sent it.
    meant: str | None = None
    no_loss: bool = False  # Training shows this turn, but does not teach it.


class Protocol(ABC):
    """Turns tools, actions and results into text, and an agent's text back into an action."""

    name: ClassVar[str]

    @abstractmethod
    def system_prompt(self, tools: Sequence[Tool]) -> str: ...

    @abstractmethod
    def write(self, action: Action) -> str: ...

    @abstractmethod
    def read(self, text: str, tools: Sequence[Tool] = ()) -> Action:
        """The listed `tools` help where a name holds a space, a slash or a bracket."""

    @abstractmethod
    def observation(self, result: str) -> str: ...

    @abstractmethod
    def with_changed_syntax(self) -> "Protocol":
        """The same protocol with one key word of its call syntax replaced."""


@dataclass(frozen=True)
class Conversation:
    """An episode so far. No model is ever shown `request`.

    `instructions` are a reader's own system prompt.
    """

    protocol: Protocol
    tools: tuple[Tool, ...]
    messages: tuple[Message, ...]
    request: Request | None = None
    instructions: str = ""

    def extended(self, *messages: Message) -> "Conversation":
        return replace(self, messages=self.messages + messages)

    @property
    def last_action(self) -> Action | None:
        """Of the agent's last turn. None if that was never read."""
        return next((m.action for m in reversed(self.messages) if m.role == "assistant"), None)

    def saying(self, action: Action) -> Message:
        """The agent's message that performs `action`, in this conversation's protocol."""
        return Message("assistant", self.protocol.write(action), action)

    def system_prompt(self) -> str:
        parts = self.instructions, self.protocol.system_prompt(self.tools)
        return "\n\n".join(filter(None, parts))

    def turns(self) -> tuple[str, ...]:
        """All that a model sees: the system prompt, then user and assistant texts in turn."""
        texts = [self.system_prompt()]
        for by_agent, run in groupby(self.messages, lambda message: message.role == "assistant"):
            if by_agent and len(texts) == 1:  # The agent spoke first.
                texts.append("")
            said = (
                self.protocol.observation(m.content) if m.role == "tool" else m.content for m in run
            )
            texts.append("\n".join(said))
        return tuple(texts)


@dataclass(frozen=True)
class Reply:
    """An agent's text. `interrupted` says why it is incomplete, and `note` what the service did.

    `thoughts` is None while they may still be in the text.
    """

    text: str
    interrupted: Literal["cut_off", "not_run"] | None = None
    tokens: tuple[int, ...] | None = None
    note: str | None = None
    thoughts: str | None = None
    original: Mapping[str, Any] | None = None

    def with_thoughts_apart(self) -> "Reply":
        """A reasoning model tries out calls and answers in its thoughts, so they are never read.

        Many chat templates write the opening tag themselves.
        """
        if self.thoughts is not None:
            return self
        *closed, rest = _END_OF_THOUGHTS.split(self.text)
        text, *unclosed = _START_OF_THOUGHTS.split(rest)
        thoughts = _START_OF_THOUGHTS.sub("", "\n".join(closed + unclosed)).strip()
        return replace(self, text=text.strip() if closed or unclosed else text, thoughts=thoughts)


_START_OF_THOUGHTS = re.compile(r"<(?:think|thinking|thought)>|\[THINK]")
_END_OF_THOUGHTS = re.compile(r"</(?:think|thinking|thought)>|\[/THINK]")

Agent = Callable[[Sequence[Conversation]], Sequence[Reply]]
