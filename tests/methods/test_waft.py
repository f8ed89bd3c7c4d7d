import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import chain, islice, pairwise, product
from random import Random

import pytest

from openagent_lib import rollout
from openagent_lib.agents import Reference
from openagent_lib.evaluation.selection import Evaluation
from openagent_lib.methods.waft import (
    FAMILIES,
    DrawWorlds,
    Waft,
    bare_demonstrator,
    cut_to_drills,
    deal,
    demonstrator,
)
from openagent_lib.methods.waft.interface import draw_interface
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.methods.waft.words import USUAL, is_held_out, wider_vocabulary
from openagent_lib.models.chat import ChatFormat
from openagent_lib.sandbox import PAPER_SIZES, Sandbox
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.toolmaking import job_of
from openagent_lib.shifts.recovery import RECOVERY
from openagent_lib.shifts.registry import PAPER_SHIFTS
from openagent_lib.training.data import demonstrations
from openagent_lib.training.packing import pack
from openagent_lib.training.stages import SftStage

TASKS = Sandbox().scenarios("train")


@cache
def episodes(count=1200, without=(), seed=0, **words):
    worlds = DrawWorlds(Waft(without=without, **words))
    return rollout(demonstrator, worlds(TASKS[:count], seed))


def conversations(**settings):
    stage = SftStage(**{"tasks": 16, "learning_rate": 1, "episodes_per_row": 8} | settings)
    return demonstrations(TASKS, stage, 0).conversations


def failed(episode):
    return [m for m in episode.conversation.messages if m.status not in (None, "ok")]


def test_every_demonstration_is_right_and_every_call_has_a_plan():
    for episode in episodes():
        assert episode.succeeded
        actions = (m.action for m in episode.conversation.messages if m.action)
        assert all("Want" in action.remark for action in actions if action.calls)


def test_so_it_is_under_the_papers_protocol_and_sizes():
    tasks = Sandbox(protocol="paper", sizes=PAPER_SIZES).scenarios("train")[:240]
    assert all(episode.succeeded for episode in rollout(demonstrator, DrawWorlds()(tasks, 0)))


def test_and_in_worlds_of_one_task_which_may_need_no_tool():
    played = rollout(demonstrator, DrawWorlds(tasks_per_world=1)(TASKS[:60], 0))
    assert all(episode.succeeded for episode in played)
    assert any(episode.conversation.messages[1].action.kind == "ask" for episode in played)


def test_each_row_has_a_world_of_its_own():
    prompts = Counter(episode.conversation.system_prompt() for episode in episodes())
    assert set(prompts.values()) == {8}


def test_worlds_are_seeded():
    def texts(found):
        return [episode.conversation.turns() for episode in found]

    assert texts(episodes(16)) == texts(episodes()[:16]) != texts(episodes(16, seed=1))


def test_a_later_first_world_goes_on_where_a_run_ended():
    whole, later = conversations(waft={}), conversations(waft={"first_world": 1}, tasks=8)
    assert [c.turns()[:3] for c in later] == [c.turns()[:3] for c in whole[8:]]


def test_fewer_distances_are_dealt_and_the_deal_never_ends():
    def distances(tasks):
        return sum(task.request.wants[-1].field == "distance" for task in tasks)

    dealt = list(islice(deal(TASKS[:400], 0), 800))
    assert len(dealt) == 800
    assert 0 < distances(dealt) / 2 < 0.8 * distances(TASKS[:400])


def test_a_world_may_hold_one_place_twice():
    prices = [task for task in TASKS[:60] if task.request.wants[0].original]
    twice = [task for task in prices for _ in range(2)]
    assert all(episode.succeeded for episode in rollout(demonstrator, DrawWorlds()(twice, 0)))


def test_a_retry_says_what_the_error_told_it():
    told = Counter()
    for episode in episodes():
        for error, retry in pairwise(episode.conversation.messages):
            if error in failed(episode) and retry.action.calls:
                advice = re.match(r"Failed\. Told (\S+)\. ", retry.action.remark)[1]
                (call,) = retry.action.calls
                used = advice in (call.name, *map(str, call.arguments.values()))
                assert advice == "nothing" or (advice in error.content and used)
                told[advice == "nothing"] += 1
    assert min(told[True], told[False]) > 50


def test_some_slips_call_another_listed_tool():
    wrong = [
        m
        for e in episodes()
        for m in e.conversation.messages
        if m.no_loss
        and m.action.calls[0].name in {tool.name for tool in e.conversation.tools}
        and m.action.calls[0].name not in m.meant
    ]
    assert len(wrong) > 10


