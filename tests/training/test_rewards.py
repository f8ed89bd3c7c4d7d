from dataclasses import replace
from random import Random

import pytest

from openagent_lib import Reply, rollout
from openagent_lib.agents import Reference, always_refuse
from openagent_lib.methods.noisyagent import Curriculum, NoiseSettings
from openagent_lib.shifts.noisyagent import NOISES
from openagent_lib.training.rewards import advantages, reward


@pytest.mark.parametrize(
    ("expected", "reply", "earned"),
    [
        ((7,), "Answer: 7", 1.0),
        ((7,), "Answer: 8", 0.2),
        ((7,), "Refuse: no", 0.0),
        ((7,), "7", 0.0),
        ((7,), Reply("Answer: 7", "cut_off"), 0.0),
        (None, "Refuse: no", 1.0),
        (None, "Answer: 7", 0.2),
    ],
)
def test_the_reward(closed, saying, expected, reply, earned):
    (episode,) = rollout(saying(reply), [replace(closed[0], expected=expected)])
    assert reward(episode) == pytest.approx(earned)


def test_advantages_worked_by_hand():
    # Mean 0.4, and deviation sqrt((0.36 + 3 × 0.04) / 3) = 0.4.
    assert advantages([1, 0.2, 0.2, 0.2], "aaaa") == pytest.approx(
        [1.5, -0.5, -0.5, -0.5], abs=1e-3
    )
    assert advantages([0.2, 0.2, 0.2, 1], "aaab") == [0, 0, 0, 0]


def test_a_noisy_rollout_is_compared_with_noisy_ones_only():
    # The better noisy rollout gains, although it earned less than either clean one.
    got = advantages([1, 1, 0.2, 0], ["clean", "clean", "noisy", "noisy"])
    assert got == pytest.approx([0, 0, 0.5**0.5, -(0.5**0.5)], abs=1e-3)


def played(scenario, noise, clean_agent, noisy_agent):
    return rollout(clean_agent, [scenario] * 2) + rollout(noisy_agent, [noise(scenario)] * 2)


@pytest.mark.parametrize(
    ("clean", "noisy", "promoted"),
    [
        (Reference(), Reference(), True),
        (Reference(), always_refuse, False),
        (always_refuse, always_refuse, False),
    ],
    ids=["adapted", "gap", "no gap at the floor"],
)
def test_a_noise_is_promoted_after_a_window_without_a_gap(closed, clean, noisy, promoted):
    curriculum, noise = Curriculum(settings=NoiseSettings(window=2)), NOISES[3]
    before = curriculum.log()
    curriculum.observe(played(closed[0], noise, clean, noisy))
    assert curriculum.log() == before
    curriculum.observe(played(closed[1], noise, clean, noisy))
    changed = {key: value for key, value in curriculum.log().items() if value != before[key]}
    raised = {f"{noise.id}_level": 2, f"{noise.id}_share": pytest.approx(1.5 / 28)}
    assert changed == (raised if promoted else {})


def test_a_solved_noise_takes_no_more_than_its_part(closed):
    curriculum, noise = Curriculum(settings=NoiseSettings(window=1)), NOISES[3]
    for _ in range(10):
        curriculum.observe(played(closed[0], noise, Reference(), Reference()))
    assert curriculum.noises[noise.id].share == pytest.approx(0.5 / len(NOISES))


@pytest.mark.parametrize(("noisy", "fewest", "most"), [(0.9, 0.85, 1), (0.55, 0, 0.06)])
def test_luck_seldom_promotes_a_noise_that_still_hurts(closed, noisy, fewest, most):
    """Of agents that solve 90% of clean tasks, over 24 groups of eight."""
    rng, noise = Random(0), NOISES[3]
    won, lost = (played(closed[0], noise, each, each) for each in (Reference(), always_refuse))

    def is_promoted():
        curriculum = Curriculum(settings=NoiseSettings())
        for _ in range(24):
            sides = [(0, 0.9)] * 4 + [(-1, noisy)] * 4
            curriculum.observe([(won if rng.random() < p else lost)[at] for at, p in sides])
        return curriculum.noises[noise.id].level > 1

    assert fewest <= sum(is_promoted() for _ in range(100)) / 100 <= most


def share_drawn(curriculum, scenario):
    rng = Random(0)
    drawn = [s for _ in range(400) for s in curriculum.group(scenario, 4, rng)]
    return sum(s.condition.shift != "closed" for s in drawn) / len(drawn)


def test_the_noisy_share_rises_to_a_half_and_no_further(closed):
    curriculum = Curriculum(settings=NoiseSettings(window=1))
    assert share_drawn(curriculum, closed[0]) == pytest.approx(0.25, abs=0.04)
    for noise in NOISES * 4:
        curriculum.observe(played(closed[0], noise, Reference(), Reference()))
    assert curriculum.noisy_share == pytest.approx(0.5)
    assert share_drawn(curriculum, closed[0]) == 0.5
    assert {standing.level for standing in curriculum.noises.values()} == {3}


@pytest.mark.parametrize(("schedule", "share"), [("flat", 0.5), ("all", 1)])
def test_the_ablations(closed, schedule, share):
    assert share_drawn(Curriculum(settings=NoiseSettings(schedule=schedule)), closed[0]) == share
