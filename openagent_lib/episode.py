"""The record of one finished episode. Every number in the book is computed from these."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from openagent_lib.call_syntax import call_text
from openagent_lib.conversation import Conversation, Outcome, Tool
from openagent_lib.scenario import Scenario

EPISODE_FORMAT = 1

Record = dict[str, Any]


@dataclass(frozen=True)
class Episode:
    scenario: Scenario
    conversation: Conversation
    outcome: Outcome

    @property
    def answer(self) -> str | None:
        """What the agent said at the end or, on a logged step, the calls that it made."""
        action = self.conversation.last_action
        if not action or self.outcome not in ("answered", "unjudged"):
            return None
        return action.text or ", ".join(map(call_text, action.calls))

    @property
    def correct(self) -> bool:
        """Solved. A right refusal is not an answer: it counts in the refusal rate."""
        return self.outcome == "answered" and self.scenario.is_solved_by(self.conversation)

    @property
    def succeeded(self) -> bool:
        """It gave the right answer or, where there is none, refused."""
        return self.correct if self.scenario.expected else self.outcome == "refused"

    def record(self) -> Record:
        """Plain JSON data that stays readable without the sandbox that made it."""
        scenario, last = self.scenario, self.conversation.last_action
        details = scenario.details(self.conversation)
        kept = self.conversation.messages[details.get("omitted", 0) :]
        return {
            "format": EPISODE_FORMAT,
            **vars(scenario.condition),
            "task": scenario.task,
            "expected": scenario.expected and list(scenario.expected),
            "outcome": self.outcome,
            "answer": self.answer,
            "correct": self.correct,
            "malformed_call": bool(last and last.kind == "malformed_call"),
            **details,
            "tools": openai_tools(self.conversation.tools),
            "messages": openai_messages(replace(self.conversation, messages=kept)),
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
        if message.thoughts:
            entry["thoughts"] = message.thoughts
        if message.meant is not None:
            entry["meant"] = message.meant
        if message.note:
            entry["note"] = message.note
        written.append(entry)
    return written