@pytest.mark.parametrize("agent", [demonstrator, bare_demonstrator])
def test_a_near_miss_calls_a_tool_that_takes_another_field_and_is_mended(agent):
    waft = Waft(without=("slips",), near_misses=1, more_words=0.5)
    played = rollout(agent, DrawWorlds(waft)(TASKS[:240], 0))
    assert all(episode.succeeded for episode in played)
    slips = [(e.conversation, m) for e in played for m in e.conversation.messages if m.no_loss]
    assert len(slips) > 60
    for conversation, slip in slips:
        jobs = {tool.name: job_of(tool.meaning) for tool in conversation.tools if tool.meaning}
        takes, gives = jobs[slip.action.calls[0].name]
        have, _ = jobs[conversation.protocol.read(slip.meant).calls[0].name]
        assert takes != have
        assert (f" {gives} from {have}." in slip.action.remark) == (agent is demonstrator)


def test_keys_that_are_put_together_are_not_held_out():
    theme = Theme.of_the_sandbox("km")
    worlds = (draw_interface(TASKS[:1], theme, Random(seed))[0] for seed in range(600))
    keys = {key for w in worlds for tool in w.listed_tools for key in tool.parameters["properties"]}
    closed = {key for tool in TASKS[0].listed_tools for key in tool.parameters["properties"]}
    assert len(keys) > 300
    assert sum(map(is_held_out, keys - closed)) == 0


def test_a_drill_ends_on_a_reply_and_keeps_every_failure_and_division():
    whole = [episode.conversation for episode in episodes(160)]
    pairs = list(zip(whole, cut_to_drills(whole, 0), strict=True))
    assert 30 < sum(len(drill.messages) < len(full.messages) for full, drill in pairs) < 80
    for full, drill in pairs:
        assert drill.messages == full.messages[: len(drill.messages)]
        assert drill.messages[-1].action
        assert not drill.messages[-1].no_loss
        for lost in full.messages[len(drill.messages) :]:
            assert lost.status in (None, "ok")
            assert "divided by" not in lost.content


def test_an_opening_ends_on_the_first_call_that_works_or_on_a_short_division():
    whole = conversations(tasks=160, waft={"drills": False})
    openings = conversations(tasks=160, waft={"drills": False, "openings": 1})
    ends = Counter()
    for full, opening in zip(whole, openings, strict=True):
        assert opening.turns() == full.turns()[: len(opening.turns())]
        worked = sum(message.status == "ok" for message in opening.messages)
        last = opening.messages[-1]
        assert worked == ("divided by" in last.content)
        if last.action.calls:
            assert full.messages[len(opening.messages)].status == "ok"
        ends[last.action.kind] += 1
    assert set(ends) == {"call", "answer", "refuse"}


def test_it_refuses_only_after_two_failures_or_an_unanswered_question():
    refusals = [episode for episode in episodes() if episode.outcome == "refused"]
    asked = [e for e in refusals if e.conversation.messages[1].action.kind == "ask"]
    assert 0 < len(asked) < len(refusals)
    for episode in refusals:
        assert len(failed(episode)) == 2 or (episode in asked and not failed(episode))


def test_a_refusal_after_failures_is_right_by_the_tool_graph():
    for episode in episodes():
        if episode.outcome == "refused" and failed(episode):
            calls = [m.action.calls[0].name for m in episode.conversation.messages[-5:-1:2]]
            left = [tool for tool in episode.conversation.tools if tool.name not in calls]
            assert plan(episode.scenario.request, left) is None


def test_a_slip_carries_no_loss_and_its_correction_does(tokenizer):
    slipped = [
        e.conversation for e in episodes() if any(m.no_loss for m in e.conversation.messages)
    ]
    assert len(slipped) > 50
    for conversation in slipped[:10]:
        (row,) = pack([conversation], ChatFormat(tokenizer), 1, 4096)
        own = (m for m in conversation.messages if m.role == "assistant" and not m.no_loss)
        taught = tokenizer.decode([label for label in row["labels"] if label >= 0])
        assert taught == "".join(f"{message.content}<|im_end|>" for message in own)


