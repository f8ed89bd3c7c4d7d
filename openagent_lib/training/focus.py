"""Prioritised sampling for GRPO: more groups on the kinds of task that the agent seldom solves.

A group that always succeeds or always fails teaches nothing, and a rare success teaches most.
"""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from pydantic import BaseModel

from openagent_lib.episode import Episode
from openagent_lib.scenario import Scenario

_UNTRIED = 0.5
_NEVER_SOLVED = 0.2  # Practice on its easier neighbours may soon bring it within reach.
_FLOOR = 0.05  # So that a skill that decays is noticed.
_NEWEST = 0.6  # The last group's part in a priority.


class Focus(BaseModel):
    """A priority from 0 to 1 for each kind of task: what is given, and what is asked."""

    priorities: dict[str, float] = {}

    def choose(self, tasks: Sequence[Scenario], rng: Random) -> Scenario:
        weights = [max(_FLOOR, self.priorities.get(_kind(task), _UNTRIED)) for task in tasks]
        return rng.choices(tasks, weights)[0]

    def observe(self, group: Sequence[Episode]) -> None:
        """Where half of a group met a noise, only the clean half says how hard the task is."""
        first = group[0].scenario
        alike = [e for e in group if e.scenario.condition.shift == first.condition.shift]
        kind, success = _kind(first), fmean(e.succeeded for e in alike)
        worth = 1 - success if success else _NEVER_SOLVED
        before = self.priorities.get(kind, _UNTRIED)
        self.priorities[kind] = before + _NEWEST * (worth - before)


def _kind(task: Scenario) -> str:
    givens, wants = task.request.givens, task.request.wants
    return " → ".join(", ".join(part.field for part in parts) for parts in (givens, wants))
