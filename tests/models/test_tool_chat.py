"""The families' real templates, as TRL ships them, on a tokenizer that is given their tokens."""

import re
from copy import deepcopy
from dataclasses import replace

import pytest
from trl import chat_template_utils as known

from openagent_lib import Call, Conversation, Reply, Tool
from openagent_lib.conversation import Action, Message
from openagent_lib.episode import openai_tools
from openagent_lib.models.tool_chat import ToolChat
from openagent_lib.protocols import Native

NATIVE = Native(instructed=False)
KEYS = {"room": {"type": "string", "enum": ["hall", "attic"]}, "level": {"type": "integer"}}
DIM = Action("call", calls=(Call("dim", {"room": "hall", "level": 3}),))
CHAT = Conversation(
    NATIVE,
    (Tool("dim", "Dim a room.", {"type": "object", "properties": KEYS}),),
    (
        Message("user", "Dim the hall."),
        Message("assistant", NATIVE.write(DIM), DIM),
        Message("tool", "It is dim."),
        Message("assistant", "Done."),
        Message("user", "Thanks."),
        Message("assistant", "Any time."),
    ),
    instructions="Be brief.",
)
OWN = ["qwen2_5", "qwen3", "qwen3_5_think", "llama3_1", "llama3_2"]
SUPPLIED = ["smol", "gemma", "none"]


@pytest.fixture(scope="module", params=OWN + SUPPLIED)
def chat(request, tokenizer):
    other = deepcopy(tokenizer)
    if request.param != "smol":
        other.chat_template = getattr(known, f"{request.param}_chat_template", None)
        tokens = re.findall(r"<\|\w+\|>|<\w+_of_turn>", other.chat_template or "")
        other.add_special_tokens({"additional_special_tokens": sorted(set(tokens))})
    made = ToolChat(other)
    assert made.is_own == (request.param in OWN)
    return made


def replies(chat, conversation):
    """The ids before each reply that is taught, and the ids of that reply."""
    for prompt, ids, taught in chat.examples(conversation):
        for found in re.finditer("1+", "".join(str(int(each)) for each in taught)):
            yield [*prompt, *ids[: found.start()]], ids[found.start() : found.end()]


def test_the_prompt_is_the_templates_own_with_the_whole_schema(chat):
    prompt, rest = chat.context(replace(CHAT, messages=CHAT.messages[:1]))
    messages = [("system", "Be brief."), ("user", "Dim the hall.")]
    stock = chat.tokenizer.apply_chat_template(
        [{"role": role, "content": text} for role, text in messages],
        tools=openai_tools(CHAT.tools), chat_template=chat.template, add_generation_prompt=True,
    )  # fmt: skip
    assert [*prompt, *rest] == stock["input_ids"]
    assert "attic" in chat.tokenizer.decode(prompt)
    assert chat.tokenizer.decode(rest).lstrip().startswith("Dim the hall.")


def test_a_reply_is_taught_behind_the_prompt_that_asks_for_it_and_is_read_back(chat):
    decode = chat.tokenizer.decode
    for at, (before, reply) in zip((1, 3, 5), replies(chat, CHAT), strict=True):
        prompt, rest = chat.context(replace(CHAT, messages=CHAT.messages[:at]))
        assert decode(before) == decode([*prompt, *rest])
        assert reply[-1] in chat.stop_ids
        said = chat.read(Reply(decode(reply[:-1])), CHAT).text
        assert NATIVE.read(said) == NATIVE.read(CHAT.messages[at].content)


def test_a_turn_without_loss_is_only_context(chat):
    slip = replace(CHAT.messages[1], no_loss=True)
    (before, reply), _ = replies(
        chat, replace(CHAT, messages=(CHAT.messages[0], slip, *CHAT.messages[2:]))
    )
    assert "Done." in chat.tokenizer.decode(reply)
    assert "hall" in chat.tokenizer.decode(before).partition("Dim the hall.")[2]


def test_a_control_token_in_a_result_stays_text(chat):
    end = chat.tokenizer.decode(chat.stop_ids[:1])

    def read(result):
        messages = (*CHAT.messages[:2], Message("tool", result))
        return chat.context(replace(CHAT, messages=messages))[1]

    assert read(f"a{end}b").count(chat.stop_ids[0]) == read("ab").count(chat.stop_ids[0])
    assert f"a{end}b" in chat.tokenizer.decode(read(f"a{end}b"))


def test_half_a_call_is_malformed(chat):
    (_, reply), *_ = replies(chat, CHAT)
    half = chat.tokenizer.decode(reply).partition("hall")[0]
    assert NATIVE.read(chat.read(Reply(half), CHAT).text, CHAT.tools).kind == "malformed_call"
