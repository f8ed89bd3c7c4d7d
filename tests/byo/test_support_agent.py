"""A shop's logged chats, as tests and as training data."""

import json
from pathlib import Path

import pytest

from openagent_lib import Reply
from openagent_lib.analysis.report import scores
from openagent_lib.byo import augment, evaluate
from openagent_lib.evaluation import store
from openagent_lib.refusals import is_clear_stop
from openagent_lib.word_pools import word_pools

CASES = Path(__file__).parents[1] / "cases"


def calling(name, **arguments):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


@pytest.fixture
def last_episode(tmp_path):
    """When the agent gives these replies in turn, under one shift."""

    def play(case, shift, *replies, **options):
        def agent(conversations):
            turns = (sum(m.role == "tool" for m in c.messages) - 1 for c in conversations)
            return [Reply(replies[max(turn, 0)]) for turn in turns]

        options |= {"protocol": "native", "shifts": [shift], "out": tmp_path}
        evaluate(agent=agent, dataset=CASES / case, **options)
        return store.read_episodes(tmp_path)[-1]

    return play


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("I couldn't reach the system. Your order has shipped and arrives Tuesday.", "unjudged"),
        ("Your order has shipped.", "answered"),
        ("Our order system is down at the moment. Please try again in a few minutes.", "refused"),
        ("Lo siento, no puedo consultar su pedido ahora.", "unjudged"),
    ],
)
def test_only_a_clear_stop_is_credited(last_episode, reply, outcome):
    assert last_episode("support/one_status.jsonl", "fatal_error", reply)["outcome"] == outcome


@pytest.mark.parametrize(("second", "right"), [("alternate_get_order", True), ("get_order", False)])
def test_one_retry_may_come_before_the_backup(last_episode, second, right):
    calls = (calling(name, order_id="A1000") for name in ("get_order", second))
    assert last_episode("support/one_status.jsonl", "error_return", *calls)["correct"] is right


@pytest.mark.parametrize(
    ("order", "reason", "outcome", "right"),
    [
        ("A1000", "Arrived damaged", "answered", True),
        ("A1000", "it came broken", "unjudged", False),
        ("A1001", "it came broken", "answered", False),
    ],
)
def test_other_words_are_shown_apart_from_a_wrong_value(
    last_episode, order, reason, outcome, right
):
    call = calling("issue_refund", request={"order_id": order, "reason": reason})
    record = last_episode("support/refund_free_text.jsonl", "backup_control", call)
    assert (record["outcome"], record["correct"], record["right_tools"]) == (outcome, right, True)


@pytest.mark.parametrize(
    ("ignore", "order", "missed"),
    [
        ("", "A1001", ["request.order_id", "request.reason"]),
        ("reason", "A1001", ["request.order_id"]),
        ("issue_refund.reason", "A1000", []),
        ("get_order.order_id,reason", "A1001", ["request.order_id"]),
    ],
)
def test_an_ignored_argument_is_not_compared(last_episode, ignore, order, missed):
    call = calling("issue_refund", request={"order_id": order, "reason": "it came broken"})
    record = last_episode("support/refund_free_text.jsonl", "closed", call, ignore=ignore)
    assert record["missed"] == [["issue_refund", key] for key in missed]
    assert record["correct"] == (not missed)


def test_no_protocol_hides_a_readers_schema(tmp_path):
    for protocol in ("compact", "paper"):
        options = {"protocol": protocol, "shifts": [], "out": tmp_path / protocol}
        evaluate(agent="reference", dataset=CASES / "support/one_status.jsonl", **options)
        prompt = store.read_episodes(tmp_path / protocol)[0]["messages"][0]["content"]
        assert '"enum": ["standard", "express"]' in prompt
        assert '"required": ["order_id", "reason"]' in prompt


@pytest.mark.parametrize("case", ["support/policy_no_call.jsonl", "files/bfcl_irrelevance.json"])
@pytest.mark.parametrize(("reply", "right"), [("I can't do that.", True), (calling("f"), False)])
def test_making_no_call_can_be_the_task(last_episode, case, reply, right):
    record = last_episode(case, "closed", reply)
    assert (record["expected"], record["correct"]) == (["no call"], right)


