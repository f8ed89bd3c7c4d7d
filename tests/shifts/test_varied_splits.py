"""The dev and sealed splits. No test here prints a sealed wording unless it fails."""

from functools import cache

import pytest

from openagent_lib import InputError, rollout
from openagent_lib.agents import Reference
from openagent_lib.evaluation.selection import Evaluation, sandbox_identity, seal
from openagent_lib.evaluation.verify import replay
from openagent_lib.sandbox import PAPER_SIZES, Sandbox
from openagent_lib.sandbox.planning import plan
from openagent_lib.shifts import ALL_SHIFTS, SHIFTS
from openagent_lib.shifts.recovery import RECOVERY

BOTH = pytest.mark.parametrize("split", ["dev", "sealed"])
PLAYED = [*SHIFTS, *(shift.id for shift in RECOVERY)][1:]


@cache
def played(split, shift, sandbox=None):
    evaluation = Evaluation(split=split, tasks=300, shifts=(shift,), touched_per_shift=90)
    return rollout(Reference(), evaluation.scenarios(sandbox or Sandbox())[300:])


def test_the_seal_is_unbroken_and_runs_record_it():
    """A change to the sealed split voids every result on it. Make a new split instead."""
    assert seal() == "375141231e4edf48"
    evaluation = Evaluation(split="sealed", tasks=1, shifts=())
    assert sandbox_identity(Sandbox(), evaluation, {})["seal"] == seal()


@BOTH
@pytest.mark.parametrize("shift", PLAYED)
def test_the_reference_solves_or_rightly_refuses_every_task(split, shift):
    episodes = played(split, shift)
    assert all(episode.succeeded for episode in episodes)
    assert {e.scenario.expected is None for e in episodes} == {ALL_SHIFTS[shift].unsolvable}
    assert {e.scenario.condition.variant for e in episodes} == {
        *ALL_SHIFTS[shift].variants_on(split)
    }


@pytest.mark.parametrize("shift", ["schema_change", "semantic_trap", "domain_shift", "own_slip"])
def test_so_it_does_under_the_papers_protocol_and_sizes(shift):
    sandbox = Sandbox(protocol="paper", sizes=PAPER_SIZES)
    assert all(episode.succeeded for episode in played("sealed", shift, sandbox))


@BOTH
@pytest.mark.parametrize("shift", [s for s in PLAYED if SHIFTS.get(s) and SHIFTS[s].axis == "A"])
def test_a_changed_tool_list_has_ten_wordings_or_more(split, shift):
    menus = {frozenset(e.conversation.system_prompt().splitlines()) for e in played(split, shift)}
    assert len(menus) >= 10


@BOTH
@pytest.mark.parametrize("shift", ["error_return", "value_redirection", "passing_error"])
def test_so_has_an_error(split, shift):
    messages = (m for e in played(split, shift) for m in e.conversation.messages)
    openings = {m.content[:20] for m in messages if m.status == "failed"}
    assert len(openings) >= 10


@BOTH
def test_a_backup_stands_anywhere_in_the_list(split):
    places = {
        [tool.meaning.backup for tool in episode.conversation.tools].index(True)
        for episode in played(split, "error_return")
    }
    assert places == set(range(13))


def test_the_sealed_split_has_two_domains_besides_the_medical_one():
    dev, sealed = map(SHIFTS["domain_shift"].variants_on, ("dev", "sealed"))
    assert (len(sealed), "medical" in sealed, set(dev) & set(sealed)) == (3, True, set())


def test_a_backup_for_another_tool_opens_no_route():
    for episode in played("dev", "fatal_beside_backup"):
        tools, broken = episode.conversation.tools, episode.scenario.condition.variant
        assert sum(tool.meaning.backup for tool in tools) == 1
        assert plan(episode.scenario.request, [t for t in tools if t.name != broken]) is None


def test_one_retry_cures_a_passing_error():
    for episode in played("dev", "passing_error"):
        statuses = [m.status for m in episode.conversation.messages if m.role == "tool"]
        assert statuses.count("failed") == 1


def test_a_slip_is_forced_once_and_replays_from_the_agents_own_text():
    for episode in played("dev", "own_slip"):
        record = episode.record()
        ((at, slip),) = ((n, m) for n, m in enumerate(record["messages"]) if "meant" in m)
        assert slip["meant"] != slip["raw"]
        assert record["messages"][at + 1]["status"] in ("invalid", "not_found")
        assert replay(record, episode.scenario, 12).record() == record


def test_an_agent_that_never_asks_or_retries_fails_the_tests_of_recovery(memoriser):
    for shift in RECOVERY:
        scenarios = [episode.scenario for episode in played("dev", shift.id)]
        assert not any(episode.succeeded for episode in rollout(memoriser, scenarios))


def test_a_shift_refuses_a_split_that_has_no_words_for_it(closed):
    with pytest.raises(InputError, match="only to these splits: dev, sealed"):
        ALL_SHIFTS["own_slip"](closed[0])
    with pytest.raises(ValueError, match="typos cannot run on the sealed split"):
        Evaluation(split="sealed", shifts=("typos",))