SIGNS = {
    "rules": lambda e: (
        {t.meaning.factor for t in e.conversation.tools if t.meaning} - {1, 0.5, 0.2}
    ),
    "interface": lambda e: e.conversation.protocol != TASKS[0].protocol,
    "queries": lambda e: any(given.value is None for given in e.scenario.request.givens),
    "feedback": lambda e: any(m.status == "failed" for m in e.conversation.messages),
    "slips": lambda e: any(m.no_loss for m in e.conversation.messages),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_that_is_left_out_leaves_no_sign_and_the_others_do(family):
    found = episodes(160, (family,))
    assert all(episode.succeeded for episode in found)
    assert {name for name, sign in SIGNS.items() if any(map(sign, found))} == {*FAMILIES} - {family}


def test_with_no_family_the_tasks_are_the_closed_ones():
    found = episodes(16, (*FAMILIES,))
    assert [e.conversation.turns()[:2] for e in found] == [t.opening().turns() for t in TASKS[:16]]


def words_of(found):
    """Tool names, keys, descriptions, call words, errors, and what the user says, less values."""
    words = set()
    for conversation in (episode.conversation for episode in found):
        words.add(conversation.protocol.call_word)
        for tool in conversation.tools:
            words.update([tool.name, tool.description, *tool.parameters["properties"]])
        for message in conversation.messages:
            if message.role == "user" or message.status == "failed":
                words.update(s for s in re.split(r"(?<=[.?!]) ", message.content) if " " in s)
    return {re.sub(r"\b\d[\d,]*", "N", text) for text in words}


@pytest.mark.parametrize("split", ["dev", "test", "sealed"])
def test_no_name_or_wording_of_a_held_out_split_enters_training(split):
    shifts = (*PAPER_SHIFTS, *(shift.id for shift in RECOVERY if split != "test"))
    evaluation = Evaluation(split=split, tasks=200, shifts=shifts, touched_per_shift=40)
    played = rollout(Reference(), evaluation.scenarios(Sandbox()))
    # A shift leaves the rest of the closed world as it is, and training may know that.
    held_out = words_of(played) - words_of(e for e in played if e.scenario.key[0] == "closed")
    assert len(held_out) > 200
    trained = words_of([*episodes(), *episodes(800, more_words=1), *episodes(made_up_nouns=1)])
    leaks = len(held_out & trained)  # A count, so that a failure shows no sealed word.
    assert leaks == 0


@pytest.mark.parametrize("vocabulary", [USUAL, wider_vocabulary()], ids=["usual", "wider"])
def test_nouns_that_are_put_together_are_not_held_out(vocabulary):
    pools = vocabulary.nouns
    nouns = product(pools.qualifiers, chain(*pools.fields.values()))
    leaks = sum(is_held_out(" ".join(words)) for words in nouns)
    assert leaks == 0


def test_more_words_give_right_demonstrations_with_many_new_words():
    def asked(found):
        return {word for e in found for word in re.findall("[a-z-]{6,}", e.scenario.query)}

    wider = episodes(800, more_words=1)
    assert all(episode.succeeded for episode in wider)
    assert len(asked(wider) - asked(episodes())) > 150


def test_made_up_nouns_are_seldom_met_twice_and_a_plan_takes_them_from_the_tool_list():
    def price_nouns(found):
        return {want.field for e in found for want in e.scenario.request.wants if " " in want.field}

    def met_again(**words):
        first, second = (
            {noun.split()[0] for noun in price_nouns(found)}
            for found in (episodes(**words), episodes(seed=1, **words))
        )
        return len(first & second) / len(second)

    assert met_again(made_up_nouns=1) < met_again() - 0.3
    for episode in episodes(made_up_nouns=1):
        assert episode.succeeded
        listed = " ".join(live.tool.description for live in episode.scenario.tools).lower()
        assert all(noun in listed for noun in price_nouns([episode]))


def test_it_composes_with_paft():
    perturbed = conversations(waft={}, paft={"alpha": 0.5})
    plain = conversations(waft={})
    assert 0 < sum(a.turns() != b.turns() for a, b in zip(perturbed, plain, strict=True)) <= 8


def test_without_remarks_the_same_actions_stand_bare():
    def actions(**settings):
        made = conversations(tasks=80, waft={}, **settings)
        return [m.action for c in made for m in c.messages if m.action]

    assert actions(remarks="none") == [replace(action, remark="") for action in actions()]


def test_rows_outside_the_share_are_those_of_plain_sft():
    drawn = conversations(tasks=800, remarks="none", waft={"share": 0.25, "drills": False})
    same = [a.turns() == b.turns() for a, b in zip(drawn, conversations(tasks=800), strict=True)]
    rows = [set(same[at : at + 8]) for at in range(0, 800, 8)]
    assert all(len(row) == 1 for row in rows)
    assert 15 < rows.count({False}) < 35


def test_settings_that_do_not_fit_together_are_refused():
    assert SftStage(tasks=9000, learning_rate=1, waft={}).remarks == "planning"
    with pytest.raises(ValueError, match="only 6050 tasks"):
        SftStage(tasks=9000, learning_rate=1)
    with pytest.raises(ValueError, match="leave `interfaces` out"):
        SftStage(tasks=8, learning_rate=1, waft={}, interfaces={})
    with pytest.raises(ValueError, match="no reworded plans"):
        SftStage(tasks=8, learning_rate=1, waft={}, remarks="reworded")
