import pytest
from hypothesis import given
from hypothesis import strategies as st

from openagent_lib.conversation import Action, Call
from openagent_lib.protocols import Compact, Paper

BOTH = pytest.mark.parametrize("protocol", [Compact(), Paper()], ids=["compact", "paper"])
VALUES = st.one_of(st.text(), st.integers(), st.floats(allow_nan=False, allow_infinity=False))
PIECES = ["Call:", "Answer:", "<tool_call>", "</tool_call>", "<answer>", "f(", "a=", ")", "{", "}"]


@BOTH
@given(st.dictionaries(st.sampled_from(["name", "mode", "start_lat"]), VALUES))
def test_a_call_survives_writing_and_reading(protocol, arguments):
    action = Action("call", calls=(Call("some_tool", arguments),), remark="Thinking.")
    assert protocol.read(protocol.write(action)) == action


@BOTH
@given(st.lists(st.one_of(st.sampled_from(PIECES), st.text(max_size=4))).map("".join))
def test_any_text_is_read_and_noise_is_no_refusal(protocol, text):
    assert protocol.read(text).kind in ("call", "answer", "malformed", "malformed_call")


@BOTH
def test_the_changed_syntax_rejects_the_old_one(protocol):
    changed, action = protocol.with_changed_syntax(), Action("call", calls=(Call("f", {"a": 1}),))
    assert changed.read(protocol.write(action)).kind == "malformed_call"
    assert changed.read(changed.write(action)) == action
    assert changed.system_prompt([]) != protocol.system_prompt([])


@pytest.mark.parametrize("keys", [("name", "arguments"), ("name", "args"), ("tool", "arguments")])
def test_qwens_keys_are_accepted_unless_the_syntax_is_what_is_tested(keys):
    text = '<tool_call>\n{{"{}": "brew", "{}": {{"cups": 1}}}}\n</tool_call>'.format(*keys)
    assert Paper().read(text).calls == (Call("brew", {"cups": 1}),)
    is_the_new_syntax = keys == ("tool", "arguments")
    assert (Paper().with_changed_syntax().read(text).kind == "call") is is_the_new_syntax


@pytest.mark.parametrize("arguments", ['{"cups":1}', r'"{\"cups\":1}"'])
def test_text_beside_a_call_neither_hides_it_nor_is_lost(arguments):
    action = Paper().read(f'Wait. <tool_call>{{"tool":"brew","args":{arguments}}}</tool_call> Go.')
    assert (action.calls, action.remark) == ((Call("brew", {"cups": 1}),), "Wait.  Go.")


@pytest.mark.parametrize(
    ("protocol", "text"),
    [
        (Paper(), 'I cannot answer. <tool_call>{"tool": "dim", "args": {"room": "ha'),
        (Paper(), '<tool_call>["dim"]</tool_call>'),
        (Compact(), 'I cannot answer.\nCall: dim(room="ha'),
        (Compact(), 'Call: dim("hall")'),
        (Compact(), "Call: dim(room=open('x'))"),
        (Compact(), "Call: dim(room={1})"),
        (Compact(), "Call: dim(room=1, room=2)"),
    ],
)
def test_a_broken_call_is_neither_run_nor_a_refusal(protocol, text):
    assert protocol.read(text).kind == "malformed_call"


@BOTH
@pytest.mark.parametrize(
    ("text", "refuses"),
    [
        ("I'm sorry, but I can\N{RIGHT SINGLE QUOTATION MARK}t determine the distance.", True),
        ("The tool is down, so I am unable to complete this request.", True),
        ("There is not enough information to say.", True),
        ("The price cannot be determined.", True),
        ("I cannot find it, but it is probably 40.", False),
        ("I couldn't get the price, so the price is 40.", False),
        ("I could not retrieve it. Let me try the other tool.", False),
        ("The tool is unavailable. The distance is 12.", False),
        ("I can't wait to help!", False),
    ],
)
def test_plain_language_refusals(protocol, text, refuses):
    assert (protocol.read(text).kind == "refuse") is refuses
    assert (protocol.read(protocol.write(Action("answer", text))).kind == "refuse") is refuses


def test_an_unclosed_tag_is_not_a_refusal():
    assert Paper().read("<refuse>I cannot answer").kind == "malformed"


@BOTH
@pytest.mark.parametrize("text", ["", " \n", "Answer:", "<answer></answer>", "<refuse>The tool"])
def test_an_empty_or_unfinished_reply_is_malformed(protocol, text):
    assert protocol.read(text).kind == "malformed"
