from collections import Counter
from random import Random

from openagent_lib import rollout
from openagent_lib.agents import Reference, always_refuse
from openagent_lib.shifts import ALL_SHIFTS
from openagent_lib.training.focus import Focus


def test_a_rare_success_is_drawn_most_and_a_solved_task_least(closed):
    tasks = list({task.request.wants[0].field: task for task in closed}.values())[:4]
    focus, rng = Focus(), Random(0)
    for task, solved in zip(tasks, (1, 4, 0, 8), strict=True):
        group = rollout(Reference(), [task] * solved) + rollout(
            always_refuse, [task] * (8 - solved)
        )
        for _ in range(5):
            focus.observe(group)
    drawn = Counter(focus.choose(tasks, rng).task for _ in range(1000))
    assert [task for task, _ in drawn.most_common()] == [task.task for task in tasks]


def test_a_noise_does_not_make_a_task_look_hard(closed):
    clean = rollout(Reference(), [closed[0]] * 4)
    noisy = rollout(always_refuse, [ALL_SHIFTS["tool_failure"](closed[0])] * 4)
    with_noise, without = Focus(), Focus()
    with_noise.observe(clean + noisy)
    without.observe(clean)
    assert with_noise == without
