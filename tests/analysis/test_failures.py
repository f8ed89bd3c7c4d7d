import pytest

from openagent_lib import rollout
from openagent_lib.agents import Reference, always_refuse
from openagent_lib.analysis.failures import failure_mode
from openagent_lib.shifts import SHIFTS


@pytest.fixture(scope="module")
def touched(closed):
    def first(shift):
        scenarios = (s for s in map(SHIFTS[shift], closed) if s.condition.touched)
        return next(s for s in scenarios if (s.expected is None) == SHIFTS[shift].unsolvable)

    return first


@pytest.mark.parametrize(
    ("shift", "mode"),
    [
        ("closed", None),
        ("identity_erasure", "made an invalid call"),
        ("semantic_trap", "trusted the old tool"),
        ("error_return", "answered past a failed call"),
        ("fatal_error", "answered an unsolvable task"),
    ],
)
def test_the_memorisers_failures_are_named(touched, memoriser, shift, mode):
    failed, solved = (rollout(a, [touched(shift)])[0] for a in (memoriser, Reference()))
    assert (failure_mode(failed.record()), failure_mode(solved.record())) == (mode, None)


def test_a_false_refusal_is_a_failure(closed):
    assert failure_mode(rollout(always_refuse, closed[:1])[0].record()) == "refused a solvable task"
