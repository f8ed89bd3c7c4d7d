"""The closed world: records, tools and tasks, all drawn from seeds."""

from collections import Counter, defaultdict
from functools import cache
from random import Random
from statistics import mean
from typing import TYPE_CHECKING

from pydantic import field_validator

from openagent_lib.errors import unknown
from openagent_lib.meaning import Given, Request
from openagent_lib.protocols import protocol_named
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.poi import poi_tools
from openagent_lib.sandbox.queries import EVERYDAY
from openagent_lib.sandbox.records import make_records
from openagent_lib.sandbox.sizes import Sizes
from openagent_lib.sandbox.tasks import TASKS, Shape, deal_shapes
from openagent_lib.sandbox.toolmaking import true_answer
from openagent_lib.scenario import SPLITS, Scenario, Split
from openagent_lib.settings import Settings
from openagent_lib.word_pools import WORDINGS

if TYPE_CHECKING:
    from datasets import DatasetDict


class Sandbox(Settings):
    """`records_seed` draws the records. A method's `seed` draws tasks about them, so a test task
    never concerns a training record, whatever its seed."""

    protocol: str = "compact"
    sizes: Sizes = Sizes()
    records_seed: int = 0

    @field_validator("protocol")
    @classmethod
    def _known(cls, name: str) -> str:
        return protocol_named(name).name

    def scenarios(self, split: Split = "test", seed: int = 0) -> list[Scenario]:
        return [scenario for _, scenario in _tasks(self, split, seed)]

    def dataset(self, seed: int = 0) -> "DatasetDict":
        """One row a task: its id, family, query, answer, and the tools of its shortest chain.

        The sealed split is left out.
        """
        from datasets import Dataset, DatasetDict

        def rows(split: Split) -> list[dict[str, object]]:
            return [
                {
                    "task": scenario.task,
                    "family": shape.family,
                    "query": scenario.query,
                    "answer": ", ".join(map(str, scenario.expected or ())),
                    "chain": route_of(scenario),
                }
                for shape, scenario in _tasks(self, split, seed)
            ]

        return DatasetDict({split: Dataset.from_list(rows(split)) for split in SPLITS[:-1]})

    def best_guess_accuracy(self) -> float:
        """The percentage of test tasks won without tools, by giving each kind of question the
        answer that is commonest for it in training."""
        answers: defaultdict[object, Counter[object]] = defaultdict(Counter)
        for scenario in self.scenarios("train"):
            answers[scenario.request.wants][scenario.expected] += 1
        guesses = {wants: counts.most_common(1)[0][0] for wants, counts in answers.items()}
        return 100 * mean(s.expected == guesses[s.request.wants] for s in self.scenarios("test"))


def route_of(scenario: Scenario) -> list[str]:
    """The tools of the shortest chain, as far as the tool list tells."""
    return [step.name for step in plan(scenario.request, scenario.listed_tools) or ()]


@cache
def _tasks(sandbox: Sandbox, split: Split, seed: int) -> list[tuple[Shape, Scenario]]:
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    rng = Random(f"tasks/{split}/{seed}")
    records = make_records(sandbox.sizes, sandbox.records_seed)[split]
    tools, protocol = poi_tools(records, sandbox.sizes), protocol_named(sandbox.protocol)
    tasks: dict[Request, tuple[Shape, Scenario]] = {}
    for number, shape in enumerate(deal_shapes(TASKS[split], rng)):
        request = None
        while request is None or request in tasks:
            rows = rng.sample(records, len(shape.keys))
            givens = (Given(key, str(row[key])) for key, row in zip(shape.keys, rows, strict=True))
            request = Request(tuple(givens), shape.wants)
        scenario = Scenario(
            task=f"{split}-{seed}-{number}",
            query=EVERYDAY.word(request, rng),
            request=request,
            expected=true_answer(shape.wants, rows, tools),
            tools=tools,
            protocol=protocol,
            user_reply=rng.choice(WORDINGS.shrugs[split]),
            split=split,
        )
        tasks[request] = shape, scenario
    return list(tasks.values())