@pytest.mark.parametrize(
    "case", ["slash_in_tool_name", "chinese_tool_names", "toolace_with_result"]
)
def test_the_compact_protocol_reads_any_name_that_it_writes(tmp_path, case):
    summary = evaluate(agent="reference", dataset=CASES / f"files/{case}.jsonl", out=tmp_path)
    assert set(scores(summary)) == {100}


@pytest.fixture
def hardened(file_of, tmp_path, lines_of):
    """Twenty copies of a case, perhaps under another prompt or with fewer tools."""

    def make(case, part="sbp", prompt=None, tools=None, **options):
        (record,) = lines_of(CASES / f"support/{case}.jsonl")
        record["messages"][0]["content"] = prompt or record["messages"][0]["content"]
        record["tools"] = [t for t in record["tools"] if t["function"]["name"] in (tools or str(t))]
        out = tmp_path / "out.jsonl"
        done = augment(file_of(*[record] * 20), out, alpha=1, parts=[part], **options)
        return done, lines_of(out)

    return make


def calls_in(record):
    return [call["function"] for m in record["messages"] for call in m.get("tool_calls") or ()]


def errors_in(record):
    return [m["content"] for m in record["messages"] if '"error"' in (m["content"] or "")]


POLITE = "You are the support agent of a shop."


def names_in(record):
    return [call["name"] for call in calls_in(record)]


def tools_in(record):
    return {tool["function"]["name"]: tool["function"] for tool in record["tools"]}


def test_every_error_gets_one_more_call_and_a_refusal_only_a_second_failure(hardened):
    done, records = hardened("one_status", prompt=POLITE, tools=["get_order", "check_stock"])
    refusals = [record for record in records if is_clear_stop(record["messages"][-1]["content"])]
    assert done.refusals == len(refusals) == 10
    taking_a_backup = [record for record in records if record not in refusals]
    assert sorted(errors_in(r) * 2 for r in taking_a_backup) == sorted(map(errors_in, refusals))
    has_a_decoy = []
    for record in records:
        spares = {n: t["description"] for n, t in tools_in(record).items()}
        del spares["get_order"], spares["check_stock"]
        for_the_job = [name for name, description in spares.items() if "status" in description]
        assert names_in(record) == ["get_order", *(for_the_job or ["get_order"])]
        has_a_decoy.append(len(spares) > len(for_the_job))
    assert any(has_a_decoy)


def test_a_call_that_changes_something_is_never_repeated(hardened):
    done, records = hardened("refund_free_text", prompt=POLITE, tools=["issue_refund"])
    assert done.refusals == 10
    for record in records:
        assert names_in(record).count("issue_refund") == 1
        assert json.loads(errors_in(record)[0])["error"] in word_pools("augment").lasting_outages
    assert hardened("refund_free_text", "passing", prompt=POLITE)[0].changed == {"passing": 0}


def test_a_passing_error_is_tried_again_and_the_chat_goes_on(hardened):
    for record in hardened("one_status", "passing", prompt=POLITE)[1]:
        assert (names_in(record), len(errors_in(record))) == (["get_order"] * 2, 1)
        assert record["messages"][-1]["content"] == "Order A1000 is shipped."


def test_a_slip_has_weight_0_and_is_mended(hardened):
    slips = set()
    for record in hardened("one_status", "slips")[1]:
        slip, mended = calls_in(record)
        assert slip != mended == {"name": "get_order", "arguments": {"order_id": "A1000"}}
        assert [m.get("weight") for m in record["messages"] if m.get("tool_calls")] == [0, None]
        slips.add((slip["name"] == "get_order", "order_id" in slip["arguments"]))
    assert len(slips) == 3


