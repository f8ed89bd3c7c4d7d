from dataclasses import replace

import pytest

from openagent_lib.sandbox import PAPER_SIZES, Sandbox
from openagent_lib.sandbox.poi import ADULT
from openagent_lib.sandbox.world import route_of
from openagent_lib.shifts import SHIFTS
from openagent_lib.shifts.fairness import unfairness

TASKS = Sandbox().scenarios("test")
TASK = next(t for t in TASKS if route_of(t) == [ADULT] and t.request.wants[0].original)


@pytest.mark.parametrize("sandbox", [Sandbox(), Sandbox(protocol="paper", sizes=PAPER_SIZES)])
@pytest.mark.parametrize("split", ["test", "dev"])
def test_the_papers_shifts_show_all_that_a_task_needs(sandbox, split):
    tasks = sandbox.scenarios(split)[:8]
    assert [f for shift in SHIFTS.values() for t in tasks for f in unfairness(shift(t))] == []


def described(text):
    return TASK.replacing(ADULT, TASK.tool(ADULT).described(description=text))


@pytest.mark.parametrize(
    ("scenario", "faults"),
    [
        (replace(TASK, query="???"), ["no words", "the name for"]),
        (replace(TASK, query="How much is it?"), ["the name for"]),
        (described("Get the adult price, at 0.5 x the original."), ["the mode for"]),
        (described("Get the adult price; use mode=1."), ["the discount of"]),
    ],
)
def test_what_the_reference_agent_was_only_told_is_named(scenario, faults):
    found = unfairness(scenario)
    assert len(found) == len(faults)
    assert all(fault in text for fault, text in zip(faults, found, strict=True))
