import json
from dataclasses import replace

import pytest

from openagent_lib import InputError, Reply, rollout
from openagent_lib.agents import Reference
from openagent_lib.meaning import Given


@pytest.fixture
def task(closed):
    return next(s for s in closed if [g.field for g in s.request.givens] == ["name"])


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Answer: 7", "answered"),
        ("Refuse: no", "refused"),
        ("", "malformed"),
        ("Hello!", "malformed"),
        (Reply("Refuse: I cannot ans", "cut_off"), "cut_off"),
        (Reply("I cannot answer that", "cut_off"), "cut_off"),
        (Reply("", "not_run"), "not_run"),
    ],
)
def test_every_episode_ends_for_a_named_reason(task, saying, reply, outcome):
    assert rollout(saying(reply), [task])[0].outcome == outcome


def test_a_cut_off_answer_is_not_scored(task, saying):
    text = f"Answer: {', '.join(map(str, task.expected))}"
    assert rollout(saying(text), [task])[0].correct
    assert not rollout(saying(Reply(text, "cut_off")), [task])[0].correct


def test_turns_run_out(task, saying):
    (episode,) = rollout(saying(*["Ask: what?"] * 3), [task], max_turns=3)
    assert episode.outcome == "out_of_turns"
    assert episode.conversation.messages[2].content == task.user_reply


def test_the_user_can_supply_what_the_query_left_out(task):
    (given,) = task.request.givens
    vague = replace(
        task,
        request=replace(task.request, givens=(Given("name", None),)),
        user_reply=f"The name is {given.value}.",
    )
    (episode,) = rollout(Reference(), [vague])
    assert episode.conversation.messages[1].action.kind == "ask"
    assert episode.correct


def test_several_calls_each_get_their_result_in_openai_form(task, saying):
    name = task.request.givens[0].value
    both = f'First this.\nCall: fetch_poi_category(name="{name}")\nCall: nothing(a=1)'
    (episode,) = rollout(saying(both, "Answer: x"), [task])
    _, _, calling, first, second, _ = episode.record()["messages"]
    assert (calling["content"], calling["raw"]) == ("First this.", both)
    assert [call["id"] for call in calling["tool_calls"]] == [
        first["tool_call_id"],
        second["tool_call_id"],
    ]
    assert json.loads(calling["tool_calls"][0]["function"]["arguments"]) == {"name": name}
    assert (first["status"], second["status"]) == ("ok", "invalid")
    assert episode.conversation.turns()[3] == f"{first['content']}\n{second['content']}"


def test_the_batch_is_refilled_and_order_is_kept(closed):
    sizes = []

    def counting(conversations):
        sizes.append(len(conversations))
        return Reference()(conversations)

    episodes = rollout(counting, closed[:20], batch_size=4)
    assert [episode.scenario for episode in episodes] == closed[:20]
    assert max(sizes) == 4
    assert sizes == sorted(sizes, reverse=True)


def test_an_empty_batch_is_refused(closed):
    with pytest.raises(InputError, match="batch_size"):
        rollout(Reference(), closed[:1], batch_size=0)