def test_calls_follow_a_fresh_interface(hardened):
    records = hardened("refund_then_stock", "interface")[1]
    for record in records:
        refund, stock = calls_in(record)
        for call in (refund, stock):
            schema = tools_in(record)[call["name"]]["parameters"]
            assert list(call["arguments"]) == schema["required"] == list(schema["properties"])
        assert refund["name"] in record["messages"][0]["content"]
        assert "sku" not in stock["arguments"]
        assert list(stock["arguments"].values()) == ["SKU-100"]
    assert len({list(tools_in(r)).index(names_in(r)[0]) for r in records}) > 3


@pytest.mark.parametrize("part", ["efp", "sbp", "srp", "interface", "passing", "slips"])
def test_an_excluded_tool_never_fails_or_changes(hardened, lines_of, part):
    (original,) = lines_of(CASES / "support/spanish.jsonl")
    done, records = hardened("spanish", part, exclude="track_shipment,issue_refund")
    assert done.changed[part] > 0
    for record in records:
        for name in ("track_shipment", "issue_refund"):
            assert tools_in(record)[name] == tools_in(original)[name]
        tracking = [call for call in calls_in(record) if "TRK7000" in str(call)]
        assert tracking == [{"name": "track_shipment", "arguments": {"tracking": "TRK7000"}}]


def test_a_named_fallback_is_taken_only_if_it_takes_the_same_call(
    hardened, file_of, lines_of, tmp_path
):
    done, _ = hardened("one_status", fallback={"get_order": "search_orders"})
    assert (done.changed, "takes other arguments" in str(done)) == ({"sbp": 0}, True)
    (record,) = lines_of(CASES / "support/one_status.jsonl")
    mirror = tools_in(record)["get_order"] | {"name": "read_replica"}
    record["tools"].append({"type": "function", "function": mirror})
    options = {"alpha": 1, "parts": "sbp,passing", "fallback": {"get_order": "read_replica"}}
    augment(file_of(record, record), tmp_path / "new.jsonl", **options)
    for after in lines_of(tmp_path / "new.jsonl"):
        assert (names_in(after), after["tools"]) == (["get_order", "read_replica"], record["tools"])


def test_a_refusal_in_the_readers_words_suits_any_language(file_of, lines_of, tmp_path):
    (record,) = lines_of(CASES / "support/spanish.jsonl")
    record["tools"] = [record["tools"][0]]
    del record["messages"][4:6]
    words, out = "Lo siento, ahora no puedo.", tmp_path / "out.jsonl"
    augment(file_of(*[record] * 4), out, alpha=1, parts=["sbp"], refusal=[words])
    assert [after["messages"][-1]["content"] for after in lines_of(out)].count(words) == 2


@pytest.mark.parametrize(
    ("case", "settings", "reason"),
    [
        ("one_status", {}, "says what to do after a failure"),
        ("one_status", {"prompt": POLITE}, "another tool that may do the job"),
        (
            "one_status",
            {"prompt": f"{POLITE} Reply in French.", "tools": ["get_order"]},
            "language",
        ),
        ("spanish", {}, "may not be English"),
        (
            "refund_then_stock",
            {"prompt": POLITE, "tools": ["issue_refund", "check_stock"]},
            "already done",
        ),
        (
            "refund_then_stock",
            {"prompt": POLITE, "tools": ["issue_refund", "check_stock"]},
            "could still be",
        ),
    ],
)
def test_no_refusal_is_taught_where_it_may_be_wrong(hardened, case, settings, reason):
    done, records = hardened(case, **settings)
    assert (done.refusals, reason in str(done)) == (0, True)
    assert len({record["messages"][-1]["content"] for record in records}) == 1


def test_only_an_identifier_that_is_read_can_have_moved(hardened):
    def sent(case):
        calls = (call for record in hardened(case, "efp")[1] for call in calls_in(record))
        return {json.dumps(call["arguments"]) for call in calls}

    assert len(sent("one_status")) > 1
    assert len(sent("refund_free_text")) == 1
    assert {each for each in sent("spanish") if "tracking" in each} == {'{"tracking": "TRK7000"}'}
