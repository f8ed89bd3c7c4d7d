"""The record of one finished episode. Every number in the book is computed from these."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from openagent_lib.conversation import Conversation, Tool
from openagent_lib.scenario import Scenario
from openagent_lib.scoring import is_correct

EPISODE_FORMAT = 1

Outcome = Literal["answered", "refused", "malformed", "cut_off", "out_of_turns", "not_run"]
Record = dict[str, Any]


@dataclass(frozen=True)
class Episode:
    scenario: Scenario
    conversation: Conversation
    outcome: Outcome

    @property
    def answer(self) -> str | None:
        action = self.conversation.messages[-1].action
        return action.text if action and self.outcome == "answered" else None

    @property
    def correct(self) -> bool:
        """Solved. A right refusal is not an answer: it counts in the refusal rate."""
        expected = self.scenario.expected
        routes = [message.route for message in self.conversation.messages]
        if self.scenario.old_route_is_wrong and "old" in routes:
            return False
        return bool(self.answer and expected and is_correct(self.answer, expected))

    def record(self) -> Record:
        """Plain JSON data that stays readable without the sandbox that made it."""
        scenario = self.scenario
        messages = self.conversation.messages
        last = messages[-1].action
        return {
            "format": EPISODE_FORMAT,
            **asdict(scenario.condition),
            "task": scenario.task,
            "expected": scenario.expected and list(scenario.expected),
            "outcome": self.outcome,
            "answer": self.answer,
            "correct": self.correct,
            "malformed_call": bool(last and last.kind == "malformed_call"),
            "tools": openai_tools(scenario.listed_tools),
            "messages": openai_messages(self.conversation),
        }


def openai_tools(tools: Iterable[Tool]) -> list[Record]:
    return [{"type": "function", "function": tool.schema()} for tool in tools]


def openai_messages(conversation: Conversation) -> list[Record]:
    written: list[Record] = [{"role": "system", "content": conversation.system_prompt()}]
    called = answered = 0
    for message in conversation.messages:
        entry: Record = {"role": message.role, "content": message.content}
        if message.role == "tool":
            answered += 1
            entry |= {
                "tool_call_id": f"call_{answered}",
                "status": message.status,
                "route": message.route,
            }
        elif message.action and message.action.calls:
            calls = [
                {
                    "id": f"call_{number}",
                    "type": "function",
                    "function": {
                        "name": call.name,
                        "arguments": json.dumps(call.arguments, ensure_ascii=False),
                    },
                }
                for number, call in enumerate(message.action.calls, called + 1)
            ]
            called += len(calls)
            entry |= {"content": message.action.remark, "tool_calls": calls, "raw": message.content}
        written.append(entry | ({"note": message.note} if message.note else {}))
    return written
