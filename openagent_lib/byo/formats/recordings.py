"""A reader's file, as a stream of checked conversations."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from openagent_lib.byo.formats import bfcl
from openagent_lib.byo.formats.adapting import as_openai, expecting
from openagent_lib.byo.formats.json_stream import read_values
from openagent_lib.byo.formats.leftovers import check_tools
from openagent_lib.byo.formats.messages import calls_of, text_of
from openagent_lib.byo.formats.tool_lists import as_openai_tools, listed_in, tool_of
from openagent_lib.conversation import Action, Conversation, Message
from openagent_lib.episode import Record
from openagent_lib.errors import InputError
from openagent_lib.protocols import Native

SYSTEM = "system", "developer"

_NATIVE = Native(instructed=False)


class Recording(NamedTuple):
    """A conversation from a file. `record` is in OpenAI's chat form.

    `accepted` lists BFCL's right calls, and is empty where the right reply makes none. With
    `any_call`, every call is right. In those two cases the record ends before the reply.
    """

    record: Record
    accepted: list[bfcl.Accepted] | None
    any_call: bool = False

    def conversation(self) -> Conversation:
        """Message for message, so that the two can be matched by position."""
        tools = tuple(map(tool_of, self.record.get("tools") or ()))
        return Conversation(_NATIVE, tools, tuple(map(_message, self.record["messages"])))

    def before(self, at: int, written: Conversation) -> Conversation:
        """What a model is shown of the `written` conversation before the message at `at`.

        System messages join the prompt. Results take the order of their calls, having no ids.
        """
        messages = self.record["messages"]
        keys, turn, ids = [], 0, list[str]()
        for place, message in enumerate(messages[:at]):
            if message["role"] != "tool":
                turn, ids = place, [call["id"] for call in message.get("tool_calls") or ()]
            keys.append((turn, ids.index(message["tool_call_id"]) if place > turn else -1))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        prompts = {i: written.messages[i].content for i in order if messages[i]["role"] in SYSTEM}
        said = tuple(written.messages[i] for i in order if i not in prompts)
        return replace(written, messages=said, instructions="\n\n".join(prompts.values()))


def read_recordings(path: Path, tools: Path | None, answers: Path | None) -> Iterator[Recording]:
    """The `tools` go to each record that lists none of its own."""
    supplied = read_tool_file(tools) if tools else None
    truths, place = None, ""
    for place, record in _values(path):
        accepted, any_call = None, False
        if bfcl.is_bfcl(record) and truths is None:
            truths = bfcl.read_answers(answers or bfcl.answers_beside(path))
        try:
            if bfcl.is_bfcl(record):
                record, accepted = bfcl.with_its_answer(record, truths or {})
                any_call = accepted is None
            record = as_openai(record, supplied)
        except ValueError as fault:
            raise InputError(f"{path}, {place}: {fault}.") from None
        yield Recording(record, accepted, any_call)
    if not place:
        raise InputError(f"{path} holds no records.")


def read_tool_file(path: Path) -> list[Record]:
    tools: list[Record] = []
    for place, value in _values(path):
        try:
            with expecting("a tool list"):
                check_tools(found := as_openai_tools(listed_in(value)))
        except ValueError as fault:
            raise InputError(f"{path}, {place}: {fault}.") from None
        tools += (tool for tool in found if tool not in tools)
    if not tools:
        raise InputError(f"{path} lists no tools.")
    return tools


def files_read(path: Path, tools: Path | None, answers: Path | None) -> list[Path]:
    """Every file that `read_recordings` may open."""
    return [path, *filter(None, (tools, answers or bfcl.answers_beside(path)))]


def _values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each value of a file, with its place in words."""
    if path.suffix.lower() != ".parquet":
        return ((f"line {line}", value) for line, value in read_values(path))
    from openagent_lib.byo.formats.parquet import read_rows

    return ((f"row {row}", value) for row, value in read_rows(path))


def _message(message: Record) -> Message:
    text = text_of(message).encode(errors="replace").decode()  # Half an emoji cannot be sent.
    if message["role"] == "tool":
        return Message("tool", text, status="ok")
    if calls := calls_of(message):
        action = Action("call", calls=calls, remark=text)
        return Message("assistant", _NATIVE.write(action), action)
    return Message("assistant" if message["role"] == "assistant" else "user", text)
