"""Whether what a task needs is in the text that a model sees.

The reference agent is told the meaning of the query and of each tool, so its success alone does not
show that a shift is fair.
"""

import json
import re
from collections.abc import Iterator

from openagent_lib.agents import Reference
from openagent_lib.conversation import Conversation
from openagent_lib.loop import rollout
from openagent_lib.scenario import Scenario


def unfairness(scenario: Scenario) -> list[str]:
    """What the reference agent used without having been shown it, in words.

    An empty list is needed for a fair task. It cannot prove that a wording is understandable.
    """
    (episode,) = rollout(Reference("none"), [scenario])
    if not episode.succeeded:
        return ["the reference agent fails; does each tool's `meaning` still describe it?"]
    faults = [] if re.search(r"[^\W\d]{2}", scenario.query) else ["the query has no words"]
    return list(dict.fromkeys([*faults, *_unseen(episode.conversation, scenario)]))


def _unseen(conversation: Conversation, scenario: Scenario) -> Iterator[str]:
    tools, said = {tool.name: tool for tool in conversation.tools}, ""
    undone = {want.field for want in scenario.request.wants if want.original}
    for message in conversation.messages:
        if not message.action:
            said += f"\n{message.content}"
            continue
        for call in message.action.calls:
            tool = tools.get(call.name)
            about = (
                json.dumps(tool.schema()) if tool and scenario.protocol.name != "compact" else ""
            )
            about += tool.description if tool else conversation.system_prompt()
            for key, value in call.arguments.items():
                if not _has(f"{said}\n{about}", value):
                    yield f"the {key} for {call.name} is never shown"
            meaning = tool and tool.meaning
            if meaning and meaning.gives in undone and not _has(about, meaning.factor):
                yield f"the discount of {call.name} is never shown"


def _has(text: str, value: object) -> bool:
    zeros = r"(\.?0*)" if isinstance(value, float) else ""  # As in 116.40 and 116.4.
    return bool(re.search(rf"(?<![^\W_]){re.escape(str(value))}{zeros}(?![^\W_])", text, re.I))
