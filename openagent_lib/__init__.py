"""Why tool-using agents break when their world changes, and how to repair them.

Data flows one way: scenario → shift → rollout → episodes → table → figure.
Importing this package loads neither torch nor TRL.
"""

from openagent_lib.conversation import Agent, Call, Conversation, Reply, Tool
from openagent_lib.episode import Episode
from openagent_lib.errors import InputError
from openagent_lib.loop import rollout
from openagent_lib.scenario import Scenario

__all__ = [
    "Agent",
    "Call",
    "Conversation",
    "Episode",
    "InputError",
    "Reply",
    "Scenario",
    "Tool",
    "rollout",
]
