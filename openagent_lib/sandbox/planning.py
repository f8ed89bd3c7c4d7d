"""Search the tool graph for the shortest chain of calls that answers a request."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from openagent_lib.conversation import Tool
from openagent_lib.meaning import Meaning, Request, Want

# A field of one entity (its tel) or of several (the distance between two).
Fact = tuple[str, tuple[int, ...]]


class Step(NamedTuple):
    """Call the tool of this name about these entities, on the way to `want`."""

    name: str
    meaning: Meaning
    entities: tuple[int, ...]
    want: Want

    @property
    def needs(self) -> list[Fact]:
        slots = self.meaning.inputs.values()
        return list(dict.fromkeys((slot.field, (self.entities[slot.entity],)) for slot in slots))

    @property
    def gives(self) -> Fact:
        return self.meaning.gives, self.entities


def given_facts(request: Request) -> dict[Fact, str]:
    return {
        (given.field, (entity,)): given.value
        for entity, given in enumerate(request.givens)
        if given.value is not None
    }


def plan(
    request: Request, tools: Sequence[Tool], known: Iterable[Fact] | None = None
) -> list[Step] | None:
    """The calls still to make, or None where no route exists. Backups lose ties."""
    facts = set(given_facts(request) if known is None else known)
    meanings = [(tool.name, tool.meaning) for tool in tools if tool.meaning]
    meanings.sort(key=lambda named: named[1].backup)

    def route(fact: Fact, want: Want, visiting: Set[Fact]) -> list[Step] | None:
        if fact in facts:
            return []
        if fact in visiting:
            return None
        found = []
        for name, meaning in meanings:
            if meaning.gives == fact[0]:
                step = Step(name, meaning, fact[1], want)
                legs = [route(need, want, visiting | {fact}) for need in step.needs]
                if None not in legs:
                    found.append([*(earlier for leg in legs for earlier in leg or ()), step])
        return min(found, key=len, default=None)

    steps: list[Step] = []
    for want in request.wants:
        leg = route((want.field, want.entities), want, set())
        if leg is None:
            return None
        steps += leg
        facts.update(step.gives for step in leg)
    return steps
