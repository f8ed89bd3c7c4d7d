import json
import os
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest

from openagent_lib import Call, InputError, Reply, rollout
from openagent_lib.byo import Domain, evaluate
from openagent_lib.byo.answers import judge_answer
from openagent_lib.evaluation import store


@pytest.mark.parametrize(
    ("reply", "expected", "verdict"),
    [
        ("0", [0.04], False),
        ("34.0", [33.99], False),
        ("0.333", [1 / 3], True),
        ("0.3", [1 / 3], False),
        ("0.3", [0.1 + 0.2], True),
        ("$1,250.00", [1250], True),
        ("Order A1002 totals $33.99", [33.99], True),
        ("For 2 cups it takes 4 minutes.", [4], True),
        ("SKU-7 has 3 units.", [7], False),
        ("We do not have 7 units", [7], None),
        ("It is 7 or 8.", [7], None),
        ("There are seven.", [7], None),
        ("-7", [7], False),
        ("It costs $2,250.", [250], False),
        ("They cost 50,120.", [50, 120], True),
        ("Your order has shipped.", ["shipped"], True),
        ("Your order has shipped. Don't hesitate to ask!", ["shipped"], True),
        ("Your order hasn't shipped.", ["shipped"], None),
        ("It will be shipped soon.", ["shipped"], None),
        ("Your order is unshipped.", ["shipped"], False),
        ("It is on shelf B4, floor 3.", ["B4", 3], True),
        ("Yes, it is.", ["True"], True),
        ("No.", ["True"], False),
    ],
)
def test_answers(reply, expected, verdict):
    assert judge_answer(reply, expected, "What about 2 cups?") is verdict


def test_the_prompt_asks_for_no_rounding():
    for protocol in ("paper", "native"):
        (task,) = Domain([refund], {"q": 1}).scenarios(protocol)
        assert "decimal" not in task.opening().system_prompt()


REFUNDS = []


def refund() -> int:
    """Refund the order, and count the refunds so far."""
    REFUNDS.append(1)
    return len(REFUNDS)


def twice(conversations):
    """Calls the first tool twice, and reports the last result."""
    return [
        Reply(
            f"Answer: {c.messages[-1].content}" if c.messages[3:] else f"Call: {c.tools[0].name}()"
        )
        for c in conversations
    ]


def test_state_lasts_for_an_episode_and_no_longer():
    (task,) = Domain([refund], {"How many?": 2}).scenarios()
    assert [episode.correct for episode in rollout(twice, [task] * 3, batch_size=2)] == [True] * 3
    assert not REFUNDS


def test_state_is_fresh_where_there_is_no_fork(monkeypatch):
    monkeypatch.setattr("openagent_lib.byo.tool_process.START_METHOD", "spawn")
    done = []

    async def count() -> int:
        """Count the calls."""
        done.append(1)
        return len(done)

    (task,) = Domain([count], {"How many?": 2}).scenarios()
    assert [episode.correct for episode in rollout(twice, [task] * 2)] == [True] * 2


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_a_grader_sees_the_reply_and_the_state_of_its_own_episode(monkeypatch, start_method):
    monkeypatch.setattr("openagent_lib.byo.tool_process.START_METHOD", start_method)
    ledger = []

    def pay(book: list, /) -> int:
        """Pay once."""
        book.append(1)
        return len(book)

    questions = {"Pay twice.": lambda reply: len(ledger) == 2 and "2" in reply}
    questions["Pay once."] = lambda reply: len(ledger) == 1
    episodes = rollout(twice, Domain([partial(pay, ledger)], questions).scenarios())
    assert [(e.outcome, e.correct) for e in episodes] == [("answered", True), ("answered", False)]
    assert not ledger


def test_a_grader_may_accept_a_refusal_abstain_or_fail(saying):
    def played(grader):
        tasks = Domain([refund], {"q": grader}).scenarios()
        (episode,) = rollout(saying("Refuse: It is against our rules."), tasks)
        return episode.outcome, episode.correct

    assert played(lambda reply: not REFUNDS) == ("answered", True)
    assert played(lambda reply: False) == ("refused", False)
    assert played(lambda reply: None) == ("unjudged", False)
    with pytest.raises(InputError, match=r"grader of 'q' failed\. ZeroDivisionError"):
        played(lambda reply: 1 / 0)


def test_what_a_partial_binds_is_hidden_and_cannot_be_replaced():
    async def look_up(client: object, sku: str, token: str, limit: int = 3) -> str:
        """Look a product up."""
        return f"{client}/{sku}/{len(token)}/{limit}"

    (task,) = Domain([partial(look_up, "shop", token="secret")], {"q": 1}).scenarios("paper")
    (tool,) = task.listed_tools
    assert (tool.name, list(tool.parameters["properties"])) == ("look_up", ["sku", "limit"])
    assert "secret" not in task.opening().system_prompt()
    assert "shop/tea/6/3" in task.execute(Call("look_up", {"sku": "tea"})).content
    assert task.execute(Call("look_up", {"sku": "tea", "token": ""})).status == "invalid"


def test_the_system_prompt_is_the_readers_alone_and_follows_a_renamed_tool(tmp_path):
    domain = Domain([refund], {"q": 1}, system="Call `refund` once.")
    options = {"protocol": "native", "shifts": ["identity_erasure"], "out": tmp_path}
    evaluate(agent="always-refuse", domain=domain, **options)
    for record in store.read_episodes(tmp_path):
        name = record["tools"][0]["function"]["name"]
        assert record["messages"][0]["content"] == f"Call `{name}` once."
    assert name != "refund"


def hang() -> int:
    """Never return."""
    time.sleep(1000)


def crash() -> int:
    """End the process."""
    os._exit(1)


@pytest.mark.parametrize(("tool", "note"), [(hang, "did not return"), (crash, "ended its process")])
def test_a_tool_that_gives_no_result_costs_its_episode_alone(tmp_path, tool, note):
    domain = Domain([tool], {"q": 1})
    summary = evaluate(agent=twice, domain=domain, shifts=[], timeout=1, out=tmp_path)
    assert (summary["not_run"][0], note in summary.attrs["notes"][0]) == (1, True)


def test_arrays_and_tables_reach_the_agent_whole():
    def report() -> dict:
        """Give all the data."""
        table = pd.DataFrame({"n": range(100)}, index=[f"r{n}" for n in range(100)])
        return {"array": np.arange(2000), "table": table, "column": table["n"], "one": np.int64(1)}

    seen = json.loads(Domain([report], {"q": 1}).scenarios()[0].execute(Call("report", {})).content)
    assert (seen["array"], seen["one"]) == (list(range(2000)), 1)
    assert (seen["table"][50], seen["column"]["r50"]) == ({"index": "r50", "n": 50}, 50)


def test_a_key_in_an_exception_reaches_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "shop/0123456789")

    def fetch() -> int:
        """Ask the shop."""
        raise OSError("401 for /orders?token=shop%2F0123456789")

    evaluate(agent=twice, domain=Domain([fetch], {"q": 1}), shifts=[], out=tmp_path)
    assert store.read_episodes(tmp_path)[0]["messages"][3]["content"].endswith('token=[key]"}')


def test_an_agent_whose_calls_we_never_see_is_not_scored(tmp_path):
    with pytest.raises(InputError, match="without one call"):
        evaluate(
            agent=lambda batch: [Reply("Answer: 1")] * len(batch),
            domain=Domain([refund], {"How many?": 1}),
            out=tmp_path,
        )
    assert not list(tmp_path.iterdir())
