"""The scripted agents prove CIPR's perturbations and NoisyAgent's noise."""

import pytest

from openagent_lib import Call, rollout
from openagent_lib.agents import Reference
from openagent_lib.analysis import episode_table
from openagent_lib.sandbox import PAPER_SIZES, Sandbox
from openagent_lib.sandbox.poi import SEARCH
from openagent_lib.sandbox.world import route_of
from openagent_lib.shifts import ALL_SHIFTS, SHIFTS
from openagent_lib.shifts.cipr import PERTURBATIONS
from openagent_lib.shifts.noisyagent import NOISES

# The memoriser does not read the query, and calls a real tool with its real arguments.
HARMLESS_TO_A_MEMORISER = ("typos", "duplicate", "redundant", "inconsistent")


def under(name, scenarios):
    shift = ALL_SHIFTS[name]
    shifted = (shift(s, variant) for variant in shift.variants for s in scenarios)
    return [scenario for scenario in shifted if scenario.condition.touched]


def test_there_are_13_perturbations_and_7_noises():
    assert (len(PERTURBATIONS), len(NOISES)) == (13, 7)
    assert all(shift.splits == ("test",) for shift in PERTURBATIONS)


@pytest.mark.parametrize(
    "name", [n for n in ALL_SHIFTS if n not in SHIFTS and "test" in ALL_SHIFTS[n].splits]
)
def test_each_is_visible_and_solvable_and_bites_where_it_should(name, closed, memoriser):
    plain = {e.scenario.task: e.conversation.turns() for e in rollout(Reference(), closed[:40])}
    episodes = rollout(Reference(), under(name, closed[:40]))
    assert all(e.conversation.turns() != plain[e.scenario.task] for e in episodes)
    paper = Sandbox(protocol="paper", sizes=PAPER_SIZES).scenarios()[:20]
    assert all(e.correct for e in episodes + rollout(Reference(), under(name, paper)))
    harmless = any(word in name for word in HARMLESS_TO_A_MEMORISER) and "+" not in name
    rote = episode_table(rollout(memoriser, under(name, closed[:40])))["correct"]
    assert rote.all() if harmless else rote.mean() < 0.2


@pytest.mark.parametrize("noise", NOISES, ids=lambda noise: noise.id)
@pytest.mark.parametrize("split", ["train", "dev"])
def test_noise_leaves_the_other_splits_solvable_too(noise, split):
    episodes = rollout(Reference(), under(noise.id, Sandbox().scenarios(split)[:100]))
    assert all(episode.correct for episode in episodes)


def test_a_tool_noise_strikes_one_more_tool_at_each_level(closed):
    for episode in rollout(Reference(), under("tool_misleading", closed[:40])):
        scenario = episode.scenario
        struck = sum(message.status == "failed" for message in episode.conversation.messages)
        assert struck == min(int(scenario.condition.variant), len(set(route_of(scenario))))


def test_an_ambiguous_request_hides_a_value_until_asked(closed):
    for before, after in zip(closed[:40], under("user_ambiguous", closed[:40]), strict=False):
        (hidden,) = (
            given.value for given in before.request.givens if given.value not in after.query
        )
        assert hidden in after.user_reply


def test_a_wrong_call_does_not_use_up_the_noise(closed, saying):
    scenario = next(s for s in closed if route_of(s) == [SEARCH])
    right = f'Call: {SEARCH}(name="{scenario.request.givens[0].value}")'
    agent = saying(f'Call: {SEARCH}(name="x")', right, right, "Refuse: enough")
    (episode,) = rollout(agent, [ALL_SHIFTS["tool_failure"](scenario)])
    statuses = [message.status for message in episode.conversation.messages if message.status]
    assert statuses == ["not_found", "failed", "ok"]


def test_the_arguments_choose_between_tools_of_one_name(closed):
    scenario = next(s for s in closed if route_of(s) == [SEARCH])
    doubled = ALL_SHIFTS["duplicate_same_empty"](scenario)
    name = scenario.request.givens[0].value
    statuses = [doubled.execute(Call(SEARCH, a)).status for a in ({"name": name}, {}, {"x": 1})]
    assert statuses == ["ok", "not_found", "invalid"]


def test_typos_spare_the_values(closed):
    for scenario in under("typos", closed):
        assert all(given.value in scenario.query for given in scenario.request.givens)
