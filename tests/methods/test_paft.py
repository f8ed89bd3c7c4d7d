import re
from collections import Counter
from random import Random

import pytest

from openagent_lib import Call, Conversation, Tool, rollout
from openagent_lib.agents import Reference
from openagent_lib.conversation import Action, Message
from openagent_lib.methods.paft import Paft, perturb
from openagent_lib.methods.paft.symbols import another_name
from openagent_lib.protocols import Compact
from openagent_lib.renaming import renamed
from openagent_lib.sandbox import Sandbox
from openagent_lib.sandbox.planning import plan
from openagent_lib.word_pools import NAMES, WORDINGS


@pytest.fixture(scope="module", params=["compact", "paper"])
def clean(request):
    scenarios = Sandbox(protocol=request.param).scenarios("train")[:200]
    return [episode.conversation for episode in rollout(Reference("none"), scenarios)]


def calls_of(conversation):
    return [call for m in conversation.messages if m.action for call in m.action.calls]


def results_of(conversation, status):
    return [message.content for message in conversation.messages if message.status == status]


def part_used(before, after):
    if after.tools != before.tools:
        return "srp"
    return "sbp" if after.messages[-1].action.kind == "refuse" else "efp"


def test_a_share_is_perturbed_in_equal_parts_and_the_total_stays(clean):
    mixed = perturb(clean, Paft(alpha=0.3))
    used = Counter(part_used(a, b) for a, b in zip(clean, mixed, strict=True) if a != b)
    assert used == {"efp": 20, "sbp": 20, "srp": 20}
    assert perturb(clean, Paft(alpha=0)) == clean
    assert perturb(clean, Paft()) == mixed != perturb(clean, Paft(), seed=1)


def test_every_call_has_its_result_and_names_a_listed_or_announced_tool(clean):
    for conversation in perturb(clean, Paft(alpha=1)):
        known, messages = {tool.name for tool in conversation.tools}, conversation.messages
        for at, message in enumerate(messages):
            if message.status == "failed":
                known.update(re.findall(r"\w+", message.content))
            elif message.action:
                assert conversation.protocol.read(message.content) == message.action
                for call in message.action.calls:
                    assert call.name in known
                    assert messages[at + 1].role == "tool"


def test_efp_obeys_the_error_from_then_on_and_keeps_every_result(clean):
    kinds = Counter()
    for before, after in zip(clean, perturb(clean, Paft(alpha=1, parts=["efp"])), strict=True):
        (error,) = results_of(after, "failed")
        at = [m.status for m in after.messages if m.role == "tool"].index("failed")
        failed, retry, *later = calls_of(after)[at:]
        if retry.name != failed.name:
            assert retry.name in error
            assert retry.arguments == failed.arguments
            assert failed.name not in [call.name for call in later]
            kinds["tool"] += 1
        else:
            ((key, value),) = retry.arguments.items() - failed.arguments.items()
            assert key in error
            assert str(value) in error
            kinds[key] += 1
        assert results_of(after, "ok") == results_of(before, "ok")
        assert after.messages[-1] == before.messages[-1]
    assert kinds.keys() == {"tool", "mode", "name", "tel", "location"}


def test_sbp_refuses_only_where_no_route_is_left(clean):
    mixed = perturb(clean, Paft(alpha=1, parts=["sbp"]))
    changed = [after for before, after in zip(clean, mixed, strict=True) if before != after]
    assert 150 < len(changed) < len(clean)
    for conversation in changed:
        *_, call, error, refusal = conversation.messages
        assert (error.status, refusal.action.kind) == ("failed", "refuse")
        working = [tool for tool in conversation.tools if tool.name != call.action.calls[0].name]
        assert plan(conversation.request, working) is None


def test_srp_rewrites_the_list_but_no_value_and_shares_it(clean):
    mixed = perturb(clean, Paft(alpha=1, parts=["srp"]), per_menu=5)
    assert set(Counter(conversation.turns()[0] for conversation in mixed).values()) == {5}
    for before, after in zip(clean, mixed, strict=True):
        new_name = {a.name: b.name for a, b in zip(before.tools, after.tools, strict=True)}
        assert len({*new_name, *new_name.values()}) == 24
        assert calls_of(after) == [Call(new_name[c.name], c.arguments) for c in calls_of(before)]
        for old, new in zip(before.tools, after.tools, strict=True):
            words = (set(re.findall(r"[\w=]+", tool.description.lower())) for tool in (old, new))
            assert next(words) <= next(words)


def test_no_held_out_name_or_wording_is_ever_made(clean):
    tables = NAMES.synonyms, NAMES.noisy_names, NAMES.inverted, NAMES.shortcuts
    by_split = (pools for table in tables for pools in table.values())
    found = [pool for pools in by_split for split, pool in pools.items() if split != "train"]
    held_out = {name for pool in found for name in ([pool] if isinstance(pool, str) else pool)}
    held_out |= {name for name, _ in NAMES.medical_tools.values()}
    rng = Random(0)
    made = {another_name(tool.name, set(), rng) for tool in clean[0].tools for _ in range(1000)}
    assert len(made) > 1000
    assert made.isdisjoint(held_out)
    errors = " ".join(e for c in perturb(clean, Paft(alpha=1)) for e in results_of(c, "failed"))
    assert not any(text in errors for s in ("dev", "test") for text in WORDINGS.outages[s])


def test_renaming_leaves_words_values_and_longer_names_alone():
    schema = {"properties": {"q": {"type": "string"}}}
    tools = (
        Tool("search", "A search. Pass its hits to get_user.", schema),
        Tool("get_user", "Use `search` first, or get_user_id.", schema),
    )
    conversation = Conversation(Compact(), tools, (Message("user", "Please search for Ann."),))
    call = Action("call", calls=(Call("search", {"q": "get_user"}),), remark="Then get_user.")
    result = Message("tool", '{"hit": "get_user"}', status="ok")
    after = renamed(
        conversation.extended(conversation.saying(call), result),
        {"search": "find", "get_user": "read_member"},
    )
    assert [(tool.name, tool.description) for tool in after.tools] == [
        ("find", "A search. Pass its hits to read_member."),
        ("read_member", "Use `find` first, or get_user_id."),
    ]
    assert after.turns()[1:] == (
        "Please search for Ann.",
        'Then read_member.\nCall: find(q="get_user")',
        '{"hit": "get_user"}',
    )
