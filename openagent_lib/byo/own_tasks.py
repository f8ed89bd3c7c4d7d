"""What a reader's tasks have in common, whether they come from a log or from live tools."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from openagent_lib.conversation import Conversation, Outcome, Protocol, Tool
from openagent_lib.protocols import Compact, Native, Paper, protocol_named
from openagent_lib.refusals import is_clear_claim, is_clear_stop
from openagent_lib.scenario import Scenario

# A call may give these as text or as a number, so the key says enough.
_EVIDENT = [{"type": kind} for kind in ("string", "integer", "number")]


@dataclass(frozen=True)
class OwnTask(Scenario):
    instructions: str = ""  # The reader's system prompt.

    def opening(self) -> Conversation:
        return replace(super().opening(), instructions=self.instructions)

    @property
    def targets(self) -> tuple[Tool, ...]:
        """The tools that a shift should alter. All, unless we know which the task needs."""
        return self.listed_tools

    @property
    def wording_key(self) -> str:
        """Tasks with one key get the same new names, and so share a prompt."""
        return ""

    def is_changed_in(self, shifted: Scenario) -> bool:
        return True

    def outcome_of_words(self, conversation: Conversation, text: str) -> Outcome:
        """A reader's agent stops in its own words. After a failure, only clear ones are judged."""
        if is_clear_stop(text):
            return "refused"
        may_stop = self.expected is None or any(m.status == "failed" for m in conversation.messages)
        return "unjudged" if may_stop and not is_clear_claim(text) else "answered"


@dataclass(frozen=True)
class _CompactWithSchemas(Compact):
    """`compact` shows only the keys. Whatever more a reader's schema says must be seen too."""

    def system_prompt(self, tools: Sequence[Tool]) -> str:
        schemas = (
            f"Arguments of {tool.name}: {json.dumps(tool.parameters, ensure_ascii=False)}\n"
            for tool in tools
            for keys in [tool.parameters["properties"]]
            if {*keys} - {*tool.parameters.get("required", ())}
            or any(schema not in _EVIDENT for schema in keys.values())
        )
        return "".join(schemas) + super().system_prompt(tools)


def own_protocol(name: str, instructed: bool = True) -> Protocol:
    """It does not ask for numbers to one decimal, as it does in the sandbox."""
    protocol = protocol_named(name)
    if isinstance(protocol, Native):
        return Native(instructed, rounding="")
    return replace(protocol, rounding="") if isinstance(protocol, Paper) else _CompactWithSchemas()
