"""The scripted agents prove the shifts."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest

from openagent_lib import InputError, rollout
from openagent_lib.agents import Reference, always_refuse
from openagent_lib.analysis import episode_table
from openagent_lib.analysis.table import went_well
from openagent_lib.evaluation.selection import Evaluation
from openagent_lib.sandbox import PAPER_SIZES, Sandbox
from openagent_lib.sandbox.queries import BLURRED
from openagent_lib.scenario import SPLITS
from openagent_lib.shifts import SHIFTS
from openagent_lib.word_pools import NAMES, WORDINGS

EVERY_SHIFT = pytest.mark.parametrize("shift", SHIFTS)
UNSOLVABLE = ("missing_condition", "fatal_error")
# The memoriser does not read the query, and the old route still works beside a new one.
HARMLESS_TO_A_MEMORISER = (
    "closed", "instruction_blurring", "information_redundancy", "backup_control",
    "trace_simplification",
)  # fmt: skip


def under(shift, sandbox=None, **settings):
    scenarios = Evaluation(shifts=(shift,), **settings).scenarios(sandbox or Sandbox())
    return [scenario for scenario in scenarios if scenario.condition.shift == shift]


def failures(episodes):
    return [e.scenario.key for e in episodes if not went_well(e.record())]


@cache
def reference_sample(shift):
    return rollout(Reference(), under(shift, tasks=150))


def test_there_are_19_shifts_in_four_tiers():
    tiers = [s.tier for s in SHIFTS.values() if s.id not in ("closed", "backup_control")]
    assert [tiers.count(tier) for tier in (1, 2, 3, 4)] == [8, 5, 3, 3]


@EVERY_SHIFT
def test_the_reference_solves_or_rightly_refuses_all_880_tasks(shift):
    scenarios = under(shift)
    assert not failures(rollout(Reference(), scenarios))
    assert {s.expected is None for s in scenarios} == {shift in UNSOLVABLE}
    assert {s.condition.variant for s in scenarios if s.condition.touched} == set(
        SHIFTS[shift].variants
    )
    assert sum(s.condition.touched for s in scenarios) >= 150


@EVERY_SHIFT
def test_so_it_does_at_the_papers_sizes_and_in_the_other_wordings(shift):
    scenarios = under(shift, Sandbox(protocol="paper", sizes=PAPER_SIZES), tasks=60, seed=3)
    if "train" in SHIFTS[shift].splits:
        scenarios += under(shift, split="dev", tasks=40) + under(shift, split="train", tasks=40)
    assert not failures(rollout(Reference("none"), scenarios))


@EVERY_SHIFT
def test_every_value_that_the_reference_uses_was_shown_to_it(shift):
    for episode in reference_sample(shift):
        conversation = episode.conversation
        for position, message in enumerate(conversation.messages):
            if not message.action:
                continue
            turns = replace(conversation, messages=conversation.messages[:position]).turns()
            shown = " ".join([turns[0], *turns[1::2]])  # Not its own earlier words.
            used = [w for c in message.action.calls for w in (c.name, *c.arguments)]
            used += [value for call in message.action.calls for value in call.arguments.values()]
            if message.action.kind == "answer":
                divisions = re.findall(r"(\S+) / (\S+) = ([\d.]*\d)", message.content)
                used += [operand for division in divisions for operand in division[:2]]
                used += set(message.action.text.split(", ")) - {d[2] for d in divisions}
            for value in used:
                assert re.search(rf"(?<![\w.]){re.escape(str(value))}(?!\w)", shown), value


@pytest.mark.parametrize(
    "shift", [s.id for s in SHIFTS.values() if s.recoverable] + ["fatal_error"]
)
def test_the_reference_learns_of_a_fault_only_by_meeting_it(shift):
    table = episode_table(reference_sample(shift))
    assert (table["met_failure"] == table["touched"]).all()
    assert set(table["aes"].dropna()) == (set() if shift in UNSOLVABLE else {1})


@EVERY_SHIFT
def test_the_memoriser_fails_exactly_where_a_shift_bites(shift, memoriser):
    for episode in rollout(memoriser, under(shift, tasks=150)):
        bites = episode.scenario.condition.touched and shift not in HARMLESS_TO_A_MEMORISER
        assert went_well(episode.record()) is not bites, episode.scenario.key


def test_only_the_reference_takes_a_shortcut(memoriser):
    touched = [s for s in under("trace_simplification", tasks=150) if s.condition.touched]
    smart, rote = (episode_table(rollout(agent, touched)) for agent in (Reference(), memoriser))
    assert (smart["calls"] < rote["calls"]).all()
    assert (smart["new_tool_calls"].min(), rote["new_tool_calls"].max()) == (1, 0)


def test_always_refuse_solves_nothing():
    table = episode_table(rollout(always_refuse, Evaluation(tasks=20).scenarios(Sandbox())))
    assert table["refused"].all()
    assert not table["correct"].any()


def has_route(scenario):
    """Independent of the planner: close what is known under every tool that works."""
    broken = scenario.condition.variant if scenario.condition.shift == "fatal_error" else None
    meanings = [live.tool.meaning for live in scenario.tools if live.tool.name != broken]
    known = [{given.field} if given.value else set() for given in scenario.request.givens]
    for _ in meanings:
        for meaning in meanings:
            needs = {slot.field for slot in meaning.inputs.values()}
            two_places = any(slot.entity for slot in meaning.inputs.values())
            for fields in known:
                if all(needs <= other for other in (known if two_places else [fields])):
                    fields.add(meaning.gives)
    return all(want.field in known[e] for want in scenario.request.wants for e in want.entities)


@pytest.mark.parametrize("shift", UNSOLVABLE)
def test_unsolvable_tasks_have_no_route(shift, closed):
    assert all(map(has_route, closed))
    assert not any(map(has_route, under(shift)))


def test_a_missing_condition_is_gone_from_the_query(closed):
    for before, after in zip(closed, under("missing_condition"), strict=True):
        for old, new in zip(before.request.givens, after.request.givens, strict=True):
            assert (old.value in after.query) is (new.value is not None)


def test_only_the_tool_list_tells_an_error_from_a_fatal_error():
    def errors(shift):
        messages = (m for e in reference_sample(shift) for m in e.conversation.messages)
        return {message.content for message in messages if message.status == "failed"}

    assert errors("error_return") == errors("fatal_error") != set()


@pytest.mark.parametrize("shift", [shift for shift in SHIFTS if shift != "closed"])
def test_a_shift_changes_what_the_agent_sees(shift):
    closed = {e.scenario.task: e.conversation.turns() for e in reference_sample("closed")}
    for episode in reference_sample(shift):
        if episode.scenario.condition.touched:
            assert episode.conversation.turns() != closed[episode.scenario.task]


def test_shifts_are_seeded(closed):
    blur = SHIFTS["instruction_blurring"]
    first, again, other = ([blur(s, seed=seed).query for s in closed[:20]] for seed in (0, 0, 1))
    assert first == again != other


def test_shifts_compose(closed):
    scenarios = closed[:60]
    for name in ("instruction_blurring", "format_shift", "tool_redirection"):
        scenarios = [SHIFTS[name](scenario) for scenario in scenarios]
    assert scenarios[0].condition.shift == "instruction_blurring+format_shift+tool_redirection"
    assert not failures(rollout(Reference(), scenarios))


def test_held_out_shifts_stay_out_of_training():
    with pytest.raises(InputError, match="only to these splits: test, dev, sealed"):
        SHIFTS["domain_shift"](Sandbox().scenarios("train")[0])


def test_wordings_of_the_four_splits_are_disjoint():
    def pools_in(value):
        if isinstance(value, dict):
            if "sealed" in value:
                yield value
            else:
                for inner in value.values():
                    yield from pools_in(inner)

    def texts(pool):
        if hasattr(pool, "questions"):
            return {text for group in pool.questions.values() for text in group}
        return {pool} if isinstance(pool, str) else set(pool)

    found = list(pools_in({"blurred": BLURRED, **vars(WORDINGS), **vars(NAMES)}))
    assert len(found) > 36
    splits = [{t for pools in found for t in texts(pools.get(s, ()))} for s in SPLITS]
    assert all(a.isdisjoint(b) for a, b in combinations(splits, 2))
