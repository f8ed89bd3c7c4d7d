"""A question of a reader's domain as a task: its tools run, and its last reply is scored."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from openagent_lib.byo.answers import judge_answer
from openagent_lib.byo.own_tasks import OwnTask
from openagent_lib.byo.shifts import EDITORS
from openagent_lib.byo.tool_process import NoResult, ToolProcess
from openagent_lib.conversation import Call, Conversation, Message, Outcome
from openagent_lib.errors import InputError
from openagent_lib.redaction import without_key, without_secrets
from openagent_lib.scenario import Scenario

# Of the agent's last reply: True, False, or None where it cannot tell.
Grader = Callable[[str], Any]
GRADED = ("what your grader accepts",)


@dataclass(frozen=True)
class Question(OwnTask):
    """`process` runs the calls of one episode, and then its `grader`."""

    timeout: float = 120
    process: ToolProcess | None = None
    grader: Grader | None = None
    # By the id of the reply, which is kept with it. The process is gone when the score is read.
    grades: dict[int, tuple[Message, bool | None]] = field(default_factory=dict, compare=False)

    def for_one_episode(self) -> "Question":
        return replace(self, process=ToolProcess(replace(self, grades={}), self.timeout))

    def execute(self, call: Call, earlier_results: int = 0) -> Message:
        if not self.process:
            return self.for_one_episode().execute(call, earlier_results)
        try:
            result: Message = self.process(
                f"The tool {call.name}", Scenario.execute, call, earlier_results
            )
        except NoResult as fault:
            return Message("tool", "", status="failed", note=str(fault))
        return replace(result, content=without_key(result.content))

    def outcome(self, conversation: Conversation) -> Outcome | None:
        action, last = conversation.last_action, conversation.messages[-1]
        if last.role == "tool" and last.note:  # The tool's fault, and not the agent's.
            return "not_run"
        # To a grader, declining may be the right reply.
        if not action or action.kind not in ("answer", "refuse" if self._is_graded else "answer"):
            return super().outcome(conversation)
        if verdict := self._verdict(conversation):
            # A right answer that no call led to says nothing about a change to the tools.
            has_called = any(message.role == "tool" for message in conversation.messages)
            is_telling = has_called or self._is_graded or self.condition.shift not in EDITORS
            return "answered" if is_telling else "unjudged"
        outcome = self.outcome_of_words(conversation, action.text)
        if self._is_graded:  # Its verdict stands, whatever the words.
            has_stopped = action.kind == "refuse" or outcome == "refused"
            outcome = "refused" if has_stopped and verdict is False else "answered"
        return "unjudged" if verdict is None and outcome == "answered" else outcome

    def is_solved_by(self, conversation: Conversation) -> bool:
        return bool(self._verdict(conversation))

    def details(self, conversation: Conversation) -> dict[str, Any]:
        return {"graded": True} if self._is_graded else {}

    @property
    def _is_graded(self) -> bool:
        return bool(self.grader and self.expected)

    def _verdict(self, conversation: Conversation) -> bool | None:
        if not (self.expected and (action := conversation.last_action)):
            return False
        if not self.grader:
            return judge_answer(action.text, self.expected, self.query)
        if id(last := conversation.messages[-1]) not in self.grades:
            assert self.process
            try:
                grade = self.process("It", Question._graded_there, action.text)
            except NoResult as fault:
                grade = str(fault)
            if isinstance(grade, str):
                raise InputError(f"The grader of {self.query!r} failed. {grade}")
            self.grades[id(last)] = last, grade
        return self.grades[id(last)][1]

    def _graded_there(self, reply: str) -> bool | str | None:
        """A text says what went wrong."""
        assert self.grader
        try:
            grade = self.grader(reply)
            grade = asyncio.run(grade) if inspect.iscoroutine(grade) else grade
            return None if grade is None else bool(grade)
        except Exception as fault:
            return without_secrets(f"{type(fault).__name__}: {fault}")
