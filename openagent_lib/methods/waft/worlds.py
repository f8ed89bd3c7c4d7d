"""The recipe step that moves each row of tasks into a world of its own, family by family."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal

from pydantic import Field, NonNegativeInt

from openagent_lib.methods.waft.feedback import draw_feedback
from openagent_lib.methods.waft.interface import draw_interface
from openagent_lib.methods.waft.queries import draw_queries
from openagent_lib.methods.waft.rules import draw_rules
from openagent_lib.methods.waft.slips import draw_near_misses, draw_slips
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.methods.waft.words import USUAL, wider_vocabulary, with_made_up_nouns
from openagent_lib.sandbox.poi import distance_unit
from openagent_lib.sandbox.toolmaking import meaning_of
from openagent_lib.scenario import LiveTool, Scenario
from openagent_lib.settings import Settings

Family = Literal["rules", "interface", "queries", "feedback", "slips"]

_AS_IN_THE_SANDBOX = 0.45  # The share of worlds that keep its nouns.

# Each changes the tasks of one world, which keep one tool list. They apply in this order.
FAMILIES: dict[Family, Callable[[list[Scenario], Theme, Random], list[Scenario]]] = {
    "rules": draw_rules,
    "interface": draw_interface,
    "queries": draw_queries,
    "feedback": draw_feedback,
    "slips": draw_slips,
}


class Waft(Settings):
    """A run that goes on from another begins at a later `first_world`, and so meets new ones."""

    without: tuple[Family, ...] = ()
    first_world: NonNegativeInt = 0
    share: float = Field(default=1, gt=0, le=1)  # Of the rows. The others stay in the closed world.
    drills: bool = True
    openings: float = Field(default=0, ge=0, le=1)  # Of the demonstrations.
    more_words: float = Field(default=0, ge=0, le=1)  # Of the worlds.
    made_up_nouns: float = Field(default=0, ge=0, le=1)  # Of the worlds.
    near_misses: float = Field(default=0, ge=0, le=1)  # Of the tasks that may have a slip.


@dataclass(frozen=True)
class DrawWorlds:
    """A step on closed tasks. A family has its own dice, whichever others are left out."""

    waft: Waft = field(default_factory=Waft)
    tasks_per_world: int = 8

    def __call__(self, tasks: list[Scenario], seed: int) -> list[Scenario]:
        starts = range(0, len(tasks), self.tasks_per_world)
        return [
            scenario
            for number, at in enumerate(starts, self.waft.first_world)
            for scenario in self._world(tasks[at : at + self.tasks_per_world], f"{seed}/{number}")
        ]

    def _world(self, tasks: list[Scenario], key: str) -> list[Scenario]:
        if Random(f"waft/share/{key}").random() >= self.waft.share:
            return tasks
        theme = self._theme(distance_unit(tasks[0]), key)
        for family, draw in FAMILIES.items():
            if family not in self.waft.without:
                tasks = draw(tasks, theme, Random(f"waft/{family}/{key}"))
        tasks = [_with_meanings_in(theme, task) for task in tasks]
        return draw_near_misses(tasks, self.waft.near_misses, Random(f"waft/near/{key}"))

    def _theme(self, unit: str, key: str) -> Theme:
        words, nouns = Random(f"waft/words/{key}"), Random(f"waft/nouns/{key}")
        vocabulary = wider_vocabulary() if words.random() < self.waft.more_words else USUAL
        if "rules" in self.waft.without:
            return Theme.of_the_sandbox(unit, vocabulary)
        if words.random() < self.waft.made_up_nouns:
            return Theme.of_the_sandbox(unit, with_made_up_nouns(vocabulary, words)).redrawn(nouns)
        theme = Theme.of_the_sandbox(unit, vocabulary)
        return theme if nouns.random() < _AS_IN_THE_SANDBOX else theme.redrawn(nouns)


def _with_meanings_in(theme: Theme, scenario: Scenario) -> Scenario:
    """The demonstrator's plans then use the nouns that the tool list does."""

    def retold(live: LiveTool) -> LiveTool:
        if not live.tool.meaning:
            return live
        meaning = meaning_of(live)
        return live.described(meaning=replace(meaning, gives=theme.noun(meaning.gives)))

    wants = tuple(want._replace(field=theme.noun(want.field)) for want in scenario.request.wants)
    request = replace(scenario.request, wants=wants)
    return replace(scenario, tools=tuple(map(retold, scenario.tools)), request=request)
