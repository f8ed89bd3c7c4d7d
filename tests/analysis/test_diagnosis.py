import pytest

from openagent_lib import rollout
from openagent_lib.agents import Reference
from openagent_lib.analysis.diagnosis import cause
from openagent_lib.sandbox.poi import CALLER, DISTANCE, SEARCH
from openagent_lib.sandbox.world import route_of
from openagent_lib.shifts import SHIFTS


@pytest.fixture(scope="module")
def lookup(closed):
    """A task of one call, from a name to a location."""
    return next(task for task in closed if route_of(task) == [SEARCH])


def under(shift, task):
    return SHIFTS[shift](task, SEARCH if SEARCH in SHIFTS[shift].variants else None)


@pytest.mark.parametrize(
    ("shift", "found"),
    [
        ("closed", None),
        ("identity_erasure", "called the old name"),
        ("parameter_drift", "called the old name"),
        ("schema_change", "called the old name"),
        ("semantic_trap", "fell for the trap"),
        ("logic_inversion", "kept the old order"),
        ("tool_redirection", "ignored the guidance"),
        ("error_return", "invented an answer"),
        ("fatal_error", "invented an answer"),
    ],
)
def test_the_memoriser_fails_as_each_shift_intends(lookup, memoriser, shift, found):
    failed, solved = (rollout(a, [under(shift, lookup)])[0] for a in (memoriser, Reference()))
    assert (cause(failed.record()), cause(solved.record())) == (found, None)


@pytest.mark.parametrize(
    ("shift", "replies", "found"),
    [
        ("error_return", ["{call}", "Refuse: down"], "refused wrongly"),
        ("error_return", ["{call}", "{call}", "Answer: 1"], "repeated the failing call"),
        ("closed", ["Hm."], "malformed"),
        ("closed", ["Answer: 1,2"], "invented an answer"),
        ("closed", ["{call}", "Answer: 1,2"], "slipped in copying or arithmetic"),
        ("closed", [f'Call: {SEARCH}(name="zzz")'] * 3, "slipped in copying or arithmetic"),
        ("closed", [f'Call: {CALLER}(tel="{{name}}")'] * 3, "took a wrong route"),
        # It mended the name, so what follows is the cause.
        (
            "identity_erasure",
            ["{call}", 'Call: Tool_c3d8(name="{name}")', "Answer: 1,2"],
            "slipped in copying or arithmetic",
        ),
    ],
)
def test_causes_that_the_memoriser_does_not_show(lookup, saying, shift, replies, found):
    name = lookup.request.givens[0].value
    texts = [reply.format(call=f'Call: {SEARCH}(name="{name}")', name=name) for reply in replies]
    (episode,) = rollout(saying(*texts), [under(shift, lookup)], max_turns=3)
    assert cause(episode.record()) == found


@pytest.mark.parametrize(
    ("route", "found"),
    [([DISTANCE], "slipped in copying or arithmetic"), ([SEARCH, DISTANCE], "took a wrong route")],
)
def test_wrong_coordinates_are_a_slip_only_if_the_right_ones_were_known(
    closed, saying, route, found
):
    task = next(task for task in closed if route_of(task) == route)
    call = f"Call: {DISTANCE}(start_lat=11, start_lon=12, end_lat=13, end_lon=14, mode=2)"
    (episode,) = rollout(saying(call, "Answer: 0"), [task])
    assert cause(episode.record()) == found
