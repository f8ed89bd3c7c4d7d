"""What an arm trains on: demonstrations for SFT, and groups of scenarios for GRPO."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from openagent_lib.agents import Reference
from openagent_lib.conversation import Agent, Conversation
from openagent_lib.files import digest
from openagent_lib.loop import rollout
from openagent_lib.methods import DrawWorlds, RandomInterfaces, Recipe, perturb
from openagent_lib.methods.cipr.interfaces import KINDS, Interface, Interfaces
from openagent_lib.methods.noisyagent import Curriculum
from openagent_lib.methods.recipe import after_steps
from openagent_lib.methods.waft import (
    bare_demonstrator,
    cut_to_drills,
    cut_to_openings,
    deal,
    demonstrator,
)
from openagent_lib.plugins import load_plugin
from openagent_lib.scenario import Scenario
from openagent_lib.shifts import ALL_SHIFTS
from openagent_lib.shifts.registry import own_shifts
from openagent_lib.training.focus import Focus
from openagent_lib.training.stages import GrpoStage, Mix, SftStage

_SAMPLED_GROUPS = 100


@dataclass(frozen=True)
class Demonstrations:
    """Under CIPR, with the `penalty`'s settings and each conversation's interface."""

    conversations: list[Conversation]
    penalty: Interfaces | None = None
    interfaces: Sequence[Interface | None] = ()

    def added_loss(self, model: Any, tokenizer: Any) -> Callable[[Any, int], Any] | None:
        """Of the model and a conversation's index."""
        from openagent_lib.methods.cipr.penalty import penalty_for

        if not (penalty := penalty_for(self.penalty, model, tokenizer)):
            return None
        return lambda model, at: penalty(model, self.conversations[at], self.interfaces[at])


class Group(NamedTuple):
    """The rollouts of one task."""

    scenarios: list[Scenario]
    interface: Interface | None = None


def demonstrations(tasks: Sequence[Scenario], stage: SftStage, seed: int) -> Demonstrations:
    """The stage's recipe on the first tasks: one each, whatever the method, for equal data."""
    interfaces = RandomInterfaces(stage.episodes_per_row)

    def paft(conversations: list[Conversation], seed: int) -> list[Conversation]:
        assert stage.paft
        return perturb(conversations, stage.paft, seed, stage.episodes_per_row, stage.remarks)

    worlds = [DrawWorlds(stage.waft, stage.episodes_per_row)] if stage.waft else []
    drills = stage.waft and stage.waft.drills
    own = map(load_plugin, stage.scenario_steps)
    edits = [*([paft] if stage.paft else []), *map(load_plugin, stage.conversation_steps)]
    if stage.waft and stage.waft.openings:
        edits.append(partial(cut_to_openings, share=stage.waft.openings))
    recipe = Recipe(
        [*worlds, *own, *([interfaces] if stage.interfaces else [])],
        _demonstrator(stage),
        [*edits, *([cut_to_drills] if drills else [])],
    )
    first = stage.waft.first_world * stage.episodes_per_row if stage.waft else 0
    chosen = islice(deal(tasks, seed) if drills else cycle(tasks), first, first + stage.tasks)
    conversations = recipe(list(chosen), seed)
    if not stage.interfaces:
        return Demonstrations(conversations)
    return Demonstrations(conversations, stage.interfaces, list(map(interfaces.of, conversations)))


def _demonstrator(stage: SftStage) -> Agent:
    if not stage.waft:
        return Reference(stage.remarks)
    return bare_demonstrator if stage.remarks == "none" else demonstrator


def grpo_tasks(tasks: Sequence[Scenario], stage: GrpoStage, seed: int) -> list[Scenario]:
    return after_steps(list(map(load_plugin, stage.scenario_steps)), list(tasks), seed)


def group(
    number: int,
    tasks: Sequence[Scenario],
    stage: GrpoStage,
    seed: int,
    curriculum: Curriculum | None = None,
    focus: Focus | None = None,
) -> Group:
    """The scenarios of one GRPO group.

    Without a `focus`, tasks come from the end of the list, so that GRPO after SFT meets new ones.
    """
    rng = Random(f"group/{seed}/{number}")
    scenario = focus.choose(tasks, rng) if focus else tasks[-1 - number % len(tasks)]
    if curriculum:
        return Group(curriculum.group(scenario, stage.group_size, rng))
    if stage.interfaces:
        interface = Interface.draw(KINDS[number % len(KINDS)], scenario.tools, rng)
        return Group([interface(scenario)] * stage.group_size, interface)
    if stage.mix and rng.random() < stage.mix.share:
        scenario = _shifted(scenario, stage.mix, rng)
    return Group([scenario] * stage.group_size)


def sample_digest(
    tasks: Sequence[Scenario], stages: Sequence[SftStage | GrpoStage], seed: int
) -> str:
    """Changes when a demonstration does, or what GRPO's first groups show the reference agent."""
    conversations = []
    for stage in stages:
        if isinstance(stage, SftStage):
            conversations += demonstrations(tasks, stage, seed).conversations
            continue
        curriculum = Curriculum(settings=stage.noise) if stage.noise else None
        played = grpo_tasks(tasks, stage, seed)
        groups = (group(n, played, stage, seed, curriculum) for n in range(_SAMPLED_GROUPS))
        episodes = rollout(Reference("none"), [each.scenarios[-1] for each in groups])
        conversations += [episode.conversation for episode in episodes]
    return digest([conversation.turns() for conversation in conversations])


def _shifted(scenario: Scenario, mix: Mix, rng: Random) -> Scenario:
    """A task that none of the shifts touches stays as it is."""
    known = ALL_SHIFTS | own_shifts(mix.shifts)
    shifts = [known[name] for name in mix.shifts]
    touching = [
        (s, variant) for s in shifts for variant in s.variants if s.touches(scenario, variant)
    ]
    if not touching:
        return scenario
    shift, variant = rng.choice(touching)
    return shift(scenario, variant, rng.getrandbits(32))
