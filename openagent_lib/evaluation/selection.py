"""Which scenarios an evaluation plays, and a fingerprint of how they behave."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Self

from pydantic import PositiveInt, field_validator, model_validator

from openagent_lib.agents import Memoriser, Reference
from openagent_lib.episode import Record
from openagent_lib.files import digest
from openagent_lib.loop import MAX_TURNS, rollout
from openagent_lib.sandbox import Sandbox
from openagent_lib.sandbox.tasks import TASKS
from openagent_lib.scenario import SPLITS, Scenario, Split
from openagent_lib.settings import Settings
from openagent_lib.shifts import ALL_SHIFTS, Shift
from openagent_lib.shifts.recovery import RECOVERY
from openagent_lib.shifts.registry import PAPER_SHIFTS, in_play_order
from openagent_lib.word_pools import VARIED_WORDS

_FINGERPRINT_SAMPLE = 400

# A reader's shifts, by the names that settings give them. One that is missing is not played.
OwnShifts = Mapping[str, Shift]


class Evaluation(Settings):
    """The first `tasks` of a split, closed and under each variant of each shift.

    With `touched_per_shift`, a shift runs on no more than that many tasks, all touched by it, and
    the `main_shifts` on `touched_per_main_shift`. `each_task_once` gives a task to one variant.
    """

    split: Split = "test"
    seed: int = 0
    tasks: PositiveInt = TASKS["test"]
    shifts: tuple[str, ...] = PAPER_SHIFTS
    touched_per_shift: PositiveInt | None = None
    max_turns: PositiveInt = MAX_TURNS
    main_shifts: tuple[str, ...] = ()
    touched_per_main_shift: PositiveInt | None = None
    each_task_once: bool = False

    @field_validator("shifts")
    @classmethod
    def _known_and_in_order(cls, shifts: tuple[str, ...]) -> tuple[str, ...]:
        return in_play_order(shifts)

    @model_validator(mode="after")
    def _fits_the_split(self) -> Self:
        if self.tasks > TASKS[self.split]:
            raise ValueError(f"the {self.split} split has only {TASKS[self.split]} tasks")
        foreign = [
            n for n in self.shifts if self.split not in getattr(ALL_SHIFTS.get(n), "splits", SPLITS)
        ]
        if foreign:
            raise ValueError(
                f"{', '.join(foreign)} cannot run on the {self.split} split; list `shifts`"
            )
        if strays := [shift for shift in self.main_shifts if shift not in self.shifts]:
            raise ValueError(f"main_shifts has {strays[0]}, which is not among the shifts")
        if bool(self.main_shifts) != bool(self.touched_per_main_shift):
            raise ValueError("main_shifts and touched_per_main_shift go together")
        if (self.main_shifts or self.each_task_once) and not self.touched_per_shift:
            raise ValueError("main_shifts and each_task_once need touched_per_shift")
        return self

    def narrowed(self, sample: "Sample") -> "Evaluation":
        """On the same tasks, or the first of them, so that its episodes pair with ours."""
        changes = sample.model_dump() | {"tasks": min(sample.tasks or self.tasks, self.tasks)}
        kept = self.model_dump(exclude={"main_shifts", "touched_per_main_shift"})
        return Evaluation.model_validate(kept | changes)

    def scenarios(self, sandbox: Sandbox, own: OwnShifts | None = None) -> list[Scenario]:
        closed = sandbox.scenarios(self.split, self.seed)[: self.tasks]
        known = {**ALL_SHIFTS, **(own or {})}
        names = (name for name in self.shifts[1:] if name in known)
        return sum((self._under(name, known[name], closed) for name in names), closed)

    def _under(self, name: str, shift: Shift, closed: Sequence[Scenario]) -> list[Scenario]:
        variants = shift.variants_on(self.split)
        if self.touched_per_shift is None:
            every = (shift(s, variant, self.seed) for variant in variants for s in closed)
            # A shift that makes tasks unsolvable is about refusals, so it runs on those alone.
            return [s for s in every if s.expected is None or not shift.unsolvable]
        touched = [[s for s in closed if shift.touches(s, variant)] for variant in variants]
        share = sum(map(len, touched)) / (len(closed) * len(touched))
        count = name in self.main_shifts and self.touched_per_main_shift
        chosen = _spread(touched, count or self.touched_per_shift, self.each_task_once)
        shifted = (shift(scenario, variants[at], self.seed) for at, scenario in chosen)
        return [replace(s, condition=replace(s.condition, touched_share=share)) for s in shifted]


class Sample(Settings):
    """A few shifts, each on a few of the tasks that it touches."""

    shifts: tuple[str, ...]
    touched_per_shift: PositiveInt
    tasks: PositiveInt | None = None


class Samples(Settings):
    """What one arm plays besides an evaluation.

    The steps in `evaluate_at` play `earlier_sample`, or else the evaluation. The final weights
    play the evaluation, and `more_shifts` after it.
    """

    evaluate_at: tuple[PositiveInt, ...] = ()
    earlier_sample: Sample | None = None
    more_shifts: Sample | None = None

    def final_scenarios(
        self, evaluation: Evaluation, sandbox: Sandbox, own: OwnShifts
    ) -> list[Scenario]:
        scenarios = evaluation.scenarios(sandbox, own)
        if not self.more_shifts:
            return scenarios
        played = {scenario.condition.shift for scenario in scenarios}
        more = evaluation.narrowed(self.more_shifts).scenarios(sandbox, own)
        return scenarios + [s for s in more if s.condition.shift not in played]

    def earlier_scenarios(
        self, evaluation: Evaluation, sandbox: Sandbox, own: OwnShifts
    ) -> list[Scenario]:
        sample = self.earlier_sample
        return (evaluation.narrowed(sample) if sample else evaluation).scenarios(sandbox, own)


def _spread(
    groups: list[list[Scenario]], count: int, each_task_once: bool
) -> list[tuple[int, Scenario]]:
    """Up to `count`, as evenly from the groups as they allow, each with its group's number."""
    taken: list[tuple[int, Scenario]] = []
    used: set[str] = set()
    unused = [(s for s in group if not (each_task_once and s.task in used)) for group in groups]
    for _ in range(count):
        for at, group in enumerate(unused):
            if scenario := next(group, None):
                taken.append((at, scenario))
                used.add(scenario.task)
    return sorted(taken[:count], key=lambda each: each[0])


def sandbox_identity(sandbox: Sandbox, evaluation: Evaluation, own: OwnShifts) -> Record:
    """What a manifest records of the scenarios. A reader's own shifts stand apart."""
    identity: Record = {"fingerprint": fingerprint(sandbox, evaluation)}
    if evaluation.split == "sealed":
        identity["seal"] = seal()
    if own:
        tasks = sandbox.scenarios(evaluation.split, evaluation.seed)[:_FINGERPRINT_SAMPLE]
        shifted = (shift(task) for shift in own.values() for task in tasks)
        identity["own_shifts"] = {name: shift.id for name, shift in own.items()}
        identity["own_fingerprint"] = digest([(s.opening().turns(), s.expected) for s in shifted])
    return identity


def seal() -> str:
    """A digest of the sealed split's words, and of how every shift plays out with them."""
    shifts = (*PAPER_SHIFTS, *(shift.id for shift in RECOVERY))
    sample = Evaluation(split="sealed", tasks=120, shifts=shifts, touched_per_shift=12)
    return digest([vars(VARIED_WORDS["sealed"]), fingerprint(Sandbox(), sample)])


@cache
def fingerprint(sandbox: Sandbox, evaluation: Evaluation) -> str:
    """Changes when a query or an answer does, or what the tools show to two scripted agents."""
    scenarios = evaluation.scenarios(sandbox)
    sample = scenarios[:: 1 + len(scenarios) // _FINGERPRINT_SAMPLE]
    agents = Reference("none"), Memoriser(scenarios[0].listed_tools, scenarios[0].protocol)
    played = [
        (episode.conversation.turns(), episode.outcome, episode.correct)
        for agent in agents
        for episode in rollout(agent, sample)
    ]
    return digest([[(s.task, s.query, s.expected) for s in scenarios], played])
